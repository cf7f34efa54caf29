#pragma once

#include "probes/bounds.hpp"
#include "probes/consistency.hpp"
#include "probes/displacement.hpp"
#include "probes/exploration.hpp"
#include "probes/stationarity.hpp"

#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Decides by probes whether the position is a minimum: the gradient is zero, it is continuous, the
/// values agree with it, and nothing lower is found. If the run is in trouble and the gradient is
/// not zero, the same probes measure the noise, and the test is repeated with allowance for that.
template <class Space>
class OptimalityCheck {
  using T = typename Space::Scalar;

 public:
  struct Terms {
    bool in_trouble = false;    ///< The method has stopped making progress.
    bool last_resort = false;   ///< And will not make more.
    bool may_move = false;      ///< It can go on from another point.
    bool may_displace = false;  ///< It has not been displaced from here, and should be.
    bool may_explore = false;   ///< It is not on its way back to a lower point.
    std::int64_t evaluations = 0;
  };

  void begin(const Space& space, const History<Space>& history, const Terms& terms) {
    terms_ = terms;
    noise_radius_ = value_noise_ = 0;
    has_measured_ = is_kinked_ = false;
    begin_stationarity(space, history);
  }

  /// The trial point on which a search has failed is a probe too, if it is close enough.
  void read_failed_trial(Space& space, const History<Space>& history) {
    const T size = max_norm(space.execution, space.position);
    const auto count_distant = [&](auto& totals, Index i) {
      const T x = space.position.data()[i];
      const T close = x != 0 ? Radius<T>::noisiest() * std::abs(x) : Radius<T>::wide() * size;
      totals.sum[0] += std::abs(space.trial.data()[i] - x) > close ? 1 : 0;
    };
    if (!std::isfinite(space.trial_value) || for_each_variable<1>(space, count_distant).sum[0] > 0)
      return;
    const Reading<T> reading = read_probe(space);
    const T excess = reading.excess();
    if (reading.finite && excess > clear_margin * (reading.energy + std::abs(reading.slope0))) {
      note_value_noise(space, history, excess);
    }
  }

  /// Finds only a point to which the run can be displaced.
  void begin_displacement(Space& space, const History<Space>& history) {
    phase_ = Phase::taken_displacement;
    displacement_.begin(space, history, history.displacement_radius(),
                        history.wanted_radius(max_norm(space.execution, space.position)), true);
  }

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Stationarity<Space>& stationarity() const { return stationarity_; }
  [[nodiscard]] bool is_displacing() const { return phase_ == Phase::taken_displacement; }

  /// Whether x is known so roughly that a soft direction could hide. In float it always is.
  [[nodiscard]] static bool is_coarse(T radius) { return radius > softest; }
  /// Whether the probe is meant to move variables off their bounds.
  [[nodiscard]] bool leaves_bounds() const {
    return may_have_bounds<Space> &&
           (phase_ == Phase::bounds || phase_ == Phase::taken_displacement);
  }

  void propose(Space& space, const History<Space>& history) const {
    switch (phase_) {
      case Phase::stationarity: return stationarity_.propose(space, history);
      case Phase::consistency:
      case Phase::bounds: return probe_along(space, consistency_.length());
      case Phase::exploration: return probe_along(space, exploration_.length());
      default: return probe_along(space, 1);
    }
  }

  Finding judge(Space& space, History<Space>& history) {
    const Reading<T> reading = read_probe(space);
    switch (phase_) {
      case Phase::stationarity: return judge_stationarity(space, history, reading);
      case Phase::displacement: return judge_displacement(space, history, reading);
      case Phase::consistency: return judge_consistency(space, history, reading);
      case Phase::bounds: return judge_bounds(space, history, reading);
      case Phase::exploration: return exploration_.judge(space, history, reading);
      case Phase::taken_displacement: break;
    }
    if (!displacement_.judge(space, history, reading)) return Finding::pending;
    displacement_.leave_scales(space, history);
    history.stiffness = displacement_.stiffness();
    return reading.finite && reading.energy > 0 ? Finding::displaced : Finding::not_yet;
  }

  void serialize(auto& archive) {
    archive(stationarity_, displacement_, consistency_, exploration_, terms_.in_trouble,
            terms_.last_resort, terms_.may_move, terms_.may_displace, terms_.may_explore,
            terms_.evaluations, energy_, roughness_, noise_radius_, value_noise_, phase_,
            is_stationary_, has_measured_, is_kinked_);
  }

 private:
  /// The least share of the usual curvature that the gradient test alone must notice.
  static constexpr T softest = T(1e-9);
  /// A smooth response grows in proportion to the radius; one that does not even double is a jump.
  static constexpr T jump = T(0.5);
  /// A response that is in proportion but for this share is that of the function, not of its noise.
  static constexpr T smooth_enough = T(0.2);
  /// With this many variables, all conjugate directions cost less than a few steps of most runs.
  static constexpr std::int64_t few = 12;
  /// A search to the end gains more digits than a coarse run did, so may take this many times as
  /// long.
  static constexpr std::int64_t search_share = 4;

