#pragma once

#include "../convergence/convergence_test.hpp"
#include "../core/concepts.hpp"
#include "../core/status.hpp"
#include "../loss/differences.hpp"
#include "../methods/workspace.hpp"
#include "compatibility.hpp"
#include "start.hpp"
#include "training.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace hamopt {

/// A loss that an optimizer with this workspace can take: with Minibatches a BatchLoss, and
/// otherwise a Loss or a ValueLoss.
template <class F, class Space, class Vector = typename Space::Vector>
concept LossFor = (Space::template has<detail::Role::batches> && BatchLoss<F, Vector>) ||
                  (!Space::template has<detail::Role::batches> &&
                   (Loss<F, Vector> || ValueLoss<F, Vector>));

/// Drives a rule. `ask` and `tell` are the only implementation: `step` and `minimize` loop over
/// them, so the guards and the test for convergence are the same everywhere.
template <Rule R>
class Optimizer {
 public:
  using UpdateRule = R;
  using Space = typename R::Space;
  using Vector = typename Space::Vector;
  using Scalar = typename Space::Scalar;

 private:
  static constexpr bool has_momentum = detail::HasMomentum<R>;
  static constexpr bool has_batches = Space::template has<detail::Role::batches>;
  static constexpr bool has_constraint = Space::template has<detail::Role::constraint>;
  static constexpr bool sharded = detail::IsSharded<typename Space::Execution>;
  static_assert(detail::check_extras<R>());

 public:
  /// `make_rule(workspace)` returns the rule.
  template <Dense Start, std::invocable<const Space&> Make, class... Extras>
  Optimizer(const Start& start, const Make& make_rule, const Extras&... extras)
      : space_(start, extras...),
        rule_(make_rule(space_)),
        convergence_(space_, detail::LearnsCurvature<R>),
        differences_(space_),
        training_(extras...),
        diagnosis_(detail::check_input(space_, rule_, training_)) {
    if (diagnosis_.status != Status::running) stage_ = Stage::ended;
  }

  /// Evaluates the loss until the position has been updated once.
  template <LossFor<Space> F>
  Status step(F&& loss) {
    do {
      evaluate(loss);
    } while (mid_step());
    return status();
  }

  /// One round of ask and tell.
  template <LossFor<Space> F>
  Status evaluate(F&& loss) {
    const Vector& x = ask();
    if (stage_ == Stage::ended) return status();
    if constexpr (has_batches) {
      return tell(static_cast<Scalar>(loss(x, batch(), space_.trial_gradient)));
    } else if constexpr (Loss<F, Vector>) {
      return tell(static_cast<Scalar>(loss(x, space_.trial_gradient)));
    } else {
      return tell_value(static_cast<Scalar>(loss(x)));
    }
  }

  /// The terms to add up at the point that is asked for.
  std::span<const Index> batch() requires has_batches {
    return training_.batches.batch(stage_ == Stage::starting ? 0 : steps_ + 1);
  }

