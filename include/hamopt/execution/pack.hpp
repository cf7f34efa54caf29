#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <type_traits>

// Kernels must be inlined whole. g++ does that under `flatten`, which `always_inline` would defeat;
// clang's `flatten` reaches only one call deep. Unoptimised, inlining would only slow the build.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define HAMOPT_INLINE [[gnu::always_inline]]
#else
#define HAMOPT_INLINE
#endif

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
HAMOPT_INLINE inline Pack<T, Lanes> load(const T* from) {
  Pack<T, Lanes> pack;
  std::memcpy(&pack, from, sizeof pack);
  return pack;
}

template <class T, class P>
HAMOPT_INLINE inline void store(T* to, const P& pack) {
  // A typed store: memcpy might alias anything, and would force reloads in the loop around it.
  using Unaligned [[gnu::aligned(alignof(T))]] = P;
  *reinterpret_cast<Unaligned*>(to) = pack;
}

/// The same numbers as another type.
template <std::floating_point To, class P>
auto convert(P a) {
  if constexpr (std::floating_point<P>) {
    return static_cast<To>(a);
  } else {
    return __builtin_convertvector(a, Pack<To, lanes_of<P>>);
  }
}

template <class P>
P zero_like(P /*model*/) {
  return P{};
}

template <class P>
P max(P a, P b) {
  return a > b ? a : b;
}

template <class P>
P min(P a, P b) {
  return a < b ? a : b;
}

using std::abs;

template <Packed P>
P abs(P a) {
  using Bits = decltype(a < 0);
  return std::bit_cast<P>(std::bit_cast<Bits>(a) & ~std::bit_cast<Bits>(-P{}));
}

/// `size` with the sign of `model`, and zero where `model` is zero.
template <class P>
P with_sign(P size, P model) {
  return model > 0 ? size : (model < 0 ? -size : model);
}

using std::sqrt;

template <Packed P>
P sqrt(P a) {
  // A loop over std::sqrt is not vectorised, because that may set errno.
#if defined(__AVX__)
  if constexpr (std::is_same_v<P, Pack<double>>) return __builtin_ia32_sqrtpd256(a);
  if constexpr (std::is_same_v<P, Pack<float>>) return __builtin_ia32_sqrtps256(a);
#elif defined(__SSE2__)
  if constexpr (std::is_same_v<P, Pack<double>>) return __builtin_ia32_sqrtpd(a);
  if constexpr (std::is_same_v<P, Pack<float>>) return __builtin_ia32_sqrtps(a);
#endif
  for (int i = 0; i < lanes_of<P>; ++i) a[i] = std::sqrt(a[i]);
  return a;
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

}  // namespace hamopt::simd
