#pragma once

#include "../core/status.hpp"
#include "probes/stationarity.hpp"

#include <cmath>

/// Signs that a run has left the range in which a minimum could be seen.
namespace hamopt::detail {

/// Why a step was not finite.
template <class Space, class T = typename Space::Scalar>
Status explain_overflow(const Space& space, const History<Space>& history) {
  const bool fled = -space.value > std::sqrt(largest<T>) && history.has_fled(space);
  return fled ? Status::unbounded : Status::diverged;
}

/// `unbounded` or `plateau` if x, of this size, or -f has grown until it is about to overflow.
template <class Space, class T = typename Space::Scalar>
Status check_range(const Space& space, const History<Space>& history, T size) {
  if (!(maximum(-space.value, size) > largest<T> / two_rungs)) [[likely]] {
    return Status::running;
  }
  if (history.has_fled(space)) return Status::unbounded;
  return history.has_run_off(space) ? Status::plateau : Status::running;
}

/// Whether f and its gradient are so close to underflow that they have lost digits.
template <class Space, class T = typename Space::Scalar>
bool has_underflowed(const Space& space) {
  constexpr T least = smallest<T> / epsilon<T>;
  return (space.gradient_norm > 0 || space.value != 0) && space.gradient_norm < least &&
         std::abs(space.value) + History<Space>::work_at(space) < least;
}

/// Whether f has fallen, or x has grown, by half of the range of numbers. Out there a right formula
/// for the gradient loses terms to overflow, so it is not to blame.
template <class Space, class T = typename Space::Scalar>
bool is_half_out_of_range(const Space& space, const History<Space>& history) {
  const T half = std::sqrt(largest<T>);
  return (space.value != 0 && std::abs(space.value) < history.drop(space) / half) ||
         max_norm(space.execution, space.position) / half > or_unit(history.first_size);
}

/// Far enough down an endless valley, rounding x changes f more than the slope does, and the
/// gradient `test` passes.
template <class Space, class T = typename Space::Scalar>
bool is_lost_in_rounding(const Space& space, const History<Space>& history,
                         const Stationarity<Space>& test) {
  const T drop = history.drop(space);
  if (!(space.value < 0 && drop > history.first_work)) return false;
  // At a minimum, rounding x costs only the last digits of the drop. A mass is meant for problems
  // that are stiffer than that allows.
  const T most_share = Radius<T>::wide() / two_rungs;
  const T least = (Space::template has<Space::Role::kinetic>
                       ? most_share
                       : minimum(two_rungs * epsilon<T> / 2, most_share)) *
                  drop;
  const T share = Radius<T>::least / test.radius();
  if (share * ladder_ratio >= 1 && test.energy() > least) return true;
  // A wider probe, and the noise, tell this less surely.
  const T blur = maximum(test.energy() * share * share, space.value_noise * Radius<T>::wide());
  return blur > least && history.has_fled(space);
}

}  // namespace hamopt::detail
