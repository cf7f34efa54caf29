#pragma once

#include "../kinetic/quadratic.hpp"
#include "../search/backtracking.hpp"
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
  static constexpr std::string_view method_name = "GradientDescent";
  static constexpr bool keeps_scratch = false;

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
  auto& kinetic() { return motion_.kinetic(); }
  void scale_step(T factor) { step_ = factor * T(*options_.step); }

  void serialize(auto& archive) {
    archive.setting("step", options_.step);
    motion_.serialize(archive);
    archive.state("step size", step_);
    reference_.serialize(archive);
    grow_.serialize(archive, "growth factor");
    backtracking_.serialize(archive, "backtracking factor");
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
    if (tunes_itself())
      return tune(measure_step(space, motion_, space.gradient, T(1)),
                  space.geometry.longest_rate());
    return space.inspect_trial() ? Verdict::accepted : Verdict::diverged;
  }

 private:
  /// |g+ - g| / |g| is the step times the curvature met. The next step is that curvature's inverse.
  Verdict tune(const StepMeasurement<T>& trial, T longest) {
    if (!reference_.admits(trial)) {
      step_ *= backtracking_.shrink(1 / trial.scaled_curvature);
      grow_.reset();
      return step_ > 0 ? Verdict::retry : Verdict::stalled;
    }
    reference_.lower_to(trial.value);
    backtracking_.reset();
    const T limit = grow_.next();
    if (trial.scaled_curvature * limit > 1) grow_.reset();
    step_ = std::clamp(step_ * std::clamp(1 / trial.scaled_curvature, T(0.01), limit), smallest<T>,
                       longest);
    return Verdict::accepted;
  }

  Motion<Space, K> motion_;
  GradientDescentOptions options_;
  T step_ = not_a_number<T>;
  ReferenceValue<T> reference_;
  SquaringFactor<T> grow_;
  Backtracking<T> backtracking_;
};

}  // namespace detail
}  // namespace hamopt
