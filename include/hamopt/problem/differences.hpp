#pragma once

#include "../core/concepts.hpp"
#include "../core/noise.hpp"
#include "../execution/algebra.hpp"
#include "kink_test.hpp"

#include <algorithm>

#include <cmath>
#include <utility>

namespace hamopt {

/// `loss(x)` returns f(x), and the gradient comes from differences.
template <class F, class Vector>
concept ValueLoss =
    !Loss<F, Vector> && std::is_invocable_r_v<typename Vector::Scalar, F&, const Vector&>;

namespace detail {

/// Finds the gradient at the trial point from values, by moving one entry of it at a time. Each
/// variable's step is kept where its second difference is noise^(2/3) F^(1/3), with F the size of
/// the changes in f: that balances noise against truncation, in any unit.
template <class Space>
class Differences {
  using T = typename Space::Scalar;

 public:
  explicit Differences(const Space& space) : steps_(space.new_vector()) {}

  /// Whether the point that is wanted serves a gradient which is not yet complete.
  [[nodiscard]] bool is_under_way() const { return entry_ >= 0 || kinks_.is_under_way(); }

  /// Has the next value be that at the position, to see whether the loss is still the same. What
  /// is under way then goes on.
  void request_confirmation() { confirming_ = true; }
  [[nodiscard]] bool is_confirming() const { return confirming_; }

  /// Takes that value, and returns whether it is as before.
  bool confirm(const Space& space, T value) {
    constexpr T standard_deviations = 8;
    confirming_ = false;
    return std::abs(value + space.geometry.penalty(space) - space.value) <=
           rounding_of(space.value) + standard_deviations * noise_;
  }

  /// Gives up what is under way.
  void abandon() {
    entry_ = -1;
    kinks_ = {};
    estimating_noise_ = confirming_ = interrupted_ = false;
  }

  /// Takes the value at the trial point, and returns whether the point and its gradient are
  /// complete. If not, the trial point is the next one wanted.
  bool tell(Space& space, T value) {
    if (entry_ < 0) return begin(space, value);
    space.trial.data()[entry_] = x_;
    if (interrupted_) {
      abandon();
      return false;
    }
    rises_[round_++] = value - value_;
    if (round_ < (estimating_noise_ ? 6 : 2)) return sample(space);
    return estimating_noise_ ? finish_noise_estimate(space) : judge_entry(space);
  }

  /// The same for the position, of which not the gradient is wanted, but `space.is_kinked`.
  bool tell_for_smoothness(Space& space, T value) {
    using Outcome = typename KinkTest<Space>::Outcome;
    const Outcome outcome = kinks_.tell(space, value, steps_, noise());
    space.is_kinked = outcome == Outcome::kinked;
    return outcome != Outcome::pending;
  }

  [[nodiscard]] T centre_value() const { return value_; }

  void serialize(auto& archive, Space& space) {
    if (archive.restores()) abandon();
    archive.array("difference steps", steps_, space.uses_differences);
    archive.state("first differenced value", first_value_);
    archive.state("value noise", noise_);
    archive.state("value at noise estimate", value_at_estimate_);
    archive.state("step at noise estimate", step_at_estimate_);
    archive.state("entry of noise estimate", entry_at_estimate_);
    archive.state("displaced entry", entry_);
    archive.state("undisplaced coordinate", x_);
    archive.state("confirming", confirming_);
    if (archive.restores()) interrupted_ = entry_ >= 0;
    archive.continuation("differences", offsets_, rises_, value_, size_, largest_change_,
                         most_sensitive_, round_, tries_, side_, estimating_noise_, interrupted_,
                         kinks_);
    archive.continuation_array("partial gradient", space.trial_gradient, entry_ >= 0);
  }

 private:
  /// A fall in |f| by this factor outdates the estimate of the noise.
  static constexpr T stale_fall = 100;
  /// With changes in f of this many times the noise, a second difference is about 50 times that.
  static constexpr T least_change = T(1e5);

  bool begin(Space& space, T value) {
    value_ = value;
    if (!std::isfinite(value)) return true;
    if (!std::exchange(space.uses_differences, true)) {
      first_value_ = value;
      fill(space.execution, steps_, 0);
    }
    // Noise often falls with f. It is measured anew once the gradient is complete.
    if (std::abs(value) < value_at_estimate_ / stale_fall) {
      noise_ *= std::abs(value) / value_at_estimate_;
      value_at_estimate_ = not_a_number<T>;
    }
    // A point at zero has no size to limit the steps.
    size_ = max_norm(space.execution, space.trial);
    size_ = size_ > 0 ? maximum(size_, T(1)) : 1 / epsilon<T>;
    space.gradient_noise = 0;
    largest_change_ = 0;
    return next_entry(space);
  }

  [[nodiscard]] T noise() const { return maximum(noise_, epsilon<T> * std::abs(value_)); }

  /// A point far above the position will be rejected, so it teaches neither steps nor noise.
  [[nodiscard]] bool is_overshoot(const Space& space) const {
    return value_ - space.value > std::abs(space.value) + std::abs(first_value_ - space.value);
  }

  bool next_entry(Space& space) {
    tries_ = side_ = 0;
    while (++entry_ < steps_.size()) {
      const auto [low, high] = space.geometry.bounds(entry_);
      if (low < high) return place_points(space);
      space.trial_gradient.data()[entry_] = 0;
    }
    // A long step takes curvature for noise.
    const bool stale =
        std::isnan(value_at_estimate_) || steps_.data()[entry_at_estimate_] < step_at_estimate_ / 8;
    if (largest_change_ > 0 && stale && !is_overshoot(space)) return begin_noise_estimate(space);
    return finish();
  }

