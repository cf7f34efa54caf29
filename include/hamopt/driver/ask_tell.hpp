#pragma once

#include "../core/concepts.hpp"
#include "../core/status.hpp"
#include "../problem/differences.hpp"
#include "../rule/abilities.hpp"
#include "../rule/rule.hpp"
#include "../termination/convergence_test.hpp"
#include "start.hpp"
#include "training.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace hamopt::detail {

/// The state machine behind every interface. `ask` has the rule, the test for convergence or the
/// differences propose a point, and `tell` hands its value and gradient to whichever did.
template <Rule R>
class AskTell {
 public:
  using Space = typename R::Space;
  using Vector = typename Space::Vector;
  using Scalar = typename Space::Scalar;

  static constexpr bool has_momentum = HasMomentum<R>;
  static constexpr bool has_batches = Space::template has<Role::batches>;
  static constexpr bool has_constraint = Space::template has<Role::constraint>;
  static constexpr bool sharded = IsSharded<typename Space::Execution>;
  static_assert(check_extras<R>());

  /// `make_rule(workspace)` returns the rule.
  template <Dense Start, std::invocable<const Space&> Make, class... Extras>
  AskTell(const Start& start, const Make& make_rule, const Extras&... extras)
      : space_(start, extras...),
        rule_(make_rule(space_)),
        convergence_(space_, LearnsCurvature<R>),
        differences_(space_),
        training_(extras...),
        diagnosis_(check_input(space_, rule_, training_)) {
    if (diagnosis_.status != Status::running) stage_ = Stage::ended;
  }

  /// The terms to add up at the point that is asked for.
  std::span<const Index> batch() requires has_batches {
    return training_.batches.batch(stage_ == Stage::starting ? 0 : steps_ + 1);
  }

  /// The point whose value and gradient are wanted. It stays the same until `tell`.
  const Vector& ask() {
    if (!pending_) prepare();
    return stage_ == Stage::ended ? space_.position : space_.trial;
  }

  /// Where to write the gradient for `tell(value)`, after `ask`.
  Vector& gradient_buffer() { return space_.trial_gradient; }

