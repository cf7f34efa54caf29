#pragma once

#include "../core/status.hpp"
#include "../rule/rule.hpp"
#include "decision.hpp"
#include "excursion.hpp"
#include "history.hpp"
#include "monitor.hpp"
#include "optimality_check.hpp"
#include "runaway.hpp"
#include "start.hpp"

#include <cmath>
#include <cstdint>
#include <optional>

namespace hamopt::detail {

inline constexpr std::string_view kink_found =
    "The gradient jumps here, so no minimum can be certified: smooth the loss's kink, or give "
    "it as a constraint.";

/// Decides how a run stands, for every rule. It reads the run, and never changes the position or
/// the rule. The Monitor watches each step for a Trigger; the OptimalityCheck then runs the tests
/// in probes/; the History holds what both know of the run.
template <class Space>
class Termination {
  using T = typename Space::Scalar;
  using Next = typename Decision<T>::Next;
  using Memory = typename Decision<T>::Memory;

 public:
  /// The gradient of a `noisy` batch says nothing of a minimum.
  Termination(const Space& space, bool learns_curvature, bool noisy)
      : history_(space), learns_curvature_(learns_curvature), noisy_(noisy) {}

  /// At the start, or when the loss has changed.
  Diagnosis begin(Space& space) {
    forget_steps();
    space.value_noise = 0;
    const Diagnosis diagnosis = diagnose_start(space);
    if (diagnosis.status == Status::running) history_.begin(space);
    excursion_.settle(space);
    return diagnosis;
  }

  /// Whether the trial, a second evaluation of the position, is as good as the first.
  [[nodiscard]] bool is_unchanged(const Space& space) const {
    return std::isfinite(space.trial_gradient_norm) &&
           std::abs(space.trial_value - space.value) <= value_noise(space) &&
           max_distance(space.execution, space.trial_gradient, space.gradient) <=
               maximum(resolved_norm_, std::sqrt(epsilon<T>) * space.gradient_norm);
  }

  void set_digits(double digits) {
    const T tolerance = maximum(T(std::pow(10.0, -digits - 1)), Radius<T>::least);
    if (tolerance != std::exchange(history_.tolerance, tolerance)) forget_minimum();
  }

  void forget_minimum() { resolved_norm_ = -1; }

  /// Whether the next point is a probe.
  [[nodiscard]] bool is_probing() const { return phase_ != Phase::watching; }
  /// Whether that probe asks only if the loss is smooth at the position.
  [[nodiscard]] bool tests_smoothness() const { return phase_ == Phase::smoothness; }
  /// After probes: for each variable, a length over which f curves by about 1; or 0 if unknown.
  [[nodiscard]] const typename Space::Vector& scales() const { return history_.scale; }
  [[nodiscard]] const Excursion<Space>& excursion() const { return excursion_; }
  /// While the run is away, the point that it left.
  [[nodiscard]] const typename Space::Vector& home() const { return history_.spare; }
  [[nodiscard]] typename Space::Vector& home() { return history_.spare; }

  /// After a rule's step, which is already taken if it was accepted.
  Decision<T> after_step(Space& space, Verdict verdict, bool tunes_itself,
                         std::int64_t evaluations) {
    if (verdict == Verdict::diverged) return {{explain_overflow(space, history_)}, Next::nothing};
    if (noisy_) return {};
    const bool stalled = verdict == Verdict::stalled;
    const Trigger trigger =
        stalled ? Trigger::stuck
                : monitor_.watch(space, history_, tunes_itself, excursion_.is_away());
    // A line search climbs by no more than the noise.
    if (tunes_itself && !stalled) excursion_.watch(space, history_, !learns_curvature_);
    // A minimum once found needs no new probes while the gradient stays as small.
    if (space.gradient_norm <= resolved_norm_) return certify(space);
    forget_minimum();
    if (tunes_itself) {
      const T size = stalled ? max_norm(space.execution, space.position) : history_.largest_size;
      if (const Status status = check_range(space, history_, size); status != Status::running)
        return {{status}};
    }
    if (trigger == Trigger::none) [[likely]] {
      return carry_on();
    }
    const Decision<T> decision = react(space, trigger, tunes_itself, evaluations);
    if (stalled && phase_ == Phase::optimality) check_.read_failed_trial(space, history_);
    return decision;
  }

  /// Writes the next probe, and returns whether it is finite.
  bool propose(Space& space) const {
    if (phase_ != Phase::optimality) {
      copy(space.execution, space.trial, tests_smoothness() ? space.position : history_.spare);
      space.is_kinked = false;
      return true;
    }
    check_.propose(space, history_);
    if (!std::isfinite(max_norm(space.execution, space.trial))) return false;
    if (!check_.leaves_bounds()) {
      space.project_trial({});
      return true;
    }
    clamp_to_bounds(space);
    if constexpr (Space::template has<Role::max_move>) space.max_move.shorten(space);
    return true;
  }

