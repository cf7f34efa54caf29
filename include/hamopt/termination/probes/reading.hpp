#pragma once

#include "../../core/pseudorandom.hpp"
#include "../history.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hamopt::detail {

/// What a probe at x + d found, in units of f.
template <std::floating_point T>
struct Reading {
  bool finite = false;
  T rise = 0;    ///< f(x + d) - f(x).
  T slope0 = 0;  ///< <g(x), d>.
  T slope1 = 0;  ///< <g(x + d), d>.
  T energy = 0;  ///< The sum of |change in g_i| |d_i|.

  [[nodiscard]] T curvature() const { return slope1 - slope0; }
  /// The rise that the slopes imply, by the trapezoid rule.
  [[nodiscard]] T implied_rise() const { return (slope0 + slope1) / 2; }
  /// By how much the rise lies outside what the two slopes allow, even across a kink.
  [[nodiscard]] T excess() const {
    return std::abs(rise - std::clamp(rise, minimum(slope0, slope1), maximum(slope0, slope1)));
  }
};

template <class Space, class T = typename Space::Scalar>
HAMOPT_NOINLINE Reading<T> read_probe(Space& space) {
  const auto kernel = [](auto& totals, const auto& x, const auto& g, const auto& probe,
                         const auto& probed) {
    totals.sum[0] += probed * probed;
    totals.sum[1] += g * (probe - x);
    totals.sum[2] += probed * (probe - x);
    totals.sum[3] += simd::abs((probed - g) * (probe - x));
  };
  const auto sum = sweep<4>(space.execution, kernel, std::as_const(space.position),
                            std::as_const(space.gradient), std::as_const(space.trial),
                            std::as_const(space.trial_gradient))
                       .sum;
  const bool finite = space.inspect_trial(sum[0]) && std::isfinite(sum[1] + sum[2] + sum[3]);
  return {finite, space.trial_value - space.value, sum[1], sum[2], sum[3]};
}

/// trial = x + length scratch.
template <class Space>
HAMOPT_NOINLINE void probe_along(Space& space, typename Space::Scalar length) {
  axpby(space.execution, space.trial, 1, space.position, length, space.scratch);
}

/// Calls `visit(totals, i)` for each variable.
template <int Sums = 0, int Maxima = 0, class Space>
auto for_each_variable(const Space& space, const auto& visit) {
  return visit_each<typename Space::Scalar, Sums, Maxima>(space.execution, space.position.size(),
                                                          visit);
}

/// Differences in f up to this size mean nothing.
template <class Space, class T = typename Space::Scalar>
T value_noise(const Space& space) {
  return maximum(rounding_of(space.value) + smallest<T>, space.value_noise);
}

/// A size, or 1 where there is none.
template <std::floating_point T>
T or_unit(T size) {
  return size > 0 ? size : 1;
}

/// Each rung of a ladder of probes is this many times as long as the last: few rungs cross the
/// range, and a quadratic's rise still grows by only three digits.
inline constexpr int ladder_ratio = 32;
inline constexpr int two_rungs = ladder_ratio * ladder_ratio;
/// A change of this many times the noise is real: two values, each off by twice its usual error.
inline constexpr int margin = 4;
/// The same where the noise is known from only a sample or two.
inline constexpr int clear_margin = 2 * margin;

}  // namespace hamopt::detail
