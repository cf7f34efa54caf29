#pragma once

#include "../core/status.hpp"
#include "../rule/workspace.hpp"

#include <cmath>
#include <string_view>

namespace hamopt::detail {

inline constexpr const char* fault_elsewhere = "Another rank was given bad input: see its message.";

/// Whether ranks that should each hold all of this array hold different ones.
template <class Execution, class Vector>
bool replicas_differ([[maybe_unused]] const Execution& execution,
                     [[maybe_unused]] const Vector& a) {
  if constexpr (IsReplicated<Execution>) return !execution.same(fingerprint(a));
  return false;
}

template <class Space>
Diagnosis first_fault(const Space& space, const auto& rule, const auto& pipeline) {
  if (space.size == 0) return {Status::invalid_input, "The start is empty."};
  if (!std::isfinite(max_norm(local_part(space.execution), space.position))) {
    return {Status::invalid_input, "The start holds a NaN or an infinity.",
            first_non_finite(space.position)};
  }
  std::string_view fault = rule.fault(space);
  if (fault.empty()) fault = pipeline.fault();
  constexpr bool needs_step =
      Space::template has_any<Role::step_schedule, Role::damping_schedule, Role::clip>;
  if (rule.tunes_itself() && (needs_step || pipeline.batches.are_noisy())) {
    fault = "Minibatches, schedules and Clip need a given step.";
  }
  if constexpr (Space::template has<Role::max_move>) {
    if (!is_positive<typename Space::Scalar>(space.max_move.length)) {
      fault = "MaxMove's length must be positive and finite.";
    }
  }
  return fault.empty() ? space.geometry.fault() : Diagnosis{Status::invalid_input, fault};
}

/// Checks all that the constructor was given, and moves the start inside the constraint.
template <class Space>
Diagnosis check_input(Space& space, const auto& rule, const auto& pipeline) {
  const Diagnosis fault = first_fault(space, rule, pipeline);
  const bool here = fault.status != Status::running;
  if (space.execution.any(here)) {
    return here ? fault : Diagnosis{Status::invalid_input, fault_elsewhere};
  }
  space.geometry.project_start(space);
  if (replicas_differ(space.execution, space.position)) {
    return {Status::invalid_input,
            "Replicated ranks were given different starts: broadcast one, or seed them alike."};
  }
  return {};
}

}  // namespace hamopt::detail
