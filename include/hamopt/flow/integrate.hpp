#pragma once

#include "trajectory.hpp"

#include <initializer_list>
#include <string_view>
#include <utility>

namespace hamopt::detail {

/// Integrates `field(packing, state, rate, time)` from `start`, unless there is a `fault`.
template <Parameters Vector, class F, class Field, class T = typename Vector::Scalar>
Trajectory<Vector> flow(F& loss, typename Trajectory<Vector>::Function kinetic,
                        std::initializer_list<const Vector*> start, std::string_view fault,
                        const auto& options, const Field& field) {
  const Vector& x = **start.begin();
  const Packing<Vector> packing{x.rows(), x.cols(), std::ssize(start)};
  if (x.size() == 0) fault = "The start is empty.";
  auto state = packing.zeros();
  for (Index slot = 0; const Vector* part : start) {
    if (fault.empty()) packing.part(state, slot++) = *part;
  }
  const auto packed = [&](const auto& y, auto& rate, T time) { field(packing, y, rate, time); };
  return {fault.empty() ? Solution<T>(packed, std::move(state), options.duration, options.tolerance,
                                      options.max_steps)
                        : Solution<T>({Status::invalid_input, fault}),
          packing, loss, std::move(kinetic)};
}

/// x' = grad k(p), p' = -pull g - damping p, with (pull, damping) = coefficients(time).
template <Parameters Vector, class F, class K, class T = typename Vector::Scalar>
Trajectory<Vector> damped_flow(F& loss, K& kinetic, const Vector& x0, const Vector& p0,
                               std::string_view fault, const auto& options,
                               const auto& coefficients) {
  Gradients gradient_at(loss, x0);
  Gradients velocity_at(kinetic, x0);
  const auto field = [&](const auto& packing, const auto& y, auto& rate, T time) {
    const auto [pull, damping] = coefficients(time);
    const auto p = packing.part(y, 1);
    const Vector& velocity = velocity_at(p);
    packing.part(rate, 0) = velocity;
    packing.part(rate, 1) = -pull * gradient_at(packing.part(y, 0)) - damping * p;
    rate[0] = damping * inner(p, velocity);
  };
  return flow<Vector>(loss, kinetic, {&x0, &p0}, fault, options, field);
}

}  // namespace hamopt::detail
