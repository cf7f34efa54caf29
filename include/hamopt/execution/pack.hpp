#pragma once

#include "../core/hints.hpp"
#include "../core/numbers.hpp"

#include <Eigen/Core>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>

// The AVX-512 intrinsics of g++ 12 draw these warnings, falsely, wherever they are inlined.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

/// Operators for Eigen's packets, its SIMD registers; no other file names those. A kernel is a
/// generic lambda that takes packs or plain numbers alike, and the functions here work on both.
namespace hamopt::simd {

namespace eigen = Eigen::internal;

template <class T>
using Traits = eigen::packet_traits<T>;

inline constexpr std::size_t widest_pack_bytes = 64;

/// How many numbers a pack holds; 1 if Eigen has no packets for T that a kernel could use.
template <class T>
inline constexpr int lanes =
    Traits<T>::HasDiv&& Traits<T>::HasCmp&& Traits<T>::size * sizeof(T) <= widest_pack_bytes
        ? int{Traits<T>::size}
        : 1;

template <class T>
struct Mask {
  typename Traits<T>::type bits;

  friend Mask operator&&(Mask a, Mask b) { return {eigen::pand(a.bits, b.bits)}; }
  friend Mask operator||(Mask a, Mask b) { return {eigen::por(a.bits, b.bits)}; }
  friend Mask operator!(Mask a) { return {eigen::pandnot(eigen::ptrue(a.bits), a.bits)}; }
  friend Mask operator==(Mask a, Mask b) { return !Mask{eigen::pxor(a.bits, b.bits)}; }
};

template <class T>
struct Packet {
  using Native = typename Traits<T>::type;

  Packet() = default;
  Packet(T number) : native(eigen::pset1<Native>(number)) {}
  explicit Packet(Native packet) requires(lanes<T> > 1) : native(packet) {}

  friend Packet operator-(Packet a) { return Packet(eigen::pnegate(a.native)); }
  friend Packet operator+(Packet a, Packet b) { return Packet(eigen::padd(a.native, b.native)); }
  friend Packet operator-(Packet a, Packet b) { return Packet(eigen::psub(a.native, b.native)); }
  friend Packet operator*(Packet a, Packet b) { return Packet(eigen::pmul(a.native, b.native)); }
  friend Packet operator/(Packet a, Packet b) { return Packet(eigen::pdiv(a.native, b.native)); }
  friend void operator+=(Packet& a, Packet b) { a = a + b; }
  friend void operator-=(Packet& a, Packet b) { a = a - b; }
  friend void operator*=(Packet& a, Packet b) { a = a * b; }

  friend Mask<T> operator<(Packet a, Packet b) { return {eigen::pcmp_lt(a.native, b.native)}; }
  friend Mask<T> operator<=(Packet a, Packet b) { return {eigen::pcmp_le(a.native, b.native)}; }
  friend Mask<T> operator==(Packet a, Packet b) { return {eigen::pcmp_eq(a.native, b.native)}; }
  friend Mask<T> operator>(Packet a, Packet b) { return b < a; }
  friend Mask<T> operator>=(Packet a, Packet b) { return b <= a; }
  friend Mask<T> operator!=(Packet a, Packet b) { return !(a == b); }

