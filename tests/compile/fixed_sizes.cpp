// Optimised, g++ can warn of loops that are too wide for a short array, though they never run.
#include <hamopt/hamopt.hpp>

template <class Vector>
bool converges() {
  const auto loss = [](const Vector& x, Vector& g) {
    g = x.array().sinh();
    return x.array().cosh().sum();
  };
  return hamopt::minimize(loss, Vector::Ones()).converged() &&
         hamopt::minimize(loss, Vector::Ones(), hamopt::Ball{}).converged();
}

template bool converges<Eigen::Vector3d>();
template bool converges<Eigen::Vector<float, 9>>();
