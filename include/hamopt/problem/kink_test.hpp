#pragma once

#include "../core/concepts.hpp"
#include "../core/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hamopt::detail {

/// Differences smooth a kink into a ramp, on which their gradient can vanish far from any minimum.
/// This compares each variable's second differences over 4 and 16 of its steps: they grow 16 times
/// if f is smooth, and about 4 times across a kink.
template <class Space>
class KinkTest {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;

 public:
  enum class Outcome { pending, smooth, kinked };

  [[nodiscard]] bool is_under_way() const { return entry_ >= 0; }

  /// Takes the value at the trial point, which is the position at first, and moves that point on.
  Outcome tell(Space& space, T value, const Vector& steps, T noise) {
    if (entry_ < 0) {
      centre_ = value;
      return next_entry(space, steps);
    }
    rises_[round_++] = value - centre_;
    if (round_ < std::ssize(reaches)) return sample(space, steps);
    space.trial.data()[entry_] = space.position.data()[entry_];
    const T narrow = rises_[0] + rises_[1];
    const T wide = rises_[2] + rises_[3];
    if (wide > 40 * noise && narrow - 6 * noise > wide / least_growth)
      return finish(Outcome::kinked);
    return next_entry(space, steps);
  }

  void serialize(auto& archive) { archive(rises_, centre_, entry_, round_); }

 private:
  /// Just under the 8 of |x|^1.5, whose gradient is still continuous.
  static constexpr T least_growth = T(7.5);
  static constexpr std::array<T, 4> reaches = {4, -4, 16, -16};

  Outcome next_entry(Space& space, const Vector& steps) {
    round_ = 0;
    while (++entry_ < steps.size()) {
      const auto [low, high] = space.geometry.bounds(entry_);
      const T x = space.position.data()[entry_];
      const T reach = reaches[2] * steps.data()[entry_];
      if (x - reach > low && x + reach < high) return sample(space, steps);
    }
    return finish(Outcome::smooth);
  }

  Outcome sample(Space& space, const Vector& steps) const {
    space.trial.data()[entry_] =
        space.position.data()[entry_] + reaches[round_] * steps.data()[entry_];
    return Outcome::pending;
  }

  Outcome finish(Outcome outcome) {
    entry_ = -1;
    return outcome;
  }

  std::array<T, 4> rises_{};
  T centre_ = 0;
  Index entry_ = -1;
  int round_ = 0;
};

}  // namespace hamopt::detail