  bool finish() {
    entry_ = -1;
    return true;
  }

  /// Two points either side of x or, near a bound or the edge of the domain, both on one side.
  bool place_points(Space& space) {
    x_ = space.trial.data()[entry_];
    T& h = steps_.data()[entry_];
    if (h == 0) h = std::cbrt(epsilon<T>) * (x_ != 0 ? std::abs(x_) : 1);
    h = std::clamp(h, maximum(256 * epsilon<T> * std::abs(x_), smallest<T>), size_ / 100);
    const auto [low, high] = space.geometry.bounds(entry_);
    offsets_ = {h, -h};
    if (side_ != 0 || x_ - h <= low || x_ + h >= high) {
      const bool up = side_ != 0 ? side_ > 0 : high - x_ > x_ - low;
      const T offset = up ? minimum(h, (high - x_) / 3) : -minimum(h, (x_ - low) / 3);
      offsets_ = {offset, 2 * offset};
    }
    round_ = 0;
    return sample(space);
  }

  bool sample(Space& space) {
    const auto [low, high] = space.geometry.bounds(entry_);
    space.trial.data()[entry_] = std::clamp(x_ + offsets_[round_], low, high);
    offsets_[round_] = space.trial.data()[entry_] - x_;
    return false;
  }

  bool judge_entry(Space& space) {
    const T a = offsets_[0];
    const T b = offsets_[1];
    T& h = steps_.data()[entry_];
    // Bounds a few roundings apart leave nothing to measure.
    const bool cramped = a == 0 || a == b;
    const T slope = cramped ? 0 : (rises_[0] * (b / a) - rises_[1] * (a / b)) / (b - a);
    space.trial_gradient.data()[entry_] = slope;
    if (cramped) return next_entry(space);
    if (!std::isfinite(slope)) {
      if (++tries_ > 8) return finish();
      if (tries_ == 3 && a * b < 0) side_ = std::isfinite(rises_[0]) ? 1 : -1;
      h /= 64;
      return place_points(space);
    }
    const T first = std::abs(slope * a);
    const T second = std::abs(2 * (rises_[1] * (a / b) - rises_[0]) * (a / (b - a)));
    const T drop = first_value_ - value_;
    const T change = maximum(drop > 0 ? minimum(drop, std::abs(value_)) : std::abs(value_),
                             least_change * noise());
    const T wanted = std::cbrt(noise() / change) * std::cbrt(noise() / change) * change;
    const T signal = maximum(second / wanted, first / wanted * (first / change));
    if (std::isfinite(signal)) {
      const T factor = is_overshoot(space) ? 1 : std::clamp(1 / std::sqrt(signal), T(1e-8), T(1e4));
      const bool has_room =
          factor > 1 ? h < size_ / 200 && std::abs(a) > h / 2 : h > 512 * epsilon<T> * std::abs(x_);
      const bool again = has_room && (factor > 100 || factor < T(0.01)) && ++tries_ <= 8;
      // A step that changes little from one gradient to the next keeps their errors alike.
      if (again || factor > 2 || factor < T(0.5)) {
        h *= again ? factor : std::clamp(factor, T(0.1), T(10));
      }
      if (again) return place_points(space);
      space.gradient_noise += 4 * noise() * (noise() / maximum(second, wanted));
    }
    if (a * b < 0 && first + second > largest_change_) {
      largest_change_ = first + second;
      most_sensitive_ = entry_;
    }
    return next_entry(space);
  }

  /// Six more points along the variable that changed f most.
  bool begin_noise_estimate(Space& space) {
    entry_ = entry_at_estimate_ = most_sensitive_;
    step_at_estimate_ = steps_.data()[entry_];
    x_ = space.trial.data()[entry_];
    const auto [low, high] = space.geometry.bounds(entry_);
    const T room = minimum(steps_.data()[entry_], minimum(x_ - low, high - x_)) / 4;
    offsets_ = noise_offsets(room);
    estimating_noise_ = true;
    round_ = 0;
    return sample(space);
  }

  bool finish_noise_estimate(Space& space) {
    const T assumed = noise();
    // Values that are all the same have shown nothing.
    if (rises_ != NoiseTable<T>{}) noise_ = noise_in(offsets_, rises_);
    value_at_estimate_ = std::abs(value_);
    estimating_noise_ = false;
    finish();
    return noise_ <= 100 * assumed || begin(space, value_);
  }

  typename Space::Vector steps_;
  KinkTest<Space> kinks_;
  NoiseTable<T> offsets_{};
  NoiseTable<T> rises_{};
  T value_ = 0;
  T first_value_ = 0;
  T x_ = 0;  // The entry under way, before it was moved.
  T size_ = 0;
  T noise_ = 0;
  T value_at_estimate_ = not_a_number<T>;
  T step_at_estimate_ = 0;
  Index entry_at_estimate_ = 0;
  T largest_change_ = 0;
  Index most_sensitive_ = 0;
  Index entry_ = -1;
  int round_ = 0;
  int tries_ = 0;
  int side_ = 0;
  bool estimating_noise_ = false;
  bool confirming_ = false;
  bool interrupted_ = false;  // A checkpoint has kept the displaced entry, and no more.
};

}  // namespace detail
}  // namespace hamopt
