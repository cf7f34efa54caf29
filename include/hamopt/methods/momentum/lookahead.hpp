#pragma once

#include "particle.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

/// The update that Nesterov's method and relativistic gradient descent share. Both take the
/// gradient at a point y ahead of their iterate, and y is the position that the driver sees:
///   q = p - step g;  p+ = keep q;  y+ = y + reach (v(q) + v(p+) - retreat v(p)),  with v = grad k.
template <class Space>
class Lookahead {
  using T = typename Space::Scalar;

 public:
  struct Outlook {
    T before;     ///< |p|.
    T after;      ///< |q|.
    bool uphill;  ///< <g, q> > 0.
  };

  static Outlook look(const Space& space, const typename Space::Vector& p, T step) {
    // In units of the impulse, or else of p, the squares stay in range.
    const T impulse = std::clamp(step * space.gradient_norm, smallest<T> / epsilon<T>, largest<T>);
    const auto measure = [&](T unit) {
      const auto kernel = [=, push = unit * step](auto& totals, const auto& momentum,
                                                  const auto& g) {
        const auto before = unit * momentum;
        const auto after = before - push * g;
        totals.sum[0] += before * before;
        totals.sum[1] += after * after;
        totals.sum[2] += push * g * after;
      };
      const auto sums = sweep<3>(space.execution, kernel, p, space.gradient).sum;
      return Outlook{std::sqrt(sums[0]) / unit, std::sqrt(sums[1]) / unit, sums[2] > 0};
    };
    const Outlook outlook = measure(minimum(1 / impulse, largest<T> / maximum(step, T(1))));
    return std::isfinite(outlook.before) ? outlook : measure(1 / norm(space.execution, p));
  }

  /// The velocities are given as factors: reach v(q) + reach v(p+) = ahead q, and
  /// reach retreat v(p) = behind p.
  static bool advance(Space& space, typename Space::Vector& p, const StepParameters<T>& parameters,
                      T ahead, T behind) {
    const auto kernel = [=, step = parameters.step, keep = parameters.keep](
                            auto& totals, auto& next, auto& momentum, const auto& y,
                            const auto& g) {
      const auto q = momentum - step * g;
      next = y + (ahead * q - behind * momentum);
      momentum = keep * q;
      totals.sum[0] += next;
    };
    return space.write_trial(!parameters.tuned, [&](auto& next) {
      return sweep<1>(space.execution, kernel, next, p, std::as_const(space.position),
                      std::as_const(space.gradient))
          .sum[0];
    });
  }

  /// Leaves in the scratch vector the momentum that would make the same move in one plain drift.
  static void note_drift(Space& space, const typename Space::Vector& p,
                         const StepParameters<T>& parameters, T share, T retreat) {
    const T ahead = share * (1 + parameters.keep);
    axpby(space.execution, space.scratch, ahead - share * retreat, p, -ahead * parameters.step,
          space.gradient);
  }
};

}  // namespace hamopt::detail
