#pragma once

#include "reading.hpp"

#include <array>

namespace hamopt::detail {

/// Compares the values with the gradient along the scratch vector. Where the gradient is wrong,
/// their mismatch is in proportion to the distance, on both sides and over a long range. A mismatch
/// that is not is noise, and is measured as such.
template <class Space>
class Consistency {
  using T = typename Space::Scalar;

 public:
  enum class Outcome { pending, agrees, contradicts };

  /// The first probe is at the scratch vector itself. From a bound, only one side can be probed.
  /// The second is made in any case if noise is `suspected`.
  void begin(T radius, bool both_sides, bool suspected) {
    *this = {};
    room_ = maximum(1 / (radius * two_rungs), T(1));
    both_sides_ = both_sides;
    suspected_ = suspected;
  }

  [[nodiscard]] T length() const {
    // Uneven lengths, so that neither a symmetry nor a period can make the mismatches agree.
    constexpr std::array<T, 4> lengths = {1, T(0.6), ladder_ratio, T(0.55) * ladder_ratio};
    return stretch_ * lengths[round_] * (both_sides_ && round_ % 2 == 1 ? -1 : 1);
  }
  [[nodiscard]] bool is_at_second_probe() const { return round_ == 1; }
  /// The largest mismatch at short range that no smooth or kinked function could have.
  [[nodiscard]] T excess() const { return excess_; }
  /// Whether f was the same at both short probes.
  [[nodiscard]] bool saw_nothing() const { return saw_nothing_; }

  Outcome judge(const Space& space, const Reading<T>& reading) {
    if (!reading.finite) return Outcome::agrees;
    // What was taken for noise may be this very mismatch, so only rounding is allowed for.
    const T noise = rounding_of(space.value) + smallest<T>;
    const T predicted = reading.energy + std::abs(reading.slope0);
    if (round_ == 0 && stretch_ == 1 && room_ > 1 && predicted < noise && !suspected_) {
      // The values could not show an error, so the probe is lengthened until they can.
      stretch_ = minimum(ladder_ratio * std::sqrt(noise / predicted), room_);
      return Outcome::pending;
    }
    if (round_ < 2) {
      excess_ = maximum(excess_, reading.excess());
      saw_nothing_ = saw_nothing_ && reading.rise == 0;
    }
    const T rate = (reading.rise - reading.implied_rise()) / length();
    if (round_ == 0) {
      // An error of less than the displacement's energy would move x by less than its length.
      const T least =
          margin * noise + reading.energy / stretch_ + slope_error * std::abs(reading.slope0);
      first_rate_ = std::abs(rate * length()) > least ? rate : 0;
    }
    // Values that did not change may have few digits.
    if (!(std::abs(rate - first_rate_) < std::abs(first_rate_) / margin) || reading.rise == 0) {
      first_rate_ = 0;
    }
    if (first_rate_ == 0 && (round_ > 0 || !suspected_)) return Outcome::agrees;
    if (round_ == 3) return Outcome::contradicts;
    ++round_;
    return Outcome::pending;
  }

  void serialize(auto& archive) {
    archive(stretch_, room_, first_rate_, excess_, round_, both_sides_, suspected_, saw_nothing_);
  }

 private:
  /// A gradient that is right to this share of its size still leads to the same minimum.
  static constexpr T slope_error = T(0.01);

  T stretch_ = 1;
  T room_ = 1;        // The greatest stretch at which the long probes are still local.
  T first_rate_ = 0;  // The mismatch for each unit of length; 0 once it has been explained.
  T excess_ = 0;
  int round_ = 0;
  bool both_sides_ = false;
  bool suspected_ = false;
  bool saw_nothing_ = true;
};

}  // namespace hamopt::detail
