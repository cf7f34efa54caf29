#pragma once

#include "descent_search.hpp"

#include <array>
#include <cmath>

namespace hamopt::detail {

/// Whether the values contradict the gradient along the scratch vector. A wrong gradient shows as
/// a mismatch in proportion to the distance, on both sides; noise, a kink and curvature do not.
template <class Space>
class DerivativeCheck {
  using T = typename Space::Scalar;

 public:
  /// From a bound, only one side can be probed.
  enum Sides { both_sides, forwards };

  void begin() { round_ = 0; }
  void propose(Space& space, Sides sides = both_sides) const {
    probe_along(space, lengths[sides][round_]);
  }

  Search judge(const Space& space, const Reading<T>& reading, Sides sides = both_sides) {
    const T length = lengths[sides][round_];
    const T error = reading.mismatch() / length;
    if (round_ == 0) error_ = error;
    const T floor = maximum(4 * rounding_of(space.value), std::abs(reading.slope0 / length) / 100);
    if (!reading.finite ||
        !(std::abs(error) > floor && std::abs(error - error_) < std::abs(error_) / 4)) {
      return Search::nothing;
    }
    return ++round_ < lengths[sides].size() ? Search::pending : Search::found;
  }

  void serialize(auto& archive) { archive(round_, error_); }

 private:
  static constexpr std::array<std::array<T, 4>, 2> lengths = {
      {{1, -1, T(0.3), T(-0.2)}, {1, T(0.55), T(0.3), T(0.13)}}};
  std::size_t round_ = 0;
  T error_ = 0;
};

}  // namespace hamopt::detail
