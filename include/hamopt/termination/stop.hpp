#pragma once

#include "../core/numbers.hpp"

#include <cstdint>
#include <limits>

namespace hamopt {

/// When `minimize` ends. Budgets count from the start of the call.
struct Stop {
  std::int64_t max_evaluations = 100'000;
  std::int64_t max_steps = (std::numeric_limits<std::int64_t>::max)();
  double max_seconds = detail::infinity<double>;
  /// If above zero, about how many significant digits of x are wanted. Fewer cost less.
  double digits = 0;
  /// If above zero, it replaces the default test: the run converges once |g| is this small and the
  /// momentum is spent.
  double gradient_tolerance = 0;
  /// The run ends as target_reached once f is this low.
  double target_value = -detail::infinity<double>;
  /// If above zero, it replaces the default test: the run converges once no atom feels more force.
  double max_force = 0;
  /// With Minibatches, the most passes over the data.
  double max_epochs = detail::infinity<double>;
};

}  // namespace hamopt
