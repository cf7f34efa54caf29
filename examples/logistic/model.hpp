// Penalised logistic regression on standardised columns.
#pragma once

#include <Eigen/Core>
#include <utility>

#include "table/standardise.hpp"

namespace examples {

/// Parameters are the weights w of the standardised columns z, then the intercept b.
class LogisticModel {
 public:
  /// `signs` holds the label y of each row, -1 or +1.
  LogisticModel(Eigen::MatrixXd features, Eigen::ArrayXd signs, double penalty)
      : standardised_(std::move(features)),
        signs_(std::move(signs)),
        penalty_(penalty),
        scales_(standardise(standardised_)) {}

  Eigen::Index parameter_count() const { return columns() + 1; }

  /// f = sum log(1 + exp(-m)) + penalty |w|^2 / 2, over the margins m = y (w.z + b).
  double operator()(const Eigen::VectorXd& parameters, Eigen::VectorXd& gradient) const {
    const auto weights = parameters.head(columns());
    const Eigen::ArrayXd margin = margins(parameters);
    const Eigen::VectorXd slope = -signs_ / (1 + margin.exp());
    gradient << standardised_.transpose() * slope + penalty_ * weights, slope.sum();
    // log(1 + exp(-m)) = max(-m, 0) + log(1 + exp(-|m|)), which cannot overflow.
    return ((-margin).max(0) + (-margin.abs()).exp().log1p()).sum() +
           penalty_ * weights.squaredNorm() / 2;
  }

  Eigen::Index rows_right(const Eigen::VectorXd& parameters) const {
    return (margins(parameters) > 0).count();
  }

  /// The same log-odds in terms of the original columns x, where z = (x - mean) / deviation.
  Eigen::VectorXd in_original_units(Eigen::VectorXd parameters) const {
    auto weights = parameters.head(columns());
    weights.array() /= scales_.deviation.array();
    parameters[columns()] -= weights.dot(scales_.mean);
    return parameters;
  }

 private:
  Eigen::Index columns() const { return standardised_.cols(); }

  Eigen::ArrayXd margins(const Eigen::VectorXd& parameters) const {
    return signs_ * ((standardised_ * parameters.head(columns())).array() + parameters[columns()]);
  }

  Eigen::MatrixXd standardised_;
  Eigen::ArrayXd signs_;
  double penalty_;
  ColumnScales scales_;
};

}  // namespace examples
