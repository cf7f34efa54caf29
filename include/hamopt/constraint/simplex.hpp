#pragma once

#include "proximal.hpp"

#include <algorithm>
#include <utility>

namespace hamopt {

/// x >= 0, with entries that add up to `total`.
struct Simplex {
  double total = 1;

  template <Parameters Vector, class T = typename Vector::Scalar>
  void operator()(Vector& x, T /*t*/) const {
    // x = max(x - level, 0), where each round raises the level and drops entries, until none drops.
    // Entries are taken relative to the largest, so that a large one does not round the total away.
    const T top = x.maxCoeff();
    T level = -T(total);
    for (T kept = 0, before = -1; kept != before;) {
      const auto above = [=](auto& tally, const auto& entry) {
        const auto nothing = simd::zero_like(entry);
        tally.sum[0] += entry - top > level ? entry - top : nothing;
        tally.sum[1] += entry - top > level ? nothing + 1 : nothing;
      };
      const auto [sum, count] = sweep<2>(Serial{}, above, std::as_const(x)).sum;
      before = std::exchange(kept, count);
      level = std::max(level, (sum - T(total)) / kept);
    }
    x = (x.array() - top - level).max(0);
  }

  template <Parameters Vector>
  [[nodiscard]] auto constraint_for(const Vector& start) const {
    return Proximal{*this}.constraint_for(
        start,
        detail::is_positive(total) ? "" : "The simplex's total must be positive and finite.");
  }
};

}  // namespace hamopt
