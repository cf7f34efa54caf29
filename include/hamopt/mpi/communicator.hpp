#pragma once

#include "../core/concepts.hpp"
#include "../core/numbers.hpp"

#include <mpi.h>

#include <atomic>
#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

namespace hamopt::detail {

template <std::floating_point T>
void all_reduce(T* numbers, Index count, MPI_Op operation, MPI_Comm communicator) {
  MPI_Datatype type = std::is_same_v<T, float>
                          ? MPI_FLOAT
                          : (std::is_same_v<T, double> ? MPI_DOUBLE : MPI_LONG_DOUBLE);
  constexpr Index most = Index{1} << 30U;  // A count is an int.
  for (Index done = 0; done < count; done += most) {
    MPI_Allreduce(MPI_IN_PLACE, numbers + done, static_cast<int>(minimum(count - done, most)), type,
                  operation, communicator);
  }
}

inline bool have_same_ranks(MPI_Comm a, MPI_Comm b) {
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(a, b, &likeness);
  return likeness != MPI_UNEQUAL;
}

/// While one exists, a loss that is called on this thread can see over which ranks its optimizer
/// runs.
class Caller {
 public:
  Caller(MPI_Comm its_communicator, bool sharded)
      : communicator(its_communicator), is_sharded(sharded), outer_(std::exchange(current, this)) {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { current = outer_; }

  static inline thread_local const Caller* current = nullptr;
  MPI_Comm communicator;
  bool is_sharded;

 private:
  const Caller* outer_;
};

/// Counts the execution policies that were given a communicator other than the world. While there
/// is one, the world is no safe guess for a loss that has no Caller.
class GroupCount {
 public:
  explicit GroupCount(MPI_Comm communicator) : share_(communicator != MPI_COMM_WORLD ? 1 : 0) {
    alive += share_;
  }
  GroupCount(const GroupCount& other) : share_(other.share_) { alive += share_; }
  GroupCount& operator=(GroupCount other) {
    std::swap(share_, other.share_);
    return *this;
  }
  ~GroupCount() { alive -= share_; }

  static inline std::atomic<int> alive = 0;

 private:
  int share_;
};

}  // namespace hamopt::detail
