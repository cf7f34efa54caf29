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
  using Search = typename Ray<Space>::Search;

 public:
  Finding begin(Space& space, History<Space>& history, const Surroundings<T>& surroundings,
                std::int64_t directions) {
    *this = {};
    around_ = surroundings;
    directions_ = directions;
    size_ = or_unit(maximum(max_norm(space.execution, space.position), history.largest_size));
    aim(space, [&](Index i, T x) { return x - history.anchor.data()[i]; });
    stage_ = Stage::onward;
    if (!measure_direction(space, history)) return follow_unseen(space, history);
    // At least as far as the run has come from the anchor.
    long_length_ = maximum(long_length_, T(1));
    ray_.begin(short_length_, long_length_, soft_slope * around_.energy, around_.whole,
               Search::onward);
    return Finding::pending;
  }

  [[nodiscard]] T length() const {
    if (stage_ >= Stage::push) return stage_ == Stage::push ? 1 : -1;
    return stage_ == Stage::product ? short_length_ : ray_.length();
  }

  Finding judge(Space& space, History<Space>& history, const Reading<T>& reading) {
    if (stage_ >= Stage::push && !reading.finite) return begin_conjugates(space, history);
    if (stage_ == Stage::pull) return follow_inflections(space, history);
    if (stage_ == Stage::push) {
      copy(space.execution, history.spare, space.trial_gradient);
      stage_ = Stage::pull;
      return Finding::pending;
    }
    if (stage_ == Stage::product) {
      conjugates_.absorb(space, history, reading, short_length_);
      if (!reading.finite) return Finding::minimum;
      curves_down_ = reading.curvature() < 0;
      const T newton_gain = reading.slope0 * (reading.slope0 / reading.curvature()) / 2;
      const T curvature = reading.curvature() / stretch_ / stretch_;
      stiffest_ = maximum(stiffest_, minimum(curvature, around_.energy));
      // Probes grow as the directions soften, or the products would drown in rounding.
      stretch_ = curvature > 0
                     ? std::clamp<T>(std::sqrt(around_.energy) / std::sqrt(curvature), 1, two_rungs)
                     : 1;
      if (curvature > soft_curvature * stiffest_ &&
          newton_gain < clear_margin * (value_noise(space) + around_.resolution)) {
        return next_direction(space, history, conjugates_.turn(space, history));
      }
      if (++rays_ > most_rays) return Finding::minimum;
      stage_ = Stage::conjugate;
      ray_.begin(short_length_, long_length_, ladder_ratio * around_.energy, around_.whole,
                 Search::lower_only);
    }
    switch (ray_.judge(space, reading, around_)) {
      case Outcome::pending: return Finding::pending;
      case Outcome::plateau: return Finding::plateau;
      case Outcome::lower: {
        const bool same_slope =
            stage_ == Stage::onward || (stage_ == Stage::conjugate && !curves_down_);
        return same_slope ? Finding::lower_point : Finding::way_out;
      }
      case Outcome::abrupt:
        // Either a wall, or the run has left the last slope further behind than x has digits.
        if (history.has_run_off(space)) return Finding::plateau;
        break;
      case Outcome::nothing: break;
    }
    // A run coasts to the bottom of a soft valley too, but that rises alike on both sides.
    if (stage_ == Stage::onward && !ray_.has_found_rim() && history.has_coasted(space) &&
        ray_.is_lopsided(history.has_run_off(space) ? 0 : uneven))
      return Finding::plateau;
    // A loss that is the same wherever it was tried has shown no minimum. Values with few digits
    // are the same over a short way even on a slope.
    const bool is_blind = space.uses_differences &&
                          history.drop(space) < Radius<T>::noisiest() * std::abs(space.value);
    if (around_.energy == 0 && (is_blind || (!ray_.has_risen() && history.drop(space) == 0)))
      return Finding::plateau;
    if (stage_ == Stage::onward) return follow_unseen(space, history);
    if (stage_ == Stage::unseen) return push_idle(space, history);
    if (stage_ == Stage::inflection) return begin_conjugates(space, history);
    return next_direction(space, history, conjugates_.turn(space, history));
  }

  void serialize(auto& archive) {
    archive(ray_, conjugates_, around_, directions_, size_, short_length_, long_length_, stage_,
            stretch_, stiffest_, rays_, curves_down_);
  }

 private:
  enum class Stage { onward, unseen, inflection, product, conjugate, push, pull };
  static constexpr int pattern = 2;
  /// Along a gauge freedom the residual never falls, and one soft direction follows another.
  static constexpr int most_rays = 12;
  /// No valley with a bottom is this many times steeper on one side, so close to its floor.
  static constexpr T uneven = 128;
  /// With this share of the usual curvature, a direction may be flat, and is followed further out.
  static constexpr T soft_curvature = T(1e-4);
  /// With this share of the usual slope, errors in the stiff variables may hide a fall further on.
  static constexpr T soft_slope = T(1e-3);

  /// Finds the multiples of the scratch vector that are as long as the displacement, and as x.
  bool measure_direction(const Space& space, const History<Space>& history) {
    const auto ratios = [&](T unit) {
      return for_each_variable<1, 3>(space, [&](auto& totals, Index i) {
        const T scale = history.scale.data()[i];
        const T entry = std::abs(space.scratch.data()[i]);
        if (entry == 0) return;
        const T size =
            maximum(std::abs(space.position.data()[i]), minimum(natural_length(scale), size_));
        T& share_of_size = totals.max[scale > 0 ? 1 : 2];
        share_of_size = maximum(share_of_size, entry / (size > 0 ? size : size_));
        if (scale == 0) return;
        totals.sum[0] += (entry / scale * unit) * (entry / scale * unit);
        totals.max[0] = maximum(totals.max[0], entry / scale);
      });
    };
    const T unit = 1 / ratios(0).max[0];
    const auto totals = ratios(unit);
    long_length_ = 1 / maximum(totals.max[1], totals.max[2]);
    short_length_ = minimum(around_.radius / totals.max[2],
                            std::sqrt(around_.energy) / std::sqrt(totals.sum[0]) * unit);
    return std::isnormal(short_length_) && std::isnormal(long_length_);
  }

  /// The move of a variable of this scale that costs as much as another's move by its own size.
  [[nodiscard]] T natural_length(T scale) const {
    return scale * std::sqrt(around_.share) / around_.radius;
  }

  /// Follows the variables on which f did not seem to depend, towards zero and away: a term that
  /// has saturated did so far from zero.
  Finding follow_unseen(Space& space, History<Space>& history) {
    stage_ = Stage::unseen;
    const bool any = aim(space, [&](Index i, T x) {
      return history.scale.data()[i] != 0 ? 0 : x != 0 ? -x : size_ * pseudorandom<T>(i, pattern);
    });
    if (!any) return push_idle(space, history);
    // Where nothing has responded, x may be zero but for rounding, and then has no size to go by.
    const T last = around_.energy == 0 && history.drop(space) == 0 ? maximum(T(1), 1 / size_) : 1;
    ray_.begin(around_.radius, last, infinity<T>, around_.whole, Search::both_ways);
    return Finding::pending;
  }

  /// A variable that feels no force at all may be on an inflection, so it is pushed both ways.
  Finding push_idle(Space& space, History<Space>& history) {
    stage_ = Stage::push;
    const bool any = aim(space, [&](Index i, T x) {
      const T move = history.scale.data()[i] * std::sqrt(around_.share);
      const T newton_step =
          space.gradient.data()[i] * history.scale.data()[i] * history.scale.data()[i];
      const bool idle = std::abs(newton_step) <= epsilon<T> * std::abs(x) / ladder_ratio;
      return idle ? minimum(move, size_ / ladder_ratio) : 0;
    });
    return any ? Finding::pending : begin_conjugates(space, history);
  }

  /// Follows those on which the force had the same sign both ways.
  Finding follow_inflections(Space& space, History<Space>& history) {
    stage_ = Stage::inflection;
    const bool any = aim(space, [&](Index i, T /*x*/) {
      const T g = space.gradient.data()[i];
      const T change = space.trial_gradient.data()[i] - g;
      const bool same_sign = change / (history.spare.data()[i] - g) > 0;
      return same_sign ? -std::copysign(space.scratch.data()[i], change) : 0;
    });
    if (!any) return begin_conjugates(space, history);
    ray_.begin(1, 1 / around_.radius, around_.energy, around_.whole, Search::lower_only);
    return Finding::pending;
  }

  /// Sets the direction to `entry(i, x_i)` in each free variable. Returns whether any moves.
  bool aim(Space& space, const auto& entry) const {
    const auto write = [&](auto& totals, Index i) {
      const bool is_free = !space.geometry.is_active(space.position, i);
      space.scratch.data()[i] = is_free ? T(entry(i, space.position.data()[i])) : 0;
      totals.sum[0] += space.scratch.data()[i] != 0 ? 1 : 0;
    };
    return for_each_variable<1>(space, write).sum[0] > 0;
  }

  Finding begin_conjugates(Space& space, History<Space>& history) {
    return next_direction(space, history, conjugates_.begin(space, history, directions_));
  }

  Finding next_direction(const Space& space, const History<Space>& history, bool exists) {
    stage_ = Stage::product;
    if (!exists || !measure_direction(space, history)) return Finding::minimum;
    stretch_ = minimum(stretch_, long_length_ / short_length_ / margin);
    short_length_ *= stretch_;
    return Finding::pending;
  }

  Ray<Space> ray_;
  ConjugateDirections<Space> conjugates_;
  Surroundings<T> around_;
  std::int64_t directions_ = 0;
  T size_ = 0;  // The largest |x_i|.
  T short_length_ = 0;
  T long_length_ = 0;
  T stretch_ = 1;  // Of the product's probe over the displacement.
  T stiffest_ = 0;
  Stage stage_ = Stage::onward;
  int rays_ = 0;
  bool curves_down_ = false;
};

}  // namespace hamopt::detail
