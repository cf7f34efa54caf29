#pragma once

#include "workspace.hpp"

#include <concepts>
#include <optional>
#include <string_view>

namespace hamopt {

/// A rule's answer to the value and gradient at the point it proposed.
enum class Verdict {
  accepted,  ///< The trial point is the next position.
  retry,     ///< Another trial point follows.
  diverged,  ///< The trial point is not finite, and the rule has no other.
  stalled,   ///< The rule finds no better point.
};

/// An update rule. It never calls the loss: it proposes a point and judges what it is told.
template <class R>
concept Rule = requires(R& rule, typename R::Space& space) {
  /// What is wrong with the options; empty if nothing is.
  { rule.fault(space) } -> std::convertible_to<std::string_view>;
  /// Whether the rule picks its own steps, so that the driver may move it to a better point.
  { rule.tunes_itself() } -> std::same_as<bool>;
  /// The step in use.
  { rule.step_size() } -> std::convertible_to<typename R::Space::Scalar>;
  /// The position is new to the rule: it is the start, or the driver has moved it.
  rule.begin(space);
  /// Writes `space.trial`, and returns whether it is finite.
  { rule.propose(space) } -> std::same_as<bool>;
  /// Must call `space.inspect_trial` before it accepts.
  { rule.judge(space) } -> std::same_as<Verdict>;
};

namespace detail {

template <std::floating_point T>
std::string_view fault_of_step(std::optional<double> step) {
  if (!step || is_positive<T>(*step)) return {};
  return "The step must be positive and finite; leave it out to have it tuned.";
}

}  // namespace detail

}  // namespace hamopt
