// Exact gradients by forward mode. Needs Ceres's headers, and links nothing.
#pragma once

#include "autodiff/differentiated.hpp"

#include <ceres/jet.h>

#include <algorithm>
#include <concepts>
#include <utility>

namespace hamopt {
namespace detail {

struct ForwardMode {
  static constexpr int directions = 8;

  template <std::floating_point Scalar>
  using Number = ceres::Jet<Scalar, directions>;

  /// Each pass carries the derivatives by the next `directions` entries of x.
  template <class F, Parameters Vector, class Scalar = typename Vector::Scalar>
  Scalar differentiate(const F& loss, const Vector& x, Vector& gradient) const {
    WithScalar<Vector, Number<Scalar>> jets = x.template cast<Number<Scalar>>();
    for (Index first = 0;; first += directions) {
      const Index count = std::min<Index>(directions, x.size() - first);
      for (Index k = 0; k < count; ++k) jets(first + k).v[k] = 1;
      const auto result = static_cast<Number<Scalar>>(loss(std::as_const(jets)));
      for (Index k = 0; k < count; ++k) {
        gradient(first + k) = result.v[k];
        jets(first + k).v[k] = 0;
      }
      if (first + count == x.size()) return result.a;
    }
  }
};

}  // namespace detail

/// Makes a loss with an exact gradient from `loss(x)` or `loss(x, batch)`, which is templated on
/// the scalar of x. One evaluation runs it once for every eight variables.
template <std::move_constructible F>
auto forward_autodiff(F loss) {
  return Differentiated(detail::ForwardMode{}, std::move(loss));
}

}  // namespace hamopt
