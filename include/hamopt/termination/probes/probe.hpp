#pragma once

#include "../../core/pseudorandom.hpp"
#include "../../execution/algebra.hpp"

#include <cmath>
#include <utility>

namespace hamopt::detail {

/// What a probe at x + d found, in units of f.
template <std::floating_point T>
struct Reading {
  bool finite;
  T rise;    ///< f(x + d) - f(x).
  T slope0;  ///< <g(x), d>.
  T slope1;  ///< <g(x + d), d>.

  [[nodiscard]] T curvature() const { return slope1 - slope0; }
  /// The fall in f that the slopes imply.
  [[nodiscard]] T gain() const { return -(slope0 + slope1) / 2; }
  /// By how much the rise lies outside what the two slopes allow.
  [[nodiscard]] T mismatch() const {
    return rise - std::clamp(rise, minimum(slope0, slope1), maximum(slope0, slope1));
  }
};

template <class Space, class T = typename Space::Scalar>
HAMOPT_NOINLINE Reading<T> read_probe(Space& space) {
  const auto kernel = [](auto& totals, const auto& x, const auto& g, const auto& probe,
                         const auto& probed) {
    totals.sum[0] += probed * probed;
    totals.sum[1] += g * (probe - x);
    totals.sum[2] += probed * (probe - x);
  };
  const auto sum = sweep<3>(space.execution, kernel, std::as_const(space.position),
                            std::as_const(space.gradient), std::as_const(space.trial),
                            std::as_const(space.trial_gradient))
                       .sum;
  const bool finite = space.inspect_trial(sum[0]) && std::isfinite(sum[1] + sum[2]);
  return {finite, space.trial_value - space.value, sum[1], sum[2]};
}

/// trial = x + length scratch.
template <class Space>
HAMOPT_NOINLINE void probe_along(Space& space, typename Space::Scalar length) {
  axpby(space.execution, space.trial, 1, space.position, length, space.scratch);
}

/// The size against which entry x is measured: its own or, if it is zero, the largest entry's.
template <std::floating_point T>
T size_of(T x, T largest_entry) {
  return x != 0 ? std::abs(x) : (largest_entry > 0 ? largest_entry : 1);
}

/// The finest probe that passed: it moved each x_i by about `radius` |x_i|.
template <std::floating_point T>
struct Resolution {
  T radius = 0;
  T energy = 0;  ///< The sum of |change in g_i| |change in x_i|.
  T size = 0;    ///< The largest |x_i|.

  /// How many times wider the probes for curvature are, so that rounding does not blur them.
  [[nodiscard]] T widening() const { return std::clamp(T(0.001) / radius, T(16), T(256)); }
  void serialize(auto& archive) { archive(radius, energy, size); }
};

}  // namespace hamopt::detail