  HAMOPT_NOINLINE Decision<T> after_probe(Space& space) {
    const Phase phase = std::exchange(phase_, Phase::watching);
    if (phase == Phase::smoothness) {
      return {space.is_kinked ? Diagnosis{Status::stalled, kink_found}
                              : Diagnosis{Status::converged}};
    }
    if (phase != Phase::optimality) {
      const bool moves = space.inspect_trial();
      moves ? excursion_.settle(space.trial_value, space.trial_gradient_norm)
            : excursion_.settle(space);
      monitor_.renew();
      return {.move = moves, .memory = Memory::kept};
    }
    const Finding finding = check_.judge(space, history_);
    if (finding == Finding::pending) return probe(Phase::optimality);
    if (check_.is_displacing()) return displace(space, finding == Finding::displaced);
    Decision<T> decision = conclude(finding, space);

    if (excursion_.is_away() && decision.diagnosis.status != Status::running)
      return probe(Phase::returning);
    if (excursion_.is_away()) decision.next = Next::evaluation;
    return decision;
  }

  void serialize(auto& archive, Space& space) {
    if (archive.restores()) forget_steps();
    history_.serialize(archive, space);
    excursion_.serialize_home(archive, space, history_);
    archive.continuation("termination", phase_, trigger_, monitor_, excursion_, check_,
                         resolved_norm_, setback_value_, setbacks_, escapes_, returns_, kinks_,
                         space.value_noise);
    archive.continuation_array(
        "spare", history_.spare,
        !excursion_.is_away() && (phase_ == Phase::optimality || excursion_.has_left_home()));
    archive.continuation_array("probed scales", history_.scale, phase_ == Phase::optimality);
    archive.continuation_array("probe direction", space.scratch, phase_ == Phase::optimality);
  }

 private:
  enum class Phase { watching, optimality, smoothness, returning };
  /// How often a method that tunes itself is restarted at one level before it is given up.
  static constexpr int most_setbacks = 5;
  /// One that climbs from the same depth again and again does so by noise, or a wrong gradient.
  static constexpr int most_returns = 10;
  /// Noise can pass for a kink once or twice, before it has been measured.
  static constexpr int most_kinks = 3;
  /// Steps at a minimum move the gradient by up to this many times what the probes did.
  static constexpr T jitter = 16;
  /// A run that keeps finding lower points by probes alone is not converging.
  static constexpr int most_escapes = 100;

  void forget_steps() {
    phase_ = Phase::watching;
    monitor_ = {};
    excursion_ = {};
    forget_minimum();
    setback_value_ = infinity<T>;
    setbacks_ = escapes_ = returns_ = kinks_ = 0;
  }

  [[nodiscard]] Decision<T> carry_on() const {
    return {.next = excursion_.is_away() ? Next::evaluation : Next::step};
  }

  Decision<T> probe(Phase phase) {
    phase_ = phase;
    return {.next = Next::evaluation};
  }

  HAMOPT_NOINLINE Decision<T> react(Space& space, Trigger trigger, bool tunes_itself,
                                    std::int64_t evaluations) {
    if (trigger > Trigger::closing && !excursion_.is_above_home(space)) excursion_.settle(space);
    const bool displaces = tunes_itself && excursion_.is_due(space);
    const bool is_fine = !OptimalityCheck<Space>::is_coarse(Radius<T>::fine());
    if (trigger == Trigger::closing && (excursion_.has_left_home() || !displaces || !is_fine))
      return carry_on();
    // A run that has come to rest above the point that it left goes back there.
    if (excursion_.is_away()) {
      if (trigger == Trigger::settled || excursion_.is_nearly_home(space))
        return probe(Phase::returning);
      if (trigger == Trigger::vanishing) return carry_on();
    } else if (excursion_.has_left_home()) {
      if (++returns_ <= most_returns) return probe(Phase::returning);
      excursion_.settle(space);
    }
    trigger_ = trigger;
    // Steps that only chased rounding have not shown the size of x, so it is taken to be 1.
    if (history_.is_still_at_zero(space) && max_norm(space.execution, space.position) > 0)
      history_.largest_size = maximum(history_.largest_size, T(1));
    // From here on these may be saved.
    fill(space.execution, history_.scale, 0);
    fill(space.execution, space.scratch, 0);
    if (!excursion_.is_away()) fill(space.execution, history_.spare, 0);
    if (trigger == Trigger::closing) {
      check_.begin_displacement(space, history_);
      return probe(Phase::optimality);
    }
    const bool stuck = trigger == Trigger::stuck;
    if (stuck) count_setback(space);
    check_.begin(space, history_,
                 {.in_trouble = trigger > Trigger::settled,
                  .last_resort = stuck && (!tunes_itself || setbacks_ > most_setbacks / 2),
                  .may_move = tunes_itself,
                  .may_displace = displaces,
                  .may_explore = !excursion_.is_away(),
                  .evaluations = evaluations});
    return probe(Phase::optimality);
  }

