#pragma once

#include "../rule/extras.hpp"
#include "probes/curvature_search.hpp"
#include "probes/derivative_check.hpp"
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
class OptimalityCheck {
  using T = typename Space::Scalar;
  using Outcome = typename GradientTest<Space>::Outcome;

 public:
  struct Terms {
    Trigger trigger;
    bool lenient;   ///< Allow for noise in the gradient.
    bool final;     ///< If it fails the run ends, so find out why.
    bool may_move;  ///< The method can go on from another point.
    std::int64_t evaluations;
  };

  void begin(const Space& space, const History<Space>& history, const Terms& terms) {
    terms_ = terms;
    phase_ = Phase::gradient;
    other_side_ = false;
    test_.begin(space, history, terms.trigger, terms.lenient, terms.may_move);
  }

  [[nodiscard]] const GradientTest<Space>& gradient_test() const { return test_; }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  /// Whether the probe is meant to move variables off their bounds.
  [[nodiscard]] bool leaves_bounds() const { return phase_ == Phase::bounds; }

  void propose(Space& space, const History<Space>& history) const {
    switch (phase_) {
      case Phase::gradient: return test_.propose(space, history);
      case Phase::derivative_check:
      case Phase::last_derivative_check: return derivative_check_.propose(space);
      case Phase::bounds: return derivative_check_.propose(space, derivative_check_.forwards);
      case Phase::flat: return flat_.propose(space);
      case Phase::curvature: return curvature_.propose(space);
      default: return descent_.propose(space);
    }
  }

  Finding judge(Space& space, History<Space>& history) {
    const Reading<T> reading = read_probe(space);
    switch (phase_) {
      case Phase::gradient: return judge_gradient(space, history, reading);
      case Phase::derivative_check:
        return follow(derivative_check_.judge(space, reading), Finding::inconsistent,
                      [&] { return look_inwards(space, history); });
      case Phase::bounds: return judge_bounds(space, history, reading);
      case Phase::last_derivative_check:
        return follow(derivative_check_.judge(space, reading), Finding::inconsistent,
                      [&] { return failure(); });
      case Phase::onward:
        return follow(descent_.judge(space, reading), Finding::lower_point,
                      [&] { return explore_flat(space, history); });
      case Phase::flat:
        return follow(flat_.judge(space, history, reading), Finding::way_out, [&] {
          return flat_.is_plateau() ? Finding::plateau : explore_curvature(space, history);
        });
      case Phase::curvature: return judge_curvature(space, history, reading);
      default:
        return follow(descent_.judge(space, reading),
                      phase_ == Phase::valley ? Finding::lower_point : Finding::way_out, [&] {
                        if (!std::exchange(other_side_, false)) {
                          return enter(Phase::curvature, curvature_.turn(space, history));
                        }
                        descent_.begin(space, flat_.resolution(), 1);
                        return Finding::pending;
                      });
    }
  }

  void serialize(auto& archive) {
    archive(test_, derivative_check_, descent_, flat_, curvature_, terms_.trigger, terms_.lenient,
            terms_.final, terms_.may_move, terms_.evaluations, phase_, has_silent_entry_,
            other_side_);
  }

 private:
  enum class Phase {
    gradient,
    derivative_check,
    last_derivative_check,
    onward,
    flat,
    curvature,
    ridge,
    valley,
    bounds
  };
  static constexpr bool may_have_bounds =
      Space::template has<Role::constraint> && Space::FeasibleSet::is_separable;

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

  Finding judge_gradient(Space& space, History<Space>& history, const Reading<T>& reading) {
    const Outcome outcome = test_.judge(space, history, reading);
    if (outcome == Outcome::pending) return Finding::pending;
    if (outcome == Outcome::zero_is_better) return Finding::lower_point;
    const Resolution<T>& resolution = test_.resolution();
    turn_responses_into_scales(space, history, resolution.radius);
    derivative_check_.begin();
    if (outcome == Outcome::failed) {
      if (!terms_.final) return failure();
      visit_each<T>(space.execution, space.position.size(), [&](auto& /*totals*/, Index i) {
        const T move =
            std::cbrt(epsilon<T>) / 8 * size_of(space.position.data()[i], resolution.size);
        space.scratch.data()[i] =
            std::copysign(move * pseudorandom<T>(i, 0), -space.gradient.data()[i]);
      });
      return enter(Phase::last_derivative_check);
    }
    // The gradient is zero; if the values slope enough to matter, it is not their gradient.
    const T mismatch = std::abs(reading.rise + reading.gain());
    const T curvature = std::abs(reading.curvature());
    if (reading.finite && mismatch > 4 * rounding_of(space.value) + curvature / 100 &&
        mismatch * (mismatch / curvature) > 10 * history.tolerance * history.drop(space)) {
      const T share = minimum(mismatch / curvature / 8, T(1));
      axpby(space.execution, space.scratch, 1, space.trial, -1, space.position);
      scale(space.execution, space.scratch, share, space.scratch);
      return enter(Phase::derivative_check);
    }
    return look_inwards(space, history);
  }

