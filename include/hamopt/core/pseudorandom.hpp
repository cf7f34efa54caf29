#pragma once

#include "concepts.hpp"
#include "numbers.hpp"

#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Scrambles 64 bits, so that neighbouring inputs give unrelated outputs.
constexpr std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 32U)) * 0xd6e8feb86659fd93U;
  return bits ^ (bits >> 32U);
}

/// A repeatable number of random sign and of size 1/2 to 1. Checkpoints depend on its values.
template <std::floating_point T>
T pseudorandom(Index index, int pattern) {
  const auto bits = mixed(static_cast<std::uint64_t>(index) * 1021 + pattern);
  const T uniform = T(static_cast<std::int32_t>(bits >> 32U)) * T(0x1p-32);
  return uniform + std::copysign(T(0.5), uniform);
}

}  // namespace hamopt::detail
