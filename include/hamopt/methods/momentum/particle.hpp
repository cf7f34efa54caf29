#pragma once

#include "motion.hpp"

#include <optional>
#include <utility>

namespace hamopt::detail {

/// The numbers that a scheme needs for one step.
template <std::floating_point T>
struct StepParameters {
  T step;
  T keep;  ///< The share of the momentum that friction leaves.
  bool tuned;
  bool at_rest;  ///< The tuner has just stopped the particle.
};

/// A momentum, and the kernels that move it.
template <class Space, class K>
struct Particle : Motion<Space, K> {
  Particle(const Space& space, K kinetic)
      : Motion<Space, K>(space, std::move(kinetic)), momentum(space.new_zeros()) {}

  using T = typename Space::Scalar;

  /// A step that may be taken back, or learned from, needs the gradient before it.
  static bool may_spend_gradient(const StepParameters<T>& parameters) {
    return !parameters.tuned && !Particle::learns;
  }

  /// p = keep p - push g; trial = x + step grad k(p).
  bool advance(Space& space, const StepParameters<T>& parameters, T keep, T push) {
    return space.write_trial(may_spend_gradient(parameters), [&](auto& next) {
      return this->kick_and_drift(space, next, parameters.step, momentum, keep, push,
                                  std::exchange(foreseen_squares, std::nullopt));
    });
  }

  /// Inspects the trial, and in the same pass finds |p|^2 after the next kick, which a radial k
  /// needs before it can drift.
  bool inspect_and_foresee(Space& space, T keep, T push) {
    const auto kernel = [=](auto& totals, const auto& p, const auto& g) {
      const auto kicked = keep * p - push * g;
      totals.sum[0] += g * g;
      totals.sum[1] += kicked * kicked;
    };
    const auto sums = sweep<2>(space.execution, kernel, std::as_const(momentum),
                               std::as_const(space.trial_gradient))
                          .sum;
    foreseen_squares = sums[1];
    return space.inspect_trial(sums[0]);
  }

  void serialize(auto& archive) {
    Motion<Space, K>::serialize(archive);
    archive.array("momentum", momentum);
    if (archive.restores()) foreseen_squares.reset();
    archive.continuation("foreseen squares", foreseen_squares);
  }

  std::optional<T> foreseen_squares;
  typename Space::Vector momentum;
};

}  // namespace hamopt::detail
