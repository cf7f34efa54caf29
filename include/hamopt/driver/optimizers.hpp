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

#include <utility>

// Each optimizer is a rule on the one driver. They are classes, not aliases, because clang 14
// cannot deduce an alias's arguments.
namespace hamopt {
namespace detail {

template <class Vector, class... Extras>
using KineticIn = Picked<Role::kinetic, Vector, QuadraticKinetic, Extras...>;

}  // namespace detail

/// Descent under a kinetic energy learned from the run: L-BFGS over a learned diagonal.
template <Parameters Vector, class... Extras>
struct QuasiNewton : Optimizer<detail::QuasiNewtonRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit QuasiNewton(const Start& start, const Extras&... extras)
      : QuasiNewton::Optimizer(
            start, [&](const auto& space) { return typename QuasiNewton::UpdateRule(space); },
            extras...) {}
};

template <Dense Start, class... Extras>
QuasiNewton(const Start&, Extras...) -> QuasiNewton<PlainOf<Start>, Extras...>;

/// x+ = x - step g.
template <Parameters Vector, class... Extras>
struct GradientDescent : Optimizer<detail::GradientRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit GradientDescent(const Start& start) : GradientDescent(start, GradientDescentOptions()) {}
  template <Dense Start>
  GradientDescent(const Start& start, const GradientDescentOptions& options,
                  const Extras&... extras)
      : GradientDescent::Optimizer(
            start,
            [&](const auto& space) { return typename GradientDescent::UpdateRule(space, options); },
            extras...) {}
};

template <Dense Start>
GradientDescent(const Start&) -> GradientDescent<PlainOf<Start>>;
template <Dense Start, class... Extras>
GradientDescent(const Start&, const GradientDescentOptions&, Extras...)
    -> GradientDescent<PlainOf<Start>, Extras...>;

/// Polyak's heavy ball: p+ = (1 - step damping) p - step g;  x+ = x + step p+.
template <Parameters Vector, class... Extras>
struct HeavyBall : Optimizer<detail::HeavyBallRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit HeavyBall(const Start& start) : HeavyBall(start, HeavyBallOptions()) {}
  template <Dense Start>
  HeavyBall(const Start& start, const HeavyBallOptions& options, const Extras&... extras)
      : HeavyBall::Optimizer(
            start,
            [&](const auto& space) { return typename HeavyBall::UpdateRule(space, options); },
            extras...) {}
};

template <Dense Start>
HeavyBall(const Start&) -> HeavyBall<PlainOf<Start>>;
template <Dense Start, class... Extras>
HeavyBall(const Start&, const HeavyBallOptions&, Extras...) -> HeavyBall<PlainOf<Start>, Extras...>;

/// Conformal Hamiltonian descent: x' = grad k(p), p' = -g - damping p, by one of four integrators.
template <Parameters Vector, class... Extras>
struct HamiltonianDescent
    : Optimizer<detail::HamiltonianRule<Workspace<Vector, Extras...>,
                                        detail::KineticIn<Vector, Extras...>>> {
  template <Dense Start>
  explicit HamiltonianDescent(const Start& start)
      : HamiltonianDescent(start, HamiltonianOptions()) {}
  template <Dense Start>
  HamiltonianDescent(const Start& start, const HamiltonianOptions& options, const Extras&... extras)
      : HamiltonianDescent::Optimizer(
            start,
            [&](const auto& space) {
              return typename HamiltonianDescent::UpdateRule(
                  space, options,
                  detail::pick<detail::Role::kinetic, Vector>(QuadraticKinetic{}, extras...));
            },
            extras...) {}
};

template <Dense Start>
HamiltonianDescent(const Start&) -> HamiltonianDescent<PlainOf<Start>>;
template <Dense Start, class... Extras>
HamiltonianDescent(const Start&, const HamiltonianOptions&, Extras...)
    -> HamiltonianDescent<PlainOf<Start>, Extras...>;

