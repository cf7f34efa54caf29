#pragma once

#include "../core/concepts.hpp"
#include "../core/status.hpp"
#include "../methods/workspace.hpp"
#include "examination.hpp"
#include "monitor.hpp"
#include "start.hpp"

#include <cstdint>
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
        examination_(space_),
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
    resolved_norm_ = -1;
    diagnosis_ = {};
    return status();
  }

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
  using Sign = typename detail::Monitor<Scalar>::Sign;
  using Finding = typename detail::Examination<Space>::Finding;

  static constexpr std::string_view wrong_shape =
      "The gradient has the wrong size: it must have the shape of the position.";

  [[nodiscard]] bool usable_kinetic() const {
    return stage_ != Stage::ended || status() != Status::invalid_input;
  }

  Status refuse(std::string_view cause) {
    diagnosis_ = {Status::invalid_input, cause};
    return status();
  }

  void end(const Diagnosis& diagnosis) {
    diagnosis_ = diagnosis;
    stage_ = Stage::ended;
    pending_ = false;
  }

  /// Makes the next trial point. The loss is never shown one that is not finite.
  [[gnu::noinline]] void prepare() {
    while (stage_ == Stage::stepping && !rule_.propose(space_)) judge(detail::not_a_number<Scalar>);
    if (stage_ == Stage::starting) detail::propose_start(space_);
    if (stage_ == Stage::examining) examination_.propose(space_);
    pending_ = stage_ != Stage::ended;
  }

  void judge(Scalar value) {
    space_.trial_value = value;
    diagnosis_.status = Status::running;
    diagnosis_.cause = {};
    in_step_ = true;
    if (stage_ == Stage::stepping) [[likely]] {
      judge_step();
    } else if (stage_ == Stage::starting) {
      judge_start();
    } else {
      judge_probe();
    }
  }

  void judge_start() {
    const Diagnosis diagnosis = detail::judge_start(space_);
    if (diagnosis.status != Status::running) return end(diagnosis);
    record_.first_value = space_.value;
    rule_.begin(space_);
    stage_ = Stage::stepping;
  }

  void judge_step() {
    switch (rule_.judge(space_)) {
      case Verdict::retry: return;
      case Verdict::diverged:
        detail::fill(space_.execution, space_.gradient, detail::not_a_number<Scalar>);
        return end({Status::diverged});
      case Verdict::stalled: return react(Sign::stuck);
      case Verdict::accepted:
        space_.accept_trial();
        ++steps_;
        return react(monitor_.watch(space_, record_, rule_.tunes_itself()));
    }
  }

  void react(Sign sign) {
    // A minimum once found needs no new probes while the gradient stays as small.
    if (space_.gradient_norm <= resolved_norm_) return finish_step(Status::converged);
    resolved_norm_ = -1;
    if (sign == Sign::moving) return finish_step(Status::running);
    stuck_ = sign == Sign::stuck;
    examination_.begin(record_, stuck_);
    stage_ = Stage::examining;
  }

  [[gnu::noinline]] void judge_probe() {
    const Finding finding = examination_.judge(space_, record_);
    if (finding == Finding::pending) return;
    stage_ = Stage::stepping;
    if (finding == Finding::minimum) {
      resolved_norm_ = 16 * std::max(space_.gradient_norm, examination_.resolution());
      return finish_step(Status::converged);
    }
    monitor_.postpone(space_.gradient_norm, examination_.shortfall());
    if (!stuck_) return finish_step(Status::running);
    monitor_.forget_progress();
    if (rule_.tunes_itself()) rule_.begin(space_);
    finish_step(Status::stalled);
  }

  void finish_step(Status status) {
    in_step_ = false;
    diagnosis_.status = status;
  }

  Space space_;
  R rule_;
  detail::Examination<Space> examination_;
  detail::Monitor<Scalar> monitor_;
  detail::Record<Scalar> record_;
  Diagnosis diagnosis_;
  Stage stage_ = Stage::starting;
  bool pending_ = false;  // A point has been asked for, and not yet told.
  bool in_step_ = false;
  bool stuck_ = false;
  Scalar resolved_norm_ = -1;
  std::int64_t steps_ = 0;
  std::int64_t evaluations_ = 0;
};

/// Any of the library's optimizers, or a user's rule on the same driver.
template <class T>
concept AnyOptimizer = std::derived_from<T, Optimizer<typename T::UpdateRule>>;

}  // namespace hamopt
