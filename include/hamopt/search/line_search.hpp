#pragma once

#include "../core/numbers.hpp"
#include "backtracking.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

/// A strong Wolfe search on phi(t), t > 0, as a state machine: read step(), then tell() the value
/// and slope there. Where values differ by no more than their noise, it goes by slopes alone.
template <std::floating_point T>
class LineSearch {
 public:
  enum class Outcome {
    accepted,  ///< The point just told is the answer.
    retry,     ///< Evaluate step().
    failed,    ///< No lower point was found.
  };

  struct Goal {
    T value;                ///< phi(0).
    T slope;                ///< phi'(0), negative.
    T first_step;           ///< The first t to try.
    T curvature_condition;  ///< Accept once |phi'(t)| <= curvature_condition |phi'(0)|.
    T longest =
        infinity<T>;  ///< A step this long is accepted if it is low enough and still falling.
    T noise;          ///< Differences in phi up to this size mean nothing.
    bool trusts_slopes =
        false;  ///< If the slope never flattens, a point where it still falls will do.
  };

  void begin(const Goal& goal) {
    *this = {};
    goal_ = goal;
    best_ = low_ = {0, goal.value, goal.slope};
    step_ = goal.first_step;
  }

  [[nodiscard]] T step() const { return step_; }

  /// Whether the search is bounded by a point that is not finite.
  [[nodiscard]] bool met_a_wall() const { return !is_finite(high_); }

  Outcome tell(T value, T slope) {
    const Sample now{step_, value, slope};
    if (settling_) return is_low(now) ? Outcome::accepted : Outcome::failed;
    const bool low = is_low(now);
    if (low && std::abs(slope) <= goal_.curvature_condition * -goal_.slope) {
      return value <= best_.value + goal_.noise ? Outcome::accepted : settle();
    }

    if (low && slope < 0 && step_ >= goal_.longest) return Outcome::accepted;

    const Sample before = low_;
    const T width_before = high_.step - low_.step;
    (low && slope < 0 ? low_ : high_) = now;
    const bool lower = value < minimum(best_.value, goal_.value - goal_.noise);
    if (low && (lower || (goal_.trusts_slopes && slope < 0 && slope != goal_.slope))) best_ = now;

    const bool bracketed = high_.step < infinity<T>;
    const T width = high_.step - low_.step;
    step_ = bracketed ? between(width > width_before * T(0.6)) : beyond(before);
    // Creeping up to the edge of the domain would only leave the next step no room.
    const bool walled = met_a_wall() && best_.step > high_.step / 8;
    // So short a step changes nothing, and one not much longer is already too long.
    const bool rounded_away =
        low_.step > high_.step / 4 && low_.value == goal_.value && low_.slope == goal_.slope;
    const bool exhausted = walled || rounded_away || ++trials_ >= most_trials ||
                           !(step_ > low_.step && step_ < high_.step) ||
                           (bracketed && width < narrowest * high_.step);
    if (!exhausted) return Outcome::retry;
    if (best_.step == 0) return Outcome::failed;
    if (best_.step == now.step) return Outcome::accepted;
    return settle();
  }

  void serialize(auto& archive) {
    archive(goal_.value, goal_.slope, goal_.first_step, goal_.curvature_condition, goal_.longest,
            goal_.noise, goal_.trusts_slopes);
    for (Sample* sample : {&low_, &high_, &best_}) {
      archive(sample->step, sample->value, sample->slope);
    }
    archive(grow_, backtracking_, step_, trials_, settling_);
  }

 private:
  static constexpr int most_trials = 40;
  static constexpr T concave_growth = 4;
  static constexpr T narrowest = T(1e-3);
  static constexpr T sufficient_decrease = T(1e-4);

  struct Sample {
    T step = 0;
    T value = 0;
    T slope = 0;
  };

  static bool is_finite(const Sample& s) {
    return std::isfinite(s.value) && std::isfinite(s.slope);
  }

  /// Goes back to the lowest point.
  Outcome settle() {
    settling_ = true;
    step_ = best_.step;
    return Outcome::retry;
  }

  /// Armijo's test, or its form for a parabola where the values cannot decide.
  [[nodiscard]] bool is_low(const Sample& s) const {
    if (!is_finite(s) || s.value > low_.value + goal_.noise) return false;
    const T wanted = sufficient_decrease * s.step * -goal_.slope;
    if (goal_.value - s.value > maximum(wanted, goal_.noise)) return true;
    return std::abs(s.value - goal_.value) <= goal_.noise &&
           s.slope < (1 - 2 * sufficient_decrease) * -goal_.slope;
  }

  /// Where a cubic through a and b is least, as a fraction of the way from a to b; NaN if nowhere.
  [[nodiscard]] T least_fraction(const Sample& a, const Sample& b) const {
    if (std::abs(b.value - a.value) <= 4 * goal_.noise) {
      return b.slope > a.slope ? a.slope / (a.slope - b.slope) : not_a_number<T>;
    }
    // In units of |a.slope|, the cubic's derivative is -1 + 2 c2 u + 3 c3 u^2.
    const T chord = (b.value - a.value) / (b.step - a.step) / -a.slope;
    const T end = b.slope / -a.slope;
    const T c2 = 3 * chord + 2 - end;
    const T c3 = end - 1 - 2 * chord;
    const T root = std::sqrt(c2 * c2 + 3 * c3);
    const T fraction = c2 > 0 ? 1 / (c2 + root) : (root - c2) / (3 * c3);
    return fraction >= 0 ? fraction : not_a_number<T>;
  }

  T beyond(const Sample& before) {
    // Where f curves down its shape is in sight, and a leap could pass over the nearest valley.
    const T growth = low_.slope < 2 * goal_.slope ? concave_growth : grow_.next();
    const T limit = minimum(low_.step * growth, largest<T>);
    const T guess = before.step + least_fraction(before, low_) * (low_.step - before.step);
    return guess > low_.step ? minimum(maximum(guess, T(1.1) * low_.step), limit) : limit;
  }

  T between(bool slow) {
    const T a = low_.step;
    const T b = high_.step;
    const T fraction = is_finite(high_) ? least_fraction(low_, high_) : not_a_number<T>;
    if (a == 0) return b * backtracking_.shrink(fraction, T(0.9));
    if (b > 100 * a) return std::sqrt(a) * std::sqrt(b);
    if (slow || !(fraction < 1)) return a + (b - a) / 2;
    return a + std::clamp(fraction, T(0.02), T(0.98)) * (b - a);
  }

  Goal goal_{};
  Sample low_;                        // Low enough, and still falling.
  Sample high_{.step = infinity<T>};  // A minimum lies between low_ and this.
  Sample best_;                       // The answer if the slope never flattens.
  SquaringFactor<T> grow_;
  Backtracking<T> backtracking_;
  T step_ = 0;
  int trials_ = 0;
  bool settling_ = false;
};

}  // namespace hamopt::detail
