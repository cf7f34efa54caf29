#pragma once

#include "../core/status.hpp"
#include "../methods/workspace.hpp"

#include <bit>
#include <cstdint>

namespace hamopt::detail {

/// A NaN whose payload survives widening. It fills the gradient before the first call to the loss.
inline constexpr std::uint32_t unwritten_bits = 0x7fea5a5a;

/// Checks all that the constructor was given, and moves the start inside the constraint.
template <class Space>
Diagnosis check_input(Space& space, const auto& rule, const auto& training) {
  if (space.position.size() == 0) return {Status::invalid_input, "The start is empty."};
  if (!std::isfinite(peak_of(space.execution, space.position))) {
    return {Status::invalid_input, "The start holds a NaN or an infinity.",
            first_non_finite(space.position)};
  }
  std::string_view fault = rule.fault(space);
  if (fault.empty()) fault = training.fault(rule.tunes_itself());
  if constexpr (Space::template has<Role::max_move>) {
    if (!is_positive(space.max_move.length))
      fault = "MaxMove's length must be positive and finite.";
  }
  if (!fault.empty()) return {Status::invalid_input, fault};
  if constexpr (Space::template has<Role::constraint>) {
    if (space.constraint.fault().status != Status::running) return space.constraint.fault();
    space.constraint.enter(space);
  }
  return {};
}

template <class Space>
void propose_start(Space& space) {
  copy(space.execution, space.trial, space.position);
  fill(space.execution, space.trial_gradient, std::bit_cast<float>(unwritten_bits));
}

/// Takes in the first value and gradient, and says why no run can begin from them.
template <class Space>
Diagnosis judge_start(Space& space) {
  const bool finite = space.inspect_trial();
  space.accept_trial();
  if (finite) return {};
  if (!std::isfinite(space.value)) {
    return {Status::bad_start, "The loss is not finite at the start: start inside its domain."};
  }
  const Index entry = first_non_finite(space.gradient);
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(space.gradient.data()[entry]));
  if (bits << 1U == unwritten_bits << 1U) return {Status::gradient_not_written, {}, entry};
  return {Status::bad_start,
          "The gradient is not finite at the start: move the start off the singular point.", entry};
}

}  // namespace hamopt::detail
