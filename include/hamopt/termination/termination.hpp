#pragma once

#include "../core/status.hpp"
#include "../rule/rule.hpp"
#include "decision.hpp"
#include "history.hpp"
#include "monitor.hpp"
#include "optimality_check.hpp"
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

 public:
  /// The gradient of a `noisy` batch says nothing of a minimum.
  Termination(const Space& space, bool learns_curvature, bool noisy)
      : history_(space), learns_curvature_(learns_curvature), noisy_(noisy) {}

  /// At the start, or when the loss has changed.
  Diagnosis begin(const Space& space) {
    phase_ = Phase::watching;
    const Diagnosis diagnosis = diagnose_start(space);
    if (diagnosis.status != Status::running) return diagnosis;
    history_.begin(space);
    forget_steps();
    return {};
  }

  /// Whether the trial, a second evaluation of the position, is as good as the first.
  [[nodiscard]] bool is_unchanged(const Space& space) const {
    return std::isfinite(space.trial_gradient_norm) &&
           std::abs(space.trial_value - space.value) <= rounding_of(space.value) &&
           max_distance(space.execution, space.trial_gradient, space.gradient) <=
               maximum(resolved_norm_, std::sqrt(epsilon<T>) * space.gradient_norm);
  }

  void set_digits(double digits) {
    history_.tolerance = maximum(T(std::pow(10.0, -digits - 1)), 4 * epsilon<T>);
    forget_minimum();
  }

  void forget_minimum() { resolved_norm_ = -1; }

  /// Whether the next point is a probe.
  [[nodiscard]] bool is_probing() const { return phase_ != Phase::watching; }
  /// Whether that probe asks only if the loss is smooth at the position.
  [[nodiscard]] bool tests_smoothness() const { return phase_ == Phase::smoothness; }
  /// After probes: for each variable, a length over which f curves by about 1; or 0 if unknown.
  [[nodiscard]] const typename Space::Vector& scales() const { return history_.scale; }

  /// After a rule's step, which is already taken if it was accepted.
  Decision<T> after_step(Space& space, Verdict verdict, bool tunes_itself,
                         std::int64_t evaluations) {
    if (verdict == Verdict::diverged) return {{explain_overflow(space)}, Next::nothing};
    if (noisy_) return {};
    const bool stalled = verdict == Verdict::stalled;
    const Trigger trigger =
        stalled ? Trigger::stuck : monitor_.watch(space, history_, tunes_itself);
    // A minimum once found needs no new probes while the gradient stays as small.
    if (space.gradient_norm <= resolved_norm_) return certify(space);
    forget_minimum();
    if (tunes_itself && is_at_the_edge(space, stalled)) return {{Status::unbounded}};
    if (trigger == Trigger::none) [[likely]] {
      return {};
    }
    begin_check(space, trigger, tunes_itself, evaluations);
    return {.next = Next::probe};
  }

  /// Writes the next probe, and returns whether it is finite.
  bool propose(Space& space) const {
    if (tests_smoothness()) {
      copy(space.execution, space.trial, space.position);
      space.is_kinked = false;
      return true;
    }
    check_.propose(space, history_);
    if (!std::isfinite(max_norm(space.execution, space.trial))) return false;
    if (!check_.leaves_bounds()) {
      space.project_trial({});
    } else if constexpr (Space::template has<Role::max_move>) {
      space.max_move.shorten(space);
    }
    return true;
  }

  HAMOPT_NOINLINE Decision<T> after_probe(Space& space) {
    if (tests_smoothness()) {
      phase_ = Phase::watching;
      return {space.is_kinked ? Diagnosis{Status::stalled, kink_found}
                              : Diagnosis{Status::converged}};
    }
    const Finding finding = check_.judge(space, history_);
    if (finding == Finding::pending) return {.next = Next::probe};
    phase_ = Phase::watching;
    const Decision<T> decision = conclude(finding, space);
    if (check_.terms().trigger != Trigger::sluggish) {
      monitor_.drop_anchor(space, history_, decision.move);
    }
    return decision;
  }

  void serialize(auto& archive, Space& space) {
    history_.serialize(archive, space);
    if (archive.restores()) {
      phase_ = Phase::watching;
      forget_steps();
    }
    archive.continuation("termination", phase_, monitor_, check_, resolved_norm_, setback_value_,
                         setbacks_, escapes_, kinks_);
    archive.continuation_array("probed scales", history_.scale, phase_ == Phase::optimality);
    archive.continuation_array("probe direction", space.scratch, phase_ == Phase::optimality);
  }

 private:
  enum class Phase { watching, optimality, smoothness };

  void forget_steps() {
    monitor_ = {};
    forget_minimum();
    setback_value_ = infinity<T>;
    setbacks_ = escapes_ = kinks_ = 0;
  }

  [[nodiscard]] Status explain_overflow(const Space& space) const {
    const bool fled = -space.value > std::sqrt(largest<T>) && history_.has_fled(space);
    return fled ? Status::unbounded : Status::diverged;
  }

  /// The gradient is as good as zero. That is no minimum if it was clipped, and differences may
  /// have smoothed a kink over.
  Decision<T> certify(const Space& space) {
    if (space.is_clipped()) return {};
    if (!space.uses_differences) return {{Status::converged}};
    phase_ = Phase::smoothness;
    return {.next = Next::probe};
  }

  HAMOPT_NOINLINE void begin_check(Space& space, Trigger trigger, bool tunes_itself,
                                   std::int64_t evaluations) {
    phase_ = Phase::optimality;
    // From here on these may be saved.
    fill(space.execution, history_.scale, 0);
    fill(space.execution, space.scratch, 0);
    const bool stuck = trigger == Trigger::stuck;
    if (stuck) count_setback(space);
    // A method that tunes itself gets some fresh starts before noise is blamed.
    check_.begin(space, history_,
                 {.trigger = trigger,
                  .lenient = stuck && (!tunes_itself || setbacks_ >= 2),
                  .final = stuck && (!tunes_itself || setbacks_ >= most_setbacks),
                  .may_move = tunes_itself,
                  .evaluations = evaluations});
  }

  /// Whether x or -f has grown until it is about to overflow.
  [[nodiscard]] bool is_at_the_edge(const Space& space, bool stalled) const {
    const T size = stalled ? max_norm(space.execution, space.position) : history_.largest_size;
    return maximum(-space.value, size) > largest<T> / 1024 && history_.has_fled(space);
  }

  /// Counts the stalls since f last fell by a good part of its whole drop.
  void count_setback(const Space& space) {
    if (setback_value_ - space.value > T(1e-6) * history_.drop(space) + rounding_of(space.value)) {
      setbacks_ = 0;
    }
    setback_value_ = minimum(setback_value_, space.value);
    ++setbacks_;
  }

  Decision<T> conclude(Finding finding, const Space& space) {
    const auto& terms = check_.terms();
    const auto& test = check_.gradient_test();
    // Far enough down an endless valley, rounding x changes f more than the slope does.
    const T drop = history_.drop(space);
    if (test.resolution().radius <= 4 * epsilon<T> && drop > history_.first_work &&
        space.value < 0 && test.resolution().energy > minimum(500 * epsilon<T>, T(1e-6)) * drop &&
        finding == Finding::minimum) {
      return {{Status::unbounded}};
    }
    if (finding == Finding::minimum) {
      resolved_norm_ = 16 * maximum(space.gradient_norm, test.resolved_norm());
      return certify(space);
    }
    const bool lower = finding == Finding::lower_point || finding == Finding::way_out;
    if (lower && terms.may_move && ++escapes_ <= most_escapes) {
      monitor_.renew();
      Decision<T> decision{.move = true, .restart = true};
      if (finding == Finding::way_out) decision.expected_fall = 0;
      return decision;
    }
    if (terms.trigger != Trigger::sluggish) {
      monitor_.postpone(space.gradient_norm, test.shortfall());
    }
    switch (finding) {
      case Finding::way_out: return {{Status::not_a_minimum}};
      case Finding::plateau: return {{Status::plateau}};
      case Finding::inconsistent:
        return {{space.gradient_noise > 0 ? Status::stalled : Status::gradient_inconsistent}};
      default: break;
    }
    // A gradient far from zero where the steps are negligible means that the scaling misleads the
    // rule.
    const bool misled =
        terms.trigger == Trigger::settled && !lower && test.shortfall() > test.gross_shortfall;
    Decision<T> decision;
    if (terms.trigger == Trigger::stuck || (misled && learns_curvature_)) {
      monitor_.renew();
      decision.restart = terms.may_move;
      if (!lower) decision.expected_fall = history_.plausible_fall(space);
    }
    if (misled) monitor_.postpone(space.gradient_norm, test.shortfall());
    const bool kinked = finding == Finding::jump;
    if (terms.final || (terms.trigger == Trigger::sluggish && kinked && ++kinks_ > 2)) {
      decision.diagnosis = history_.has_fled(space)
                               ? Diagnosis{Status::unbounded}
                               : Diagnosis{Status::stalled, kinked ? kink_found : ""};
    }
    return decision;
  }

  static constexpr int most_setbacks = 5;
  static constexpr int most_escapes = 100;

  History<Space> history_;
  Monitor<Space> monitor_;
  OptimalityCheck<Space> check_;
  bool learns_curvature_;
  bool noisy_;
  Phase phase_ = Phase::watching;
  T resolved_norm_ = -1;
  T setback_value_ = infinity<T>;
  int setbacks_ = 0;
  int escapes_ = 0;
  int kinks_ = 0;
};

}  // namespace hamopt::detail
