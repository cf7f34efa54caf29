#pragma once

#include <concepts>

namespace hamopt::detail {

/// A quadratic kinetic energy k(p) = <p, H p> / 2 that may change as the run goes on. It turns the
/// gradient at the position into the direction d = -H g, and leaves the step length to a search.
template <class M, class Space, class T = typename Space::Scalar>
concept Metric = requires(M& metric, Space& space, T t) {
  /// The run is at its start.
  metric.begin(space);
  /// Drops what earlier steps have taught it, and computes the direction.
  metric.restart(space);
  /// Keeps that, and computes the direction: for a run that a checkpoint has restored.
  metric.resume(space);
  /// Whether a restart would change the direction.
  { metric.has_learned() } -> std::same_as<bool>;
  /// <g, d>. Slopes are in a unit of the metric's own, so that they stay in range.
  { metric.slope() } -> std::same_as<T>;
  /// A change in f, in that unit.
  { metric.in_slope_units(t) } -> std::same_as<T>;
  /// Writes the trial point x + t d, and returns whether it is finite.
  { metric.form_trial(space, t) } -> std::same_as<bool>;
  /// The trial point has been projected. If the chord to it leads downhill, makes that t d.
  { metric.follow_chord(space, t) } -> std::same_as<bool>;
  /// Inspects the trial through `space.read_trial`, and returns the slope there; NaN if the value
  /// or the gradient is not finite.
  { metric.trial_slope(space) } -> std::same_as<T>;
  /// Takes in the inspected step t d, and computes the next direction. Returns false if it needs a
  /// restart instead.
  { metric.update(space, t) } -> std::same_as<bool>;
};

}  // namespace hamopt::detail
