#pragma once

#include "proximal.hpp"

namespace hamopt {

/// |x| <= radius.
struct Ball {
  double radius = 1;

  template <Parameters Vector>
  void operator()(Vector& x, typename Vector::Scalar /*t*/) const {
    project(Serial{}, x);
  }

  template <Parameters Vector, class T = typename Vector::Scalar>
  void project(const ExecutionPolicy auto& execution, Vector& x) const {
    const T length = detail::norm(execution, x);
    if (length > T(radius)) detail::scale(execution, x, T(radius) / length, x);
  }

  template <Parameters Vector>
  [[nodiscard]] auto constraint_for(const Vector& start) const {
    return Proximal{*this}.constraint_for(
        start, detail::is_positive(radius) ? "" : "The ball's radius must be positive and finite.");
  }
};

}  // namespace hamopt
