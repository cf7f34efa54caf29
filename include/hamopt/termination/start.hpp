#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// A NaN whose payload survives widening. It fills the gradient before the first call to the loss.
inline constexpr std::uint32_t unwritten_bits = 0x7fea5a5a;

/// Why no run can begin from the value and gradient at the position, if none can.
template <class Space>
Diagnosis diagnose_start(const Space& space) {
  if (!std::isfinite(space.value)) {
    return {Status::bad_start, "The loss is not finite at the start: start inside its domain."};
  }
  if (std::isfinite(space.gradient_norm)) return {};
  const Index entry = first_non_finite(space.gradient);
  const float first = entry >= 0 ? static_cast<float>(space.gradient.data()[entry]) : 0;
  if (space.execution.any(std::bit_cast<std::uint32_t>(first) << 1U == unwritten_bits << 1U)) {
    return {Status::gradient_not_written, {}, entry};
  }
  return {Status::bad_start,
          "The gradient is not finite at the start: move the start off the singular point.", entry};
}

}  // namespace hamopt::detail
