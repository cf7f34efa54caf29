#pragma once

#include "../core/concepts.hpp"
#include "../core/status.hpp"
#include "../rule/abilities.hpp"
#include "../rule/rule.hpp"
#include "../termination/termination.hpp"
#include "input.hpp"
#include "pipeline.hpp"
#include "scheduler.hpp"
#include "state.hpp"

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace hamopt::detail {

/// The state machine behind every interface. `ask` has the rule or Termination propose a point.
/// `tell` sends its value and gradient down the pipeline to whichever did, and then carries out
/// Termination's decision.
template <Rule R>
class AskTell {
 public:
  using Space = typename R::Space;
  using Vector = typename Space::Vector;
  using Scalar = typename Space::Scalar;

  static constexpr bool has_momentum = HasMomentum<R>;
  static constexpr bool has_batches = Space::template has<Role::batches>;
  static constexpr bool sharded = IsSharded<typename Space::Execution>;
  static_assert(check_extras<R>());

  /// `make_rule(workspace)` returns the rule.
  template <Dense Start, std::invocable<const Space&> Make, class... Extras>
  AskTell(const Start& start, const Make& make_rule, const Extras&... extras)
      : space_(start, extras...),
        rule_(make_rule(space_)),
        pipeline_(space_, extras...),
        scheduler_(extras...),
        termination_(space_, LearnsCurvature<R>, pipeline_.batches.are_noisy()),
        diagnosis_(check_input(space_, rule_, pipeline_)),
        state_(diagnosis_.status == Status::running ? State::start : State::ended) {
    if constexpr (KeepsScratch<R>) space_.scratch.setZero();  // It will be saved.
  }

  /// The terms to add up at the point that is asked for.
  std::span<const Index> batch() requires has_batches {
    return pipeline_.batches.batch(is_at_start(state_) ? 0 : steps_ + 1);
  }

  /// The point whose value and gradient are wanted. It stays the same until `tell`.
  const Vector& ask() {
    if (pipeline_.differences.is_confirming()) [[unlikely]] {
      return space_.position;
    }
    if (!is_asked(state_)) prepare();
    return state_ == State::ended ? space_.position : space_.trial;
  }

  /// Where to write the gradient for `tell(value)`, after `ask`.
  Vector& gradient_buffer() { return space_.trial_gradient; }

  /// A call that is refused as invalid_input changes nothing, and a right one may follow.
  template <Dense Gradient>
  Status tell(Scalar value, const Gradient& gradient) {
    if (refusal_of_gradient().empty()) {
      if (same_shape(gradient, space_.position)) {
        space_.trial_gradient = gradient.template cast<Scalar>();
      } else if constexpr (sharded) {
        space_.trial_gradient.resize(space_.position.size() + 1, 1);
      } else {
        return refuse(wrong_shape);
      }
    }
    return tell(value);
  }

  // Not inlined, so that the compiler fuses the same multiplications for every interface.
  HAMOPT_NOINLINE Status tell(Scalar value) {
    if (const auto cause = refusal_of_gradient(); !cause.empty()) return refuse(cause);
    const bool misshapen = !same_shape(space_.trial_gradient, space_.position);
    if (misshapen) [[unlikely]] {
      space_.trial_gradient.resizeLike(space_.position);
      mark_unwritten();
    }
    if constexpr (sharded) {
      if (state_ == State::start_asked && execution().any(misshapen)) {
        space_.shard_sum.adapt(space_);  // An exception is still reported to all.
        return refuse(wrong_shape);
      }
      // After the start, one rank's fault reaches the others as a NaN, which needs no message.
      if (misshapen) value = not_a_number<Scalar>;
    } else if (misshapen) {
      return refuse(wrong_shape);
    }
    // The loss that was interrupted gave no gradient, so this is another.
    if (pipeline_.differences.is_confirming()) start_over();
    return take(value);
  }

  /// For a loss with no gradient: the next calls of `ask` give the points for differences.
  HAMOPT_NOINLINE Status tell_value(Scalar value) {
    static_assert(!sharded, "Differences need all of x on one rank: give a gradient.");
    auto& differences = pipeline_.differences;
    if (differences.is_confirming()) {
      if (differences.confirm(space_, value)) {
        if (state_ == State::between_steps) state_ = State::within_step;
        return count_evaluation();
      }
      start_over();
    }
    if (!is_asked(state_)) return refuse(not_asked);
    if (state_ == State::obsolete_asked) return take(value);
    if (state_ == State::start_asked && !differences.is_under_way()) {
      // A budget may end before the first gradient is complete.
      space_.value = value + space_.geometry.penalty(space_);
    }
    const bool complete = state_ == State::trial_asked && termination_.tests_smoothness()
                              ? differences.tell_for_smoothness(space_, value)
                              : differences.tell(space_, value);
    return complete ? take(differences.centre_value()) : count_evaluation();
  }

  [[nodiscard]] const typename Space::Execution& execution() const { return space_.execution; }

  [[nodiscard]] Status status() const { return diagnosis_.status; }

  void serialize(auto& archive) {
    if constexpr (requires { R::method_name; }) archive.setting("method", R::method_name);
    space_.serialize(archive);
    rule_.serialize(archive);
    pipeline_.serialize(archive, space_);
    termination_.serialize(archive, space_);
    scheduler_.serialize(archive, archive.state("steps", steps_));
    archive.state("evaluations", evaluations_);
    archive.state("status", diagnosis_.status);
    archive.state("entry at fault", diagnosis_.entry);
    archive.state("start was moved", start_was_moved_);
    archive.state("protocol state", state_);
    bool probing = termination_.is_probing();
    archive.state("probing", probing);
    archive.array("trial point", space_.trial, is_asked(state_));
    archive.array("scratch", space_.scratch, KeepsScratch<R> && !probing && is_within_step(state_));
    if (!archive.restores()) return;

    diagnosis_.cause = {};
    if (state_ == State::start_asked && !pipeline_.differences.is_under_way()) mark_unwritten();
    if (state_ == State::trial_asked && !archive.has_continuation() &&
        (probing || is_searching(rule_))) {
      state_ = State::obsolete_asked;
    }
  }

 protected:
  Status refuse(std::string_view cause) {
    if (state_ != State::ended) diagnosis_ = {Status::invalid_input, cause};
    return status();
  }

  void end(const Diagnosis& diagnosis) {
    diagnosis_ = diagnosis;
    state_ = State::ended;
  }

  Space space_;
  R rule_;
  Pipeline<Space> pipeline_;
  [[no_unique_address]] Scheduler<Space> scheduler_;
  Termination<Space> termination_;
  Diagnosis diagnosis_;
  State state_;
  bool start_was_moved_ = false;
  std::int64_t steps_ = 0;
  std::int64_t evaluations_ = 0;

 private:
  using Next = typename Decision<Scalar>::Next;
  using Memory = typename Decision<Scalar>::Memory;
  static constexpr std::string_view not_asked =
      "tell() was called without ask(): ask for the point first.";
  static constexpr std::string_view wrong_shape =
      "The gradient has the wrong size: it must have the shape of the position.";

  /// Why a gradient cannot be told now; empty if it can.
  [[nodiscard]] std::string_view refusal_of_gradient() const {
    if (pipeline_.differences.is_confirming()) return {};
    if (!is_asked(state_)) return not_asked;
    if (pipeline_.differences.is_under_way()) {
      return "Differences are under way: go on with tell_value().";
    }
    return {};
  }

  /// Makes the next trial point. The loss is never shown one that is not finite.
  HAMOPT_NOINLINE void prepare() {
    while (state_ != State::ended && !propose()) {
      if (state_ == State::ended) break;
      space_.trial_value = not_a_number<Scalar>;
      diagnosis_ = {};
      judge_trial();
    }
  }

  bool propose() {
    if (state_ != State::between_steps && state_ != State::within_step) [[unlikely]] {
      propose_position();
      return true;
    }
    state_ = State::trial_asked;
    if (termination_.is_probing()) [[unlikely]] {
      return termination_.propose(space_);
    }
    if (!scheduler_.apply(rule_, steps_)) {
      end({Status::invalid_input, "A schedule gave a factor that is negative or not finite."});
      return false;
    }
    // If a kinetic energy throws, nothing has been asked.
    state_ = State::within_step;
    if (!rule_.propose(space_)) return false;
    state_ = State::trial_asked;
    if constexpr (Space::projects && has_momentum) {
      space_.project_trial(move(), rule_.momentum());
    } else if constexpr (Space::projects && !ProjectsItself<R>) {
      space_.project_trial(move());
    }
    return true;
  }

  HAMOPT_NOINLINE void propose_position() {
    copy(space_.execution, space_.trial, space_.position);
    if (state_ == State::start) mark_unwritten();
    state_ = state_ == State::start ? State::start_asked : State::recheck_asked;
  }

  HAMOPT_NOINLINE void mark_unwritten() {
    fill(space_.execution, space_.trial_gradient, std::bit_cast<float>(unwritten_bits));
  }

  /// The loss has changed, and the value being told is the first at a new start.
  HAMOPT_NOINLINE void start_over() {
    pipeline_.differences.abandon();
    copy(space_.execution, space_.trial, space_.position);
    state_ = State::start_asked;
  }

  [[nodiscard]] Move<Scalar> move() const {
    Move<Scalar> move{.step = static_cast<Scalar>(rule_.step_size())};
    if constexpr (HasLearningRate<R>) move.rate = rule_.learning_rate();
    return move;
  }

  Status count_evaluation() {
    ++evaluations_;
    diagnosis_ = {};
    return status();
  }

  /// Takes a value whose gradient is complete.
  Status take(Scalar value) {
    const bool for_rule = state_ == State::trial_asked && !termination_.is_probing();
    space_.trial_value = value;
    if constexpr (has_batches) batch();
    // A penalty is added to the whole value, so then the sum cannot wait.
    if (InspectsTrial<R> && !Space::template has<Role::constraint> && for_rule) {
      space_.shard_sum.defer();
    }
    pipeline_.adapt(space_, for_rule ? move() : Move<Scalar>{});
    if constexpr (InspectsTrial<R>) {
      if (for_rule) rule_.inspect(space_);
    }
    if (space_.shard_sum.has_failed()) return status();
    count_evaluation();
    if (state_ == State::trial_asked) [[likely]] {
      judge_trial();
    } else {
      judge_position();
    }
    return status();
  }

  void judge_trial() {
    state_ = State::within_step;
    if (termination_.is_probing()) [[unlikely]] {
      return carry_out_after_probe();
    }
    const Verdict verdict = rule_.judge(space_);
    if (verdict == Verdict::retry) return;
    if (verdict == Verdict::diverged) [[unlikely]] {
      // A kinetic energy can show a fault only once it is used.
      if (const auto fault = rule_.fault(space_); !fault.empty())
        return end({Status::invalid_input, fault});
    }
    if (verdict == Verdict::accepted) {
      space_.accept_trial();
      if (!termination_.excursion().is_away()) ++steps_;
    }
    go_on(termination_.after_step(space_, verdict, rule_.tunes_itself(), evaluations_));
  }

  HAMOPT_NOINLINE void carry_out_after_probe() {
    const Decision<Scalar> decision = termination_.after_probe(space_);
    if (decision.move) space_.accept_trial();
    if (decision.memory == Memory::untouched) return go_on(decision);
    if constexpr (Resumes<R>) {
      if (decision.memory == Memory::kept && rule_.resume()) return go_on(decision);
    }
    rule_.begin(space_);
    if constexpr (LearnsCurvature<R>) {
      if (decision.expected_fall) {
        rule_.rescale(space_, termination_.scales(), *decision.expected_fall);
      }
    }
    go_on(decision);
  }

  void go_on(const Decision<Scalar>& decision) {
    if (decision.next == Next::evaluation) return;
    if (decision.next == Next::nothing) [[unlikely]] {
      // The last trial point may have been written over it.
      fill(space_.execution, space_.gradient, not_a_number<Scalar>);
      return end(decision.diagnosis);
    }
    diagnosis_ = decision.diagnosis;
    // A rule that tunes itself may never leave the position, so would not notice another loss.
    const bool rechecks = status() != Status::running && rule_.tunes_itself();
    state_ = rechecks ? State::recheck_between_steps : State::between_steps;
  }

  /// A position at which the loss has changed is a start too.
  HAMOPT_NOINLINE void judge_position() {
    const State asked = std::exchange(state_, State::within_step);
    if (asked == State::obsolete_asked) return pipeline_.differences.abandon();
    space_.inspect_trial();
    if (asked == State::recheck_asked && termination_.is_unchanged(space_)) return;
    space_.accept_trial();
    const Diagnosis diagnosis = termination_.begin(space_);
    if (diagnosis.status == Status::running) return rule_.begin(space_);
    if constexpr (Space::template has<Role::constraint>) {
      // The loss may be infinite on a bound.
      if (asked == State::start_asked && diagnosis.status == Status::bad_start &&
          !start_was_moved_ && step_off_bounds(space_)) {
        start_was_moved_ = true;
        state_ = State::start;
        return;
      }
    }
    end(diagnosis);
  }
};

}  // namespace hamopt::detail
