#pragma once

#include "ask_tell.hpp"

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

namespace hamopt {

/// A loss that an optimizer with this workspace can take: with Minibatches a BatchLoss, and
/// otherwise a Loss or a ValueLoss.
template <class F, class Space, class Vector = typename Space::Vector>
concept LossFor = (Space::template has<detail::Role::batches> && BatchLoss<F, Vector>) ||
                  (!Space::template has<detail::Role::batches> &&
                   (Loss<F, Vector> || ValueLoss<F, Vector>));

/// Drives a rule. `step` and `minimize` loop over `ask` and `tell`, so the guards and the test for
/// convergence are the same everywhere.
template <Rule R>
class Optimizer : public detail::AskTell<R> {
  using Base = detail::AskTell<R>;
  using Base::has_batches, Base::has_momentum, Base::sharded, Base::refuse, Base::end;
  using Base::space_, Base::rule_, Base::termination_, Base::pipeline_, Base::diagnosis_;
  using Base::state_, Base::start_was_moved_, Base::steps_, Base::evaluations_;
  using State = detail::State;

 public:
  using UpdateRule = R;
  using Space = typename R::Space;
  using Vector = typename Space::Vector;
  using Scalar = typename Space::Scalar;

  using Base::ask, Base::tell, Base::tell_value, Base::batch, Base::status, Base::execution;
  using Base::Base;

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
    if (has_ended()) return status();
    Scalar value = detail::not_a_number<Scalar>;
    const auto call = [&] {
      if constexpr (has_batches) {
        value = static_cast<Scalar>(loss(x, batch(), space_.trial_gradient));
      } else if constexpr (Loss<F, Vector>) {
        value = static_cast<Scalar>(loss(x, space_.trial_gradient));
      } else {
        value = static_cast<Scalar>(loss(x));
      }
      return false;
    };
    if constexpr (sharded) {
      static_assert(!ValueLoss<F, Vector>,
                    "Differences need all of x on one rank: give a gradient.");
      // The news of an exception travels with the sum of the values.
      const auto failure = execution().attempt(call);
      space_.shard_sum.report_exception(failure != nullptr);
      tell(value);
      if (space_.shard_sum.take_failure()) execution().rethrow(failure);
      return status();
    } else {
      static_cast<void>(execution().any_of(call));
      if constexpr (!has_batches && ValueLoss<F, Vector>) return tell_value(value);
      return tell(value);
    }
  }

  /// The mean over all terms at the position, and the norm of its gradient, which is NaN under a
  /// constraint. It counts as an evaluation.
  template <LossFor<Space> F>
  std::pair<Scalar, Scalar> assess(F&& loss) requires has_batches {
    ++evaluations_;
    const auto all = batches().all();
    Vector& gradient = space_.scratch;
    const auto sum = [&] { return loss(position(), all, gradient); };
    const Scalar count = Scalar(all.size());
    const Scalar mean = detail::sum_of_shares<Scalar>(execution(), sum) / count;
    if constexpr (Space::template has<detail::Role::constraint>) {
      return {mean + space_.geometry.penalty(space_), detail::not_a_number<Scalar>};
    }
    return {mean, detail::norm(execution(), gradient) / count};
  }

  [[nodiscard]] const Vector& position() const {
    return is_away() ? termination_.home() : space_.position;
  }
  /// f(position()); NaN until the start has been evaluated.
  [[nodiscard]] Scalar value() const {
    return is_away() ? termination_.excursion().home_value() : space_.value;
  }
  /// The gradient at position(), from the end of a step until the next `ask`.
  [[nodiscard]] const Vector& gradient() const { return space_.gradient; }
  [[nodiscard]] Scalar gradient_norm() const {
    return is_away() ? termination_.excursion().home_gradient_norm() : space_.gradient_norm;
  }

  [[nodiscard]] const Vector& momentum() const requires has_momentum { return rule_.momentum(); }

  /// f(position()) + k(momentum()).
  [[nodiscard]] Scalar energy() const {
    if constexpr (has_momentum) {
      const bool refused = has_ended() && status() == Status::invalid_input;
      if (!refused) return space_.value + rule_.kinetic_energy(space_);
    }
    return space_.value;
  }

