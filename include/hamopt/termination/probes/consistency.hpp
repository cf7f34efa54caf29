#pragma once

#include "reading.hpp"

#include <array>

namespace hamopt::detail {

/// Compares the values with the gradient along the scratch vector. Where the gradient is wrong,
/// their mismatch is a t + b t^2 at the distance t, on both sides and over a long range; a is the
/// error in the slope. A mismatch that is not is noise, and is measured as such.
template <class Space>
class Consistency {
  using T = typename Space::Scalar;

 public:
  enum class Outcome { pending, agrees, contradicts };

  /// The first probe is at the scratch vector itself, which has the relative length `radius`. From
  /// a bound, only one side can be probed. The second is made in any case if noise is `suspected`.
  void begin(T radius, T tolerance, bool both_sides, bool suspected) {
    *this = {};
    shift_ = maximum(harmless_shift, tolerance);
    radius_ = radius;
    both_sides_ = both_sides;
    suspected_ = suspected;
  }

  [[nodiscard]] T length() const { return length_of(round_); }
  [[nodiscard]] bool is_at_second_probe() const { return round_ == 1; }
  /// The largest mismatch at short range that no smooth or kinked function could have.
  [[nodiscard]] T excess() const { return excess_; }
  /// Whether f was the same at both short probes.
  [[nodiscard]] bool saw_nothing() const { return saw_nothing_; }

  Outcome judge(const Space& space, const Reading<T>& reading) {
    if (!reading.finite) return Outcome::agrees;
    // What was taken for noise may be this very mismatch, so only rounding is allowed for.
    const T noise = rounding_of(space.value) + smallest<T>;
    const T radius = radius_ * stretch_;
    const T excused = reading.energy * (shift_ / radius) + slope_error * std::abs(reading.slope0) +
                      minimum(reading.energy, std::abs(reading.slope0));
    if (round_ == 0 && stretch_ == 1 && excused < noise && !suspected_) {
      // The values could not show an error. They do so best where the trapezoid rule's own error,
      // which grows as the cube of the length, meets the noise: the probes are set around that.
      const T best =
          std::cbrt(noise / (reading.energy / radius + std::abs(reading.slope0)) * radius);
      stretch_ =
          maximum(minimum(best / std::sqrt(T(ladder_ratio)), longest / least_range) / radius, T(1));
      if (stretch_ > 1) return Outcome::pending;
    }
    if (round_ < 2) {
      excess_ = maximum(excess_, reading.excess());
      saw_nothing_ = saw_nothing_ && reading.rise == 0;
    }
    const T mismatch = reading.rise - reading.implied_rise();
    // Values that did not change may have few digits.
    const bool harmless =
        reading.rise == 0 || (round_ == 0 && std::abs(mismatch) <= noise + excused);
    rates_[round_] = harmless ? 0 : mismatch / length();
    if (!may_be_wrong() && (round_ > 0 || !suspected_)) return Outcome::agrees;
    if (round_ == rounds - 1) return Outcome::contradicts;
    ++round_;
    return Outcome::pending;
  }

  void serialize(auto& archive) {
    archive(radius_, shift_, stretch_, rates_, excess_, round_, both_sides_, suspected_,
            saw_nothing_);
  }

 private:
  /// A gradient that is right to this share of its size still leads to the same minimum.
  static constexpr T slope_error = T(0.01);
  /// Nor is one blamed whose error shifts the minimum by less than this share of x.
  static constexpr T harmless_shift = maximum(T(1e-6), clear_margin* Radius<T>::least);
  /// No probe moves x by more than this share, so none crosses zero.
  static constexpr T longest = T(0.5);
  /// Over a shorter range of lengths, noise could be in proportion by chance.
  static constexpr T least_range = 4;

  static constexpr int rounds = 5;

  /// Two short, two long and one between. They are uneven, so that neither a symmetry nor a period
  /// can make the mismatches agree.
  [[nodiscard]] T length_of(int round) const {
    const T range = std::clamp<T>(longest / (radius_ * stretch_), least_range, ladder_ratio);
    const std::array<T, rounds> lengths = {1, T(0.618), range, T(0.55) * range, std::sqrt(range)};
    return stretch_ * lengths[round] * (both_sides_ && round % 2 == 1 ? -1 : 1);
  }

  /// Whether the short probes err the same way, and all lie on the line through the long ones.
  [[nodiscard]] bool may_be_wrong() const {
    if (round_ < 3) return rates_[0] != 0 && (round_ == 0 || rates_[1] / rates_[0] > 0);
    const T bend = (rates_[2] - rates_[3]) / (length_of(2) - length_of(3));
    const T error = rates_[2] - bend * length_of(2);
    for (int round = 0; round <= round_; ++round) {
      if (!(std::abs(rates_[round] - error - bend * length_of(round)) < std::abs(error) / margin))
        return false;
    }
    return true;
  }

  std::array<T, rounds>
      rates_{};  // The mismatch for each unit of length. The first is 0 if harmless.
  T radius_ = 0;
  T shift_ = 0;
  T stretch_ = 1;

  T excess_ = 0;
  int round_ = 0;
  bool both_sides_ = false;
  bool suspected_ = false;
  bool saw_nothing_ = true;
};

}  // namespace hamopt::detail
