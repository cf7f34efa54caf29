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
    const auto kernel = [=](auto& tally, const auto& u, const auto& v) {
      tally.peak[0] = simd::max(tally.peak[0], simd::abs(u - share * v));
    };
    return sweep<0, 1>(execution, kernel, a, b).peak[0];
  }
  const auto measure = [&](auto& tally, Index i) {
    const auto apart = [&](Index row) { return a(row, i) - share * b(row, i); };
    tally.peak[0] = std::max(tally.peak[0], std::hypot(apart(0), apart(1), apart(2)));
  };
  return visit_each<T, 0, 1>(execution, a.cols(), measure).peak[0];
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
        4 * detail::epsilon<T> * (T(length) + detail::peak_of(space.execution, space.position));
    const T share = std::max(T(length) - margin, T(0)) / move;
    const auto kernel = [=](auto& next, const auto& x, auto&... p) {
      next = x + share * (next - x);
      ((p *= share), ...);
    };
    sweep(space.execution, kernel, space.trial, std::as_const(space.position), momentum...);
    return true;
  }
};

}  // namespace hamopt
