#pragma once

#include "../../rule/rule.hpp"
#include "../../search/reference_value.hpp"

#include <cmath>

namespace hamopt::detail {

/// Measures a trial step that was made with momentum p, which `step` times a gradient would change.
/// It inspects the trial, and may overwrite the scratch vector.
template <class Space, class Motion, class T = typename Space::Scalar>
StepMeasurement<T> measure_step(Space& space, const Motion& motion, const typename Space::Vector& p,
                                T step) {
  // In units of the gradient, no square leaves the range.
  const T unit = 1 / maximum(space.gradient_norm, smallest<T>);
  const T momentum_unit = minimum(unit / step, largest<T>);
  const auto kernel = [=](auto& totals, const auto& x, const auto& g, const auto& next,
                          const auto& next_g, const auto& momentum) {
    const auto change = unit * (next_g - g);
    const auto scaled = momentum_unit * momentum;
    totals.sum[0] += next_g * next_g;
    totals.sum[1] += change * change;
    totals.sum[2] += scaled * scaled;
    totals.sum[3] += (unit * next_g) * (next - x);
  };
  const auto [squares, change, momentum, slope] =
      sweep<4>(space.execution, kernel, std::as_const(space.position),
               std::as_const(space.gradient), std::as_const(space.trial),
               std::as_const(space.trial_gradient), p)
          .sum;
  if (!space.inspect_trial(squares)) return {not_a_number<T>, not_a_number<T>, true};

  T scaled_curvature = change > 0 ? std::sqrt(change / momentum) : 0;
  if constexpr (Motion::opaque) {
    // The move is along grad k(p), so it measures impulses in that direction without a call of k.
    const auto along_move = [=](auto& totals, const auto& x, const auto& g, const auto& next,
                                const auto& next_g, const auto& momentum) {
      totals.sum[0] += unit * (next_g - g) * (next - x);
      totals.sum[1] += momentum_unit * momentum * (next - x);
    };
    const auto [impulse, whole] =
        sweep<2>(space.execution, along_move, std::as_const(space.position),
                 std::as_const(space.gradient), std::as_const(space.trial),
                 std::as_const(space.trial_gradient), p)
            .sum;
    if (std::isnormal(impulse / whole)) scaled_curvature = std::abs(impulse / whole);
  } else if constexpr (!Motion::isotropic) {
    // Only k knows how large an impulse is.
    axpby(space.execution, space.scratch, step, space.trial_gradient, -step, space.gradient);
    const T ratio = motion.energy(space, space.scratch) / motion.energy(space, p);
    if (std::isnormal(ratio) && ratio > 0) scaled_curvature = std::sqrt(ratio);
  }
  // Where there is no force at all, nothing else would ever stop the particle.
  const bool uphill = !(slope <= 0) || space.trial_gradient_norm == 0;
  return {space.trial_value, scaled_curvature, uphill, space.value_noise};
}

}  // namespace hamopt::detail
