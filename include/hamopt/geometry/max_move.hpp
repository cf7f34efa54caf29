#pragma once

#include "../execution/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt {
namespace detail {

/// The largest |s a - t b| for one atom. In a matrix of three rows an atom is a column, and
/// otherwise it is an entry.
template <class Execution, Parameters Vector, class T = typename Vector::Scalar>
T largest_per_atom(const Execution& execution, T s, const Vector& a, T t, const Vector& b) {
  if (Vector::IsVectorAtCompileTime || a.rows() != 3) {
    const auto kernel = [=](auto& totals, const auto& u, const auto& v) {
      totals.max[0] = maximum(totals.max[0], simd::abs(s * u - t * v));
    };
    return sweep<0, 1>(execution, kernel, a, b).max[0];
  }
  const auto measure = [&](auto& totals, Index i) {
    const auto apart = [&](Index row) { return s * a(row, i) - t * b(row, i); };
    totals.max[0] = maximum(totals.max[0], std::hypot(apart(0), apart(1), apart(2)));
  };
  return visit_each<T, 0, 1>(execution, a.cols(), measure).max[0];
}

/// The largest |a| for one atom.
template <class Execution, Parameters Vector, class T = typename Vector::Scalar>
T largest_per_atom(const Execution& execution, const Vector& a) {
  return largest_per_atom(execution, T(1), a, T(0), a);
}

}  // namespace detail

/// No step, trial or probe takes an atom further than `length` from the position.
struct MaxMove {
  double length = 0.1;

  /// Shortens the move to the trial point, and the momentum alike. Returns whether it had to.
  template <class Space, class T = typename Space::Scalar>
  bool shorten(Space& space, auto&... momentum) const {
    // A quarter of the distance between any two finite points is finite.
    constexpr T quarter = T(0.25);
    const T quarter_move =
        detail::largest_per_atom(space.execution, quarter, space.trial, quarter, space.position);
    if (quarter_move <= quarter * T(length)) return false;
    // The margin covers the rounding of the new position.
    constexpr T rounding = 4 * detail::epsilon<T>;
    const T margin =
        rounding * T(length) + rounding * detail::max_norm(space.execution, space.position);
    const T allowed = detail::maximum(T(length) - margin, T(0));
    const auto kernel = [=, share = quarter * allowed / quarter_move](auto& next, const auto& x,
                                                                      auto&... p) {
      next = x + (quarter * next - quarter * x) / quarter_move * allowed;
      ((p *= share), ...);
    };
    sweep(space.execution, kernel, space.trial, std::as_const(space.position), momentum...);
    return true;
  }
};

}  // namespace hamopt
