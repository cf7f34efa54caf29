#pragma once

#include <Eigen/Core>

#include <cmath>
#include <concepts>
#include <cstring>
#include <type_traits>

/// A pack is one SIMD register of numbers, as a compiler vector type. Kernels are generic lambdas
/// that take packs or plain numbers alike; the functions here work on both.
namespace hamopt::simd {

#if defined(__AVX__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif

template <class T>
inline constexpr int lanes = std::is_same_v<T, long double> ? 1 : register_bytes / int{sizeof(T)};

template <class T, int Lanes>
struct PackOf {
  using Type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};
template <class T>
struct PackOf<T, 1> {
  using Type = T;
};
template <class T, int Lanes = lanes<T>>
using Pack = typename PackOf<T, Lanes>::Type;

template <class P>
concept Packed = !std::floating_point<P> && requires(P pack) {
  pack[0];
};

template <Packed P>
using LaneOf = std::remove_cvref_t<decltype(std::declval<P>()[0])>;

template <Packed P>
inline constexpr int lanes_of = sizeof(P) / sizeof(LaneOf<P>);

template <int Lanes, class T>
[[gnu::always_inline]] inline Pack<T, Lanes> load(const T* from) {
  Pack<T, Lanes> pack;
  std::memcpy(&pack, from, sizeof pack);
  return pack;
}

template <class T, class P>
[[gnu::always_inline]] inline void store(T* to, const P& pack) {
  // A typed store: memcpy might alias anything, and would force reloads in the loop around it.
  using Unaligned [[gnu::aligned(alignof(T))]] = P;
  *reinterpret_cast<Unaligned*>(to) = pack;
}

template <class P>
P max(P a, P b) {
  return a > b ? a : b;
}

template <class P>
P min(P a, P b) {
  return a < b ? a : b;
}

template <class P>
P abs(P a) {
  return max(a, -a);
}

/// `size` with the sign of `model`, and zero where `model` is zero.
template <class P>
P with_sign(P size, P model) {
  return model > 0 ? size : (model < 0 ? -size : model);
}

template <std::floating_point T>
T total(T number) {
  return number;
}

template <Packed P>
auto total(P pack) {
  auto sum = pack[0];
#pragma GCC unroll 8
  for (int i = 1; i < lanes_of<P>; ++i) sum += pack[i];
  return sum;
}

template <std::floating_point T>
T highest(T number) {
  return number;
}

template <Packed P>
auto highest(P pack) {
  auto peak = pack[0];
#pragma GCC unroll 8
  for (int i = 1; i < lanes_of<P>; ++i) peak = max(peak, pack[i]);
  return peak;
}

using std::exp;
using std::log;

/// Applies one of Eigen's vectorised functions to a pack.
template <Packed P, class Function>
P through_eigen(P pack, Function function) {
  Eigen::Array<LaneOf<P>, lanes_of<P>, 1> array;
  store(array.data(), pack);
  array = function(array);
  return load<lanes_of<P>>(array.data());
}

template <Packed P>
P exp(P pack) {
  // Eigen clamps its result to normal numbers; a square underflows as it should.
  const P root = through_eigen(pack / 2, [](const auto& array) { return array.exp(); });
  return root * root;
}

template <Packed P>
P log(P pack) {
  // Eigen takes a subnormal for the smallest normal number, so lift those by 2^64 first.
  using T = LaneOf<P>;
  const auto subnormal = pack < std::numeric_limits<T>::min();
  const P lifted = subnormal ? pack * T(0x1p64) : pack;
  const P result = through_eigen(lifted, [](const auto& array) { return array.log(); });
  return subnormal ? result - std::log(T(0x1p64)) : result;
}

}  // namespace hamopt::simd
