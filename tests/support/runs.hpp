#pragma once

// Shorthand for driving optimizers in tests.

#include "functions.hpp"

#include <hamopt/hamopt.hpp>

#include <array>

namespace support {

inline constexpr std::array integrators = {
    hamopt::Integrator::first_explicit, hamopt::Integrator::second_explicit,
    hamopt::Integrator::implicit, hamopt::Integrator::leapfrog};

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

inline double distance(const Vector& a, const Vector& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

template <class Optimizer>
Optimizer after_steps(Optimizer optimizer, const Function& f, int steps) {
  for (int i = 0; i < steps; ++i) optimizer.step(f);
  return optimizer;
}

/// Calls `visit` with one of each kinetic energy, all of them quadratic near zero.
template <class Visit>
void for_each_kinetic(Index size, const Visit& visit) {
  Random random(3);
  visit(hamopt::QuadraticKinetic{});
  visit(hamopt::RelativisticKinetic{.mass = 1.5, .speed_limit = 2});
  visit(hamopt::PowerKinetic{.body = 2, .tail = 1.5});
  visit(hamopt::SeparablePowerKinetic{.body = 2, .tail = 1.25});
  visit(hamopt::DiagonalMassKinetic(Vector::LinSpaced(size, 1, 3)));
  // These two have no form that a kernel could fuse, so they take the same path as a user's lambda.
  visit(Function(hamopt::DualNormKinetic{.body = 2, .tail = 2, .norm = 2.5}));
  visit(Function(hamopt::DenseMassKinetic(3 * random.hessian(size, 3))));
}

}  // namespace support
