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
  T negligible = 0;  ///< The same at the precision wanted, which noise has not lowered.
  T whole = 0;       ///< What moving every variable by its own size would cost.

  void serialize(auto& archive) { archive(radius, energy, share, resolution, negligible, whole); }
};

/// Follows the scratch vector outwards, by a ladder of probes, until f clearly rises or falls. A
/// line that is flat both ways is a freedom of the minimum. One that is flat one way only is a
/// plateau if, coming from the other side, the slope fades away instead of ending at a rim.
template <class Space>
class Ray {
  using T = typename Space::Scalar;

 public:
  enum class Outcome {
    pending,
    nothing,
    lower,
    plateau,
    abrupt,  ///< The flat side ends too abruptly for a slope to be seen.
  };
  enum class Search {
    onward,  ///< The other side is tried only if this one is soft.
    both_ways,
    lower_only,  ///< Both ways, along a line on which the run never fell. That is no plateau.
  };

  /// The ladder goes from `first` to `last`. A direction is given up as stiff if it has a slope of
  /// more than `stiff_slope` at `first`. `whole` is a change in f that is not small.
  void begin(T first, T last, T stiff_slope, T whole, Search search) {
    *this = {};
    length_ = first_ = minimum(first, last);
    last_ = last;
    stiff_slope_ = stiff_slope;
    whole_ = whole;
    search_ = search;
  }

  [[nodiscard]] T length() const { return length_; }

  /// Whether one side is flat, and the other more than `ratio` times as steep.
  [[nodiscard]] bool is_lopsided(T ratio) const {
    return ahead_.is_flat && behind_.slope >= ratio * ahead_.slope;
  }
  [[nodiscard]] bool has_found_rim() const { return sloped_ == most_sloped; }
  [[nodiscard]] bool has_risen() const { return ahead_.is_higher || behind_.is_higher; }

  Outcome judge(const Space& space, const Reading<T>& reading, const Surroundings<T>& around) {
    const T noise = value_noise(space);
    const T rungs = std::abs(length_) / first_;
    if (reading.finite && is_lower(space, reading, around)) return Outcome::lower;
    const T slope = reading.finite ? reading.slope1 / std::abs(length_) : infinity<T>;
    if (rim_ != 0)
      return seek_rim(slope, space.uses_differences ? ladder_ratio * noise / last_ : 0);

    // Once, the vertex of the parabola is tried, if that is lower by enough to be seen.
    const T vertex = -reading.slope0 / reading.curvature();
    if (reading.finite && vertex > 0 &&
        vertex * std::abs(length_) < minimum(last_, ladder_ratio * std::abs(length_)) &&
        -vertex * reading.slope0 > margin * (around.negligible + rounding_of(space.value)) &&
        !std::exchange(has_tried_vertex_, true)) {
      length_ *= vertex;
      return Outcome::pending;
    }
    const T clearly = std::sqrt(epsilon<T>) * whole_;
    Side& side = length_ > 0 ? ahead_ : behind_;
    side = {.length = length_,
            .slope = maximum(maximum(side.slope, std::abs(slope)),
                             (reading.rise - margin * noise) / std::abs(length_)),
            .is_higher = !(reading.rise <= margin * noise || slope < 0),
            .is_flat = reading.finite && reading.rise <= clearly + margin * noise &&
                       reading.slope1 <= minimum(clearly, stiff_slope_ * rungs * rungs)};
    if (side.is_flat && std::abs(length_) < last_) {
      length_ = std::clamp(ladder_ratio * length_, -last_, last_);
      return Outcome::pending;
    }
    // The slope that the run came down is clearer beyond where it was left.
    if (search_ == Search::onward && side.is_flat && length_ == -last_) {
      length_ *= 2;
      return Outcome::pending;
    }
    if (length_ > 0 && (search_ != Search::onward || side.is_flat || rungs > 1)) {
      length_ = -first_;
      return Outcome::pending;
    }
    if (search_ == Search::lower_only) return Outcome::nothing;
    if (ahead_.slope > behind_.slope) std::swap(ahead_, behind_);
    // A slope that sets in at once is the rim of a flat minimum.
    const bool lopsided = behind_.is_higher && is_lopsided(lopsided_ratio);
    if (!lopsided || std::abs(behind_.length) < last_ / two_rungs) return Outcome::nothing;
    rim_ = behind_.length;
    return halve();
  }

  void serialize(auto& archive) {
    archive(ahead_, behind_, first_, last_, stiff_slope_, whole_, length_, flat_, rim_, sloped_,
            search_, has_tried_vertex_);
  }

 private:
  /// Close enough to a rim for the slope of an exponential to have faded, and not that of a cubic.
  static constexpr int most_sloped = 6;
  static constexpr T faded = T(1e-15);
  /// Errors in the direction give both sides the same slope; chance never makes one this much more.
  static constexpr T lopsided_ratio = 1000;
  /// A slope within this factor of the errors has as good as faded into them.
  static constexpr T near_errors = 128;

  struct Side {
    T length = 0;  ///< That of its last probe.
    T slope = 0;   ///< The steepest for each unit of length. On a flat side it is that of errors.
    bool is_higher = false;
    bool is_flat = false;
    void serialize(auto& archive) { archive(length, slope, is_higher, is_flat); }
  };

  /// A fall counts if the values show it, or if the slopes do where the values are too coarse. On a
  /// slope that flattens, it must also be more than the gradient test has let pass.
  [[nodiscard]] bool is_lower(const Space& space, const Reading<T>& reading,
                              const Surroundings<T>& around) const {
    const T fall = -reading.rise;
    const T gain = -reading.implied_rise();
    const bool steepens = reading.slope1 < 0 && gain > margin * std::abs(reading.slope0);
    if (fall > margin * value_noise(space) + (steepens ? 0 : around.negligible)) return true;
    if (space.uses_differences || -fall > value_noise(space) || gain <= around.negligible)
      return false;
    // What is left of the gradient in stiff directions could add this much.
    const T doubt =
        std::isfinite(stiff_slope_) ? std::sqrt(around.resolution) * std::sqrt(stiff_slope_) : 0;
    return (steepens && gain > maximum(around.resolution, doubt * std::abs(length_) / first_)) ||
           (gain > rounding_of(space.value) && std::abs(gain - fall) < gain / 2);
  }

  /// `blur` is the slope that rounding alone gives to differences.
  Outcome seek_rim(T slope, T blur) {
    const bool sloped = slope > margin * ahead_.slope;
    if (std::isinf(behind_.slope) && sloped) behind_.slope = slope;
    const T faint = maximum(maximum(faded * behind_.slope, blur), near_errors * ahead_.slope);
    if (sloped && slope < faint) return Outcome::plateau;
    (sloped ? rim_ : flat_) = length_;
    return sloped && std::isfinite(slope) && ++sloped_ == most_sloped ? Outcome::nothing : halve();
  }

  Outcome halve() {
    length_ = (flat_ + rim_) / 2;
    return std::abs(rim_ - flat_) > Radius<T>::least * last_ ? Outcome::pending : Outcome::abrupt;
  }

  Side ahead_;  // While a rim is sought, this is the flat side.
  Side behind_;
  T first_ = 0;
  T last_ = 0;
  T stiff_slope_ = 0;
  T whole_ = 0;
  T length_ = 0;
  T flat_ = 0;  // The furthest length at which the rising side is still flat,
  T rim_ = 0;   // and the nearest at which it is not.
  int sloped_ = 0;
  Search search_ = Search::onward;
  bool has_tried_vertex_ = false;
};

}  // namespace hamopt::detail
