#pragma once

#include "../kinetic/relativistic.hpp"
#include "momentum/lookahead.hpp"
#include "momentum/momentum_rule.hpp"

#include <cmath>
#include <optional>

namespace hamopt {

struct RelativisticDescentOptions {
  std::optional<double> step = {};     ///< Left out, it is tuned.
  std::optional<double> damping = {};  ///< Left out, it is 1 with a given step and otherwise tuned.
  double speed_limit = 1;
  double alpha = 1;  ///< From 0, like Nesterov's method, to 1, a leapfrog.
};

namespace detail {

/// Relativistic gradient descent, with h the step and v = grad k for unit mass:
///   q = p - h g(y);  p+ = exp(-damping h) q;  y+ = y + h (v(q) + v(p+) - (1 - alpha) v(p)) / 2.
template <class Space>
class RelativisticScheme {
  using T = typename Space::Scalar;

 public:
  static constexpr std::string_view method_name = "RelativisticDescent";
  static constexpr bool notes_drift = true;

  RelativisticScheme(const Space& /*space*/, const RelativisticDescentOptions& options)
      : options_(options) {}

  [[nodiscard]] std::string_view fault() const {
    return options_.alpha >= 0 && options_.alpha <= 1 ? "" : "alpha must lie between 0 and 1.";
  }
  [[nodiscard]] std::optional<double> step() const { return options_.step; }
  [[nodiscard]] std::optional<double> damping() const { return options_.damping; }
  [[nodiscard]] T retention(T friction) const { return std::exp(-friction); }
  [[nodiscard]] T target_curvature() const { return T(1.7); }
  [[nodiscard]] bool is_first_explicit() const { return false; }
  void serialize(auto& archive) {
    archive.setting("speed limit", options_.speed_limit);
    archive.setting("alpha", options_.alpha);
  }

  template <class Particle>
  bool propose(Space& space, Particle& particle, const StepParameters<T>& parameters) const {
    const T retreat = T(1 - options_.alpha);
    if (parameters.tuned)
      Lookahead<Space>::note_drift(space, particle.momentum, parameters, T(0.5), retreat);
    const auto outlook = Lookahead<Space>::look(space, particle.momentum, parameters.step);
    const auto gain = [&](T r) {
      return T(options_.speed_limit) / particle.kinetic().hypotenuse(r);
    };
    const T ahead = gain(outlook.after) + parameters.keep * gain(parameters.keep * outlook.after);
    return Lookahead<Space>::advance(space, particle.momentum, parameters,
                                     parameters.step / 2 * ahead,
                                     parameters.step / 2 * retreat * gain(outlook.before));
  }

 private:
  RelativisticDescentOptions options_;
};

template <class Space>
struct RelativisticDescentRule
    : MomentumRule<Space, RelativisticScheme<Space>, RelativisticKinetic> {
  RelativisticDescentRule(const Space& space, const RelativisticDescentOptions& options)
      : RelativisticDescentRule::MomentumRule(space, options,
                                              {.speed_limit = options.speed_limit}) {}
};

}  // namespace detail
}  // namespace hamopt
