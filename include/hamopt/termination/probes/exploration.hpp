#pragma once

#include "conjugate_directions.hpp"
#include "ray.hpp"

#include <cstdint>

namespace hamopt::detail {

enum class Finding {
  pending,
  minimum,
  not_yet,      ///< The gradient can be told from zero.
  noise,        ///< So it can, but the values have more noise than was known.
  kink,         ///< It jumps nearby.
  lower_point,  ///< The trial point is further down the same slope.
  way_out,      ///< The gradient is zero, but the trial point is lower: a saddle, or the like.
  displaced,    ///< The trial point is one from which the run should go on.
  plateau,
  inconsistent,  ///< The values contradict the gradient.
};

/// Looks for anything lower around a stationary point: onward, as the run was heading; along the
/// variables on which f did not seem to depend; and along conjugate directions.
template <class Space>
class Exploration {
  using T = typename Space::Scalar;
  using Outcome = typename Ray<Space>::Outcome;

 public:
  Finding begin(Space& space, History<Space>& history, const Surroundings<T>& surroundings,
                std::int64_t directions) {
    around_ = surroundings;
    directions_ = directions;
    size_ = or_unit(maximum(max_norm(space.execution, space.position), history.largest_size));
    for_each_variable(space, [&](auto& /*totals*/, Index i) {
      const T heading = space.position.data()[i] - history.anchor.data()[i];
      space.scratch.data()[i] = history.scale.data()[i] > 0 ? heading : 0;
    });
    stage_ = Stage::onward;
    if (!measure_direction(space, history)) return explore_variables(space, history);
    begin_ray(false);
    return Finding::pending;
  }

  [[nodiscard]] T length() const {
    return stage_ == Stage::product ? short_length_ : ray_.length();
  }

  Finding judge(Space& space, History<Space>& history, const Reading<T>& reading) {
    if (stage_ == Stage::product) {
      conjugates_.absorb(space, history, reading, short_length_);
      if (!reading.finite) return Finding::minimum;
      curves_down_ = reading.curvature() < 0;
      const T newton_gain = reading.slope0 * (reading.slope0 / reading.curvature()) / 2;
      const bool soft = reading.curvature() < soft_curvature * around_.energy;
      if (!soft && newton_gain < clear_margin * (value_noise(space) + around_.resolution)) {
        return next_direction(space, history, conjugates_.turn(space, history));
      }
      stage_ = Stage::conjugate;
      begin_ray(true);
    }
    switch (ray_.judge(space, reading, around_.resolution)) {
      case Outcome::pending: return Finding::pending;
      case Outcome::plateau: return Finding::plateau;
      case Outcome::lower: {
        const bool same_slope =
            stage_ == Stage::onward || (stage_ == Stage::conjugate && !curves_down_);
        return same_slope ? Finding::lower_point : Finding::way_out;
      }
      case Outcome::nothing: break;
    }
    // A loss that is the same wherever it was tried has shown no minimum.
    if (ray_.is_flat_both_ways() && around_.energy == 0 && history.drop(space) == 0)
      return Finding::plateau;
    if (stage_ != Stage::conjugate) return explore_variables(space, history);
    if (ray_.is_flat_both_ways()) conjugates_.stop();
    return next_direction(space, history, conjugates_.turn(space, history));
  }

  void serialize(auto& archive) {
    archive(ray_, conjugates_, around_, directions_, size_, short_length_, long_length_, stage_,
            curves_down_);
  }

 private:
  enum class Stage { onward, unseen, doubtful, product, conjugate };
  static constexpr int pattern = 2;
  /// With this share of the usual curvature, a direction may be flat, and is followed further out.
  static constexpr T soft_curvature = T(1e-4);
  /// With this share of the usual slope, errors in the stiff variables may hide a fall further on.
  static constexpr T soft_slope = T(1e-3);

  /// Finds the multiples of the scratch vector that are as long as the displacement, and as x.
  bool measure_direction(const Space& space, const History<Space>& history) {
    const T natural = std::sqrt(around_.share) / around_.radius;
    const auto ratios = [&](T unit) {
      return for_each_variable<1, 2>(space, [&](auto& totals, Index i) {
        const T scale = history.scale.data()[i];
        const T entry = std::abs(space.scratch.data()[i]);
        if (entry == 0) return;
        const T size = maximum(std::abs(space.position.data()[i]), minimum(natural * scale, size_));
        totals.sum[0] += (entry / scale * unit) * (entry / scale * unit);
        totals.max[0] = maximum(totals.max[0], entry / scale);
        totals.max[1] = maximum(totals.max[1], entry / size);
      });
    };
    const T unit = 1 / ratios(0).max[0];
    const auto totals = ratios(unit);
    short_length_ = std::sqrt(around_.energy) / std::sqrt(totals.sum[0]) * unit;
    long_length_ = 1 / totals.max[1];
    return std::isnormal(short_length_) && std::isnormal(long_length_);
  }

  void begin_ray(bool both_sides) {
    const T stiff_slope = both_sides ? around_.energy * ladder_ratio : soft_slope * around_.energy;
    ray_.begin(short_length_, long_length_, stiff_slope, around_.whole_energy(), both_sides);
  }

  /// Follows the variables on which f did not seem to depend, and then those that may be on an
  /// inflection. Both go towards zero and away, since a term that has saturated did so far from
  /// zero.
  Finding explore_variables(Space& space, History<Space>& history) {
    const auto aim = [&](auto& totals, Index i) {
      const T x = space.position.data()[i];
      T& scale = history.scale.data()[i];
      T& entry = space.scratch.data()[i] = 0;
      const bool chosen = stage_ == Stage::unseen ? scale == 0 : scale < 0;
      if (!chosen) return;
      scale = std::abs(scale);
      if (space.geometry.is_active(space.position, i)) return;
      entry = x != 0 ? -x : size_ * pseudorandom<T>(i, pattern);
      const T first = scale > 0 ? scale * std::sqrt(around_.share) / std::abs(entry) : 1;
      totals.max[0] = maximum(totals.max[0], 1 / minimum(first, around_.radius));
    };
    while (stage_ != Stage::doubtful) {
      stage_ = stage_ == Stage::onward ? Stage::unseen : Stage::doubtful;
      const T shortening = for_each_variable<0, 1>(space, aim).max[0];
      if (shortening == 0) continue;
      const T whole = around_.energy > 0 ? around_.whole_energy() : history.drop(space);
      ray_.begin(maximum(1 / shortening, smallest<T>), 1, infinity<T>, whole, true);
      return Finding::pending;
    }
    return next_direction(space, history, conjugates_.begin(space, history, directions_));
  }

  Finding next_direction(const Space& space, const History<Space>& history, bool exists) {
    stage_ = Stage::product;
    if (!exists || !measure_direction(space, history)) return Finding::minimum;
    short_length_ = minimum(short_length_, long_length_);
    return Finding::pending;
  }

  Ray<Space> ray_;
  ConjugateDirections<Space> conjugates_;
  Surroundings<T> around_;
  std::int64_t directions_ = 0;
  T size_ = 0;  // The largest |x_i|.
  T short_length_ = 0;
  T long_length_ = 0;
  Stage stage_ = Stage::onward;
  bool curves_down_ = false;
};

}  // namespace hamopt::detail