  /// A call that is refused as invalid_input changes nothing, and a right one may follow.
  template <Dense Gradient>
  Status tell(Scalar value, const Gradient& gradient) {
    if (pending_ && !differences_.is_under_way()) {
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
    if (stage_ == Stage::ended) return status();
    if (!pending_) return refuse(not_asked);
    if (differences_.is_under_way()) {
      return refuse("Differences are under way: go on with tell_value().");
    }
    const bool misshapen = !same_shape(space_.trial_gradient, space_.position);
    if (misshapen) space_.trial_gradient.resizeLike(space_.position);
    if constexpr (sharded) {
      // After the start, one rank's fault reaches the others as a NaN, which needs no message.
      if (stage_ == Stage::starting && execution().any(misshapen)) return refuse(wrong_shape);
      if (misshapen) value = not_a_number<Scalar>;
      const bool deferred =
          SumsShares<R> && !has_constraint && stage_ == Stage::stepping && !rechecking_;
      if (!deferred) value = sum_of_shards(execution(), value);
    } else if (misshapen) {
      return refuse(wrong_shape);
    }
    pending_ = false;
    ++evaluations_;
    space_.trial_value = value;
    if constexpr (has_batches) training_.take_mean(space_, batch());
    if constexpr (has_constraint) space_.constraint.reduce(space_, learning_rate());
    training_.clip(space_);
    judge();
    return status();
  }

  /// For a loss with no gradient: the next calls of `ask` give the points for differences.
  HAMOPT_NOINLINE Status tell_value(Scalar value) {
    static_assert(!sharded, "Differences need all of x on one rank: give a gradient.");
    if (!pending_) return refuse(not_asked);

    if (stage_ == Stage::seeking_kinks) return seek_kink(value);
    if (stage_ == Stage::starting && !differences_.is_under_way()) {
      // A budget may end before the first gradient is complete.
      space_.value = value;
      if constexpr (has_constraint) space_.value += space_.constraint.penalty(space_);
    }
    if (differences_.tell(space_, value)) return tell(differences_.centre_value());
    ++evaluations_;
    in_step_ = true;
    diagnosis_ = {};
    return status();
  }

  [[nodiscard]] const typename Space::Execution& execution() const { return space_.execution; }

  [[nodiscard]] Status status() const { return diagnosis_.status; }

  void serialize(auto& archive) {
    archive(space_, rule_, convergence_, differences_, training_, diagnosis_.status,
            diagnosis_.entry, stage_, pending_, in_step_, steps_, evaluations_, bad_starts_);
    archive.since(2, rechecking_, false);
    if (archive.restores()) diagnosis_.cause = {};
  }

 protected:
  enum class Stage { starting, stepping, examining, ended, seeking_kinks };

  Status refuse(std::string_view cause) {
    if (stage_ != Stage::ended) diagnosis_ = {Status::invalid_input, cause};
    return status();
  }

  void end(const Diagnosis& diagnosis) {
    diagnosis_ = diagnosis;
    stage_ = Stage::ended;
    pending_ = false;
  }

  Space space_;
  R rule_;
  ConvergenceTest<Space> convergence_;
  Differences<Space> differences_;
  [[no_unique_address]] Training<Space> training_;
  Diagnosis diagnosis_;
  Stage stage_ = Stage::starting;
  bool pending_ = false;  // A point has been asked for, and not yet told.
  bool in_step_ = false;
  bool rechecking_ = false;  // The next point is the position, in case the loss has changed.
  int bad_starts_ = 0;

  std::int64_t steps_ = 0;
  std::int64_t evaluations_ = 0;

 private:
  static constexpr std::string_view not_asked =
      "tell() was called without ask(): ask for the point first.";
  static constexpr std::string_view wrong_shape =
      "The gradient has the wrong size: it must have the shape of the position.";

  /// Makes the next trial point. The loss is never shown one that is not finite.
  HAMOPT_NOINLINE void prepare() {
    while (stage_ != Stage::ended && !propose()) {
      if (stage_ == Stage::ended) break;
      space_.trial_value = not_a_number<Scalar>;
      judge();
    }
    pending_ = stage_ != Stage::ended;
  }

  [[nodiscard]] Scalar learning_rate() const {
    if constexpr (HasLearningRate<R>) return rule_.learning_rate();
    return 0;
  }

  bool propose() {
    if (stage_ != Stage::stepping || rechecking_) [[unlikely]] {
      return propose_without_rule();
    }
    if (!training_.follow_schedules(rule_, steps_)) {
      end({Status::invalid_input, "A schedule gave a factor that is negative or not finite."});
      return false;
    }
    if constexpr (Space::has_proximal_term) space_.constraint.swap_gradients(space_);
    const bool finite = rule_.propose(space_);
    if constexpr (Space::has_proximal_term) space_.constraint.swap_gradients(space_);
    if (!finite) return false;
    if constexpr (Space::confines && has_momentum) {
      space_.confine(learning_rate(), rule_.step_size(), rule_.momentum());
    } else if constexpr (Space::confines && !ConfinesItself<R>) {
      space_.confine(learning_rate(), rule_.step_size());
    }
    return true;
  }

  HAMOPT_NOINLINE bool propose_without_rule() {
    if (stage_ == Stage::starting) {
      propose_start(space_);
      return true;
    }
    if (stage_ == Stage::examining && !rechecking_) return convergence_.propose(space_);
    copy(space_.execution, space_.trial, space_.position);
    return true;
  }

  void judge() {
    diagnosis_ = {};
    in_step_ = true;
    if (stage_ == Stage::stepping && !rechecking_) [[likely]] {
      judge_step();
    } else if (stage_ == Stage::examining && !rechecking_) {
      proceed(convergence_.after_probe(space_, rule_));
    } else if (stage_ == Stage::seeking_kinks) {
      end_step({Status::converged});  // The loss gives its own gradient by now.
    } else {
      judge_start();
    }
  }

  /// A position at which the loss has changed is a start too.
  HAMOPT_NOINLINE void judge_start() {
    if (std::exchange(rechecking_, false) && convergence_.is_unchanged(space_)) return;
    const Diagnosis diagnosis = accept_start(space_);
    if constexpr (has_constraint) {
      // The loss may be infinite on a bound.
      if (stage_ == Stage::starting && diagnosis.status == Status::bad_start &&
          ++bad_starts_ == 1 && space_.constraint.step_inside(space_)) {
        return;
      }
    }
    if (diagnosis.status != Status::running) return end(diagnosis);
    convergence_.begin(space_);
    rule_.begin(space_);
    stage_ = Stage::stepping;
  }

  void judge_step() {
    const Verdict verdict = rule_.judge(space_);
    if (verdict == Verdict::retry) return;
    if (verdict == Verdict::diverged) {
      fill(space_.execution, space_.gradient, not_a_number<Scalar>);
      return end({convergence_.explain_overflow(space_)});
    }
    if (verdict == Verdict::accepted) {
      space_.accept_trial();
      ++steps_;
    }
    // The gradient of one batch says nothing of a minimum.
    if (training_.is_noisy()) return proceed(Diagnosis{});
    proceed(convergence_.after_step(space_, rule_, verdict == Verdict::stalled, evaluations_));
  }

  /// Ends the step, or goes on to probe.
  void proceed(const std::optional<Diagnosis>& ending) {
    const bool converged = ending && ending->status == Status::converged;
    if (!ending) {
      stage_ = Stage::examining;
    } else if (converged && training_.has_clipped(space_.gradient_norm)) {
      end_step({});
    } else if (converged && differences_.has_been_used()) {
      stage_ = Stage::seeking_kinks;
    } else {
      end_step(*ending);
    }
  }

  Status seek_kink(Scalar value) {
    using Outcome = typename KinkTest<Space>::Outcome;
    ++evaluations_;
    diagnosis_ = {};
    const Outcome outcome = differences_.seek_kink(space_, value);
    pending_ = outcome == Outcome::pending;
    if (outcome == Outcome::smooth) end_step({Status::converged});
    if (outcome == Outcome::kinked) end_step({Status::stalled, kink_found});
    return status();
  }

  void end_step(const Diagnosis& diagnosis) {
    in_step_ = false;
    stage_ = Stage::stepping;
    diagnosis_ = diagnosis;
    // A rule that tunes itself may never leave the position, so would not notice another loss.
    rechecking_ = diagnosis.status != Status::running && rule_.tunes_itself();
  }
};

}  // namespace hamopt::detail
