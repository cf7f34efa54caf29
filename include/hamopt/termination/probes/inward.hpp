#pragma once

#include "probe.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

/// The other probes never move a variable that its gradient presses against a bound, so a wrong
/// sign there would pass. This puts a short move of those variables, inwards, in the scratch
/// vector. Returns whether there are any.
template <class Space, class T = typename Space::Scalar>
bool point_inwards(Space& space, T largest_entry) {
  const auto write_direction = [&](auto& totals, Index i) {
    const T x = space.position.data()[i];
    const auto [low, high] = space.geometry.bounds(i);
    const bool pressed =
        low < high && (x == low || x == high) && space.geometry.is_active(space.position, i);
    const T room = minimum(size_of(x, largest_entry), high - low);
    const T move = 16 * std::cbrt(epsilon<T>) * room * std::abs(pseudorandom<T>(i, 4));
    space.scratch.data()[i] = pressed ? (x == low ? move : -move) : 0;
    totals.sum[0] += pressed ? 1 : 0;
  };
  return visit_each<T, 1>(space.execution, space.position.size(), write_direction).sum[0] > 0;
}

/// Such a probe's reading, with the slope that the reduced gradient leaves out.
template <class Space, class T = typename Space::Scalar>
Reading<T> read_inwards(const Space& space, Reading<T> reading) {
  const auto kernel = [](auto& totals, const auto& x, const auto& probe, const auto& g) {
    totals.sum[0] += g * (probe - x);
  };
  reading.slope0 = sweep<1>(space.execution, kernel, space.position, space.trial,
                            space.geometry.smooth_gradient())
                       .sum[0];
  // Only a rise that falls short matters, and a loss of few digits may show none at all.
  reading.finite = reading.finite && reading.rise != 0 && reading.mismatch() < 0;
  return reading;
}

}  // namespace hamopt::detail
