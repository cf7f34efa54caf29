#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <cmath>

namespace hamopt::detail {

/// The level at which a call of `minimize` began, in case it ends somewhere worse.
template <std::floating_point T>
struct InitialPoint {
  void note(const auto& optimizer) {
    if (!std::isnan(value) || !optimizer.knows_position()) return;
    value = optimizer.value();
    if (optimizer.steps() == 0 && optimizer.start_was_moved()) value = infinity<T>;
    gradient_norm = optimizer.gradient_norm();
  }

  /// Whether this point is the result, in place of the optimizer's position. A run that converged
  /// elsewhere, to a higher value, is no success, and `ending` is changed to say so.
  template <class Optimizer>
  [[nodiscard]] bool is_better(const typename Optimizer::Vector& start, const Optimizer& last,
                               Diagnosis& ending) const {
    if (!(value < last.value())) return false;
    if (ending.status != Status::converged) return true;
    const auto kernel = [](auto& totals, const auto& a, const auto& b) {
      totals.max[0] =
          maximum(totals.max[0], simd::abs(a - b) - std::sqrt(epsilon<T>) * simd::abs(a));
    };
    const bool elsewhere = sweep<0, 1>(last.execution(), kernel, last.position(), start).max[0] > 0;
    if (!elsewhere) return true;
    if (last.value() - value <= 64 * rounding_of(value)) return false;
    ending = {Status::stalled,
              "The run settled above its start, which is returned instead: give a shorter step, or "
              "none."};
    return true;
  }

  T value = not_a_number<T>;
  T gradient_norm = not_a_number<T>;
};

}  // namespace hamopt::detail
