#pragma once

#include "../core/numbers.hpp"
#include "../execution/serial.hpp"

#include <algorithm>
#include <utility>

namespace hamopt::detail {

/// Adds up the shards' shares of the value, and tells all of them if the loss has thrown on one.
/// A message between ranks costs more than what it carries, so the sum can be left to travel with
/// the next reduction. Without shards it does nothing.
template <class Execution, std::floating_point T>
class ShardSum {
 public:
  /// This shard's trial point is not finite, so whatever value comes for it counts as NaN.
  void report_overflow(bool overflowed) { overflowed_ = overflowed; }
  void report_exception(bool thrown) { thrown_here_ = thrown; }
  /// The next `adapt` leaves the sum to `all_reduce`.
  void defer() { deferred_ = IsSharded<Execution>; }

  /// Whether the loss threw on any shard, in the evaluation that was last summed.
  [[nodiscard]] bool has_failed() const { return IsSharded<Execution> && thrown_anywhere_; }
  bool take_failure() { return std::exchange(thrown_anywhere_, false); }

  void adapt([[maybe_unused]] auto& space) {
    if constexpr (IsSharded<Execution>) {
      if (overflowed_) space.trial_value = not_a_number<T>;
      Reduction<T, 0> nothing;
      if (!deferred_) sum_with(space, nothing);
    }
  }

  /// Turns this shard's `totals` into those of all.
  template <int Sums>
  void all_reduce([[maybe_unused]] auto& space, [[maybe_unused]] Reduction<T, Sums>& totals) {
    if constexpr (IsSharded<Execution>) {
      if (!std::exchange(deferred_, false)) return space.execution.all_reduce(totals);
      sum_with(space, totals);
    }
  }

  void serialize(auto& archive) { archive.continuation("shard sum", overflowed_); }

 private:
  template <int Sums>
  void sum_with(auto& space, Reduction<T, Sums>& totals) {
    Reduction<T, Sums + 2> message{{space.trial_value, T(std::exchange(thrown_here_, false))}};
    std::copy(totals.sum.begin(), totals.sum.end(), message.sum.begin() + 2);
    space.execution.all_reduce(message);
    std::copy(message.sum.begin() + 2, message.sum.end(), totals.sum.begin());
    space.trial_value = message.sum[0];
    thrown_anywhere_ = message.sum[1] > 0;
    overflowed_ = overflowed_ && thrown_anywhere_;  // The point will be evaluated again.
  }

  bool overflowed_ = false;
  bool deferred_ = false;
  bool thrown_here_ = false;
  bool thrown_anywhere_ = false;
};

}  // namespace hamopt::detail
