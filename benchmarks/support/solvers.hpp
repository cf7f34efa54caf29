#pragma once

// hamopt's default and five L-BFGS libraries behind one interface.

#include <Eigen/Core>

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// The cap on a run whose stopping tests are off.
inline constexpr long most_evaluations = 8000;

struct Task {
  const Eigen::VectorXd& start;
  /// Takes each library's own storage, so that no copy is charged to it.
  std::function<double(const double* x, double* gradient)> loss;
  /// With them, every option is as the library ships it.
  bool stopping_tests = true;
  /// Called once the start is in the library's storage.
  std::function<void()> on_start = [] {};
};

struct Answer {
  Eigen::VectorXd x;
  bool claims_success;
};

struct Solver {
  std::string name;
  Answer (*solve)(const Task&);
};

/// hamopt first.
const std::vector<Solver>& solvers();

}  // namespace bench
