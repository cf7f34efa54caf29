#pragma once

#include "../rule/extras.hpp"
#include "probes/audit.hpp"
#include "probes/curvature_search.hpp"
#include "probes/flat_search.hpp"
#include "probes/gradient_test.hpp"
#include "probes/inward.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

enum class Finding {
  pending,
  minimum,
  not_yet,      ///< The gradient can be told from zero.
  jump,         ///< It jumps nearby.
  lower_point,  ///< The trial point is further down the same slope.
  way_out,      ///< The gradient is zero, but the trial point is lower: a saddle, or the like.
  plateau,
  inconsistent,  ///< The values contradict the gradient.
};

/// Decides whether the position is a minimum, by a few probes around it. First the gradient must be
/// as good as zero; then three searches must fail to find anything lower.
template <class Space>
class Examination {
  using T = typename Space::Scalar;
  using Outcome = typename GradientTest<Space>::Outcome;

 public:
  struct Brief {
    Sign sign;
    bool lenient;   ///< Allow for noise in the gradient.
    bool final;     ///< If it fails the run ends, so find out why.
    bool may_move;  ///< The method can go on from another point.
    std::int64_t evaluations;
  };

  void begin(const Space& space, const Record<Space>& record, const Brief& brief) {
    brief_ = brief;
    phase_ = Phase::gradient;
    other_side_ = false;
    test_.begin(space, record, brief.sign, brief.lenient, brief.may_move);
  }

  [[nodiscard]] const GradientTest<Space>& gradient_test() const { return test_; }
  [[nodiscard]] const Brief& brief() const { return brief_; }
  /// Whether the probe is meant to move variables off their bounds.
  [[nodiscard]] bool leaves_bounds() const { return phase_ == Phase::bounds; }

  void propose(Space& space, const Record<Space>& record) const {
    switch (phase_) {
      case Phase::gradient: return test_.propose(space, record);
      case Phase::audit:
      case Phase::last_audit: return audit_.propose(space);
      case Phase::bounds: return audit_.propose(space, audit_.forwards);
      case Phase::flat: return flat_.propose(space);
      case Phase::curvature: return curvature_.propose(space);
      default: return descent_.propose(space);
    }
  }

  Finding judge(Space& space, Record<Space>& record) {
    const Reading<T> reading = read_probe(space);
    switch (phase_) {
      case Phase::gradient: return judge_gradient(space, record, reading);
      case Phase::audit:
        return follow(audit_.judge(space, reading), Finding::inconsistent,
                      [&] { return look_inwards(space, record); });
      case Phase::bounds: return judge_bounds(space, record, reading);
      case Phase::last_audit:
        return follow(audit_.judge(space, reading), Finding::inconsistent,
                      [&] { return failure(); });
      case Phase::onward:
        return follow(descent_.judge(space, reading), Finding::lower_point,
                      [&] { return explore_flat(space, record); });
      case Phase::flat:
        return follow(flat_.judge(space, record, reading), Finding::way_out, [&] {
          return flat_.is_plateau() ? Finding::plateau : explore_curvature(space, record);
        });
      case Phase::curvature: return judge_curvature(space, record, reading);
      default:
        return follow(descent_.judge(space, reading),
                      phase_ == Phase::valley ? Finding::lower_point : Finding::way_out, [&] {
                        if (!std::exchange(other_side_, false)) {
                          return enter(Phase::curvature, curvature_.turn(space, record));
                        }
                        descent_.begin(space, flat_.resolution(), 1);
                        return Finding::pending;
                      });
    }
  }

  void serialize(auto& archive) {
    archive(test_, audit_, descent_, flat_, curvature_, brief_.sign, brief_.lenient, brief_.final,
            brief_.may_move, brief_.evaluations, phase_, has_silent_entry_, other_side_);
  }

 private:
  enum class Phase { gradient, audit, last_audit, onward, flat, curvature, ridge, valley, bounds };
  static constexpr bool may_have_bounds =
      Space::template has<Role::constraint> && !Space::has_proximal_term;

  static Finding follow(Search search, Finding found, const auto& otherwise) {
    if (search == Search::nothing) return otherwise();
    return search == Search::found ? found : Finding::pending;
  }

  Finding enter(Phase phase, bool anything_to_do = true) {
    phase_ = phase;
    return anything_to_do ? Finding::pending : Finding::minimum;
  }

  [[nodiscard]] Finding failure() const {
    return test_.met_a_jump() ? Finding::jump : Finding::not_yet;
  }

