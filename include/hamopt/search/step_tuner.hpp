#pragma once

#include "../core/numbers.hpp"
#include "backtracking.hpp"
#include "reference_value.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Chooses the step and the friction of a momentum method. The step holds the scaled curvature
/// below a target. Friction fades as 3 / t, and the particle is stopped whenever it runs uphill.
template <std::floating_point T>
class StepTuner {
 public:
  enum class Order {
    go_on,    ///< Accept the trial point.
    stop,     ///< Accept it, and zero the momentum.
    go_back,  ///< Reject it, and zero the momentum.
  };

  void begin(T step, T target_curvature, T energy, bool at_rest) {
    *this = {};
    step_ = step;
    target_ = target_curvature;
    reference_.set(energy);
    age_ = at_rest ? 0 : 1;
  }

  [[nodiscard]] T step() const { return step_; }
  [[nodiscard]] bool at_rest() const { return age_ == 0; }
  /// The share of its momentum that the particle keeps in the next step.
  [[nodiscard]] T retention() const { return T(age_ + 2) / T(age_ + 5); }

  Order judge(const StepMeasurement<T>& trial, T value) {
    const T fit =
        std::sqrt(target_ / trial.scaled_curvature);  // The factor that would meet the target.
    if (!reference_.admits(trial)) {
      if (at_rest()) {
        // From rest, the move goes with the square of the step.
        shorten(std::sqrt(backtracking_.shrink(fit * fit, T(0.25))));
      } else if (!(fit > 1)) {
        shorten(fit > T(0.5) ? fit : T(0.5));
      }
      halt(value);
      return Order::go_back;
    }
    backtracking_.reset();
    room_ = minimum(room_, fit);
    ++age_;
    --wait_;
    if (fit < 1) shorten(maximum(fit, T(0.25)));
    if (trial.uphill) {
      if (room_ > 2) lengthen(T(1.5));
      // A stiff mode on the edge of stability could otherwise stop the particle at every step.
      if (age_ <= 2 && trial.scaled_curvature > 1) shorten(T(0.8));
      halt(trial.value);
      return Order::stop;
    }
    if (age_ >= review_) {
      // Lengthen if even the fastest motion seen is too slow to have turned the particle yet.
      const T spare = room_ / std::clamp(T(age_) * T(0.4), T(1.5), 30 + T(age_) / 10);
      if (spare > 1 && lengthen(minimum(spare, std::sqrt(grow_.next())))) {
        review_ = age_ + 1;
      } else {
        review_ = 2 * age_;
        grow_.reset();
      }
      room_ = infinity<T>;
    }
    return Order::go_on;
  }

  void limit_step(T longest) { step_ = minimum(step_, longest); }

  /// The particle has been stopped from outside, and its mass changed to suit a step `growth` times
  /// as long.
  void rest(T growth, T value) {
    step_ = minimum(step_ * growth, largest<T>);
    if (growth != 1) wait_ = patience_ = 0;
    halt(value);
  }

  void serialize(auto& archive) {
    reference_.serialize(archive);
    grow_.serialize(archive, "growth factor");
    backtracking_.serialize(archive, "backtracking factor");
    archive.state("tuned step", step_);
    archive.state("target curvature", target_);
    archive.state("room to lengthen", room_);
    archive.state("steps since rest", age_);
    archive.state("next review", review_);
    archive.state("patience", patience_);
    archive.state("wait", wait_);
    archive.state("proven step", proven_);
    archive.state("lengthening", lengthening_);
  }

 private:
  /// A longer step may wake a stiff mode that had died down. So each cut that ends a series of
  /// lengthenings quadruples the wait for the next, and only a lasting gain shortens that wait.
  void shorten(T factor) {
    step_ *= factor;
    if (lengthening_) patience_ = 4 * patience_ + 4;
    wait_ = maximum(wait_, lengthening_ ? patience_ : 0);
    lengthening_ = false;
  }

  bool lengthen(T factor) {
    if (wait_ > 0) return false;
    if (!lengthening_) {
      if (step_ > T(1.5) * proven_) patience_ /= 16;
      proven_ = step_;
    }
    lengthening_ = true;
    step_ = minimum(step_ * factor, largest<T>);
    return true;
  }

  void halt(T value) {
    reference_.lower_to(value);
    grow_.reset();
    age_ = 0;
    review_ = 1;
    room_ = infinity<T>;
  }

  ReferenceValue<T> reference_;
  SquaringFactor<T> grow_;
  Backtracking<T> backtracking_;
  T step_ = 0;
  T target_ = 0;
  T room_ = infinity<T>;  // The least `fit` since the last review.
  std::int64_t age_ = 0;  // Steps since the particle was at rest.
  std::int64_t review_ = 1;
  std::int64_t patience_ = 0;
  std::int64_t wait_ = 0;
  T proven_ = 0;  // The step before the last series of lengthenings.
  bool lengthening_ = false;
};

}  // namespace hamopt::detail
