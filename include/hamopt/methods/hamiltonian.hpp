#pragma once

#include "momentum/implicit_solve.hpp"
#include "momentum/momentum_rule.hpp"

#include <cmath>
#include <optional>

namespace hamopt {

/// Discretisations of x' = grad k(p), p' = -g(x) - damping p. Below, e is the step,
/// d = 1 / (1 + e damping) and c = exp(-e damping / 2).
enum class Integrator {
  first_explicit,   ///< p+ = d (p - e g(x));  x+ = x + e grad k(p+).
  second_explicit,  ///< x+ = x + e grad k(p);  p+ = (1 - e damping) p - e g(x+).
  implicit,         ///< p+ = d (p - e g(x+));  x+ = x + e grad k(p+).
  leapfrog,         ///< q = c p - e g(x) / 2;  x+ = x + e grad k(q);  p+ = c (q - e g(x+) / 2).
};

struct HamiltonianOptions {
  std::optional<double> step = {};     ///< Left out, it is tuned.
  std::optional<double> damping = {};  ///< Left out, it is 1 with a given step and otherwise tuned.
  Integrator integrator = Integrator::first_explicit;
};

namespace detail {

template <class Space>
class HamiltonianScheme {
  using T = typename Space::Scalar;

 public:
  HamiltonianScheme(const Space& space, const HamiltonianOptions& options) : options_(options) {
    if (options.integrator == Integrator::implicit) implicit_.emplace(space);
  }

  static constexpr std::string_view method_name = "HamiltonianDescent";
  static constexpr bool takes_kinetic = true;

  void serialize(auto& archive) {
    archive.setting("integrator", options_.integrator);
    if (implicit_) implicit_->serialize(archive);
  }

  [[nodiscard]] bool is_searching() const { return implicit_.has_value(); }
  void abandon_search() {
    if (implicit_) implicit_->abandon();
  }

  [[nodiscard]] std::string_view fault() const {
    if (implicit_ && Space::projects) {
      return "The implicit integrator takes neither a constraint nor MaxMove.";
    }
    const bool known = options_.integrator >= Integrator::first_explicit &&
                       options_.integrator <= Integrator::leapfrog;
    return known ? "" : "The integrator is not one of the four in hamopt::Integrator.";
  }
  [[nodiscard]] std::optional<double> step() const { return options_.step; }
  [[nodiscard]] std::optional<double> damping() const { return options_.damping; }
  [[nodiscard]] T target_curvature() const { return T(1.7); }
  [[nodiscard]] bool is_first_explicit() const {
    return options_.integrator == Integrator::first_explicit;
  }

  [[nodiscard]] T retention(T friction) const {
    switch (options_.integrator) {
      case Integrator::second_explicit: return 1 - friction;
      case Integrator::leapfrog: return std::exp(-friction);
      default: return 1 / (1 + friction);
    }
  }

  template <class Particle>
  bool propose(Space& space, Particle& particle, const StepParameters<T>& parameters) {
    switch (options_.integrator) {
      case Integrator::second_explicit:
        // From rest this scheme would not move, and the tuner would learn nothing.
        if (parameters.at_rest) return particle.advance(space, parameters, T(0), parameters.step);
        return space.write_trial(particle.may_spend_gradient(parameters), [&](auto& next) {
          return particle.drift(space, next, parameters.step, particle.momentum);
        });
      case Integrator::implicit: return implicit_->propose(space, particle, parameters);
      case Integrator::leapfrog:
        return particle.advance(space, parameters, std::sqrt(parameters.keep), parameters.step / 2);
      default:
        return particle.advance(space, parameters, parameters.keep,
                                parameters.keep * parameters.step);
    }
  }

  template <class Particle>
  Verdict solve(Space& space, Particle& particle, const StepParameters<T>& parameters) {
    return implicit_ ? implicit_->judge(space, particle, parameters) : Verdict::accepted;
  }

  template <class Particle>
  void finish(Space& space, Particle& particle, const StepParameters<T>& parameters) const {
    auto& p = particle.momentum;
    if (options_.integrator == Integrator::second_explicit) {
      axpby(space.execution, p, parameters.keep, p, -parameters.step, space.trial_gradient);
    } else if (options_.integrator == Integrator::leapfrog) {
      const T c = std::sqrt(parameters.keep);
      axpby(space.execution, p, c, p, -c * parameters.step / 2, space.trial_gradient);
    }
  }

 private:
  HamiltonianOptions options_;
  std::optional<ImplicitSolve<Space>> implicit_;
};

template <class Space, class K>
using HamiltonianRule = MomentumRule<Space, HamiltonianScheme<Space>, K>;

}  // namespace detail
}  // namespace hamopt
