#pragma once

#include "rule.hpp"

/// What a rule may offer beyond the concept Rule, and which extras need it.
namespace hamopt::detail {

template <class R>
concept HasMomentum = requires(R& rule) {
  rule.momentum();
};

/// It learns curvature, and can take the variables' scales from the probes.
template <class R>
concept LearnsCurvature = requires(R& rule, typename R::Space& space) {
  rule.rescale(space, space.position, space.value);
};

/// `resume()` takes up a new position with what the rule has learned, or returns false if that is
/// nothing.
template <class R>
concept Resumes = requires(R& rule) {
  rule.resume();
};

template <class R>
concept ProjectsItself = R::projects_itself;

/// It reads each of its trial points through `space.read_trial` before it judges, and changes
/// nothing by that.
template <class R>
concept InspectsTrial = requires(R& rule, typename R::Space& space) {
  rule.inspect(space);
};

/// Unless a rule says otherwise, the scratch vector may carry its state from `propose` to `judge`.
template <class R>
concept KeepsScratch = !requires {
  requires !R::keeps_scratch;
};

/// Whether the trial point is one of a search, which can begin again from the position.
template <class R>
bool is_searching([[maybe_unused]] const R& rule) {
  if constexpr (requires { rule.is_searching(); }) return rule.is_searching();
  return false;
}

template <class R>
concept TakesKinetic = R::takes_kinetic;

/// The move is a plain multiple of the gradient, plus inertia.
template <class R>
concept HasLearningRate = requires(const R& rule) {
  rule.learning_rate();
};

template <class R>
concept ScalesDamping = requires(R& rule) {
  rule.scale_step(1, 1);
};

template <class R>
concept ScalesStep = ScalesDamping<R> || requires(R& rule) {
  rule.scale_step(1);
};

template <class R, class Space = typename R::Space>
constexpr bool check_extras() {
  static_assert(!Space::template has<Role::kinetic> || TakesKinetic<R>,
                "Only QuasiNewton, HamiltonianDescent and DualDescent take a kinetic energy, and "
                "this extra is "
                "nothing else.");
  constexpr bool batches = Space::template has<Role::batches>;
  constexpr bool clip = Space::template has<Role::clip>;
  static_assert(
      !(batches || clip) || ScalesStep<R>,
      "QuasiNewton and Fire need exact gradients: they take neither Minibatches nor Clip.");
  static_assert(!Space::template has<Role::step_schedule> || ScalesStep<R>,
                "QuasiNewton and Fire choose their own steps: they take no StepSchedule.");
  static_assert(!Space::template has<Role::damping_schedule> || ScalesDamping<R>,
                "Only a method with a damping takes a DampingSchedule.");
  if constexpr (Space::template has<Role::constraint>) {
    constexpr bool separable = Space::FeasibleSet::is_separable;
    static_assert(separable || HasLearningRate<R>,
                  "Simplex, Ball and Proximal work with GradientDescent and HeavyBall only.");
    static_assert(separable || !IsSharded<typename Space::Execution>,
                  "Simplex, Ball and Proximal need all of x on one rank.");
  }
  return true;
}

}  // namespace hamopt::detail
