#pragma once

#include "../../execution/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hamopt::detail {

template <std::floating_point T>
struct HessianProducts {
  T first;     ///< <a, K u>.
  T second;    ///< <b, K u>.
  T max_norm;  ///< About the largest entry of K u.
};

/// K, the Hessian of a motion's kinetic energy at the momentum q, whose norm is `length`. It may
/// overwrite the scratch vector, `ahead` and `behind`.
template <class Space, class Motion>
struct KineticHessian {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;

  [[nodiscard]] HessianProducts<T> apply(const Vector& u, const Vector& a, const Vector& b) const {
    if constexpr (Motion::is_quadratic) {
      return products_with(motion.entry_velocity(), [&](const auto& kernel) {
        return motion.template sweep_with_weights<2, 1>(space, kernel, a, b, u);
      });
    } else {
      if constexpr (Motion::radial) {
        if (is_well_scaled(length * length)) return radially(u, a, b);
      }
      return by_differences(u, a, b);
    }
  }

  /// `run(kernel)` sweeps a, b, and the arrays from which `curved` makes K u.
  static HessianProducts<T> products_with(const auto& curved, const auto& run) {
    const auto sums = run([=](auto& totals, const auto& a, const auto& b, const auto&... rest) {
      const auto image = curved(rest...);
      totals.sum[0] += a * image;
      totals.sum[1] += b * image;
      totals.max[0] = maximum(totals.max[0], simd::abs(image));
    });
    return {sums.sum[0], sums.sum[1], sums.max[0]};
  }

  /// K is k'' along q, and k' / |q| across it.
  [[nodiscard]] HessianProducts<T> radially(const Vector& u, const Vector& a,
                                            const Vector& b) const {
    const auto speed = [&](T factor) { return T(motion.kinetic().radial_speed(factor * length)); };
    const T h = std::cbrt(epsilon<T>);
    const T along = (speed(1 + h) - speed(1 - h)) / (2 * h * length);
    const T share = dot(space.execution, q, u) / length / length;
    const auto curved = [=, across = speed(1) / length](const auto& momentum, const auto& entry) {
      return along * share * momentum + across * (entry - share * momentum);
    };
    return products_with(curved, [&](const auto& kernel) {
      return sweep<2, 1>(space.execution, kernel, a, b, q, u);
    });
  }

  [[nodiscard]] HessianProducts<T> by_differences(const Vector& u, const Vector& a,
                                                  const Vector& b) const {
    const T size = norm(space.execution, u);
    const T h = size > 0 && length > 0 ? std::cbrt(epsilon<T>) * length / size : 1;
    axpby(space.execution, space.scratch, 1, q, h, u);
    motion.evaluate(space, space.scratch, ahead);
    axpby(space.execution, space.scratch, 1, q, -h, u);
    motion.evaluate(space, space.scratch, behind);
    const auto difference = [inverse = 1 / (2 * h)](const auto& high, const auto& low) {
      return inverse * (high - low);
    };
    return products_with(difference, [&](const auto& kernel) {
      return sweep<2, 1>(space.execution, kernel, a, b, std::as_const(ahead),
                         std::as_const(behind));
    });
  }

  Space& space;
  const Motion& motion;
  const Vector& q;
  T length;
  Vector& ahead;
  Vector& behind;
};

}  // namespace hamopt::detail
