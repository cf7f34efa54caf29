#pragma once

#include "../execution/serial.hpp"
#include "communicator.hpp"

#include <array>
#include <cmath>
#include <exception>
#include <stdexcept>
#include <utility>

namespace hamopt {
namespace detail {

/// What the other ranks throw. By then, all ranks know of the failure.
struct FailureElsewhere : std::runtime_error {
  FailureElsewhere() : std::runtime_error("An exception was thrown on another rank.") {}
};

/// What the ranks of a run agree on, however x is spread over them.
template <ExecutionPolicy Local, bool Shards>
class Ranks {
 public:
  static constexpr bool is_sharded = Shards;
  static constexpr bool is_replicated = !Shards;

  Ranks(MPI_Comm communicator, Local local)
      : communicator_(communicator), local_(std::move(local)), count_(communicator) {}

  [[nodiscard]] bool any(bool condition) const {
    const float highest = highest_vote(condition ? yes : no);
    if (highest == thrown) throw FailureElsewhere();
    return highest == yes;
  }

  [[nodiscard]] bool any_of(const auto& predicate) const {
    bool condition = false;
    const std::exception_ptr failure = attempt([&] { condition = predicate(); });
    if (!failure) return any(condition);
    static_cast<void>(highest_vote(thrown));
    std::rethrow_exception(failure);
  }

  /// Calls a user's code, and returns what it throws.
  [[nodiscard]] std::exception_ptr attempt(const auto& work) const {
    const Caller caller(communicator_, Shards);
    try {
      work();
    } catch (const FailureElsewhere&) {
      throw;
    } catch (...) {
      return std::current_exception();
    }
    return nullptr;
  }

  /// For all ranks to call, once they know that one of them has failed.
  [[noreturn]] static void rethrow(const std::exception_ptr& own) {
    if (own) std::rethrow_exception(own);
    throw std::runtime_error(FailureElsewhere().what());
  }

  /// Whether all ranks hold this number.
  [[nodiscard]] bool same(double number) const {
    std::array range = {number, -number};
    detail::all_reduce(range.data(), 2, MPI_MAX, communicator_);
    return range[0] == -range[1];
  }

  [[nodiscard]] double sum(double number) const {
    detail::all_reduce(&number, 1, MPI_SUM, communicator_);
    return number;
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
  static constexpr float no = 0;
  static constexpr float yes = 1;
  static constexpr float thrown = 2;

  [[nodiscard]] float highest_vote(float vote) const {
    detail::all_reduce(&vote, 1, MPI_MAX, communicator_);
    return vote;
  }

  MPI_Comm communicator_;
  Local local_;
  GroupCount count_;
};

}  // namespace detail

/// Each rank holds all of x, and the ranks agree on faults, time limits and observers. It goes with
/// `summed_over_ranks`.
template <ExecutionPolicy Local = Serial>
struct Replicated : detail::Ranks<Local, false> {
  explicit Replicated(MPI_Comm communicator = MPI_COMM_WORLD, Local local = Local())
      : detail::Ranks<Local, false>(communicator, std::move(local)) {}

  template <std::invocable<Index, Index> Work>
  auto run(Index size, const Work& work) const {
    return this->local().run(size, work);
  }
};

/// Each rank holds a shard of x, of any size, even none. Its loss writes that shard of the
/// gradient, and returns its own share of f.
template <ExecutionPolicy Local = Serial>
struct Sharded : detail::Ranks<Local, true> {
  explicit Sharded(MPI_Comm communicator = MPI_COMM_WORLD, Local local = Local())
      : detail::Ranks<Local, true>(communicator, std::move(local)) {}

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

}  // namespace hamopt
