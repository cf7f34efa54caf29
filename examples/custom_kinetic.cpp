// A kinetic energy is any callable that returns k(p) and writes its gradient, the velocity.
//
// f(x) = sum (cosh(x - centre) - 1) grows exponentially, so its gradient at the start is 2e8, and a
// velocity proportional to the momentum overflows. The convex conjugate of that shape,
// k(p) = sum (p asinh p - sqrt(1 + p^2) + 1), has velocity asinh p, which undoes the growth.
#include <hamopt/hamopt.hpp>
#include <iostream>

int main() {
  using Vector = Eigen::Vector3d;
  const Vector centre(20, -5, 1);
  const auto loss = [&](const Vector& x, Vector& gradient) {
    const Eigen::Array3d offset = x - centre;
    gradient = offset.sinh();
    return (offset.cosh() - 1).sum();
  };
  const auto kinetic = [](const Vector& p, Vector& velocity) {
    velocity = p.array().asinh();
    return p.dot(velocity) - ((1 + p.array().square()).sqrt() - 1).sum();
  };

  hamopt::HamiltonianDescent quadratic(Vector::Zero(), {.step = 0.2, .damping = 4});
  std::cout << "Quadratic kinetic energy:\n" << hamopt::minimize(loss, quadratic) << "\n\n";

  hamopt::HamiltonianDescent matched(Vector::Zero(), {.step = 0.2, .damping = 4}, kinetic);
  const auto result = hamopt::minimize(loss, matched);
  std::cout << "Matched kinetic energy:\n" << result << '\n';
  return result.converged() ? 0 : 1;
}