  enum class Phase {
    stationarity,
    displacement,
    consistency,
    bounds,
    exploration,
    taken_displacement
  };

  void begin_stationarity(const Space& space, const History<Space>& history) {
    phase_ = Phase::stationarity;
    stationarity_.begin(space, history, noise_radius_, !terms_.last_resort, terms_.may_move,
                        terms_.in_trouble);
  }

  Finding begin_wide_probe(Space& space, const History<Space>& history, T radius) {
    phase_ = Phase::displacement;
    displacement_.begin(space, history, minimum(radius, T(1) / ladder_ratio),
                        stationarity_.radius(), false);
    if (is_stationary_ && stationarity_.is_vanishing()) displacement_.note_vanishing();

    return Finding::pending;
  }

  /// A value that its slopes cannot explain, so close to x, is noise. Under a proximal map, though,
  /// the reduced gradient is not the slope of the values.
  void note_value_noise(Space& space, const History<Space>& history, T excess) {
    const T credible = Radius<T>::noisiest() * maximum(std::abs(space.value), history.drop(space));
    if (Space::FeasibleSet::is_separable && excess > value_noise(space) && excess < credible) {
      space.value_noise = value_noise_ = clear_margin * excess;
    }
  }

  [[nodiscard]] Finding failure() const {
    if (value_noise_ > 0) return Finding::noise;
    return is_kinked_ ? Finding::kink : Finding::not_yet;
  }

  Finding judge_stationarity(Space& space, History<Space>& history, const Reading<T>& reading) {
    using Outcome = typename Stationarity<Space>::Outcome;
    const Outcome outcome = stationarity_.judge(space, history, reading);
    if (stationarity_.was_local() && reading.finite)
      note_value_noise(space, history, reading.excess());
    if (outcome == Outcome::pending) return Finding::pending;
    if (outcome == Outcome::zero_is_better) return Finding::lower_point;
    is_stationary_ = outcome == Outcome::passed;
    if (!is_stationary_ && (!terms_.in_trouble || has_measured_)) {
      stationarity_.leave_scales(space, history);
      return failure();
    }
    // Noise may leave too few digits for the way back from a displacement to show anything.
    const T least_way = maximum(history.tolerance, history.displacement_radius() / ladder_ratio);
    if (is_stationary_ && terms_.may_displace && stationarity_.radius() <= least_way) {
      begin_displacement(space, history);
      return Finding::pending;
    }
    // So fine a probe may have measured only noise.
    if (terms_.in_trouble) history.stiffness = 0;
    const T clear_of_noise = ladder_ratio * stationarity_.radius();
    return begin_wide_probe(space, history, maximum(Radius<T>::wide(), clear_of_noise));
  }

  /// The fine probe's response, as a share of the wide one's.
  [[nodiscard]] T response_ratio() const {
    if (!(displacement_.stiffness() > 0) || stationarity_.is_vanishing()) return 0;
    return stationarity_.energy() / stationarity_.radius() /
           (displacement_.stiffness() * displacement_.narrowed_radius());
  }

  Finding judge_displacement(Space& space, History<Space>& history, const Reading<T>& reading) {
    if (!displacement_.judge(space, history, reading)) return Finding::pending;
    energy_ = reading.finite ? reading.energy : 0;
    roughness_ = 0;
    // A response that hardly grows with the radius is a jump: noise, or a kink.
    // Differences blur a jump into a ramp, but one far steeper than any smooth minimum's.
    const bool jumps = stationarity_.energy() >= space.gradient_noise && response_ratio() > jump;
    if (is_stationary_ && (jumps || (space.uses_differences && history.is_still_steep(space)))) {
      is_stationary_ = false;
      is_kinked_ = true;
    }
    phase_ = Phase::consistency;
    consistency_.begin(displacement_.radius(), history.tolerance, true, !is_stationary_);
    // Differences agree with the values anyway.
    if (is_stationary_ && space.uses_differences) return look_inwards(space, history);
    return judge_consistency(space, history, reading);
  }

  Finding judge_consistency(Space& space, History<Space>& history, const Reading<T>& reading) {
    using Outcome = typename Consistency<Space>::Outcome;
    if (consistency_.is_at_second_probe() && reading.finite) measure_roughness(space, history);
    const Outcome outcome = consistency_.judge(space, reading);
    if (outcome == Outcome::pending) return Finding::pending;
    if (outcome == Outcome::contradicts && !space.uses_differences) return Finding::inconsistent;
    note_value_noise(space, history, consistency_.excess());
    return is_stationary_ ? look_inwards(space, history) : allow_for_noise(space, history);
  }

  /// The share of the gradient's response that is not in proportion to the distance.
  void measure_roughness(const Space& space, const History<Space>& history) {
    const T length = std::abs(consistency_.length());
    const auto compare = [&](auto& totals, Index i) {
      const T change = std::abs(space.trial_gradient.data()[i] - space.gradient.data()[i]);
      totals.sum[0] +=
          std::abs(space.scratch.data()[i] * (change / length - history.scale.data()[i]));
    };
    roughness_ = for_each_variable<1>(space, compare).sum[0] / energy_;
  }

