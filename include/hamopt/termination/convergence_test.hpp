#pragma once

#include "../core/status.hpp"
#include "history.hpp"
#include "monitor.hpp"
#include "optimality_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace hamopt::detail {

inline constexpr std::string_view kink_found =
    "The gradient jumps here, so no minimum can be certified: smooth the loss's kink, or give "
    "it as a constraint.";

/// The way into this folder. The Monitor watches each step for a Trigger; the OptimalityCheck then
/// runs the tests in probes/; the History holds what both know of the run.
///
/// Decides, for every rule, when to probe and what follows from the probes. Its calls return how
/// the step ends, or nothing while probes are wanted.
template <class Space>
class ConvergenceTest {
  using T = typename Space::Scalar;
  using Ending = std::optional<Diagnosis>;

 public:
  /// Only a rule that `learns_curvature` finds soft valleys early enough to be let off before
  /// rounding.
  ConvergenceTest(const Space& space, bool learns_curvature) : history_(space) {
    history_.may_relax = learns_curvature;
  }

  /// At the start, or when the loss has changed.
  void begin(const Space& space) {
    history_.begin(space);
    monitor_ = {};
    forget_minimum();
    setback_value_ = infinity<T>;
    setbacks_ = escapes_ = kinks_ = 0;
  }

  /// Whether the trial, a second evaluation of the position, is as good as the first.
  [[nodiscard]] bool is_unchanged(const Space& space) const {
    return std::abs(space.trial_value - space.value) <= rounding_of(space.value) &&
           max_distance(space.execution, space.trial_gradient, space.gradient) <=
               maximum(resolved_norm_, std::sqrt(epsilon<T>) * space.gradient_norm);
  }

  void set_digits(double digits) {
    history_.tolerance = maximum(T(std::pow(10.0, -digits - 1)), 4 * epsilon<T>);
    history_.may_relax = false;
    forget_minimum();
  }

  void forget_minimum() { resolved_norm_ = -1; }

  /// After an accepted step or, if `stalled`, after the rule has found none.
  Ending after_step(const Space& space, const auto& rule, bool stalled, std::int64_t evaluations) {
    const Trigger trigger =
        stalled ? Trigger::stuck : monitor_.watch(space, history_, rule.tunes_itself());
    // A minimum once found needs no new probes while the gradient stays as small.
    if (space.gradient_norm <= resolved_norm_) return Diagnosis{Status::converged};
    forget_minimum();
    if (rule.tunes_itself() && is_at_the_edge(space, stalled)) return Diagnosis{Status::unbounded};
    if (trigger == Trigger::none) [[likely]] {
      return Diagnosis{};
    }

    examine(space, trigger, rule.tunes_itself(), evaluations);
    return {};
  }

  /// Writes the next probe, and returns whether it is finite.
  bool propose(Space& space) const {
    check_.propose(space, history_);
    if (!std::isfinite(max_norm(space.execution, space.trial))) return false;
    if (!check_.leaves_bounds()) {
      space.confine(0, 0);
    } else if constexpr (Space::template has<Role::max_move>) {
      space.max_move.confine(space);
    }
    return true;
  }

  template <class Rule>
  HAMOPT_NOINLINE Ending after_probe(Space& space, Rule& rule) {
    const Finding finding = check_.judge(space, history_);
    if (finding == Finding::pending) return {};
    const Diagnosis diagnosis = conclude(finding, space, rule);
    if (check_.terms().trigger != Trigger::sluggish) monitor_.drop_anchor(space, history_);
    return diagnosis;
  }

  /// Why a step has overflowed.
  [[nodiscard]] Status explain_overflow(const Space& space) const {
    return -space.value > std::sqrt(largest<T>) && history_.has_fled(space) ? Status::unbounded
                                                                            : Status::diverged;
  }

  void serialize(auto& archive) {
    archive(history_, monitor_, check_, resolved_norm_, setback_value_, setbacks_, escapes_,
            kinks_);
  }

 private:
  HAMOPT_NOINLINE void examine(const Space& space, Trigger trigger, bool tunes_itself,
                               std::int64_t evaluations) {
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

  template <class Rule>
  Diagnosis conclude(Finding finding, Space& space, Rule& rule) {
    const auto& terms = check_.terms();
    const auto& test = check_.gradient_test();
    // Far enough down an endless valley, rounding x changes f more than the slope does.
    const T drop = history_.drop(space);
    if (test.resolution().radius <= 4 * epsilon<T> && drop > history_.first_work &&
        space.value < 0 && test.resolution().energy > minimum(500 * epsilon<T>, T(1e-6)) * drop &&
        finding == Finding::minimum) {
      return {Status::unbounded};
    }
    if (finding == Finding::minimum) {
      resolved_norm_ = 16 * maximum(space.gradient_norm, test.resolved_norm());
      return {Status::converged};
    }
    const bool lower = finding == Finding::lower_point || finding == Finding::way_out;
    if (lower && terms.may_move && ++escapes_ <= most_escapes) {
      space.accept_trial();
      start_afresh(space, rule, finding == Finding::way_out ? std::optional<T>(0) : std::nullopt);
      return {};
    }
    if (terms.trigger != Trigger::sluggish)
      monitor_.postpone(space.gradient_norm, test.shortfall());
    switch (finding) {
      case Finding::way_out: return {Status::not_a_minimum};
      case Finding::plateau: return {Status::plateau};
      case Finding::inconsistent:
        return {space.gradient_noise > 0 ? Status::stalled : Status::gradient_inconsistent};
      default: break;
    }
    // A gradient far from zero where the steps are negligible means that the units mislead the
    // rule.
    const bool misled =
        terms.trigger == Trigger::settled && !lower && test.shortfall() > test.gross_shortfall;
    if (terms.trigger == Trigger::stuck || (misled && rescales<Rule>)) {
      start_afresh(space, rule,
                   lower ? std::nullopt : std::optional(history_.plausible_fall(space)));
    }
    if (misled) monitor_.postpone(space.gradient_norm, test.shortfall());
    if (!terms.final &&
        !(terms.trigger == Trigger::sluggish && finding == Finding::jump && ++kinks_ > 2)) {
      return {};
    }
    if (history_.has_fled(space)) return {Status::unbounded};
    return {Status::stalled, finding == Finding::jump ? kink_found : ""};
  }

  template <class Rule>
  static constexpr bool rescales = requires(Rule& rule, Space& space) {
    rule.rescale(space, space.position, T());
  };

  /// Given the `fall` in f to be hoped for, the rule may take new units from the probes.
  template <class Rule>
  void start_afresh(Space& space, Rule& rule, std::optional<T> fall) {
    monitor_.renew();
    if (!rule.tunes_itself()) return;
    rule.begin(space);
    if constexpr (rescales<Rule>) {
      if (fall) rule.rescale(space, history_.scale, *fall);
    }
  }

  static constexpr int most_setbacks = 5;
  static constexpr int most_escapes = 100;

  History<Space> history_;
  Monitor<Space> monitor_;
  OptimalityCheck<Space> check_;
  T resolved_norm_ = -1;
  T setback_value_ = infinity<T>;
  int setbacks_ = 0;
  int escapes_ = 0;
  int kinks_ = 0;
};

}  // namespace hamopt::detail
