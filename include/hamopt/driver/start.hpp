#pragma once

#include "../core/status.hpp"
#include "../rule/workspace.hpp"

#include <bit>
#include <cstdint>

namespace hamopt::detail {

/// A NaN whose payload survives widening. It fills the gradient before the first call to the loss.
inline constexpr std::uint32_t unwritten_bits = 0x7fea5a5a;

inline constexpr const char* fault_elsewhere = "Another rank was given bad input: see its message.";

template <class Space>
Diagnosis first_fault(const Space& space, const auto& rule, const auto& training) {
  if (space.size == 0) return {Status::invalid_input, "The start is empty."};
  if (!std::isfinite(max_norm(local_part(space.execution), space.position))) {
    return {Status::invalid_input, "The start holds a NaN or an infinity.",
            first_non_finite(space.position)};
  }
  std::string_view fault = rule.fault(space);
  if (fault.empty()) fault = training.fault(rule.tunes_itself());
  if constexpr (Space::template has<Role::max_move>) {
    if (!is_positive(space.max_move.length)) {
      fault = "MaxMove's length must be positive and finite.";
    }
  }
  if (!fault.empty()) return {Status::invalid_input, fault};
  if constexpr (Space::template has<Role::constraint>) return space.constraint.fault();
  return {};
}

/// Checks all that the constructor was given, and moves the start inside the constraint.
template <class Space>
Diagnosis check_input(Space& space, const auto& rule, const auto& training) {
  const Diagnosis fault = first_fault(space, rule, training);
  const bool here = fault.status != Status::running;
  if (space.execution.any(here)) {
    return here ? fault : Diagnosis{Status::invalid_input, fault_elsewhere};
  }
  if constexpr (Space::template has<Role::constraint>) space.constraint.enter(space);
  return {};
}

template <class Space>
void propose_start(Space& space) {
  copy(space.execution, space.trial, space.position);
  fill(space.execution, space.trial_gradient, std::bit_cast<float>(unwritten_bits));
}

/// Takes in the first value and gradient, and says why no run can begin from them.
template <class Space>
Diagnosis accept_start(Space& space) {
  const bool finite = space.inspect_trial();
  space.accept_trial();
  if (finite) return {};
  if (!std::isfinite(space.value)) {
    return {Status::bad_start, "The loss is not finite at the start: start inside its domain."};
  }
  const Index entry = first_non_finite(space.gradient);
  const float first = entry >= 0 ? static_cast<float>(space.gradient.data()[entry]) : 0;
  if (space.execution.any(std::bit_cast<std::uint32_t>(first) << 1U == unwritten_bits << 1U)) {
    return {Status::gradient_not_written, {}, entry};
  }
  return {Status::bad_start,
          "The gradient is not finite at the start: move the start off the singular point.", entry};
}

}  // namespace hamopt::detail
