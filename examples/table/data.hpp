#pragma once

#include "table/columns.hpp"
#include "table/table.hpp"

#include <Eigen/Core>

#include <filesystem>

namespace examples {

struct Data {
  Eigen::MatrixXd features;
  Eigen::VectorXd labels;
};

/// A table of numbers, whose last column is the label.
inline Data read_data(const std::filesystem::path& file) {
  const auto table = read_table(file);
  Columns all;
  for (std::size_t column = 0; column < table.names.size(); ++column) all.push_back(column);
  const Eigen::MatrixXd numbers = read_numbers(table, all);
  return {numbers.leftCols(numbers.cols() - 1), numbers.rightCols(1)};
}

inline Eigen::MatrixXd standardised(Eigen::MatrixXd features) {
  features.rowwise() -= features.colwise().mean().eval();
  features.colwise().normalize();
  return features * std::sqrt(static_cast<double>(features.rows()));
}

}  // namespace examples
