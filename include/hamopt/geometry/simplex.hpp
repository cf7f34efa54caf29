#pragma once

#include "proximal.hpp"

#include <algorithm>
#include <utility>

namespace hamopt {

/// x >= 0, with entries that add up to `total`.
struct Simplex {
  double total = 1;

  template <Parameters Vector>
  void operator()(Vector& x, typename Vector::Scalar /*t*/) const {
    project(Serial{}, x);
  }

  /// x = max(x - level, 0), where each round raises the level and drops entries, until none drops.
  template <Parameters Vector, class T = typename Vector::Scalar>
  void project(const ExecutionPolicy auto& execution, Vector& x) const {
    // Entries are depths below the largest, so that a large one does not round the total away.
    const T top = x.maxCoeff();
    T depth = T(total);
    // A sum of depths can be the total times their number, so a huge total is summed in a unit.
    const T unit =
        depth > std::sqrt(detail::largest<T>) ? detail::epsilon<T> * detail::epsilon<T> : 1;
    for (T deepest = depth; deepest >= depth && depth > 0;) {
      const auto above = [=](auto& totals, const auto& entry) {
        const auto own = top - entry;
        const auto kept = simd::select(own < depth, own, 0);
        totals.sum[0] += unit * kept;
        totals.sum[1] += simd::select(own < depth, 1, 0);
        totals.max[0] = detail::maximum(totals.max[0], kept);
      };
      const auto [sum, deepest_kept] = sweep<2, 1>(execution, above, std::as_const(x));
      deepest = deepest_kept[0];
      depth = detail::minimum(depth, (sum[0] + unit * T(total)) / sum[1] / unit);
    }
    const auto lower = [=](auto& entry) {
      entry = detail::maximum(simd::zero_like(entry), depth - (top - entry));
    };
    sweep(execution, lower, x);
  }

  template <Parameters Vector>
  [[nodiscard]] auto constraint_for(const Vector& start) const {
    return Proximal{*this}.constraint_for(start,
                                          detail::is_positive<typename Vector::Scalar>(total)
                                              ? ""
                                              : "The simplex's total must be positive and finite.");
  }
};

}  // namespace hamopt
