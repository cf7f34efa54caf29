#pragma once

#include "../kinetic/quadratic.hpp"
#include "momentum/momentum_rule.hpp"

#include <cmath>
#include <optional>

namespace hamopt {

/// Give either the physical pair (step, damping) or the pair (learning_rate, momentum) of
/// x+ = x + momentum (x - x_prev) - learning_rate g. With neither, the method tunes itself.
struct HeavyBallOptions {
  std::optional<double> step = {};
  std::optional<double> damping = {};        ///< 1 if only the step is given.
  std::optional<double> learning_rate = {};  ///< step^2.
  std::optional<double> momentum = {};       ///< 1 - step * damping; 0.9 if only the rate is given.
};

/// The fastest heavy ball on a quadratic whose curvatures lie in [least, greatest].
inline HeavyBallOptions best_heavy_ball(double least, double greatest) {
  if (!(least > 0 && least <= greatest)) return {.learning_rate = detail::not_a_number<double>};
  const double sum = std::sqrt(greatest) + std::sqrt(least);
  const double rate = (std::sqrt(greatest) - std::sqrt(least)) / sum;
  return {.learning_rate = 4 / (sum * sum), .momentum = rate * rate};
}

namespace detail {

/// p+ = (1 - step damping) p - step g;  x+ = x + step p+.
template <class Space>
class HeavyBallScheme {
  using T = typename Space::Scalar;

 public:
  HeavyBallScheme(const Space& /*space*/, const HeavyBallOptions& options) : options_(options) {}

  [[nodiscard]] std::string_view fault() const {
    if (!options_.learning_rate && !options_.momentum) return {};
    if (options_.step || options_.damping) {
      return "Give either step and damping, or learning_rate and momentum, not both.";
    }
    if (!is_positive(options_.learning_rate.value_or(0))) {
      return "The learning rate must be positive and finite; so must the curvatures, least first, "
             "that are given to best_heavy_ball.";
    }
    return momentum() >= 0 && momentum() <= 1 ? "" : "The momentum must lie between 0 and 1.";
  }

  [[nodiscard]] std::optional<double> step() const {
    if (options_.learning_rate) return std::sqrt(*options_.learning_rate);
    return options_.step;
  }
  [[nodiscard]] std::optional<double> damping() const {
    if (options_.learning_rate) return (1 - momentum()) / std::sqrt(*options_.learning_rate);
    return options_.damping;
  }
  [[nodiscard]] T retention(T friction) const { return 1 - friction; }
  [[nodiscard]] T target_curvature() const { return T(1.7); }
  static constexpr bool is_heavy_ball = true;
  static constexpr std::string_view method_name = "HeavyBall";
  void serialize(auto& /*archive*/) {}

  template <class Particle>
  bool propose(Space& space, Particle& particle, const StepParameters<T>& parameters) const {
    return particle.advance(space, parameters, parameters.keep, parameters.step);
  }

 private:
  [[nodiscard]] double momentum() const { return options_.momentum.value_or(0.9); }

  HeavyBallOptions options_;
};

template <class Space>
using HeavyBallRule = MomentumRule<Space, HeavyBallScheme<Space>, QuadraticKinetic>;

}  // namespace detail
}  // namespace hamopt