  /// Lengthens the probes until they see the function through its noise.
  Finding allow_for_noise(Space& space, History<Space>& history) {
    const T radius = displacement_.radius();
    const bool rough = !(roughness_ < smooth_enough) || energy_ == 0;
    if (!has_measured_ && radius < Radius<T>::noisiest() &&
        (rough || (consistency_.saw_nothing() && energy_ * two_rungs > value_noise(space)))) {
      return begin_wide_probe(space, history, radius * ladder_ratio);
    }
    const T blur = clear_margin * roughness_;
    const bool is_noise = !rough && blur * radius < Radius<T>::noisiest();
    is_kinked_ = is_kinked_ || (!is_noise && energy_ > 0);
    if (!std::exchange(has_measured_, true)) {
      noise_radius_ = is_noise ? blur * displacement_.narrowed_radius() : 0;
      history.noise_radius = noise_radius_ > ladder_ratio * history.tolerance ? noise_radius_ : 0;
      const T widening = noise_radius_ / stationarity_.radius();
      const T shortfall = stationarity_.shortfall();
      if (widening > 1 && (widening * ladder_ratio > shortfall || std::isinf(shortfall))) {
        begin_stationarity(space, history);
        return Finding::pending;
      }
    }
    displacement_.leave_scales(space, history);
    return failure();
  }

  /// No other probe moves a variable that its gradient presses against a bound.
  Finding look_inwards(Space& space, History<Space>& history) {
    displacement_.leave_scales(space, history);
    const T size = or_unit(max_norm(space.execution, space.position));
    const T visible = maximum(displacement_.share(), two_rungs * value_noise(space));
    const auto aim = [&](auto& totals, Index i) {
      const T longest = displacement_.radius() * size * std::abs(pseudorandom<T>(i, 0));
      space.scratch.data()[i] = move_off_bound(space, i, longest, visible);
      totals.sum[0] += space.scratch.data()[i] != 0 ? 1 : 0;
    };
    if (!may_have_bounds<Space> || space.uses_differences ||
        for_each_variable<1>(space, aim).sum[0] == 0) {
      return explore(space, history);
    }
    phase_ = Phase::bounds;
    consistency_.begin(displacement_.radius(), history.tolerance, false, false);
    return Finding::pending;
  }

  Finding judge_bounds(Space& space, History<Space>& history, Reading<T> reading) {
    using Outcome = typename Consistency<Space>::Outcome;
    reading.slope0 = unreduced_slope(space);
    reading.energy = std::abs(reading.curvature());
    if (reading.finite && reading.slope1 < 0 && -reading.rise > margin * value_noise(space)) {
      return Finding::way_out;
    }
    // Only a rise that falls short matters.
    reading.finite = reading.finite && reading.rise <= reading.implied_rise() + value_noise(space);
    const Outcome outcome = consistency_.judge(space, reading);
    if (outcome == Outcome::pending) return Finding::pending;
    return outcome == Outcome::contradicts ? Finding::inconsistent : explore(space, history);
  }

  Finding explore(Space& space, History<Space>& history) {
    if (!terms_.may_explore) return Finding::minimum;
    phase_ = Phase::exploration;

    const T fine = stationarity_.radius();
    const T resolution =
        margin * maximum(stationarity_.energy(),
                         fine * fine * history.sure_energy(space) + space.gradient_noise);
    const bool coarse = is_coarse(fine);
    const T wanted = space.uses_differences ? 1 : minimum(history.tolerance / fine, T(1));
    const T wide = displacement_.radius();
    const T whole = energy_ > 0 ? energy_ / wide / wide : history.plausible_fall(space);
    return exploration_.begin(
        space, history,
        {wide, energy_, displacement_.share(), resolution, resolution * wanted * wanted, whole},
        directions_for(space, history, coarse));
  }

  /// A run that was displaced and came back to many digits has already made this search, and a few
  /// variables cost little.
  [[nodiscard]] std::int64_t directions_for(const Space& space, const History<Space>& history,
                                            bool coarse) const {
    if (space.size <= few) return space.size + (coarse ? 1 : 0);
    // A mass lets a run cross a fine mesh in a few steps, where conjugate directions would need n.
    const bool is_quick = Space::template has<Space::Role::kinetic> && history.drop(space) > 0;
    if (!terms_.may_move)
      return maximum<std::int64_t>(terms_.evaluations, is_quick ? few : 2 * space.size);
    // Whoever asks for fewer digits must not pay more.
    if (history.tolerance > Radius<T>::fine()) coarse = is_coarse(Radius<T>::fine());
    return coarse ? search_share * maximum(terms_.evaluations, few) : 0;
  }

  Stationarity<Space> stationarity_;
  Displacement<Space> displacement_;
  Consistency<Space> consistency_;
  Exploration<Space> exploration_;
  Terms terms_;
  T energy_ = 0;  // That of the wide probe.
  T roughness_ = 0;
  T noise_radius_ = 0;
  T value_noise_ = 0;
  Phase phase_ = Phase::stationarity;
  bool is_stationary_ = false;
  bool has_measured_ = false;
  bool is_kinked_ = false;
};

}  // namespace hamopt::detail
