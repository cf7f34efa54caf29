#pragma once

#include "../execution/algebra.hpp"

#include <cmath>

namespace hamopt::detail {

/// The level from which a call of `minimize` set out, in case it ends somewhere worse.
template <std::floating_point T>
struct Outset {
  void note(const auto& optimizer) {
    if (!std::isnan(value) || !optimizer.knows_position()) return;
    value = optimizer.value();
    if (optimizer.steps() == 0 && optimizer.start_was_moved()) value = infinity<T>;
    gradient_norm = optimizer.gradient_norm();
  }

  enum class Standing {
    not_better,
    better,        ///< By rounding at the same minimum, or than a point that is no minimum.
    better_basin,  ///< Than the minimum that was found elsewhere.
  };

  template <class Optimizer>
  [[nodiscard]] Standing compare(const typename Optimizer::Vector& start, const Optimizer& last,
                                 bool converged) const {
    if (!(value < last.value())) return Standing::not_better;
    if (!converged) return Standing::better;
    const auto kernel = [](auto& totals, const auto& a, const auto& b) {
      totals.max[0] =
          maximum(totals.max[0], simd::abs(a - b) - std::sqrt(epsilon<T>) * simd::abs(a));
    };
    const bool elsewhere = sweep<0, 1>(last.execution(), kernel, last.position(), start).max[0] > 0;
    if (!elsewhere) return Standing::better;
    return last.value() - value <= 64 * rounding_of(value) ? Standing::not_better
                                                           : Standing::better_basin;
  }

  T value = not_a_number<T>;
  T gradient_norm = not_a_number<T>;
};

}  // namespace hamopt::detail
