#pragma once

#include "../core/status.hpp"
#include "../geometry/max_move.hpp"
#include "../rule/extras.hpp"
#include "initial_point.hpp"
#include "stop.hpp"

#include <chrono>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

namespace hamopt::detail {

/// Ends one call of `minimize` by its Stop, or else as Termination has decided.
class StoppingCriteria {
 public:
  template <class Optimizer>
  StoppingCriteria(const Stop& stop, const Optimizer& optimizer)
      : stop_(stop),
        first_evaluation_(optimizer.evaluations()),
        first_step_(optimizer.steps()),
        began_with_recheck_(optimizer.evaluations() > 0 && !optimizer.knows_position()) {
    const double epochs =
        std::ceil(stop.max_epochs * static_cast<double>(optimizer.batches().per_epoch()));
    if (epochs >= 0 && epochs < static_cast<double>(stop.max_steps)) {
      stop_.max_steps = static_cast<std::int64_t>(epochs);
      steps_spent_ = epochs_spent;
    }
    // With batches, the last evaluation is kept for the whole loss.
    if (optimizer.batches().are_noisy() && stop.max_evaluations > 0) --stop_.max_evaluations;
    constexpr bool constrained = Optimizer::Space::template has<Role::constraint>;
    unmeasurable_ = optimizer.batches().are_noisy() &&
                    (stop.max_force > 0 || (constrained && stop.gradient_tolerance > 0));
    if (is_timed()) began_ = Clock::now();
  }

  [[nodiscard]] std::string_view fault() const {
    if (unmeasurable_) {
      return "With Minibatches, Stop takes no max_force and, under a constraint, no "
             "gradient_tolerance.";
    }
    if (stop_.max_evaluations < 0) return "Stop::max_evaluations must not be negative.";
    if (stop_.max_steps < 0) return "Stop::max_steps must not be negative.";
    if (!(stop_.max_seconds >= 0)) return "Stop::max_seconds must not be negative or NaN.";
    if (!is_non_negative(stop_.digits)) return "Stop::digits must be zero or positive, and finite.";
    if (!is_non_negative(stop_.gradient_tolerance)) {
      return "Stop::gradient_tolerance must be zero or positive, and finite.";
    }
    if (!is_non_negative(stop_.max_force)) {
      return "Stop::max_force must be zero or positive, and finite.";
    }
    if (!(stop_.max_epochs >= 0)) return "Stop::max_epochs must not be negative or NaN.";
    return std::isnan(stop_.target_value) ? "Stop::target_value must not be NaN." : "";
  }

  [[nodiscard]] std::int64_t evaluations(const auto& optimizer) const {
    return optimizer.evaluations() - first_evaluation_;
  }
  [[nodiscard]] std::int64_t steps(const auto& optimizer) const {
    return optimizer.steps() - first_step_;
  }

  /// Whether this call has done no more than make sure that the loss is the same.
  [[nodiscard]] bool has_only_rechecked(const auto& optimizer) const {
    return began_with_recheck_ && evaluations(optimizer) == 1;
  }

  /// Whether another evaluation may be made.
  [[nodiscard]] Diagnosis check_budget(const auto& optimizer) const {
    if (evaluations(optimizer) >= stop_.max_evaluations) return {Status::out_of_evaluations};
    // The start is always evaluated, and the probes of the last step belong to it.
    if (optimizer.evaluations() == 0) return {};
    if (steps(optimizer) >= stop_.max_steps && (steps(optimizer) == 0 || !optimizer.mid_step())) {
      return steps_spent_;
    }
    // A slice of time that went on checking the position must still leave some progress.
    if (is_timed() && !has_only_rechecked(optimizer) &&
        optimizer.execution().any(std::chrono::duration<double>(Clock::now() - began_).count() >=
                                  stop_.max_seconds)) {
      return {Status::out_of_time};
    }
    return {};
  }

  /// With noisy batches, goals are judged once an epoch, on the whole loss. Whether that is now.
  [[nodiscard]] bool wants_whole_loss(const auto& optimizer) const {
    const bool has_goal = stop_.gradient_tolerance > 0 || stop_.target_value > -infinity<double>;
    return has_goal && optimizer.batches().are_noisy() && optimizer.status() == Status::running &&
           !optimizer.mid_step() && optimizer.steps() % optimizer.batches().per_epoch() == 0 &&
           evaluations(optimizer) < stop_.max_evaluations;
  }

  /// How the run stands, by the value and the gradient's norm of the whole loss.
  [[nodiscard]] Diagnosis check_whole_loss(std::pair<double, double> whole) const {
    if (stop_.gradient_tolerance > 0 && whole.second <= stop_.gradient_tolerance) {
      return within_tolerance;
    }
    return {whole.first <= stop_.target_value ? Status::target_reached : Status::running};
  }

  /// How the run stands after an evaluation.
  [[nodiscard]] Diagnosis check_goals(const auto& optimizer) const {
    const Status status = optimizer.status();
    if (status != Status::running && status != Status::converged) return optimizer.diagnosis();
    if (optimizer.is_waiting()) return {};  // Differences are under way.
    if (optimizer.batches().are_noisy()) return {};
    if (!optimizer.is_clipped()) {
      if (stop_.gradient_tolerance > 0 && optimizer.is_at_rest(stop_.gradient_tolerance)) {
        return within_tolerance;
      }
      if (stop_.max_force > 0 && !optimizer.mid_step() &&
          largest_per_atom(optimizer.execution(), optimizer.gradient()) <= stop_.max_force) {
        return {Status::converged, "No force is above Stop::max_force."};
      }
    }
    if (status == Status::converged && stop_.gradient_tolerance == 0 && stop_.max_force == 0) {
      return optimizer.diagnosis();
    }
    return {optimizer.value() <= stop_.target_value ? Status::target_reached : Status::running};
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Diagnosis within_tolerance{Status::converged,
                                              "The gradient is within Stop::gradient_tolerance."};
  static constexpr Diagnosis epochs_spent{
      Status::out_of_steps,
      "Training has made all the passes over the data that Stop::max_epochs asked for."};

  [[nodiscard]] bool is_timed() const { return stop_.max_seconds < infinity<double>; }

  Stop stop_;
  Diagnosis steps_spent_{Status::out_of_steps};
  std::int64_t first_evaluation_;
  std::int64_t first_step_;
  bool began_with_recheck_;
  Clock::time_point began_;
  bool unmeasurable_ = false;
};

}  // namespace hamopt::detail