  Finding look_inwards(Space& space, History<Space>& history) {
    if constexpr (may_have_bounds) {
      derivative_check_.begin();
      // Differences agree with the values anyway.
      if (space.gradient_noise == 0 && point_inwards(space, test_.resolution().size)) {
        return enter(Phase::bounds);
      }
    }
    return look_onward(space, history);
  }

  Finding judge_bounds(Space& space, History<Space>& history, Reading<T> reading) {
    if constexpr (may_have_bounds) reading = read_inwards(space, reading);
    return follow(derivative_check_.judge(space, reading, derivative_check_.forwards),
                  Finding::inconsistent, [&] { return look_onward(space, history); });
  }

  void turn_responses_into_scales(const Space& space, History<Space>& history, T radius) {
    const auto kernel = [=](auto& totals, auto& scale, const auto& x, const auto& g) {
      // Packs of roots would lose subnormal numbers.
      const auto root = [](T number) { return std::sqrt(number); };
      scale = simd::select(
          scale > 0, simd::each_lane(radius * simd::abs(x), root) / simd::each_lane(scale, root),
          0);
      totals.sum[0] += simd::select(g == 0, 1, 0);
    };
    has_silent_entry_ =
        sweep<1>(space.execution, kernel, history.scale, space.position, space.gradient).sum[0] > 0;
  }

  /// A run that creeps towards an inflection, or along a valley, has been heading the right way.
  Finding look_onward(Space& space, History<Space>& history) {
    axpby(space.execution, space.scratch, 1, space.position, -1, history.anchor);
    descent_.begin(space, test_.resolution(), 1);
    return descent_.has_direction() ? enter(Phase::onward) : explore_flat(space, history);
  }

  Finding explore_flat(Space& space, History<Space>& history) {
    return flat_.begin(space, history, test_.resolution()) ? enter(Phase::flat)
                                                           : explore_curvature(space, history);
  }

  Finding explore_curvature(Space& space, History<Space>& history) {
    // A start that needed no descent is suspect. Otherwise the probes stay a small part of the run.
    constexpr std::int64_t most = 12;
    const Index size = space.size;
    const std::int64_t affordable = maximum<std::int64_t>(terms_.evaluations / 16, 4);
    const auto directions =
        minimum<std::int64_t>(minimum<std::int64_t>(size, most),
                              size <= most || history.drop(space) == 0 ? most : affordable);
    return enter(Phase::curvature, curvature_.begin(space, history, flat_.resolution(),
                                                    static_cast<int>(directions)));
  }

  Finding judge_curvature(Space& space, History<Space>& history, const Reading<T>& reading) {
    const bool soft = curvature_.is_soft(reading);
    curvature_.absorb(space, history, reading);
    const Resolution<T>& resolution = flat_.resolution();
    const T newton = reading.slope0 / reading.curvature();
    const T downhill = reading.slope0 > 0 ? -1 : 1;
    const T negligible = maximum(8 * resolution.energy, history.tolerance * history.drop(space));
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
    return enter(Phase::curvature, curvature_.turn(space, history));
  }

  GradientTest<Space> test_;
  DerivativeCheck<Space> derivative_check_;
  DescentSearch<Space> descent_;
  FlatSearch<Space> flat_;
  CurvatureSearch<Space> curvature_;
  Terms terms_{};
  Phase phase_ = Phase::gradient;
  bool has_silent_entry_ = false;
  bool other_side_ = false;  // The present direction is still to be searched forwards.
};

}  // namespace hamopt::detail
