#pragma once

// Small meshes, splines, paths and pose graphs, which are run with the pattern of their Hessian.

#include "../stiff/problems.hpp"
#include "trial.hpp"

namespace support::endings {

/// The Hessian, by central differences, is positive definite, and Newton's step gains nothing.
inline Trial stiff_problem(Random& random) {
  const auto& family = stiff::families[random.integer(0, std::ssize(stiff::families) - 1)];
  const Index size = size_between(random, 20, 150);
  const stiff::Problem problem = family.make(size, random.integer(0, 1'000'000));
  const auto is_minimum = [f = problem.f, start = problem.start](const Vector& x, Precision) {
    constexpr double step = 1e-6;
    Matrix hessian(x.size(), x.size());
    for (Index i = 0; i < x.size(); ++i) {
      const Vector move = step * Vector::Unit(x.size(), i);
      hessian.col(i) = (gradient_of(f, x + move) - gradient_of(f, x - move)) / (2 * step);
    }
    const Eigen::LLT<Matrix> factor(hessian);
    const Vector gradient = gradient_of(f, x);
    // Where the start is the answer, only rounding is left to gain.
    const double rounding = 1e-28 * hessian.trace() * x.squaredNorm();
    return factor.info() == Eigen::Success &&
           gradient.dot(factor.solve(gradient)) <
               1e-9 * (value_of(f, start) - value_of(f, x)) + rounding;
  };
  return {
      .f = problem.f, .start = problem.start, .is_minimum = is_minimum, .pattern = problem.pattern};
}

}  // namespace support::endings
