#pragma once

#include "../core/concepts.hpp"
#include "pack.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace hamopt {

/// What a kernel gathers: sums, and peaks (maxima of non-negative numbers).
template <class T, int Sums, int Peaks = 0>
struct Tally {
  using Number = T;

  std::array<T, Sums> sum{};
  std::array<T, Peaks> peak{};

  /// `other` may hold packs, whose lanes are folded.
  template <class Other>
  HAMOPT_INLINE void merge(const Tally<Other, Sums, Peaks>& other) {
    constexpr bool fold = !std::is_same_v<T, Other>;
#pragma GCC unroll 16
    for (int i = 0; i < Sums; ++i) {
      if constexpr (fold) {
        sum[i] += simd::total(other.sum[i]);
      } else {
        sum[i] += other.sum[i];
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < Peaks; ++i) {
      if constexpr (fold) {
        peak[i] = simd::max(peak[i], simd::highest(other.peak[i]));
      } else {
        peak[i] = simd::max(peak[i], other.peak[i]);
      }
    }
  }
};

inline constexpr Index most_blocks = 256;

/// The length of the blocks into which `size` variables are cut. It depends on `size` alone, so
/// whoever runs the blocks, the sums have the same bits.
constexpr Index block_length(Index size) {
  constexpr Index unit = 8192;

  return size < unit * most_blocks ? unit : unit * (size / (unit * most_blocks) + 1);
}

/// An execution policy: the only way in which methods touch vectors.
template <class E>
concept ExecutionPolicy = requires(const E& policy, Tally<double, 1> (*work)(Index, Index)) {
  { policy.run(Index{}, work) } -> std::same_as<Tally<double, 1>>;
};

namespace detail {

/// Each process holds only a part of x, and `run` is `local().run` followed by `combine`.
template <class Execution>
concept IsSharded = Execution::is_sharded;

template <class Execution>
const auto& local_part(const Execution& execution) {
  if constexpr (IsSharded<Execution>) {
    return execution.local();
  } else {
    return execution;
  }
}

/// The sum of each shard's number.
template <class Execution, std::floating_point T>
T sum_of_shards([[maybe_unused]] const Execution& execution, T number) {
  Tally<T, 1> tally{{number}};
  if constexpr (IsSharded<Execution>) execution.combine(tally);
  return tally.sum[0];
}

}  // namespace detail

/// Runs on the calling thread.
struct Serial {
  /// Whether `condition` holds anywhere in the run.
  [[nodiscard]] static bool any(bool condition) { return condition; }
  /// Whether every process holds this number.
  [[nodiscard]] static bool same(double /*number*/) { return true; }
  /// This process, and how many there are.
  [[nodiscard]] static std::pair<int, int> place() { return {0, 1}; }
  /// Calls `work(begin, end)` on each block and merges the tallies in the order of the blocks.
  template <std::invocable<Index, Index> Work>
  HAMOPT_INLINE auto run(Index size, const Work& work) const {
    const Index length = block_length(size);
    decltype(work(0, 0)) tally;
    Index begin = 0;
    do {
      const Index end = std::min(begin + length, size);
      tally.merge(work(begin, end));
      begin = end;
    } while (__builtin_expect(begin < size, 0));
    return tally;
  }
};

}  // namespace hamopt