/// Nesterov's accelerated gradient. Its position is the point y at which the gradient is taken.
template <Parameters Vector, class... Extras>
struct Nesterov : Optimizer<detail::NesterovRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit Nesterov(const Start& start) : Nesterov(start, NesterovOptions()) {}
  template <Dense Start>
  Nesterov(const Start& start, const NesterovOptions& options, const Extras&... extras)
      : Nesterov::Optimizer(
            start, [&](const auto& space) { return typename Nesterov::UpdateRule(space, options); },
            extras...) {}
};

template <Dense Start>
Nesterov(const Start&) -> Nesterov<PlainOf<Start>>;
template <Dense Start, class... Extras>
Nesterov(const Start&, const NesterovOptions&, Extras...) -> Nesterov<PlainOf<Start>, Extras...>;

/// Adam, with decoupled weight decay.
template <Parameters Vector, class... Extras>
struct Adam : Optimizer<detail::AdamRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit Adam(const Start& start) : Adam(start, AdamOptions()) {}
  template <Dense Start>
  Adam(const Start& start, const AdamOptions& options, const Extras&... extras)
      : Adam::Optimizer(
            start, [&](const auto& space) { return typename Adam::UpdateRule(space, options); },
            extras...) {}
};

template <Dense Start>
Adam(const Start&) -> Adam<PlainOf<Start>>;
template <Dense Start, class... Extras>
Adam(const Start&, const AdamOptions&, Extras...) -> Adam<PlainOf<Start>, Extras...>;

/// Relativistic gradient descent. Its position is the point y at which the gradient is taken.
template <Parameters Vector, class... Extras>
struct RelativisticDescent
    : Optimizer<detail::RelativisticDescentRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit RelativisticDescent(const Start& start)
      : RelativisticDescent(start, RelativisticDescentOptions()) {}
  template <Dense Start>
  RelativisticDescent(const Start& start, const RelativisticDescentOptions& options,
                      const Extras&... extras)
      : RelativisticDescent::Optimizer(
            start,
            [&](const auto& space) {
              return typename RelativisticDescent::UpdateRule(
                  space, options, RelativisticKinetic{.speed_limit = options.speed_limit});
            },
            extras...) {}
};

template <Dense Start>
RelativisticDescent(const Start&) -> RelativisticDescent<PlainOf<Start>>;
template <Dense Start, class... Extras>
RelativisticDescent(const Start&, const RelativisticDescentOptions&, Extras...)
    -> RelativisticDescent<PlainOf<Start>, Extras...>;

/// Dual-space preconditioned descent: x+ = x - step grad k(g).
template <Parameters Vector, class... Extras>
struct DualDescent : Optimizer<detail::GradientRule<Workspace<Vector, Extras...>,
                                                    detail::KineticIn<Vector, Extras...>>> {
  template <Dense Start>
  explicit DualDescent(const Start& start) : DualDescent(start, GradientDescentOptions()) {}
  template <Dense Start>
  DualDescent(const Start& start, const GradientDescentOptions& options, const Extras&... extras)
      : DualDescent::Optimizer(
            start,
            [&](const auto& space) {
              return typename DualDescent::UpdateRule(
                  space, options,
                  detail::pick<detail::Role::kinetic, Vector>(QuadraticKinetic{}, extras...));
            },
            extras...) {}
};

template <Dense Start>
DualDescent(const Start&) -> DualDescent<PlainOf<Start>>;
template <Dense Start, class... Extras>
DualDescent(const Start&, const GradientDescentOptions&, Extras...)
    -> DualDescent<PlainOf<Start>, Extras...>;

/// The fast inertial relaxation engine, FIRE 2.0.
template <Parameters Vector, class... Extras>
struct Fire : Optimizer<detail::FireRule<Workspace<Vector, Extras...>>> {
  template <Dense Start>
  explicit Fire(const Start& start) : Fire(start, FireOptions()) {}
  template <Dense Start>
  Fire(const Start& start, const FireOptions& options, const Extras&... extras)
      : Fire::Optimizer(
            start, [&](const auto& space) { return typename Fire::UpdateRule(space, options); },
            extras...) {}
};

template <Dense Start>
Fire(const Start&) -> Fire<PlainOf<Start>>;
template <Dense Start, class... Extras>
Fire(const Start&, const FireOptions&, Extras...) -> Fire<PlainOf<Start>, Extras...>;

}  // namespace hamopt
