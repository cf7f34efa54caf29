#pragma once

#include "pack.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

/// exp2 and log2 on packs, good to a few units in the last place. Eigen's exp and log take twice as
/// long inside a fused kernel, and lose subnormal numbers.
namespace hamopt::simd {

using std::exp2;
using std::log2;

template <Packed P>
struct Encoding {
  using T = LaneOf<P>;
  using Word = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  using Words = Pack<Word, lanes_of<P>>;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  /// From here to twice as much, the last bits of a number are its integer part.
  static constexpr T integers = T(Word{1} << fraction_bits);
};

/// The sum of c[k] z^k by Estrin's scheme, whose chain of dependent operations is short.
template <class P, class C, std::size_t Terms>
HAMOPT_INLINE inline P polynomial(P z, const std::array<C, Terms>& c) {
  if constexpr (Terms == 1) {
    return c[0];
  } else {
    std::array<P, (Terms + 1) / 2> pairs;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Terms; k += 2) {
      pairs[k / 2] = k + 1 < Terms ? c[k] + c[std::min(k + 1, Terms - 1)] * z : c[k] - P{};
    }
    return polynomial(z * z, pairs);
  }
}

/// For x > 0. Zero gives a large negative number, and infinity NaN.
template <Packed P>
HAMOPT_INLINE inline P log2(P x) {
  using E = Encoding<P>;
  using T = typename E::T;
  using Word = typename E::Word;
  // log2(m) = 2 atanh(s) / ln 2 with s = (m - 1) / (m + 1), for m within a factor sqrt(2) of 1.
  static constexpr auto series = [] {
    std::array<T, sizeof(T) == 8 ? 10 : 5> c{};
    for (std::size_t k = 0; k < c.size(); ++k) c[k] = 2 * std::numbers::log2e_v<T> / T(2 * k + 1);
    return c;
  }();
  constexpr auto root_half = std::bit_cast<Word>(std::numbers::sqrt2_v<T> / 2);
  const auto subnormal = x < std::numeric_limits<T>::min();
  const P lifted = subnormal ? x * T(0x1p64) : x;
  const auto bits =
      std::bit_cast<typename E::Words>(lifted) + (std::bit_cast<Word>(T(1)) - root_half);
  const P m = std::bit_cast<P>((bits & ((Word{1} << E::fraction_bits) - 1)) + root_half);
  const P biased = std::bit_cast<P>((bits >> E::fraction_bits) | std::bit_cast<Word>(E::integers));
  const P exponent = biased - (E::integers + E::bias) + (subnormal ? x - 64 : x * 0);
  const P s = (m - 1) / (m + 1);
  return exponent + s * polynomial(s * s, series);
}

template <Packed P>
HAMOPT_INLINE inline P exp2(P x) {
  using E = Encoding<P>;
  using T = typename E::T;
  static constexpr auto series = [] {
    std::array<T, sizeof(T) == 8 ? 14 : 8> c{1};
    for (std::size_t k = 1; k < c.size(); ++k) c[k] = c[k - 1] * std::numbers::ln2_v<T> / T(k);
    return c;
  }();
  // 2^x = 2^r 2^h 2^(n - h), with n and h the integers nearest x and x / 2. Two factors let it
  // overflow and underflow as it should.
  constexpr T shift = T(1.5) * E::integers;
  const auto power_of_two = [](P shifted) {
    return std::bit_cast<P>((std::bit_cast<typename E::Words>(shifted) + E::bias)
                            << E::fraction_bits);
  };
  const P limit = P{} + T(2 * E::bias - 4);
  const P bounded = min(limit, max(-limit, x));
  const P n = (bounded + shift) - shift;
  const P h = bounded * T(0.5) + shift;
  return polynomial(bounded - n, series) * power_of_two(h) * power_of_two(n - (h - shift) + shift);
}

}  // namespace hamopt::simd
