#pragma once

#include "reading.hpp"

namespace hamopt::detail {

template <class Space>
inline constexpr bool may_have_bounds =
    Space::template has<Space::Role::constraint>&& Space::FeasibleSet::is_separable;

/// For a variable that is pressed against a bound: an inward move of at most `longest`, which
/// raises f by at most `energy`. So a weakly held variable moves furthest. For any other, 0.
template <class Space, class T>
T move_off_bound(const Space& space, Index i, T longest, T energy) {
  if constexpr (may_have_bounds<Space>) {
    const T x = space.position.data()[i];
    const auto [low, high] = space.geometry.bounds(i);
    if (low < high && (x == low || x == high) && space.geometry.is_active(space.position, i)) {
      const T pressure = std::abs(space.geometry.smooth_gradient().data()[i]);
      // Far from the origin, a shorter move would be lost to rounding.
      const T length = maximum(minimum(longest, energy / pressure),
                               ladder_ratio * Radius<T>::least * std::abs(x));
      return minimum(length, (high - low) / (2 * ladder_ratio)) * (x == low ? 1 : -1);
    }
  }
  return 0;
}

/// The same move, turned inwards if the variable is on a bound.
template <class Space, class T>
T turned_inwards(const Space& space, Index i, T move) {
  if constexpr (may_have_bounds<Space>) {
    const T x = space.position.data()[i];
    const auto [low, high] = space.geometry.bounds(i);
    if (x == low || x == high) return std::copysign(move, x == low ? 1 : -1);
  }
  return move;
}

/// <g, trial - x> with the part of g that the reduced gradient leaves out.
template <class Space, class T = typename Space::Scalar>
T unreduced_slope(const Space& space) {
  if constexpr (may_have_bounds<Space>) {
    const auto add = [&](auto& totals, Index i) {
      totals.sum[0] += space.geometry.smooth_gradient().data()[i] *
                       (space.trial.data()[i] - space.position.data()[i]);
    };
    return for_each_variable<1>(space, add).sum[0];
  }
  return 0;
}

/// The geometry's own projection would put such variables back on their bounds.
template <class Space>
void clamp_to_bounds(Space& space) {
  for_each_variable(space, [&](auto& /*totals*/, Index i) {
    const auto [low, high] = space.geometry.bounds(i);
    space.trial.data()[i] = std::clamp(space.trial.data()[i], low, high);
  });
}

}  // namespace hamopt::detail
