#pragma once

#include "sweep.hpp"

#include <algorithm>
#include <array>

/// Products with a few long columns, on a range that is whole packs.
namespace hamopt::detail {

/// Calls `work(begin, end)` on pieces short enough for a vector to stay in the first cache.
template <class Work>
HAMOPT_INLINE inline void for_each_tile(Index begin, Index end, const Work& work) {
  constexpr Index tile = 1024;
  for (; begin < end; begin += tile) work(begin, minimum(begin + tile, end));
}

/// Sets `totals` to what `work(totals, begin, end)` adds up over all tiles.
template <class Execution, class T, int Sums, class Work>
HAMOPT_INLINE inline void reduce_tiles(const Execution& execution, Reduction<T, Sums>& totals,
                                       Index size, const Work& work) {
  const auto add = [&](Reduction<T, Sums>& part, Index first, Index last) {
    for_each_tile(first, last, [&](Index begin, Index end) { work(part, begin, end); });
  };
  // Many sums come of many columns, which are short: blocks would cost more than they share out.
  constexpr int most_sums_in_blocks = 24;
  if constexpr (Sums > most_sums_in_blocks && !IsSharded<Execution>) {
    totals = {};
    add(totals, 0, size);
  } else {
    totals = execution.run(size, [&](Index first, Index last) {
      Reduction<T, Sums> part;
      add(part, first, last);
      return part;
    });
  }
}

/// sums[j] += <columns[j], v>, for j < count.
template <class H, class T>
HAMOPT_INLINE inline void add_products(T* sums, const H* const* columns, int count, const H* v,
                                       Index begin, Index end) {
  constexpr int lanes = simd::lanes<H>;
  const auto group = [&]<int Width>(int first) {
    std::array<simd::Pack<H>, Width> even{};
    std::array<simd::Pack<H>, Width> odd{};
    const auto add = [&](auto& partial, Index i) {
      const auto entry = simd::load<H>(v + i);
      HAMOPT_UNROLL
      for (int j = 0; j < Width; ++j) {
        partial[j] += entry * simd::load<H>(columns[first + j] + i);
      }
    };
    Index i = begin;
    for (; i + lanes < end; i += Index{2} * lanes) add(even, i), add(odd, i + lanes);
    if (i < end) add(even, i);
    HAMOPT_UNROLL
    for (int j = 0; j < Width; ++j) sums[first + j] += simd::sum_of_lanes(even[j] + odd[j]);
  };
  int first = 0;
  for (; first + 3 <= count; first += 3) group.template operator()<3>(first);
  for (; first < count; ++first) group.template operator()<1>(first);
}

/// out = finish(i, scale v + the sum of weights[j] columns[j]), where `out` may be `v`.
template <class H, class Finish>
HAMOPT_INLINE inline void add_columns(H* out, H scale, const H* v, const H* weights,
                                      const H* const* columns, int count, Index begin, Index end,
                                      const Finish& finish) {
  constexpr int lanes = simd::lanes<H>;
  const auto strip = [&]<int Packs>(Index i) {
    std::array<simd::Pack<H>, Packs> sum;
    HAMOPT_UNROLL
    for (Index k = 0; k < Packs; ++k) sum[k] = scale * simd::load<H>(v + i + k * lanes);
    for (int j = 0; j < count; ++j) {
      HAMOPT_UNROLL
      for (Index k = 0; k < Packs; ++k) {
        sum[k] += weights[j] * simd::load<H>(columns[j] + i + k * lanes);
      }
    }
    HAMOPT_UNROLL
    for (Index k = 0; k < Packs; ++k) {
      simd::store(out + i + k * lanes, finish(i + k * lanes, sum[k]));
    }
  };
  Index i = begin;
  for (; i + Index{4} * lanes <= end; i += Index{4} * lanes) strip.template operator()<4>(i);
  for (; i < end; i += lanes) strip.template operator()<1>(i);
}

}  // namespace hamopt::detail
