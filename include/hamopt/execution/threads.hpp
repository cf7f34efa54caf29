#pragma once

#include "serial.hpp"

#include <algorithm>
#include <array>
#include <new>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace hamopt {

/// Shares the blocks among OpenMP threads. The sums are merged in the order of the blocks, so the
/// bits are the same for any count. Without -fopenmp it runs on one thread.
struct Threads : Serial {
  explicit Threads(int count = 0) : count_(count) {}

  template <std::invocable<Index, Index> Work>
  HAMOPT_INLINE auto run(Index size, const Work& work) const {
    // A short pass is over before a thread wakes.
    return size < 4 * block_length(0) ? Serial::run(size, work) : share(size, work);
  }

 private:
  template <class Work>
  HAMOPT_NOINLINE HAMOPT_FLATTEN auto share(Index size, const Work& work) const {
    using Sums = decltype(work(0, 0));
    union Slot {
      Slot() {}  // Left uninitialised.
      Sums sums;
    };
    std::array<Slot, most_blocks> slots;
    const Index length = block_length(size);
    const Index blocks = (size - 1) / length + 1;
#if defined(_OPENMP)
#pragma omp parallel for schedule(static) num_threads(count_ > 0 ? count_ : omp_get_max_threads())
#endif
    for (Index block = 0; block < blocks; ++block) {
      new (&slots[block].sums)
          Sums(work(block * length, detail::minimum((block + 1) * length, size)));
    }
    Sums total;
    for (Index block = 0; block < blocks; ++block) total.merge(slots[block].sums);
    return total;
  }

  [[maybe_unused]] int count_;  // 0 leaves it to OpenMP.
};

}  // namespace hamopt
