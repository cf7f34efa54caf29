#pragma once

#include "heavy_ball.hpp"
#include "momentum/lookahead.hpp"

#include <cstdint>
#include <optional>

namespace hamopt {

/// As for HeavyBall, but with neither damping nor momentum given, the momentum is (j - 1) / (j + 2)
/// in step j.
struct NesterovOptions {
  std::optional<double> step = {};
  std::optional<double> damping = {};
  std::optional<double> learning_rate = {};  ///< step^2.
  std::optional<double> momentum = {};       ///< 1 - step * damping.
  bool restart = true;  ///< Drop the momentum, and set j = 1, on moving uphill. Always on if tuned.
};

namespace detail {

/// x+ = y - step^2 g(y);  y+ = x+ + momentum (x+ - x).
template <class Space>
class NesterovScheme : public HeavyBallScheme<Space> {
  using T = typename Space::Scalar;

 public:
  static constexpr std::string_view method_name = "Nesterov";
  static constexpr bool notes_drift = true;

  NesterovScheme(const Space& space, const NesterovOptions& o)
      : HeavyBallScheme<Space>(space, {o.step, o.damping, o.learning_rate, o.momentum}),
        scheduled_(!o.damping && !o.momentum),
        restart_(o.restart) {}

  [[nodiscard]] T target_curvature() const { return 1; }
  static constexpr bool is_heavy_ball = false;

  void serialize(auto& archive) {
    archive.setting("scheduled momentum", scheduled_);
    archive.setting("restart", restart_);
    archive.state("has stepped", started_);
    archive.state("steps since restart", age_);
  }

  template <class Particle>
  bool propose(Space& space, Particle& particle, StepParameters<T> parameters) {
    if (parameters.tuned) {
      Lookahead<Space>::note_drift(space, particle.momentum, parameters, 1, 1);
    } else {
      if (restart_ && Lookahead<Space>::look(space, particle.momentum, parameters.step).uphill)
        age_ = 0;
      if (scheduled_ || (age_ == 0 && started_)) parameters.keep = T(age_) / T(age_ + 3);
      ++age_;
      started_ = true;
    }
    return Lookahead<Space>::advance(space, particle.momentum, parameters,
                                     parameters.step * (1 + parameters.keep), parameters.step);
  }

 private:
  bool scheduled_;
  bool restart_;
  bool started_ = false;
  std::int64_t age_ = 0;  // j - 1.
};

template <class Space>
using NesterovRule = MomentumRule<Space, NesterovScheme<Space>, QuadraticKinetic>;

}  // namespace detail
}  // namespace hamopt
