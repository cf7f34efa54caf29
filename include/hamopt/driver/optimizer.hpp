#pragma once

#include "../convergence/convergence_test.hpp"
#include "../core/concepts.hpp"
#include "../core/status.hpp"
#include "../methods/workspace.hpp"
#include "start.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace hamopt {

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
  static constexpr bool has_momentum = requires(const R& rule) { rule.momentum(); };

 public:
  /// `arguments` go to the rule's constructor, after the workspace.
  template <Dense Start, class... Arguments>
  Optimizer(const Start& start, typename Space::Execution execution, Arguments&&... arguments)
      : space_(start, std::move(execution)),
        rule_(space_, std::forward<Arguments>(arguments)...),
        convergence_(
            space_, requires { R::learns_curvature; }),
        diagnosis_(detail::check_start(space_)) {
    if (diagnosis_.status == Status::running) {
      const std::string_view fault = rule_.fault(space_);
      if (!fault.empty()) diagnosis_ = {Status::invalid_input, fault};
    }
    if (diagnosis_.status != Status::running) stage_ = Stage::ended;
  }

  /// Evaluates the loss until the position has been updated once.
  template <Loss<Vector> F>
  Status step(F&& loss) {
    do {
      evaluate(loss);
    } while (mid_step());
    return status();
  }

  /// One round of ask and tell.
  template <Loss<Vector> F>
  Status evaluate(F&& loss) {
    const Vector& x = ask();
    if (stage_ == Stage::ended) return status();
    return tell(static_cast<Scalar>(loss(x, space_.trial_gradient)));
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
    if (pending_) {
      if (!detail::same_shape(gradient, space_.position)) return refuse(wrong_shape);
      space_.trial_gradient = gradient.template cast<Scalar>();
    }
    return tell(value);
  }

  // Not inlined, so that the compiler fuses the same multiplications for every interface.
  [[gnu::noinline]] Status tell(Scalar value) {
    if (stage_ == Stage::ended) return status();
    if (!pending_) return refuse("tell() was called without ask(): ask for the point first.");
    if (!detail::same_shape(space_.trial_gradient, space_.position)) {
      space_.trial_gradient.resizeLike(space_.position);
      return refuse(wrong_shape);
    }
    pending_ = false;
    ++evaluations_;
    judge(value);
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
    if (fault != nullptr) {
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
  /// Whether the run is over for good: further steps do nothing.
  [[nodiscard]] bool has_ended() const { return stage_ == Stage::ended; }

 private:
  enum class Stage { starting, stepping, examining, ended };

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
    while (stage_ != Stage::ended && !propose()) judge(detail::not_a_number<Scalar>);
    pending_ = stage_ != Stage::ended;
  }

  bool propose() {
    if (stage_ == Stage::stepping) [[likely]] {
      return rule_.propose(space_);
    }
    return propose_other();
  }

  [[gnu::noinline]] bool propose_other() {
    if (stage_ == Stage::starting) {
      detail::propose_start(space_);
      return true;
    }
    convergence_.propose(space_);
    return std::isfinite(detail::peak_of(space_.execution, space_.trial));
  }

  void judge(Scalar value) {
    space_.trial_value = value;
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
  Diagnosis diagnosis_;
  Stage stage_ = Stage::starting;
  bool pending_ = false;  // A point has been asked for, and not yet told.
  bool in_step_ = false;

  std::int64_t steps_ = 0;
  std::int64_t evaluations_ = 0;
};

/// Any of the library's optimizers, or a user's rule on the same driver.
template <class T>
concept AnyOptimizer = std::derived_from<T, Optimizer<typename T::UpdateRule>>;

}  // namespace hamopt
