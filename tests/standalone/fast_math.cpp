// Built as with -Ofast -fno-finite-math-only, under which the compiler may regroup any sum.
#include <hamopt/hamopt.hpp>

#include <cmath>
#include <cstdio>

template <class T>
bool powers_are_right(double tolerance) {
  using Vector = Eigen::VectorX<T>;
  const Vector p = Eigen::ArrayX<T>::LinSpaced(999, -12, 12).exp();
  double worst = 0;
  for (const auto& [body, tail] : {std::pair(1.5, 1.5), std::pair(2.0, 1.25)}) {
    Vector velocity(p.size());
    hamopt::SeparablePowerKinetic{body, tail}(p, velocity);
    for (Eigen::Index i = 0; i < p.size(); ++i) {
      const double r = p[i];
      const double exact = std::pow(r, body - 1) * std::pow(1 + std::pow(r, body), tail / body - 1);
      const double error = std::abs(velocity[i] / exact - 1);
      if (!(error <= worst)) worst = std::isnan(error) ? 1 : error;
    }
  }
  std::printf("The largest relative error is %g.\n", worst);
  return worst < tolerance;
}

int main() {
  const auto fenced = [](const Eigen::VectorXd& x, Eigen::VectorXd& g) {
    g = 1 - x.array().inverse();
    return (x.array() - x.array().log()).sum();
  };
  const auto result = hamopt::minimize(fenced, Eigen::VectorXd::LinSpaced(21, 0.01, 300));
  const bool solved = result.converged() && (result.x.array() - 1).abs().maxCoeff() < 1e-8;
  return powers_are_right<float>(1e-5) && powers_are_right<double>(1e-13) && solved ? 0 : 1;
}
