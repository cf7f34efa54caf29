#pragma once

#include "pack.hpp"
#include "serial.hpp"

#include <type_traits>
#include <utility>

namespace hamopt {
namespace detail {

/// One pack of an array, loaded on construction and, unless it is const, stored on destruction.
template <int Lanes, class T>
struct Chunk {
  HAMOPT_INLINE explicit Chunk(T* where) : at(where), pack(simd::load<Lanes>(where)) {}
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
  simd::Pack<std::remove_const_t<T>, Lanes> pack;
};

template <int Lanes, class Kernel, class Gathered, class... T>
HAMOPT_INLINE inline void apply(const Kernel& kernel, Gathered& tally, T*... at) {
  if constexpr (std::is_same_v<Gathered, Tally<typename Gathered::Number, 0, 0>>) {
    kernel(Chunk<Lanes, T>(at).get()...);
  } else {
    kernel(tally, Chunk<Lanes, T>(at).get()...);
  }
}

/// Stops the compiler from vectorising a short tail, whose set-up would cost more than its work.
HAMOPT_INLINE inline void keep_loop_plain() { asm volatile(""); }

template <class Scalar, int Sums, int Peaks, class Kernel, class... T>
HAMOPT_INLINE inline auto sweep_block(Index begin, Index end, const Kernel kernel, T*... data) {
  constexpr int lanes = simd::lanes<Scalar>;
  // Separate accumulators hide the latency of an addition, as far as the registers go.
  constexpr int gathered = Sums + Peaks;
  constexpr int ways = gathered > 4 ? 1 : (gathered > 1 ? 2 : (sizeof...(T) > 1 ? 4 : 8));
  Tally<Scalar, Sums, Peaks> tally;
  std::array<Tally<simd::Pack<Scalar>, Sums, Peaks>, ways> wide;
  Index i = begin;
  if constexpr (ways > 1) {
    if (end - i >= Index{ways} * lanes) {
      for (; end - i >= Index{ways} * lanes; i += Index{ways} * lanes) {
#pragma GCC unroll 8
        for (Index way = 0; way < ways; ++way) {
          apply<lanes>(kernel, wide[way], data + i + way * lanes...);
        }
      }
#pragma GCC unroll 8
      for (int way = 1; way < ways; ++way) wide[0].merge(wide[way]);
    }
  }
  for (; end - i >= lanes; i += lanes) {
    apply<lanes>(kernel, wide[0], data + i...);
    keep_loop_plain();
  }
  for (; i < end; ++i) {
    apply<1>(kernel, tally, data + i...);
    keep_loop_plain();
  }
  tally.merge(wide[0]);
  return tally;
}

}  // namespace detail

/// One fused, vectorised pass over arrays of one size and layout. `kernel(chunks...)` gets a chunk
/// of each, after a Tally if it gathers any sums or peaks; those of non-const arrays are stored
/// back. All are loaded before any is stored, so an output may also be an input.
template <int Sums = 0, int Peaks = 0, ExecutionPolicy Execution, class Kernel, class First,
          class... Rest>
[[gnu::flatten]] inline auto sweep(const Execution& execution, const Kernel& kernel, First& first,
                                   Rest&... rest) {
  return execution.run(first.size(), [&](Index begin, Index end) {
    return detail::sweep_block<typename First::Scalar, Sums, Peaks>(begin, end, kernel,
                                                                    first.data(), rest.data()...);
  });
}

/// Calls `visit(tally, i)` for each index: for rare passes, which may branch.
template <class Scalar, int Sums = 0, int Peaks = 0, ExecutionPolicy Execution, class Visit>
auto visit_each(const Execution& execution, Index size, const Visit& visit) {
  return execution.run(size, [&](Index begin, Index end) {
    Tally<Scalar, Sums, Peaks> tally;
    for (Index i = begin; i < end; ++i) visit(tally, i);
    return tally;
  });
}

}  // namespace hamopt
