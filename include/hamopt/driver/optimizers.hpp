#pragma once

#include "../methods/adam.hpp"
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

/// Descent under a kinetic energy learned from the run: L-BFGS over a learned diagonal.
template <Parameters Vector, ExecutionPolicy Execution = Serial>
struct QuasiNewton : Optimizer<detail::QuasiNewtonRule<Workspace<Vector, Execution>>> {
  template <Dense Start>
  explicit QuasiNewton(const Start& start, Execution execution = {})
      : QuasiNewton::Optimizer(start, std::move(execution)) {}
};

template <Dense Start, class Execution = Serial>
QuasiNewton(const Start&, Execution = {}) -> QuasiNewton<PlainOf<Start>, Execution>;

/// x+ = x - step g.
template <Parameters Vector, ExecutionPolicy Execution = Serial>
struct GradientDescent : Optimizer<detail::GradientRule<Workspace<Vector, Execution>>> {
  template <Dense Start>
  explicit GradientDescent(const Start& start, const GradientDescentOptions& options = {},
                           Execution execution = {})
      : GradientDescent::Optimizer(start, std::move(execution), options) {}
};

template <Dense Start, class Execution = Serial>
GradientDescent(const Start&, const GradientDescentOptions& = {}, Execution = {})
    -> GradientDescent<PlainOf<Start>, Execution>;

/// Polyak's heavy ball: p+ = (1 - step damping) p - step g;  x+ = x + step p+.
template <Parameters Vector, ExecutionPolicy Execution = Serial>
struct HeavyBall : Optimizer<detail::HeavyBallRule<Workspace<Vector, Execution>>> {
  template <Dense Start>
  explicit HeavyBall(const Start& start, const HeavyBallOptions& options = {},
                     Execution execution = {})
      : HeavyBall::Optimizer(start, std::move(execution), options) {}
};

template <Dense Start, class Execution = Serial>
HeavyBall(const Start&, const HeavyBallOptions& = {}, Execution = {})
    -> HeavyBall<PlainOf<Start>, Execution>;

/// Conformal Hamiltonian descent: x' = grad k(p), p' = -g - damping p, by one of four integrators.
template <Parameters Vector, Kinetic<Vector> K = QuadraticKinetic,
          ExecutionPolicy Execution = Serial>
struct HamiltonianDescent : Optimizer<detail::HamiltonianRule<Workspace<Vector, Execution>, K>> {
  template <Dense Start>
  explicit HamiltonianDescent(const Start& start, const HamiltonianOptions& options = {},
                              K kinetic = {}, Execution execution = {})
      : HamiltonianDescent::Optimizer(start, std::move(execution), options, std::move(kinetic)) {}
};

template <Dense Start, class K = QuadraticKinetic, class Execution = Serial>
HamiltonianDescent(const Start&, const HamiltonianOptions& = {}, K = {}, Execution = {})
    -> HamiltonianDescent<PlainOf<Start>, K, Execution>;

/// Nesterov's accelerated gradient. Its position is the point y at which the gradient is taken.
template <Parameters Vector, ExecutionPolicy Execution = Serial>
struct Nesterov : Optimizer<detail::NesterovRule<Workspace<Vector, Execution>>> {
  template <Dense Start>
  explicit Nesterov(const Start& start, const NesterovOptions& options = {},
                    Execution execution = {})
      : Nesterov::Optimizer(start, std::move(execution), options) {}
};

template <Dense Start, class Execution = Serial>
Nesterov(const Start&, const NesterovOptions& = {}, Execution = {})
    -> Nesterov<PlainOf<Start>, Execution>;

/// Adam, with decoupled weight decay.
template <Parameters Vector, ExecutionPolicy Execution = Serial>
struct Adam : Optimizer<detail::AdamRule<Workspace<Vector, Execution>>> {
  template <Dense Start>
  explicit Adam(const Start& start, const AdamOptions& options = {}, Execution execution = {})
      : Adam::Optimizer(start, std::move(execution), options) {}
};

template <Dense Start, class Execution = Serial>
Adam(const Start&, const AdamOptions& = {}, Execution = {}) -> Adam<PlainOf<Start>, Execution>;

/// Relativistic gradient descent. Its position is the point y at which the gradient is taken.
template <Parameters Vector, ExecutionPolicy Execution = Serial>
struct RelativisticDescent
    : Optimizer<detail::RelativisticDescentRule<Workspace<Vector, Execution>>> {
  template <Dense Start>
  explicit RelativisticDescent(const Start& start, const RelativisticDescentOptions& options = {},
                               Execution execution = {})
      : RelativisticDescent::Optimizer(start, std::move(execution), options,
                                       RelativisticKinetic{.speed_limit = options.speed_limit}) {}
};

template <Dense Start, class Execution = Serial>
RelativisticDescent(const Start&, const RelativisticDescentOptions& = {}, Execution = {})
    -> RelativisticDescent<PlainOf<Start>, Execution>;

/// Dual-space preconditioned descent: x+ = x - step grad k(g).
template <Parameters Vector, Kinetic<Vector> K, ExecutionPolicy Execution = Serial>
struct DualDescent : Optimizer<detail::GradientRule<Workspace<Vector, Execution>, K>> {
  template <Dense Start>
  DualDescent(const Start& start, const GradientDescentOptions& options, K kinetic,
              Execution execution = {})
      : DualDescent::Optimizer(start, std::move(execution), options, std::move(kinetic)) {}
};

template <Dense Start, class K, class Execution = Serial>
DualDescent(const Start&, const GradientDescentOptions&, K, Execution = {})
    -> DualDescent<PlainOf<Start>, K, Execution>;

}  // namespace hamopt
