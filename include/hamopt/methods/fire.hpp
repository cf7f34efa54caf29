#pragma once

#include "../kinetic/quadratic.hpp"
#include "../search/backtracking.hpp"
#include "momentum/measure_step.hpp"
#include "momentum/particle.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace hamopt {

struct FireOptions {
  /// The first time step, which then stays within 0.02 to 10 times this. Left out, it is tuned.
  std::optional<double> step = {};
};

namespace detail {

/// FIRE 2.0. While the power -<g, v> is positive, v -= dt g is then steered towards the force,
/// v = (1 - alpha) v - alpha |v| g / |g|, and x += dt v. Otherwise x -= dt v / 2, and v = 0.
template <class SpaceType>
class FireRule {
 public:
  using Space = SpaceType;
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;
  static constexpr std::string_view method_name = "Fire";
  static constexpr bool keeps_scratch = false;

  FireRule(const Space& space, const FireOptions& options)
      : particle_(space, {}), options_(options) {}

  [[nodiscard]] std::string_view fault(const Space& /*space*/) const {
    return fault_of_step<T>(options_.step);
  }
  [[nodiscard]] bool tunes_itself() const { return !options_.step; }
  [[nodiscard]] T step_size() const { return step_; }
  [[nodiscard]] const Vector& momentum() const { return particle_.momentum; }
  [[nodiscard]] Vector& momentum() { return particle_.momentum; }
  [[nodiscard]] T kinetic_energy(const Space& space) const {
    return particle_.energy(space, momentum());
  }
  [[nodiscard]] T stopping_force(const Space& space) const {
    return norm(space.execution, momentum()) / step_;
  }

  void begin(Space& space) {
    step_ = tunes_itself() ? particle_.first_step(space, 2) : T(*options_.step);
    reference_.set(space.value + kinetic_energy(space));
  }

  bool propose(Space& space) {
    const T unit = 1 / maximum(space.gradient_norm, smallest<T>);
    const auto measure = [=](auto& totals, const auto& v, const auto& g) {
      totals.sum[0] += v * v;
      totals.sum[1] -= unit * g * v;
    };
    const auto [squares, power] =
        sweep<2>(space.execution, measure, std::as_const(momentum()), std::as_const(space.gradient))
            .sum;
    const T speed = norm_from(space.execution, momentum(), squares);
    ++steps_;
    retreating_ = speed > 0 && !(power > 0);
    if (retreating_) return retreat(space);

    const T mix = speed > 0 ? alpha_ : 0;
    if (speed > 0 && ++downhill_ > delay) {
      step_ = minimum(T(1.1) * step_, tunes_itself() ? largest<T> : T(10 * *options_.step));
      alpha_ *= T(0.99);
    }
    return particle_.advance(space, {step_, 1, tunes_itself(), false}, 1 - mix,
                             (1 - mix) * step_ + mix * speed * unit);
  }

  Verdict judge(Space& space) {
    if (!tunes_itself()) return space.inspect_trial() ? Verdict::accepted : Verdict::diverged;
    StepMeasurement<T> trial = measure_step(space, particle_, momentum(), step_);
    if (retreating_) trial.scaled_curvature = 0;
    if (!reference_.admits(trial)) {
      fill(space.execution, momentum(), 0);
      step_ *= std::sqrt(backtracking_.shrink());
      downhill_ = 0;
      return step_ > 0 ? Verdict::retry : Verdict::stalled;
    }
    backtracking_.reset();
    if (retreating_) reference_.lower_to(trial.value);
    // The step is held where step * frequency is 1, and reaches that quickly at first.
    if (!retreating_) {
      step_ *= std::clamp(1 / std::sqrt(trial.scaled_curvature), T(0.25),
                          steps_ < delay / 4 ? T(4) : T(1));
    }
    return Verdict::accepted;
  }

  void serialize(auto& archive) {
    archive.setting("step", options_.step);
    particle_.serialize(archive);
    reference_.serialize(archive);
    backtracking_.serialize(archive, "backtracking factor");
    archive.state("step size", step_);
    archive.state("mixing", alpha_);
    archive.state("proposals", steps_);
    archive.state("downhill steps", downhill_);
    archive.state("retreating", retreating_);
  }

 private:
  static constexpr int delay = 20;
  static constexpr T first_alpha = T(0.25);

  bool retreat(Space& space) {
    downhill_ = 0;
    if (steps_ > delay) {
      alpha_ = first_alpha;
      if (tunes_itself() || step_ / 2 >= T(0.02 * *options_.step)) step_ /= 2;
    }
    const bool finite = space.write_trial(
        false, [&](auto& next) { return particle_.drift(space, next, -step_ / 2, momentum()); });
    fill(space.execution, momentum(), 0);
    return finite;
  }

  Particle<Space, QuadraticKinetic> particle_;
  FireOptions options_;
  ReferenceValue<T> reference_;
  Backtracking<T> backtracking_;
  T step_ = not_a_number<T>;
  T alpha_ = first_alpha;
  std::int64_t steps_ = 0;
  std::int64_t downhill_ = 0;  // Steps of positive power in a row.
  bool retreating_ = false;
};

}  // namespace detail
}  // namespace hamopt