  Finding judge_gradient(Space& space, Record<Space>& record, const Reading<T>& reading) {
    const Outcome outcome = test_.judge(space, record, reading);
    if (outcome == Outcome::pending) return Finding::pending;
    if (outcome == Outcome::zero_is_better) return Finding::lower_point;
    const Resolution<T>& resolution = test_.resolution();
    turn_responses_into_scales(space, record, resolution.radius);
    audit_.begin();
    if (outcome == Outcome::failed) {
      if (!brief_.final) return failure();
      visit_each<T>(space.execution, space.position.size(), [&](auto& /*tally*/, Index i) {
        const T move =
            std::cbrt(epsilon<T>) / 8 * size_of(space.position.data()[i], resolution.size);
        space.scratch.data()[i] = std::copysign(move * scatter<T>(i, 0), -space.gradient.data()[i]);
      });
      return enter(Phase::last_audit);
    }
    // The gradient is zero; if the values slope enough to matter, it is not their gradient.
    const T mismatch = std::abs(reading.rise + reading.gain());
    const T curvature = std::abs(reading.curvature());
    if (reading.finite && mismatch > 4 * rounding_of(space.value) + curvature / 100 &&
        mismatch * (mismatch / curvature) > 10 * record.tolerance * record.drop(space)) {
      const T share = std::min(mismatch / curvature / 8, T(1));
      combine(space.execution, space.scratch, 1, space.trial, -1, space.position);
      scale(space.execution, space.scratch, share, space.scratch);
      return enter(Phase::audit);
    }
    return look_inwards(space, record);
  }

  Finding look_inwards(Space& space, Record<Space>& record) {
    if constexpr (may_have_bounds) {
      audit_.begin();
      // Differences agree with the values anyway.
      if (space.gradient_noise == 0 && aim_inwards(space, test_.resolution().size)) {
        return enter(Phase::bounds);
      }
    }
    return look_onward(space, record);
  }

  Finding judge_bounds(Space& space, Record<Space>& record, Reading<T> reading) {
    if constexpr (may_have_bounds) reading = read_inwards(space, reading);
    return follow(audit_.judge(space, reading, audit_.forwards), Finding::inconsistent,
                  [&] { return look_onward(space, record); });
  }

  void turn_responses_into_scales(const Space& space, Record<Space>& record, T radius) {
    const auto kernel = [=](auto& tally, auto& scale, const auto& x, const auto& g) {
      const auto nothing = simd::zero_like(x);
      scale = scale > 0 ? simd::sqrt(radius * simd::abs(x)) / simd::sqrt(scale) : nothing;
      tally.peak[0] = simd::max(tally.peak[0], g == 0 ? nothing + 1 : nothing);
    };
    has_silent_entry_ =
        sweep<0, 1>(space.execution, kernel, record.scale, space.position, space.gradient).peak[0] >
        0;
  }

  /// A run that creeps towards an inflection, or along a valley, has been heading the right way.
  Finding look_onward(Space& space, Record<Space>& record) {
    combine(space.execution, space.scratch, 1, space.position, -1, record.anchor);
    descent_.begin(space, test_.resolution(), 1);
    return descent_.has_direction() ? enter(Phase::onward) : explore_flat(space, record);
  }

  Finding explore_flat(Space& space, Record<Space>& record) {
    return flat_.begin(space, record, test_.resolution()) ? enter(Phase::flat)
                                                          : explore_curvature(space, record);
  }

  Finding explore_curvature(Space& space, Record<Space>& record) {
    // A start that needed no descent is suspect. Otherwise the probes stay a small part of the run.
    constexpr std::int64_t most = 12;
    const Index size = space.size;
    const std::int64_t affordable = std::max<std::int64_t>(brief_.evaluations / 16, 4);
    const auto directions = std::min<std::int64_t>(
        {size, most, size <= most || record.drop(space) == 0 ? most : affordable});
    return enter(Phase::curvature,
                 curvature_.begin(space, record, flat_.resolution(), static_cast<int>(directions)));
  }

  Finding judge_curvature(Space& space, Record<Space>& record, const Reading<T>& reading) {
    const bool soft = curvature_.is_soft(reading);
    curvature_.absorb(space, record, reading);
    const Resolution<T>& resolution = flat_.resolution();
    const T newton = reading.slope0 / reading.curvature();
    const T downhill = reading.slope0 > 0 ? -1 : 1;
    const T negligible = std::max(8 * resolution.energy, record.tolerance * record.drop(space));
    if (reading.finite && reading.curvature() < 0) {
      descent_.begin(space, resolution, reading.slope1 < 0 ? 1 : downhill);
      return enter(Phase::ridge);
    }
    if (reading.finite && reading.curvature() > 0 && newton * reading.slope0 > negligible) {
      descent_.begin(space, resolution, downhill, std::abs(newton) * curvature_.length());
      return enter(Phase::valley);
    }
    // An inflection curves up on one side only, and hardly at all.
    const bool silent = std::exchange(has_silent_entry_, false);
    other_side_ = soft;
    if (silent || soft) {
      descent_.begin(space, resolution, -1);
      return enter(Phase::ridge);
    }
    return enter(Phase::curvature, curvature_.turn(space, record));
  }

  GradientTest<Space> test_;
  Audit<Space> audit_;
  DescentSearch<Space> descent_;
  FlatSearch<Space> flat_;
  CurvatureSearch<Space> curvature_;
  Brief brief_{};
  Phase phase_ = Phase::gradient;
  bool has_silent_entry_ = false;
  bool other_side_ = false;  // The present direction is still to be searched forwards.
};

}  // namespace hamopt::detail
