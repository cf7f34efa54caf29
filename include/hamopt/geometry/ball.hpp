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
    if (!(length > T(radius))) return;
    if (const T factor = T(radius) / length; std::isnormal(factor) && length < detail::largest<T>) {
      return detail::scale(execution, x, factor, x);
    }
    // The length, or its ratio to the radius, is out of range: go by way of entries of at most 1.
    const T largest_entry = detail::max_norm(execution, x);
    const T spread = detail::scaled_norm(execution, x, largest_entry);
    const auto shrink = [=, target = T(radius)](auto& entry) {
      entry = entry / largest_entry / spread * target;
    };
    sweep(execution, shrink, x);
  }

  template <Parameters Vector>
  [[nodiscard]] auto constraint_for(const Vector& start) const {
    return Proximal{*this}.constraint_for(start,
                                          detail::is_positive<typename Vector::Scalar>(radius)
                                              ? ""
                                              : "The ball's radius must be positive and finite.");
  }
};

}  // namespace hamopt
