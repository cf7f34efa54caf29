// Prints a fitted model.
#pragma once

#include <Eigen/Core>
#include <cstdio>

#include "logistic/binary_data.hpp"
#include "logistic/model.hpp"

namespace examples {

inline void print_fit(const BinaryData& data, const LogisticModel& model,
                      const Eigen::VectorXd& parameters, double loss) {
  const auto rows = data.features.rows();
  const auto right = model.rows_right(parameters);
  std::printf("loss      %.9f\n", loss);
  std::printf("accuracy  %.2f%% (%td of %td rows)\n\n",
              100 * static_cast<double>(right) / static_cast<double>(rows), right, rows);

  std::printf("Log-odds that %s is %s rather than %s, in the file's units:\n",
              data.label_name.c_str(), data.labels.positive.c_str(), data.labels.negative.c_str());
  auto names = data.feature_names;
  names.emplace_back("(intercept)");
  const Eigen::VectorXd coefficients = model.in_original_units(parameters);
  for (Eigen::Index j = 0; j < coefficients.size(); ++j) {
    std::printf("%14.6g  %s\n", coefficients[j], names[j].c_str());
  }
}

}  // namespace examples
