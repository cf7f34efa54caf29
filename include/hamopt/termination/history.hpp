#pragma once

#include "../execution/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

/// What the test for convergence knows of the run.
template <class Space>
struct History {
  using T = typename Space::Scalar;

  explicit History(const Space& space)
      : anchor(shaped_like(space.position)), scale(shaped_like(space.position)) {}

  void begin(const Space& space) {
    first_value = space.value;
    first_size = largest_size = max_norm(space.execution, space.position);
    first_work = work_at(space);
    travel = 0;
    copy(space.execution, anchor, space.position);
  }

  /// How far f has fallen.
  [[nodiscard]] T drop(const Space& space) const {
    return maximum(first_value - space.value, T(0));
  }

  /// The sum of |g_i x_i|: the change in f if each variable changed by its own size.
  [[nodiscard]] static T work_at(const Space& space) {
    const auto kernel = [](auto& totals, const auto& x, const auto& g) {
      totals.sum[0] += simd::abs(x * g);
    };
    return sweep<1>(space.execution, kernel, space.position, space.gradient).sum[0];
  }

  /// A further fall in f that would not be absurd.
  [[nodiscard]] T plausible_fall(const Space& space) const {
    const T local = maximum(std::abs(space.value), work_at(space));
    return local > 0 && drop(space) > 0 ? minimum(drop(space), local) : maximum(drop(space), local);
  }

  /// Whether f has fallen far below zero, or x has run far off, beyond anything the start
  /// suggested.
  [[nodiscard]] bool has_fled(const Space& space) const {
    const T vast = 1 / std::sqrt(epsilon<T>);
    const T expected = std::abs(first_value) + first_work;
    if (!(space.value < 0 && drop(space) > std::abs(first_value))) return false;
    return (expected > 0 && drop(space) > vast * expected) ||
           max_norm(space.execution, space.position) > vast * (first_size > 0 ? first_size : 1);
  }

  /// The position when the gradient last fell tenfold. Probes use it as room to work in.
  typename Space::Vector anchor;
  /// After probes: for each variable, a length over which f curves by about 1; or 0 if unknown.
  typename Space::Vector scale;

  /// The relative precision wanted in x. A float has no digits to spare.
  T tolerance = sizeof(T) > sizeof(float) ? std::pow(epsilon<T>, T(0.75)) : 4 * epsilon<T>;
  T first_value = not_a_number<T>;
  T first_work = 0;
  T first_size = 0;    ///< The largest |x_i| at the start.
  T largest_size = 0;  ///< And since.
  T travel = 0;        ///< The furthest that any x_i has gone from one anchor to the next.

  void serialize(auto& archive, const Space& space) {
    archive.state("tolerance", tolerance);
    archive.state("first value", first_value);
    archive.state("first work", first_work);
    archive.state("first size", first_size);
    archive.state("largest size", largest_size);
    archive.state("travel", travel);
    if (archive.restores()) anchor = space.position;
    archive.continuation_array("anchor", anchor, !std::isnan(first_value));
  }
};

}  // namespace hamopt::detail
