#pragma once

#include "reading.hpp"

namespace hamopt::detail {

/// What the probes have measured of f around the position, in units of f.
template <std::floating_point T>
struct Surroundings {
  T radius = 0;      ///< That of the displacement.
  T energy = 0;      ///< The displacement's, which sets the length of any other short probe.
  T share = 0;       ///< One variable's part of that.
  T resolution = 0;  ///< A gain that the gradient test could not have told from none.

  /// What moving every variable by its own size would cost, if f were quadratic.
  [[nodiscard]] T whole_energy() const { return energy / radius / radius; }
  void serialize(auto& archive) { archive(radius, energy, share, resolution); }
};

/// Follows the scratch vector outwards, by a ladder of probes, until f clearly rises or falls. A
/// line that is flat both ways is a freedom of the minimum. One that is flat one way only is a
/// plateau if, coming from the other side, the slope fades away instead of ending at a rim.
template <class Space>
class Ray {
  using T = typename Space::Scalar;

 public:
  enum class Outcome { pending, nothing, lower, plateau };

  /// The ladder goes from `first` to `last`. A direction is given up as stiff if it has a slope of
  /// more than `stiff_slope` at `first`. `whole` is a change in f that is not small.
  void begin(T first, T last, T stiff_slope, T whole, bool both_sides) {
    *this = {};
    length_ = first_ = minimum(first, last);
    last_ = last;
    stiff_slope_ = stiff_slope;
    whole_ = whole;
    both_sides_ = both_sides;
  }

  [[nodiscard]] T length() const { return side_ * length_; }
  [[nodiscard]] bool is_flat_both_ways() const { return flat_sides_ == 2; }

  Outcome judge(const Space& space, const Reading<T>& reading, T resolution) {
    const T noise = value_noise(space);
    const T rungs = length_ / first_;
    if (reading.finite && reading.rise <= noise) {
      // The slopes are believed where the values are too coarse, if they are beyond doubt.
      const T gain = -reading.implied_rise();
      const bool by_slopes = reading.slope1 < 0 &&
                             gain > resolution + margin * std::abs(reading.slope0) &&
                             gain > stiff_doubt(resolution) * rungs;
      if (by_slopes || -reading.rise > margin * noise + resolution) return Outcome::lower;
    }
    if (halvings_ > 0) return seek_rim(reading);

    const T clearly = std::sqrt(epsilon<T>) * whole_;
    const bool rises = !reading.finite || reading.rise > clearly + margin * noise ||
                       reading.slope1 > minimum(clearly, stiff_slope_ * rungs * rungs);
    // Behind a flat way onward, the slope that the run came down may lie just beyond the origin.
    if (!rises && side_ < 0 && flat_sides_ == 1 && !both_sides_ && length_ == last_) {
      length_ = 2 * last_;
      return Outcome::pending;
    }
    if (!rises && length_ < last_) {
      length_ = next_length(reading, resolution + noise);
      return Outcome::pending;
    }
    if (!rises) {
      ++flat_sides_;
      blur_ = std::abs(reading.slope1);
      is_steep_ = is_steep_ && blur_ == 0;
    } else {
      rim_ = length();
      is_steep_ = reading.finite ? reading.slope1 > two_rungs * blur_ : length_ > last_;
    }
    if (side_ > 0 && (both_sides_ || !rises)) {
      side_ = -1;
      length_ = first_;
      return Outcome::pending;
    }
    // A slope that sets in at once is the rim of a flat minimum.
    if (flat_sides_ != 1 || std::abs(rim_) < last_ / two_rungs) {
      return Outcome::nothing;
    }
    side_ = rim_ > 0 ? 1 : -1;
    rim_ = std::abs(rim_);
    length_ = rim_ / 2;
    halvings_ = most_halvings;
    return Outcome::pending;
  }

  void serialize(auto& archive) {
    archive(first_, last_, stiff_slope_, whole_, length_, side_, flat_, rim_, blur_, flat_sides_,
            halvings_, both_sides_, has_tried_vertex_, is_steep_);
  }

 private:
  /// Close enough to a rim for the slope of an exponential to have faded, and not that of a cubic.
  static constexpr int most_halvings = 10;

  [[nodiscard]] T stiff_doubt(T resolution) const {
    return std::isfinite(stiff_slope_) ? std::sqrt(resolution) * std::sqrt(stiff_slope_) : 0;
  }

  /// The next rung; or, once, the vertex of the parabola, if that is lower by enough to be seen.
  T next_length(const Reading<T>& reading, T visible) {
    const T vertex = -reading.slope0 / reading.curvature();
    if (vertex > 1 && -vertex * reading.slope0 > clear_margin * visible &&
        reading.curvature() > 0 && vertex < ladder_ratio &&
        !std::exchange(has_tried_vertex_, true)) {
      return minimum(vertex * length_, last_);
    }
    return minimum(ladder_ratio * length_, last_);
  }

  Outcome seek_rim(const Reading<T>& reading) {
    const T blur = blur_ * (length_ / last_);
    const bool sloped = !reading.finite || reading.slope1 > margin * blur;
    if (sloped && reading.finite &&
        reading.slope1 < maximum(epsilon<T> * whole_, 2 * ladder_ratio * blur)) {
      return Outcome::plateau;
    }
    (sloped ? rim_ : flat_) = length_;
    length_ = (flat_ + rim_) / 2;
    if (--halvings_ > 0) return Outcome::pending;
    // The run has left the last slope so far behind that its end cannot be told from the origin.
    return is_steep_ && std::abs(rim_ - last_) < last_ / ladder_ratio ? Outcome::plateau
                                                                      : Outcome::nothing;
  }

  T first_ = 0;
  T last_ = 0;
  T stiff_slope_ = 0;
  T whole_ = 0;
  T length_ = 0;
  T side_ = 1;
  T flat_ = 0;  // The furthest length at which the rising side is still flat,
  T rim_ = 0;   // and the nearest at which it is not.
  T blur_ = 0;  // The slope at the end of the flat side, which is that of errors alone.
  int flat_sides_ = 0;
  int halvings_ = 0;
  bool both_sides_ = false;
  bool has_tried_vertex_ = false;
  bool is_steep_ = false;  // Whether the rising side has far more slope than the flat one.
};

}  // namespace hamopt::detail
