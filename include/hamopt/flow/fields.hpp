#pragma once

#include "../core/sample.hpp"

namespace hamopt {

/// A point of phase space, or the rate at which one changes.
template <Parameters Vector>
struct Phase {
  Vector position;
  Vector momentum;

  friend Phase operator+(Phase a, const Phase& b) {
    a.position += b.position;
    a.momentum += b.momentum;
    return a;
  }
};

template <Dense X, Dense P>
Phase(const X&, const P&) -> Phase<PlainOf<X>>;

/// F = (grad k(p), -grad f(x)), which conserves H = f + k. It is NaN where f or k is not finite.
template <Parameters Vector, Loss<Vector> F, Loss<Vector> K>
Phase<Vector> hamiltonian_field(F&& loss, K&& kinetic, const Phase<Vector>& at) {
  Phase<Vector> rate{detail::sample(kinetic, at.momentum).gradient,
                     detail::sample(loss, at.position).gradient};
  rate.momentum *= -1;
  return rate;
}

/// G = (0, -damping p), which drains it.
template <Parameters Vector>
Phase<Vector> dissipation_field(double damping, const Phase<Vector>& at) {
  return {Vector::Zero(at.position.rows(), at.position.cols()),
          static_cast<typename Vector::Scalar>(-damping) * at.momentum};
}

/// F + G.
template <Parameters Vector, Loss<Vector> F, Loss<Vector> K>
Phase<Vector> conformal_field(F&& loss, K&& kinetic, double damping, const Phase<Vector>& at) {
  return hamiltonian_field(loss, kinetic, at) + dissipation_field(damping, at);
}

}  // namespace hamopt
