#pragma once

#include "../../search/step_tuner.hpp"
#include "measure_step.hpp"
#include "particle.hpp"

#include <optional>
#include <utility>

namespace hamopt::detail {

template <class Scheme>
concept IsHeavyBall = Scheme::is_heavy_ball;

/// Runs a scheme (a discretisation of the conformal flow) at a given or a tuned step. A scheme has
/// `fault`, `step`, `damping`, `retention`, `target_curvature` and `propose`, and may have `solve`
/// (inner iterations) and `finish` (a kick with the new gradient). One that does not move along its
/// momentum has `notes_drift`, and leaves the momentum that it did move along in the scratch
/// vector.
template <class SpaceType, class Scheme, class K>
class MomentumRule {
 public:
  using Space = SpaceType;
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;

  static constexpr std::string_view method_name = Scheme::method_name;
  static constexpr bool keeps_scratch = requires { Scheme::notes_drift; };

  template <class Options>
  MomentumRule(const Space& space, const Options& options, K kinetic = {})
      : particle_(space, std::move(kinetic)), scheme_(space, options) {}

  [[nodiscard]] std::string_view fault(const Space& space) const {
    if (const auto fault = scheme_.fault(); !fault.empty()) return fault;
    if (const auto fault = fault_of_step<T>(scheme_.step()); !fault.empty()) return fault;
    if (!is_non_negative<T>(scheme_.damping().value_or(0))) {
      return "The damping must be zero or positive, and finite.";
    }
    return particle_.fault(space);
  }
  [[nodiscard]] bool tunes_itself() const { return !scheme_.step(); }
  [[nodiscard]] T step_size() const { return parameters_.step; }

  [[nodiscard]] const Vector& momentum() const { return particle_.momentum; }
  [[nodiscard]] Vector& momentum() { return particle_.momentum; }
  auto& kinetic() { return particle_.kinetic(); }
  [[nodiscard]] T kinetic_energy(const Space& space) const {
    return particle_.energy(space, particle_.momentum);
  }
  /// The gradient that would stop the particle within one step.
  [[nodiscard]] T stopping_force(const Space& space) const {
    return norm(space.execution, particle_.momentum) / parameters_.step;
  }

  static constexpr bool takes_kinetic = requires { Scheme::takes_kinetic; };
  /// The factor on the gradient in the next move.
  [[nodiscard]] T learning_rate() const requires IsHeavyBall<Scheme> {
    return parameters_.step * parameters_.step;
  }

  void scale_step(T step_factor, T damping_factor) {
    const T step = step_factor * T(*scheme_.step());
    const T keep = scheme_.retention(step * damping_factor * T(scheme_.damping().value_or(1)));
    if (step != parameters_.step || keep != parameters_.keep) particle_.foreseen_squares.reset();
    parameters_ = {step, keep, false, false};
  }

  void serialize(auto& archive) {
    scheme_.serialize(archive);
    archive.setting("step", scheme_.step());
    archive.setting("damping", scheme_.damping());
    particle_.serialize(archive);
    if (tunes_itself()) tuner_.serialize(archive);
    archive.state("step size", parameters_.step);
    archive.state("retention", parameters_.keep);
    archive.state("at rest", parameters_.at_rest);
    if (archive.restores()) parameters_.tuned = tunes_itself();
  }

  [[nodiscard]] bool is_searching() const {
    if constexpr (has_inner_search) return scheme_.is_searching();
    return false;
  }

  void begin(Space& space) {
    if constexpr (has_inner_search) scheme_.abandon_search();
    particle_.foreseen_squares.reset();
    if (!tunes_itself()) return scale_step(1, 1);
    const T kinetic = kinetic_energy(space);
    tuner_.begin(particle_.first_step(space, 2), scheme_.target_curvature(), space.value + kinetic,
                 kinetic == 0);
    follow_tuner();
  }

  bool propose(Space& space) { return scheme_.propose(space, particle_, parameters_); }

  Verdict judge(Space& space) {
    if constexpr (has_inner_search) {
      const Verdict inner = scheme_.solve(space, particle_, parameters_);
      if (inner == Verdict::retry) return inner;
      if (inner != Verdict::accepted) {
        if (!tunes_itself()) return inner;
        space.trial_value = not_a_number<T>;
      }
    }
    if (tunes_itself()) return tune(space);
    if (!inspect_trial(space)) return Verdict::diverged;
    finish(space);
    learn(space, false);
    return Verdict::accepted;
  }

 private:
  using Order = typename StepTuner<T>::Order;
  static constexpr bool has_inner_search = requires(Scheme & scheme) { scheme.abandon_search(); };

  bool inspect_trial(Space& space) {
    if constexpr (Particle<Space, K>::radial) {
      if (scheme_.is_first_explicit()) {
        return particle_.inspect_and_foresee(space, parameters_.keep,
                                             parameters_.keep * parameters_.step);
      }
    }
    return space.inspect_trial();
  }

  Verdict tune(Space& space) {
    const Vector& moved_by = keeps_scratch ? space.scratch : particle_.momentum;
    const Order order =
        tuner_.judge(measure_step(space, particle_, moved_by, parameters_.step), space.value);
    if (order == Order::go_on) {
      finish(space);
    } else {
      fill(space.execution, particle_.momentum, 0);
    }
    if (order != Order::go_back) learn(space, order == Order::stop);
    if constexpr (IsHeavyBall<Scheme>) tuner_.limit_step(std::sqrt(space.geometry.longest_rate()));
    follow_tuner();
    if (order != Order::go_back) return Verdict::accepted;
    return parameters_.step > 0 ? Verdict::retry : Verdict::stalled;
  }

  /// A learned mass changes only at rest, so that between restarts the energy law holds.
  void learn(Space& space, bool stopped) {
    if constexpr (Particle<Space, K>::learns) {
      if (!particle_.kinetic().observe(space) && !stopped) return;
      fill(space.execution, particle_.momentum, 0);
      const T growth = particle_.kinetic().adopt(space.execution);
      if (tunes_itself()) tuner_.rest(growth, space.trial_value);
    }
  }

  void follow_tuner() {
    const T step = tuner_.step();
    const auto damping = scheme_.damping();
    parameters_ = {step, damping ? 1 / (1 + step * T(*damping)) : tuner_.retention(), true,
                   tuner_.at_rest()};
  }

  void finish(Space& space) {
    if constexpr (requires { scheme_.finish(space, particle_, parameters_); }) {
      scheme_.finish(space, particle_, parameters_);
    }
  }

  Particle<Space, K> particle_;
  Scheme scheme_;
  StepTuner<T> tuner_;
  StepParameters<T> parameters_{not_a_number<T>, 0, false, false};
};

}  // namespace hamopt::detail
