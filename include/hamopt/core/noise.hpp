#pragma once

#include "numbers.hpp"

#include <array>
#include <cmath>

namespace hamopt::detail {

/// Six points around a centre, along a line.
template <std::floating_point T>
using NoiseTable = std::array<T, 6>;

/// Offsets for such a table. They are uneven, since evenly spaced values can round to a line.
template <std::floating_point T>
NoiseTable<T> noise_offsets(T spacing) {
  NoiseTable<T> offsets = {T(-3), T(-2.17), T(-0.89), T(1.23), T(1.94), T(3.11)};
  for (T& offset : offsets) offset *= spacing;
  return offsets;
}

/// The noise in values that exceed the centre's by `rises` (Moré and Wild). It is the largest of
/// three fourth divided differences, in which a smooth function cancels, each scaled so that
/// independent noise keeps its size. A table that is not finite gives 0.
template <std::floating_point T>
T noise_in(const NoiseTable<T>& offsets, const NoiseTable<T>& rises) {
  constexpr int order = 4;
  T noise = 0;
  for (int first = 0; first + order <= std::ssize(offsets); ++first) {
    T sum = 0;
    T squares = 0;
    T centre_weight = 0;
    for (int j = first; j < first + order; ++j) {
      T weight = offsets.back() / offsets[j];
      for (int k = first; k < first + order; ++k) {
        if (k != j) weight *= offsets.back() / (offsets[j] - offsets[k]);
      }
      sum += weight * rises[j];
      squares += weight * weight;
      centre_weight -= weight;
    }
    noise = maximum(noise, std::abs(sum) / std::hypot(std::sqrt(squares), centre_weight));
  }
  return std::isfinite(noise) ? noise : 0;
}

}  // namespace hamopt::detail
