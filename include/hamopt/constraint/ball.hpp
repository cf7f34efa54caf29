#pragma once

#include "proximal.hpp"

namespace hamopt {

/// |x| <= radius.
struct Ball {
  double radius = 1;

  template <Parameters Vector, class T = typename Vector::Scalar>
  void operator()(Vector& x, T /*t*/) const {
    const T length = detail::length_of(x);
    if (length > T(radius)) x *= T(radius) / length;
  }

  template <Parameters Vector>
  [[nodiscard]] auto constraint_for(const Vector& start) const {
    return Proximal{*this}.constraint_for(
        start, detail::is_positive(radius) ? "" : "The ball's radius must be positive and finite.");
  }
};

}  // namespace hamopt