  /// Sets the momentum, before the first step or between two.
  template <Dense Momentum>
  Status set_momentum(const Momentum& p) requires has_momentum {
    if (has_ended()) return status();
    const bool fresh = detail::is_at_start(state_);
    const char* fault = nullptr;
    if (!fresh && detail::is_within_step(state_))
      fault = "The momentum cannot be set within a step.";
    if (!detail::same_shape(p, space_.position)) {
      fault = "The momentum must have the shape of the start.";
    }
    if (!p.template cast<Scalar>().allFinite()) fault = "The momentum holds a NaN or an infinity.";
    if (detail::replicas_differ(execution(), p.template cast<Scalar>().eval())) {
      fault = "Replicated ranks were given different momenta.";
    }
    if (execution().any(fault != nullptr)) {
      if (fault == nullptr) fault = detail::fault_elsewhere;
      // A run must not begin from rest as if nothing had been asked.
      if (fresh) end({Status::invalid_input, fault});
      return refuse(fault);
    }
    rule_.momentum() = p.template cast<Scalar>();
    if (!fresh) rule_.begin(space_);
    termination_.forget_minimum();
    diagnosis_ = {};
    return status();
  }

  /// Asks for about this many significant digits in x, in place of the default.
  Status set_digits(double digits) {
    if (!detail::is_positive(digits)) {
      return refuse("The number of digits must be positive and finite.");
    }
    termination_.set_digits(digits);
    return status();
  }

  /// Has the position evaluated again before the next step. If the loss has changed, the run then
  /// starts afresh from there.
  Status recheck() {
    if (is_waiting()) return refuse("recheck() was called between ask() and tell().");
    if (!batches().are_noisy()) state_ = detail::with_recheck(state_);
    return status();
  }

  /// What `minimize` does when a budget or an observer stops it. It is `recheck`, but costs one
  /// evaluation even where the gradient comes from differences.
  void interrupt() {
    if (has_ended()) return;
    if (space_.uses_differences) {
      pipeline_.differences.request_confirmation();
    } else if (!is_waiting()) {
      recheck();
    }
  }

  /// Whether value() and gradient() are those of the present loss.
  [[nodiscard]] bool knows_position() const {
    return !detail::is_at_start(state_) && !detail::is_rechecking(state_) &&
           !pipeline_.differences.is_confirming();
  }
  /// Whether a point has been asked for, and not yet told.
  [[nodiscard]] bool is_waiting() const { return detail::is_asked(state_); }

  /// Gives up the position without a copy. No step may follow.
  void swap_position(Vector& other) {
    (is_away() ? termination_.home() : space_.position).swap(other);
  }

  /// The lowest point that a self-tuning method has accepted, if it has since climbed from there.
  [[nodiscard]] const Vector* lower_position() const {
    return !is_away() && termination_.excursion().is_above_home(space_) ? &termination_.home()
                                                                        : nullptr;
  }
  /// The value and gradient norm there.
  [[nodiscard]] std::pair<Scalar, Scalar> lower_level() const {
    return {termination_.excursion().home_value(), termination_.excursion().home_gradient_norm()};
  }

  /// Whether the gradient, and the force that would stop the momentum within a step, are both at
  /// most `tolerance`.
  [[nodiscard]] bool is_at_rest(double tolerance) const {
    if (is_away() || !(space_.gradient_norm <= tolerance)) return false;
    if constexpr (has_momentum) return rule_.stopping_force(space_) <= tolerance;
    return true;
  }

  /// The step that is in use, given or tuned.
  [[nodiscard]] Scalar step_size() const { return rule_.step_size(); }

  [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
  /// A sentence on the cause of the status, and what to try.
  [[nodiscard]] std::string message() const { return diagnosis_.message(); }

  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }
  /// Whether the step under way needs more evaluations.
  [[nodiscard]] bool mid_step() const {
    const bool begun = state_ == State::start ? evaluations_ > 0 : detail::is_within_step(state_);
    return begun && status() == Status::running;
  }
  /// Whether the loss was not finite on a bound, so that the run began a little way inside.
  [[nodiscard]] bool start_was_moved() const { return start_was_moved_; }
  /// Whether the run is over for good: further steps do nothing.
  [[nodiscard]] bool has_ended() const { return state_ == State::ended; }

  /// Whether gradient() has been shortened by Clip.
  [[nodiscard]] bool is_clipped() const { return space_.is_clipped(); }
  [[nodiscard]] const auto& batches() const { return pipeline_.batches; }
  /// How many variables there are, in all shards together.
  [[nodiscard]] Index variables() const { return space_.size; }
  [[nodiscard]] const R& rule() const { return rule_; }

 private:
  [[nodiscard]] bool is_away() const { return termination_.excursion().is_away(); }
};

/// Any of the library's optimizers, or a user's rule on the same driver.
template <class T>
concept AnyOptimizer = std::derived_from<T, Optimizer<typename T::UpdateRule>>;

}  // namespace hamopt
