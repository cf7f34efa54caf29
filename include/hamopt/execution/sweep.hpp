#pragma once

#include "pack.hpp"
#include "serial.hpp"

#include <type_traits>
#include <utility>

namespace hamopt {
namespace detail {

/// One pack of an array, loaded on construction and, unless it is const, stored on destruction.
template <class Scalar, int Lanes, class T>
struct Chunk {
  HAMOPT_INLINE explicit Chunk(T* where) : at(where), pack(simd::load<Scalar, Lanes>(where)) {}
  HAMOPT_INLINE ~Chunk() {
    if constexpr (!std::is_const_v<T>) simd::store(at, pack);
  }
  HAMOPT_INLINE auto& get() {
    if constexpr (std::is_const_v<T>) {
      return std::as_const(pack);
    } else {
      return pack;
    }
  }

  T* at;
  simd::Pack<Scalar, Lanes> pack;
};

template <class Scalar, int Lanes, class Kernel, class Totals, class... T>
HAMOPT_INLINE inline void apply(const Kernel& kernel, Totals& totals, T*... at) {
  if constexpr (std::is_same_v<Totals, Reduction<typename Totals::Number, 0, 0>>) {
    kernel(Chunk<Scalar, Lanes, T>(at).get()...);
  } else {
    kernel(totals, Chunk<Scalar, Lanes, T>(at).get()...);
  }
}

/// The most entries that an array of this type can have, or Eigen::Dynamic.
template <class Array>
inline constexpr int capacity_of = Eigen::Dynamic;
template <Dense Array>
inline constexpr int capacity_of<Array> = Array::MaxSizeAtCompileTime;

/// The kernel computes in `Scalar`, whatever the arrays hold. Loops that are too wide for arrays of
/// `Capacity` entries are not compiled.
template <class Scalar, int Sums, int Maxima, int Capacity = Eigen::Dynamic, class Kernel,
          class... T>
HAMOPT_INLINE inline auto sweep_block(Index begin, Index end, const Kernel kernel, T*... data) {
  constexpr Index lanes = simd::lanes<Scalar>;
  constexpr auto fits = [](Index count) { return Capacity == Eigen::Dynamic || count <= Capacity; };
  // Separate accumulators hide the latency of an addition, as far as the registers go.
  constexpr int gathered = Sums + Maxima;
  constexpr Index ways = gathered > 4 ? 1 : (gathered > 1 ? 2 : (sizeof...(T) > 1 ? 4 : 8));
  Reduction<Scalar, Sums, Maxima> totals;
  Index i = begin;
  if constexpr (fits(lanes)) {
    if (end - i >= lanes) {
      std::array<Reduction<simd::Pack<Scalar>, Sums, Maxima>, ways> wide;
      if constexpr (ways > 1 && fits(ways * lanes)) {
        if (end - i >= ways * lanes) {
          for (; end - i >= ways * lanes; i += ways * lanes) {
            HAMOPT_UNROLL
            for (Index way = 0; way < ways; ++way) {
              apply<Scalar, lanes>(kernel, wide[way], data + i + way * lanes...);
            }
          }
          HAMOPT_UNROLL
          for (Index way = 1; way < ways; ++way) wide[0].merge(wide[way]);
        }
      }
      for (; end - i >= lanes; i += lanes) {
        apply<Scalar, lanes>(kernel, wide[0], data + i...);
        HAMOPT_KEEP_LOOP_PLAIN;
      }
      totals.merge(wide[0]);
    }
  }
  constexpr Index longest_tail = fits(lanes) ? lanes - 1 : Capacity;
  for (Index k = 0; k < longest_tail && i + k < end; ++k) {
    apply<Scalar, 1>(kernel, totals, data + i + k...);
    HAMOPT_KEEP_LOOP_PLAIN;
  }
  return totals;
}

}  // namespace detail

/// One fused, vectorised pass over arrays of one size and layout. `kernel(chunks...)` gets a chunk
/// of each, after a Reduction if it gathers any sums or maxima; those of non-const arrays are
/// stored back. All are loaded before any is stored, so an output may also be an input.
template <int Sums = 0, int Maxima = 0, ExecutionPolicy Execution, class Kernel, class First,
          class... Rest>
HAMOPT_FLATTEN inline auto sweep(const Execution& execution, const Kernel& kernel, First& first,
                                 Rest&... rest) {
  return execution.run(first.size(), [&](Index begin, Index end) {
    return detail::sweep_block<typename First::Scalar, Sums, Maxima, detail::capacity_of<First>>(
        begin, end, kernel, first.data(), rest.data()...);
  });
}

/// Calls `visit(totals, i)` for each index: for rare passes, which may branch.
template <class Scalar, int Sums = 0, int Maxima = 0, ExecutionPolicy Execution, class Visit>
auto visit_each(const Execution& execution, Index size, const Visit& visit) {
  return execution.run(size, [&](Index begin, Index end) {
    Reduction<Scalar, Sums, Maxima> totals;
    for (Index i = begin; i < end; ++i) visit(totals, i);
    return totals;
  });
}

}  // namespace hamopt
