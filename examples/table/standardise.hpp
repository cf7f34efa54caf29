// z = (x - mean) / deviation for each column, with the population deviation.
#pragma once

#include <Eigen/Core>
#include <cmath>

namespace examples {

struct ColumnScales {
  Eigen::VectorXd mean;
  Eigen::VectorXd deviation;  ///< 1 for a constant column, which becomes zero.
};

/// Replaces x by z, and returns the way back.
inline ColumnScales standardise(Eigen::MatrixXd& x) {
  ColumnScales scales{.mean = x.colwise().mean(), .deviation = Eigen::VectorXd::Ones(x.cols())};
  for (Eigen::Index j = 0; j < x.cols(); ++j) {
    auto column = x.col(j);
    // The mean of a constant column may be rounded; dividing would blow that error up.
    if (column.minCoeff() == column.maxCoeff()) {
      column.setZero();
      continue;
    }
    column.array() -= scales.mean[j];
    scales.deviation[j] = column.stableNorm() / std::sqrt(static_cast<double>(column.size()));
    column /= scales.deviation[j];
  }
  return scales;
}

inline Eigen::MatrixXd standardised(Eigen::MatrixXd x) {
  standardise(x);
  return x;
}

}  // namespace examples