  /// The mean over all terms at the position, and the norm of its gradient. It counts as an
  /// evaluation.
  template <LossFor<Space> F>
  std::pair<Scalar, Scalar> assess(F&& loss) requires has_batches {
    ++evaluations_;
    return training_.assess(space_, loss);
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
      if (detail::same_shape(gradient, space_.position)) {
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
  [[gnu::noinline]] Status tell(Scalar value) {
    if (stage_ == Stage::ended) return status();
    if (!pending_) return refuse(not_asked);
    if (differences_.is_under_way())
      return refuse("Differences are under way: go on with tell_value().");
    const bool misshapen = !detail::same_shape(space_.trial_gradient, space_.position);
    if (misshapen) space_.trial_gradient.resizeLike(space_.position);
    if constexpr (sharded) {
      // After the start, one rank's fault reaches the others as a NaN, which needs no message.
      if (stage_ == Stage::starting && execution().any(misshapen)) return refuse(wrong_shape);
      if (misshapen) value = detail::not_a_number<Scalar>;
      const bool deferred = detail::SumsShares<R> && !has_constraint && stage_ == Stage::stepping;
      if (!deferred) value = detail::sum_of_shards(execution(), value);
    } else if (misshapen) {
      return refuse(wrong_shape);
    }
    pending_ = false;
    ++evaluations_;
    space_.trial_value = value;
    if constexpr (has_batches) training_.take_mean(space_, batch());
    training_.clip(space_);
    if constexpr (has_constraint) space_.constraint.reduce(space_, learning_rate());
    judge();
    return status();
  }

  /// For a loss with no gradient: the next calls of `ask` give the points for differences.
  [[gnu::noinline]] Status tell_value(Scalar value) {
    static_assert(!sharded, "Differences need all of x on one rank: give a gradient.");
    if (!pending_) return refuse(not_asked);

    if (differences_.tell(space_, value)) return tell(differences_.centre_value());
    ++evaluations_;
    in_step_ = true;
    diagnosis_ = {};
    return status();
  }

  [[nodiscard]] const Vector& position() const { return space_.position; }
  /// f(position()); NaN until the start has been evaluated.
  [[nodiscard]] Scalar value() const { return space_.value; }
  /// The gradient at position(), from the end of a step until the next `ask`.
  [[nodiscard]] const Vector& gradient() const { return space_.gradient; }
  [[nodiscard]] Scalar gradient_norm() const { return space_.gradient_norm; }

  [[nodiscard]] const Vector& momentum() const requires has_momentum { return rule_.momentum(); }

  /// f(position()) + k(momentum()).
  [[nodiscard]] Scalar energy() const {
    if constexpr (has_momentum) {
      if (usable_kinetic()) return space_.value + rule_.kinetic_energy(space_);
    }
    return space_.value;
  }

  /// Sets the momentum, before the first step or between two.
  template <Dense Momentum>
  Status set_momentum(const Momentum& p) requires has_momentum {
    if (stage_ == Stage::ended) return status();
    const bool fresh = stage_ == Stage::starting;
    const char* fault = nullptr;
    if (!fresh && (pending_ || in_step_)) fault = "The momentum cannot be set within a step.";
    if (!detail::same_shape(p, space_.position))
      fault = "The momentum must have the shape of the start.";
    if (!p.template cast<Scalar>().allFinite()) fault = "The momentum holds a NaN or an infinity.";
    if (execution().any(fault != nullptr)) {
      if (fault == nullptr) fault = detail::fault_elsewhere;
      // A run must not begin from rest as if nothing had been asked.
      if (fresh) end({Status::invalid_input, fault});
      return refuse(fault);
    }
    rule_.momentum() = p.template cast<Scalar>();
    if (!fresh) rule_.begin(space_);
    convergence_.forget_minimum();
    diagnosis_ = {};
    return status();
  }

  /// Asks for about this many significant digits in x, in place of the default.
  Status set_digits(double digits) {
    if (!detail::is_positive(digits))
      return refuse("The number of digits must be positive and finite.");
    convergence_.set_digits(digits);
    return status();
  }

  /// Gives up the position without a copy. No step may follow.
  void swap_position(Vector& other) { space_.position.swap(other); }

  [[nodiscard]] const typename Space::Execution& execution() const { return space_.execution; }

  /// Whether the gradient, and the force that would stop the momentum within a step, are both at
  /// most `tolerance`.
  [[nodiscard]] bool is_at_rest(double tolerance) const {
    if (!(space_.gradient_norm <= tolerance)) return false;
    if constexpr (has_momentum) return rule_.stopping_force(space_) <= tolerance;
    return true;
  }

  /// The step that is in use, given or tuned.
  [[nodiscard]] Scalar step_size() const { return rule_.step_size(); }

  [[nodiscard]] Status status() const { return diagnosis_.status; }
  [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
  /// A sentence on the cause of the status, and what to try.
  [[nodiscard]] std::string message() const { return diagnosis_.message(); }

  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }
  /// Whether the step under way needs more evaluations.
  [[nodiscard]] bool mid_step() const { return in_step_ && status() == Status::running; }
  /// Whether the loss was not finite on a bound, so that the run began a little way inside.
  [[nodiscard]] bool start_was_moved() const { return starts_ > 0; }
  /// Whether the run is over for good: further steps do nothing.
  [[nodiscard]] bool has_ended() const { return stage_ == Stage::ended; }

  [[nodiscard]] const auto& training() const { return training_; }

  void serialize(auto& archive) {
    archive(space_, rule_, convergence_, differences_, training_, diagnosis_.status,
            diagnosis_.entry, stage_, pending_, in_step_, steps_, evaluations_, starts_);
    if (archive.restores()) diagnosis_.cause = {};
  }

 private:
  enum class Stage { starting, stepping, examining, ended };

  static constexpr std::string_view not_asked =
      "tell() was called without ask(): ask for the point first.";
  static constexpr std::string_view wrong_shape =
      "The gradient has the wrong size: it must have the shape of the position.";

  [[nodiscard]] bool usable_kinetic() const {
    return stage_ != Stage::ended || status() != Status::invalid_input;
  }

  Status refuse(std::string_view cause) {
    if (stage_ != Stage::ended) diagnosis_ = {Status::invalid_input, cause};
    return status();
  }

  void end(const Diagnosis& diagnosis) {
    diagnosis_ = diagnosis;
    stage_ = Stage::ended;
    pending_ = false;
  }

  /// Makes the next trial point. The loss is never shown one that is not finite.
  [[gnu::noinline]] void prepare() {
    while (stage_ != Stage::ended && !propose()) {
      if (stage_ == Stage::ended) break;
      space_.trial_value = detail::not_a_number<Scalar>;
      judge();
    }
    pending_ = stage_ != Stage::ended;
  }

  [[nodiscard]] Scalar learning_rate() const {
    if constexpr (detail::HasLearningRate<R>) return rule_.learning_rate();
    return 0;
  }

  bool propose() {
    if (stage_ != Stage::stepping) [[unlikely]] {
      return propose_other();
    }
    if (!training_.follow_schedules(rule_, steps_)) {
      end({Status::invalid_input, "A schedule gave a factor that is negative or not finite."});
      return false;
    }
    if (!rule_.propose(space_)) return false;
    if constexpr (Space::confines && has_momentum) {
      space_.confine(learning_rate(), rule_.step_size(), rule_.momentum());
    } else if constexpr (Space::confines && !detail::ConfinesItself<R>) {
      space_.confine(learning_rate(), rule_.step_size());
    }
    return true;
  }

  [[gnu::noinline]] bool propose_other() {
    if (stage_ == Stage::starting) {
      detail::propose_start(space_);
      return true;
    }
    convergence_.propose(space_);
    if (!std::isfinite(detail::peak_of(space_.execution, space_.trial))) return false;
    space_.confine(0, 0);
    return true;
  }

  void judge() {
    diagnosis_ = {};
    in_step_ = true;
    if (stage_ == Stage::stepping) [[likely]] {
      judge_step();
    } else if (stage_ == Stage::starting) {
      judge_start();
    } else {
      proceed(convergence_.after_probe(space_, rule_));
    }
  }

  [[gnu::noinline]] void judge_start() {
    const Diagnosis diagnosis = detail::judge_start(space_);
    if constexpr (has_constraint) {
      // The loss may be infinite on a bound.
      if (diagnosis.status == Status::bad_start && ++starts_ == 1 &&
          space_.constraint.step_inside(space_))
        return;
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
      detail::fill(space_.execution, space_.gradient, detail::not_a_number<Scalar>);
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
    in_step_ = !ending;
    stage_ = ending ? Stage::stepping : Stage::examining;
    if (ending) diagnosis_ = *ending;
  }

  Space space_;
  R rule_;
  detail::ConvergenceTest<Space> convergence_;
  detail::Differences<Space> differences_;
  [[no_unique_address]] detail::Training<Space> training_;
  Diagnosis diagnosis_;
  Stage stage_ = Stage::starting;
  bool pending_ = false;  // A point has been asked for, and not yet told.
  bool in_step_ = false;
  int starts_ = 0;

  std::int64_t steps_ = 0;
  std::int64_t evaluations_ = 0;
};

/// Any of the library's optimizers, or a user's rule on the same driver.
template <class T>
concept AnyOptimizer = std::derived_from<T, Optimizer<typename T::UpdateRule>>;

}  // namespace hamopt
