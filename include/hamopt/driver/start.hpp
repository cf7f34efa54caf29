#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <bit>
#include <cstdint>

namespace hamopt::detail {

/// A NaN whose payload survives widening. It fills the gradient before the first call to the loss.
inline constexpr std::uint32_t unwritten_bits = 0x7fea5a5a;

template <class Space>
Diagnosis check_start(const Space& space) {
  if (space.position.size() == 0) return {Status::invalid_input, "The start is empty."};
  if (std::isfinite(peak_of(space.execution, space.position))) return {};
  return {Status::invalid_input, "The start holds a NaN or an infinity.",
          first_non_finite(space.position)};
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