  Native native;
};

template <class T, int Lanes = lanes<T>>
using Pack = std::conditional_t<Lanes == 1, T, Packet<T>>;

/// Eigen 3.4 has no packet conversion between float and double at most widths, and compilers make
/// a slow one of the plain loop.
template <int Count, class To, class From>
HAMOPT_INLINE inline void convert(To* to, const From* from) {
#if HAMOPT_HAS_CONVERT_VECTOR
  // Two floats are less than a register, and for them it is the loop that g++ does well.
  if constexpr (Count * sizeof(From) > 2 * sizeof(float)) {
    using Source [[gnu::vector_size(Count * sizeof(From))]] = From;
    using Target [[gnu::vector_size(Count * sizeof(To))]] = To;
    Source source;
    std::memcpy(&source, from, sizeof source);
    const Target target = __builtin_convertvector(source, Target);
    std::memcpy(to, &target, sizeof target);
    return;
  }
#endif
  for (int i = 0; i < Count; ++i) to[i] = static_cast<To>(from[i]);
}

/// Reads a pack of T from an array of any floating-point type.
template <class T, int Lanes = lanes<T>, class Stored>
HAMOPT_INLINE inline Pack<T, Lanes> load(const Stored* from) {
  if constexpr (Lanes == 1) {
    return static_cast<T>(*from);
  } else if constexpr (std::is_same_v<T, Stored>) {
    return Packet<T>(eigen::ploadu<typename Packet<T>::Native>(from));
  } else {
    std::array<T, Lanes> converted;
    convert<Lanes>(converted.data(), from);
    return load<T>(converted.data());
  }
}

template <class Stored, std::floating_point T>
HAMOPT_INLINE inline void store(Stored* to, T number) {
  *to = static_cast<Stored>(number);
}

template <class Stored, class T>
HAMOPT_INLINE inline void store(Stored* to, Packet<T> pack) {
  if constexpr (std::is_same_v<T, Stored>) {
    eigen::pstoreu(to, pack.native);
  } else {
    std::array<T, lanes<T>> numbers;
    store(numbers.data(), pack);
    convert<lanes<T>>(to, numbers.data());
  }
}

/// Applies a function of plain numbers.
template <std::floating_point T>
HAMOPT_INLINE inline T each_lane(T number, const auto& function) {
  return function(number);
}

template <class T>
HAMOPT_INLINE inline Packet<T> each_lane(Packet<T> pack, const auto& function) {
  std::array<T, lanes<T>> numbers;
  store(numbers.data(), pack);
  for (T& number : numbers) number = function(number);
  return load<T>(numbers.data());
}

/// condition ? a : b, lane by lane.
template <class A, class B>
auto select(bool condition, A a, B b) {
  return condition ? a : b;
}

template <class T>
bool any(Mask<T> condition) {
  return eigen::predux_any(condition.bits);
}

template <class T, class A, class B>
Packet<T> select(Mask<T> condition, A a, B b) {
  return Packet<T>(eigen::pselect(condition.bits, Packet<T>(a).native, Packet<T>(b).native));
}

using std::abs, std::exp, std::log, std::sqrt;

template <class T>
Packet<T> abs(Packet<T> a) {
  return Packet<T>(eigen::pabs(a.native));
}

/// Eigen may give zero for the root of a subnormal number, and NaN for that of infinity.
template <class T>
Packet<T> sqrt(Packet<T> a) {
  return Packet<T>(eigen::psqrt(a.native));
}

/// Eigen's need not go below the smallest normal number, in the argument of log or in exp.
template <class T>
Packet<T> log(Packet<T> a) {
  if constexpr (Traits<T>::HasLog) {
    return Packet<T>(eigen::plog(a.native));
  } else {
    return each_lane(a, [](T number) { return std::log(number); });
  }
}

template <class T>
Packet<T> exp(Packet<T> a) {
  if constexpr (Traits<T>::HasExp) {
    return Packet<T>(eigen::pexp(a.native));
  } else {
    return each_lane(a, [](T number) { return std::exp(number); });
  }
}

template <std::floating_point T>
T sum_of_lanes(T number) {
  return number;
}

template <class T>
T sum_of_lanes(Packet<T> pack) {
  return eigen::predux(pack.native);
}

template <std::floating_point T>
T maximum_of_lanes(T number) {
  return number;
}

template <class T>
T maximum_of_lanes(Packet<T> pack) {
  return eigen::predux_max(pack.native);
}

template <class P>
P zero_like(P /*model*/) {
  return P(0);
}

/// `size` with the sign of `model`, and zero where `model` is zero.
template <class P>
P with_sign(P size, P model) {
  return select(model > 0, size, select(model < 0, -size, model));
}

}  // namespace hamopt::simd

namespace hamopt::detail {

/// Whether a NaN comes through depends on the processor.
template <class T>
simd::Packet<T> maximum(simd::Packet<T> a, simd::Packet<T> b) {
  return simd::Packet<T>(simd::eigen::pmax(a.native, b.native));
}

template <class T>
simd::Packet<T> minimum(simd::Packet<T> a, simd::Packet<T> b) {
  return simd::Packet<T>(simd::eigen::pmin(a.native, b.native));
}

}  // namespace hamopt::detail

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
