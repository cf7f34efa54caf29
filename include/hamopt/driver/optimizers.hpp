#pragma once

#include "../methods/adam.hpp"
#include "../methods/fire.hpp"
#include "../methods/gradient_descent.hpp"
#include "../methods/hamiltonian.hpp"
#include "../methods/heavy_ball.hpp"
#include "../methods/nesterov.hpp"
#include "../methods/quasi_newton.hpp"
#include "../methods/relativistic_descent.hpp"
#include "optimizer.hpp"

// Each optimizer is a rule on the one driver. They are classes, not aliases, because clang 14
// cannot deduce an alias's arguments.
namespace hamopt {
namespace detail {

template <class Vector, class... Extras>
using KineticIn = Picked<Role::kinetic, Vector, QuadraticKinetic, Extras...>;

/// In sparse.hpp.
template <class R>
class HessianRule;

/// The rule R, with what its kinetic energy needs beside the steps.
template <class R, class K>
using WithUpkeep = std::conditional_t<MeasuresHessian<K>, HessianRule<R>, R>;

template <class Space, class K = typename Space::template Extra<Role::kinetic>>
using DefaultRule = WithUpkeep<
    QuasiNewtonRule<Space, Lbfgs<Space, std::conditional_t<Space::template has<Role::kinetic>,
                                                           KineticBase<Space, K>, NoBase>>>,
    K>;

/// The constructors of an optimizer whose rule is made from options, and perhaps a kinetic energy.
template <Rule R, class Options, class... Extras>
struct Method : Optimizer<R> {
  template <Dense Start>
  explicit Method(const Start& start) : Method(start, Options()) {}

  template <Dense Start>
  Method(const Start& start, const Options& options, const Extras&... extras)
      : Optimizer<R>(
            start,
            [&](const typename R::Space& space) { return make_rule(space, options, extras...); },
            extras...) {}

 private:
  static R make_rule(const typename R::Space& space, const Options& options,
                     [[maybe_unused]] const Extras&... extras) {
    if constexpr (TakesKinetic<R> && R::Space::template has<Role::kinetic>) {
      return R(space, options, R::Space::template pick<Role::kinetic>(extras...));
    } else {
      return R(space, options);
    }
  }
};

}  // namespace detail

/// Descent under a kinetic energy learned from the run: L-BFGS over a learned diagonal, or over a
/// quadratic energy among the extras.
template <Parameters Vector, class... Extras>
struct QuasiNewton : Optimizer<detail::DefaultRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit QuasiNewton(const Start& start, const Extras&... extras)
      : QuasiNewton::Optimizer(
            start,
            [&]<class Space>(const Space& space) {
              if constexpr (Space::template has<detail::Role::kinetic>) {
                return typename QuasiNewton::UpdateRule(
                    space, Space::template pick<detail::Role::kinetic>(extras...));
              } else {
                return typename QuasiNewton::UpdateRule(space);
              }
            },
            extras...) {}
};

template <Dense Start, class... Extras>
QuasiNewton(const Start&, Extras...) -> QuasiNewton<PlainOf<Start>, Extras...>;

/// x+ = x - step g.
template <Parameters Vector, class... Extras>
struct GradientDescent : detail::Method<detail::GradientRule<Workspace<Vector, Extras...>>,
                                        GradientDescentOptions, Extras...> {
  using GradientDescent::Method::Method;
};
template <Dense Start, class... Extras>
GradientDescent(const Start&, const GradientDescentOptions& = {}, Extras...)
    -> GradientDescent<PlainOf<Start>, Extras...>;

/// Polyak's heavy ball: p+ = (1 - step damping) p - step g;  x+ = x + step p+.
template <Parameters Vector, class... Extras>
struct HeavyBall : detail::Method<detail::HeavyBallRule<Workspace<Vector, Extras...>>,
                                  HeavyBallOptions, Extras...> {
  using HeavyBall::Method::Method;
};
template <Dense Start, class... Extras>
HeavyBall(const Start&, const HeavyBallOptions& = {}, Extras...)
    -> HeavyBall<PlainOf<Start>, Extras...>;

/// Conformal Hamiltonian descent: x' = grad k(p), p' = -g - damping p, by one of four integrators.
template <Parameters Vector, class... Extras>
struct HamiltonianDescent
    : detail::Method<
          detail::WithUpkeep<detail::HamiltonianRule<Workspace<Vector, Extras...>,
                                                     detail::KineticIn<Vector, Extras...>>,
                             detail::KineticIn<Vector, Extras...>>,
          HamiltonianOptions, Extras...> {
  using HamiltonianDescent::Method::Method;
};
template <Dense Start, class... Extras>
HamiltonianDescent(const Start&, const HamiltonianOptions& = {}, Extras...)
    -> HamiltonianDescent<PlainOf<Start>, Extras...>;

/// Dual-space preconditioned descent: x+ = x - step grad k(g).
template <Parameters Vector, class... Extras>
struct DualDescent
    : detail::Method<detail::WithUpkeep<detail::GradientRule<Workspace<Vector, Extras...>,
                                                             detail::KineticIn<Vector, Extras...>>,
                                        detail::KineticIn<Vector, Extras...>>,
                     GradientDescentOptions, Extras...> {
  using DualDescent::Method::Method;
};
template <Dense Start, class... Extras>
DualDescent(const Start&, const GradientDescentOptions& = {}, Extras...)
    -> DualDescent<PlainOf<Start>, Extras...>;

/// Nesterov's accelerated gradient. Its position is the point y at which the gradient is taken.
template <Parameters Vector, class... Extras>
struct Nesterov : detail::Method<detail::NesterovRule<Workspace<Vector, Extras...>>,
                                 NesterovOptions, Extras...> {
  using Nesterov::Method::Method;
};
template <Dense Start, class... Extras>
Nesterov(const Start&, const NesterovOptions& = {}, Extras...)
    -> Nesterov<PlainOf<Start>, Extras...>;

/// Relativistic gradient descent. Its position is the point y at which the gradient is taken.
template <Parameters Vector, class... Extras>
struct RelativisticDescent
    : detail::Method<detail::RelativisticDescentRule<Workspace<Vector, Extras...>>,
                     RelativisticDescentOptions, Extras...> {
  using RelativisticDescent::Method::Method;
};
template <Dense Start, class... Extras>
RelativisticDescent(const Start&, const RelativisticDescentOptions& = {}, Extras...)
    -> RelativisticDescent<PlainOf<Start>, Extras...>;

/// Adam, with decoupled weight decay.
template <Parameters Vector, class... Extras>
struct Adam
    : detail::Method<detail::AdamRule<Workspace<Vector, Extras...>>, AdamOptions, Extras...> {
  using Adam::Method::Method;
};
template <Dense Start, class... Extras>
Adam(const Start&, const AdamOptions& = {}, Extras...) -> Adam<PlainOf<Start>, Extras...>;

/// The fast inertial relaxation engine, FIRE 2.0.
template <Parameters Vector, class... Extras>
struct Fire
    : detail::Method<detail::FireRule<Workspace<Vector, Extras...>>, FireOptions, Extras...> {
  using Fire::Method::Method;
};
template <Dense Start, class... Extras>
Fire(const Start&, const FireOptions& = {}, Extras...) -> Fire<PlainOf<Start>, Extras...>;

}  // namespace hamopt
