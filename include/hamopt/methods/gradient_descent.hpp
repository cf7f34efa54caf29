#pragma once

#include "../kinetic/quadratic.hpp"
#include "momentum/measure_step.hpp"
#include "momentum/motion.hpp"

#include <optional>

namespace hamopt {

struct GradientDescentOptions {
  std::optional<double> step = {};  ///< The learning rate. Left out, it is tuned.
};

namespace detail {

/// x+ = x - step grad k(g): gradient descent for quadratic k.
template <class SpaceType, class K = QuadraticKinetic>
class GradientRule {
 public:
  using Space = SpaceType;
  using T = typename Space::Scalar;

  GradientRule(const Space& space, const GradientDescentOptions& options, K kinetic = {})
      : motion_(space, std::move(kinetic)), options_(options) {}

  [[nodiscard]] std::string_view fault(const Space& space) const {
    const std::string_view fault = fault_of_step<T>(options_.step);
    return fault.empty() ? motion_.fault(space) : fault;
  }
  [[nodiscard]] bool tunes_itself() const { return !options_.step; }
  [[nodiscard]] T step_size() const { return step_; }

  static constexpr bool takes_kinetic =
      std::is_same_v<K, typename Space::template Extra<Role::kinetic, K>>;
  static_assert(!Motion<Space, K>::learns, "Only HamiltonianDescent learns a kinetic energy.");
  /// The factor on the gradient in the next move.
  [[nodiscard]] T learning_rate() const requires std::is_same_v<K, QuadraticKinetic> {
    return step_;
  }
  void scale_step(T factor) { step_ = factor * T(*options_.step); }

  void serialize(auto& archive) {
    archive.expect(std::string_view("GradientDescent"), options_.step);
    archive(step_, reference_, grow_, shrink_, motion_);
  }

  void begin(Space& space) {
    step_ = tunes_itself() ? motion_.first_step(space, 1) : T(*options_.step);
    reference_.set(space.value);
  }

  bool propose(Space& space) {
    return space.write_trial(!tunes_itself(), [&](auto& next) {
      return motion_.drift(space, next, -step_, space.gradient,
                           space.gradient_norm * space.gradient_norm);
    });
  }

  Verdict judge(Space& space) {
    if (tunes_itself()) return tune(measure_step(space, motion_, space.gradient, T(1)));
    return space.inspect_trial() ? Verdict::accepted : Verdict::diverged;
  }

 private:
  /// The scaled curvature |g+ - g| / |g| is step times the curvature met, so step / scaled
  /// curvature is its inverse.
  Verdict tune(const StepMeasurement<T>& trial) {
    if (!reference_.admits(trial)) {
      const T leap = 1 / shrink_.next();
      step_ *= trial.scaled_curvature > 2 && leap > T(0.1)
                   ? maximum(1 / trial.scaled_curvature, leap * leap)
                   : leap;
      grow_.reset();
      return step_ > 0 ? Verdict::retry : Verdict::stalled;
    }
    reference_.lower_to(trial.value);
    shrink_.reset();
    const T limit = grow_.next();
    if (trial.scaled_curvature * limit > 1) grow_.reset();
    step_ = std::clamp(step_ * std::clamp(1 / trial.scaled_curvature, T(0.01), limit), smallest<T>,
                       largest<T>);
    return Verdict::accepted;
  }

  Motion<Space, K> motion_;
  GradientDescentOptions options_;
  T step_ = not_a_number<T>;
  ReferenceValue<T> reference_;
  SquaringFactor<T> grow_;
  SquaringFactor<T> shrink_;
};

}  // namespace detail
}  // namespace hamopt
