#pragma once

// Runs across MPI ranks. Every rank makes the same calls, takes the same decisions and ends with
// the same status.

#include "hamopt.hpp"

#include <mpi.h>

#include <array>
#include <cmath>
#include <exception>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace hamopt {
namespace detail {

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

}  // namespace detail

/// Each rank holds all of x, and the ranks agree on faults, time limits and observers. It goes with
/// `summed_over_ranks`.
template <ExecutionPolicy Local = Serial>
class Replicated {
 public:
  explicit Replicated(MPI_Comm communicator = MPI_COMM_WORLD, Local local = Local())
      : communicator_(communicator), local_(std::move(local)) {}

  template <std::invocable<Index, Index> Work>
  auto run(Index size, const Work& work) const {
    return local_.run(size, work);
  }

  [[nodiscard]] bool any(bool condition) const {
    float flag = condition ? 1 : 0;
    detail::all_reduce(&flag, 1, MPI_MAX, communicator_);
    return flag > 0;
  }

  /// Whether all ranks hold this number.
  [[nodiscard]] bool same(double number) const {
    std::array range = {number, -number};
    detail::all_reduce(range.data(), 2, MPI_MAX, communicator_);
    return range[0] == -range[1];
  }

  /// This rank, and how many there are.
  [[nodiscard]] std::pair<int, int> place() const {
    std::pair<int, int> place;
    MPI_Comm_rank(communicator_, &place.first);
    MPI_Comm_size(communicator_, &place.second);
    return place;
  }

  [[nodiscard]] const Local& local() const { return local_; }
  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }

 private:
  MPI_Comm communicator_;
  Local local_;
};

/// Each rank holds a shard of x, of any size, even none. Its loss writes that shard of the
/// gradient, and returns its own share of f.
template <ExecutionPolicy Local = Serial>
class Sharded : public Replicated<Local> {
 public:
  static constexpr bool is_sharded = true;

  explicit Sharded(MPI_Comm communicator = MPI_COMM_WORLD, Local local = Local())
      : Replicated<Local>(communicator, std::move(local)) {}

  template <std::invocable<Index, Index> Work>
  auto run(Index size, const Work& work) const {
    auto totals = this->local().run(size, work);
    all_reduce(totals);
    return totals;
  }

  template <class T, int Sums, int Maxima>
  void all_reduce(Reduction<T, Sums, Maxima>& totals) const {
    // A maximum over NaN depends on the order, and so could differ between ranks.
    for (T& entry : totals.max) entry = std::isnan(entry) ? detail::infinity<T> : entry;
    detail::all_reduce(totals.sum.data(), Sums, MPI_SUM, this->communicator());
    detail::all_reduce(totals.max.data(), Maxima, MPI_MAX, this->communicator());
  }
};

/// The sum of each rank's `loss` on its own data, at the same x. If it throws on one rank, or
/// resizes its gradient, all ranks throw.
template <class F>
auto summed_over_ranks(F loss, MPI_Comm communicator = MPI_COMM_WORLD) {
  return [ loss = std::move(loss), communicator ]<Parameters Vector>(
      const Vector& x, Vector& gradient) mutable requires Loss<F, Vector> {
    std::array<typename Vector::Scalar, 2> value_and_failures{};
    std::exception_ptr failure;
    try {
      value_and_failures[0] = loss(x, gradient);
      if (!detail::same_shape(gradient, x)) {
        throw std::length_error("The loss changed the size of its gradient.");
      }
    } catch (...) {
      failure = std::current_exception();
      value_and_failures[1] = 1;
      gradient.resizeLike(x);
    }
    detail::all_reduce(value_and_failures.data(), 2, MPI_SUM, communicator);
    if (failure) std::rethrow_exception(failure);
    if (value_and_failures[1] > 0) throw std::runtime_error("The loss failed on another rank.");
    detail::all_reduce(gradient.data(), gradient.size(), MPI_SUM, communicator);
    return value_and_failures[0];
  };
}

}  // namespace hamopt
