#pragma once

#include "../execution/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt {
namespace detail {

/// The largest |a - share b| for one atom. In a matrix of three rows an atom is a column, and
/// otherwise it is an entry.
template <class Execution, Parameters Vector, class T = typename Vector::Scalar>
T largest_per_atom(const Execution& execution, const Vector& a, T share, const Vector& b) {
  if (Vector::IsVectorAtCompileTime || a.rows() != 3) {
    const auto kernel = [=](auto& totals, const auto& u, const auto& v) {
      totals.max[0] = maximum(totals.max[0], simd::abs(u - share * v));
    };
    return sweep<0, 1>(execution, kernel, a, b).max[0];
  }
  const auto measure = [&](auto& totals, Index i) {
    const auto apart = [&](Index row) { return a(row, i) - share * b(row, i); };
    totals.max[0] = maximum(totals.max[0], std::hypot(apart(0), apart(1), apart(2)));
  };
  return visit_each<T, 0, 1>(execution, a.cols(), measure).max[0];
}

/// The largest |a| for one atom.
template <class Execution, Parameters Vector>
auto largest_per_atom(const Execution& execution, const Vector& a) {
  return largest_per_atom(execution, a, typename Vector::Scalar(0), a);
}

}  // namespace detail

/// No step, trial or probe takes an atom further than `length` from the position.
struct MaxMove {
  double length = 0.1;

  /// Shortens the move to the trial point, and the momentum alike. Returns whether it had to.
  template <class Space, class T = typename Space::Scalar>
  bool confine(Space& space, auto&... momentum) const {
    const T move = detail::largest_per_atom(space.execution, space.trial, T(1), space.position);
    if (move <= T(length)) return false;
    // The margin covers the rounding of the new position.
    const T margin =
        4 * detail::epsilon<T> * (T(length) + detail::max_norm(space.execution, space.position));
    const T share = detail::maximum(T(length) - margin, T(0)) / move;
    const auto kernel = [=](auto& next, const auto& x, auto&... p) {
      next = x + share * (next - x);
      ((p *= share), ...);
    };
    sweep(space.execution, kernel, space.trial, std::as_const(space.position), momentum...);
    return true;
  }
};

}  // namespace hamopt
