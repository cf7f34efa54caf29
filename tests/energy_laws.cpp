// What never rises, under which condition, and what happens outside it.
#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

/// `energy(optimizer)` must fall overall, and never rise by more than rounding.
template <class Optimizer, class Energy>
void check_descent(Optimizer optimizer, const Convex& problem, const Energy& energy) {
  CAPTURE(problem.name, typeid(Optimizer).name());
  optimizer.step(problem.f);
  const double first = energy(optimizer);
  double last = first;
  for (int n = 0; n < 60; ++n) {
    optimizer.step(problem.f);
    const double now = energy(optimizer);
    REQUIRE(now <= last + 1e-13 * std::abs(first));
    last = now;
  }
  CHECK(last < first);
}

const auto total = [](const auto& optimizer) { return optimizer.energy(); };

// The functions have L <= 1 and the kinetic energies C <= 1, except the dual norm, with C <= 1.3.
TEST_CASE("the implicit scheme never raises the energy, for any step") {
  const double step = GENERATE(0.1, 2.0, 25.0);
  for (const Convex& problem : convex_functions(21)) {
    for_each_kinetic(problem.start.size(), [&](const auto& k) {
      check_descent(HamiltonianDescent(problem.start, {step, 0.1, Integrator::implicit}, k),
                    problem, total);
    });
  }
}

TEST_CASE("each explicit scheme has an energy that never rises when step <= 2 damping / (L C)") {
  const double gamma = GENERATE(0.05, 0.4);
  const double e = 2 * gamma / 1.3;
  for (const Convex& problem : convex_functions(GENERATE(22, 23))) {
    const Function& f = problem.f;
    for_each_kinetic(problem.start.size(), [&](const auto& k) {
      check_descent(HamiltonianDescent(problem.start, {e, gamma}, k), problem, total);

      check_descent(HamiltonianDescent(problem.start, {e, gamma, Integrator::second_explicit}, k),
                    problem, [&](const auto& o) {
                      return value_of(f, o.position() + e * gradient_of(k, o.momentum())) +
                             (1 - e * gamma) * value_of(k, o.momentum());
                    });

      const double h = 0.9 * e;  // So that h^2 L C <= 4 tanh(gamma h / 2).
      const double c = std::exp(-gamma * h / 2);
      check_descent(HamiltonianDescent(problem.start, {h, gamma, Integrator::leapfrog}, k), problem,
                    [&](const auto& o) {
                      const Vector q = o.momentum() / c + h / 2 * o.gradient();
                      return o.value() + 2 * c * c / (1 + c * c) * value_of(k, q);
                    });
    });
  }
}

TEST_CASE("heavy ball has three energies that never rise, each under its condition") {
  const double gamma = GENERATE(0.05, 0.6);
  for (const Convex& problem : convex_functions(GENERATE(24, 25))) {
    const double e = 2 * gamma;
    check_descent(HeavyBall(problem.start, {e, gamma}), problem, [&](const auto& o) {
      return o.value() + (1 - e * gamma) * o.momentum().squaredNorm() / 2;
    });
    check_descent(HeavyBall(problem.start, {e / (1 + gamma * gamma), gamma}), problem, total);

    const double mu = 1 - gamma;
    const double rate = 2 * (1 - mu);
    Vector before = problem.start;
    check_descent(HeavyBall(problem.start, {.learning_rate = rate, .momentum = mu}), problem,
                  [&](const auto& o) {
                    const double moved = (o.position() - before).squaredNorm();
                    before = o.position();
                    return o.value() + mu * moved / (2 * rate);
                  });
  }
}

TEST_CASE("outside those conditions a stable step can raise the energy") {
  const auto energy_after = [](const HamiltonianOptions& options, double x, double p) {
    HamiltonianDescent optimizer(vec({x}), options);
    optimizer.set_momentum(vec({p}));
    return after_steps(optimizer, power_sum(2), 1).energy();
  };
  CHECK_THAT(energy_after({0.5, 0.1}, -0.1, 1), WithinAbs(0.58, 1e-14));
  CHECK_THAT(energy_after({0.1, 1, Integrator::second_explicit}, 1, 0), WithinAbs(0.505, 1e-14));
  CHECK_THAT(energy_after({0.5, 0.01, Integrator::leapfrog}, 0, 1), WithinAbs(0.50338, 1e-5));
}
