#pragma once

#include "../core/concepts.hpp"
#include "pack.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace hamopt {

/// What a kernel gathers: sums, and maxima of non-negative numbers.
template <class T, int Sums, int Maxima = 0>
struct Reduction {
  using Number = T;

  std::array<T, Sums> sum{};
  std::array<T, Maxima> max{};

  /// `other` may hold packs, whose lanes are folded.
  template <class Other>
  HAMOPT_INLINE void merge(const Reduction<Other, Sums, Maxima>& other) {
    constexpr bool fold = !std::is_same_v<T, Other>;
    HAMOPT_UNROLL
    for (int i = 0; i < Sums; ++i) {
      if constexpr (fold) {
        sum[i] += simd::sum_of_lanes(other.sum[i]);
      } else {
        sum[i] += other.sum[i];
      }
    }
    HAMOPT_UNROLL
    for (int i = 0; i < Maxima; ++i) {
      if constexpr (fold) {
        max[i] = detail::maximum(max[i], simd::maximum_of_lanes(other.max[i]));
      } else {
        max[i] = detail::maximum(max[i], other.max[i]);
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
concept ExecutionPolicy = requires(const E& policy, Reduction<double, 1> (*work)(Index, Index)) {
  { policy.run(Index{}, work) } -> std::same_as<Reduction<double, 1>>;
};

namespace detail {

/// Each process holds only a part of x, and `run` is `local().run` followed by `all_reduce`.
template <class Execution>
concept IsSharded = Execution::is_sharded;

/// Each process holds all of x.
template <class Execution>
concept IsReplicated = Execution::is_replicated;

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
  Reduction<T, 1> totals{{number}};
  if constexpr (IsSharded<Execution>) execution.all_reduce(totals);
  return totals.sum[0];
}

/// The sum of what `share()` returns on each shard. If that throws on one process, all throw.
template <std::floating_point T, class Execution>
T sum_of_shares(const Execution& execution, const auto& share) {
  Reduction<T, 2> value_and_failures;
  const auto work = [&] { value_and_failures.sum[0] = static_cast<T>(share()); };
  if constexpr (IsSharded<Execution>) {
    const auto failure = execution.attempt(work);
    value_and_failures.sum[1] = failure ? 1 : 0;
    execution.all_reduce(value_and_failures);
    if (value_and_failures.sum[1] > 0) execution.rethrow(failure);
  } else {
    static_cast<void>(execution.any_of([&] {
      work();
      return false;
    }));
  }
  return value_and_failures.sum[0];
}

}  // namespace detail

/// Runs on the calling thread.
struct Serial {
  /// Whether `condition` holds anywhere in the run.
  [[nodiscard]] static bool any(bool condition) { return condition; }
  /// The same for what `predicate()` returns. If that throws on one process, all throw.
  [[nodiscard]] static bool any_of(const auto& predicate) { return predicate(); }
  /// Whether every process holds this number.
  [[nodiscard]] static bool same(double /*number*/) { return true; }
  [[nodiscard]] static double sum(double number) { return number; }
  /// This process, and how many there are.
  [[nodiscard]] static std::pair<int, int> place() { return {0, 1}; }
  /// Calls `work(begin, end)` on each block and merges the totals in the order of the blocks.
  template <std::invocable<Index, Index> Work>
  HAMOPT_INLINE auto run(Index size, const Work& work) const {
    const Index length = block_length(size);
    decltype(work(0, 0)) totals;
    Index begin = 0;
    do {
      const Index end = detail::minimum(begin + length, size);
      totals.merge(work(begin, end));
      begin = end;
    } while (begin < size);
    return totals;
  }
};

}  // namespace hamopt