  Decision<T> displace(const Space& space, bool possible) {
    excursion_.displace(space, history_, possible);
    monitor_.renew();
    if (!possible) return {};
    return {.next = Next::evaluation, .move = true, .memory = Memory::kept, .expected_fall = T(0)};
  }

  /// The gradient is as good as zero. That is no minimum if it was clipped, and differences may
  /// have smoothed a kink over.
  Decision<T> certify(const Space& space) {
    if (space.is_clipped()) return {};
    return space.uses_differences ? probe(Phase::smoothness) : Decision<T>{{Status::converged}};
  }

  /// Counts the stalls since f last fell by a good part of its whole drop.
  void count_setback(const Space& space) {
    if (setback_value_ - space.value >
        Radius<T>::wide() * history_.drop(space) + value_noise(space)) {
      setbacks_ = 0;
    }
    setback_value_ = minimum(setback_value_, space.value);
    ++setbacks_;
  }

  Decision<T> conclude(Finding finding, const Space& space) {
    const auto& test = check_.stationarity();
    const bool may_move = check_.terms().may_move;
    const bool lower = finding == Finding::lower_point || finding == Finding::way_out;
    if (lower && may_move && ++escapes_ <= most_escapes) {
      monitor_.renew();
      if (!excursion_.is_away() || space.trial_value <= excursion_.home_value())
        excursion_.settle(space.trial_value, space.trial_gradient_norm);
      return {.move = true,
              .memory = Memory::dropped,
              .expected_fall = finding == Finding::way_out ? std::optional<T>(0) : std::nullopt};
    }
    if (has_underflowed(space)) return {{Status::plateau}};
    const bool is_level = finding == Finding::minimum || finding == Finding::plateau;
    if (is_level && is_lost_in_rounding(space, history_, test)) return {{Status::unbounded}};
    if (finding == Finding::minimum) {
      if (excursion_.is_away()) return {{Status::converged}};
      resolved_norm_ = jitter * maximum(space.gradient_norm, test.resolved_norm());
      return certify(space);
    }
    monitor_.postpone(space.gradient_norm, test.shortfall());
    switch (finding) {
      case Finding::way_out: return {{Status::not_a_minimum}};
      case Finding::plateau: return {{Status::plateau}};
      case Finding::inconsistent:
        return {{is_half_out_of_range(space, history_) ? Status::plateau
                                                       : Status::gradient_inconsistent}};
      default: return recover(finding, space);
    }
  }

  /// The gradient is not zero. A method that is stuck gets fresh starts before it is given up.
  Decision<T> recover(Finding finding, const Space& space) {
    const bool may_move = check_.terms().may_move;
    const bool stuck = trigger_ == Trigger::stuck;
    // A gradient this many times too large, where the steps are negligible, will not be mended by
    // more of them: the scaling misleads the rule.
    constexpr T gross = 10'000;
    const T shortfall = check_.stationarity().shortfall();
    const bool misled = learns_curvature_ && trigger_ <= Trigger::settled && shortfall > gross &&
                        !check_.stationarity().is_vanishing();
    Decision<T> decision;
    if (may_move && (stuck || misled || finding == Finding::noise)) {
      monitor_.renew();
      decision.memory = finding == Finding::noise ? Memory::kept : Memory::dropped;
      if (misled || ((setbacks_ > 1 || shortfall > gross) && finding != Finding::noise))
        decision.expected_fall = history_.plausible_fall(space);
    }
    if (misled) monitor_.postpone(space.gradient_norm, shortfall);
    const bool kinked = finding == Finding::kink;
    const bool given_up =
        stuck ? !may_move || setbacks_ > most_setbacks : kinked && ++kinks_ >= most_kinks;
    if (!given_up) return decision;
    decision.diagnosis = history_.has_fled(space)
                             ? Diagnosis{Status::unbounded}
                             : Diagnosis{Status::stalled, kinked ? kink_found : ""};
    return decision;
  }

  History<Space> history_;
  Excursion<Space> excursion_;
  Monitor<Space> monitor_;
  OptimalityCheck<Space> check_;
  bool learns_curvature_;
  bool noisy_;
  Phase phase_ = Phase::watching;
  Trigger trigger_ = Trigger::none;
  T resolved_norm_ = -1;
  T setback_value_ = infinity<T>;
  int setbacks_ = 0;
  int escapes_ = 0;
  int returns_ = 0;
  int kinks_ = 0;
};

}  // namespace hamopt::detail
