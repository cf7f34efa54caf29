// Nesterov, Adam, relativistic and dual-space descent, each against its published recurrence.
#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

TEST_CASE("Nesterov's method follows its recurrence, with and without restarts") {
  const bool restart = GENERATE(false, true);
  for (const auto& [name, f, start, near, far] : convex_functions(61)) {
    Nesterov optimizer(start, {.learning_rate = 0.7, .restart = restart});
    Vector x = start;
    Vector y = start;
    for (int n = 0, j = 1; n < 25; ++n, ++j) {
      const Vector g = gradient_of(f, y);
      const Vector next = y - 0.7 * g;
      if (restart && g.dot(next - x) > 0) j = 1;
      y = next + (j - 1.0) / (j + 2) * (next - x);
      x = next;
      optimizer.step(f);
      CAPTURE(name, restart, n);
      REQUIRE(distance(optimizer.position(), y) < 1e-12);
    }
  }
}

TEST_CASE("restarts make Nesterov's method linear on a quadratic") {
  const Function f = quadratic(vec({1, 0.01}).asDiagonal(), vec({0, 0}));
  const auto value = [&](bool restart) {
    return after_steps(Nesterov(vec({1, 1}), {.step = 1, .restart = restart}), f, 200).value();
  };
  CHECK(value(true) < 1e-20);
  CHECK(value(false) > 1e-12);
}

TEST_CASE("Adam follows its recurrence, with the decay decoupled") {
  const double decay = GENERATE(0.0, 0.1);
  for (const auto& [name, f, start, near, far] : convex_functions(62)) {
    Adam optimizer(start, {.weight_decay = decay});
    Eigen::ArrayXd x = start;
    Eigen::ArrayXd m = 0 * x;
    Eigen::ArrayXd v = 0 * x;
    for (int n = 1; n <= 30; ++n) {
      const Eigen::ArrayXd g = gradient_of(f, x);
      m = 0.9 * m + 0.1 * g;
      v = 0.999 * v + 0.001 * g * g;
      x = (1 - 1e-3 * decay) * x -
          1e-3 * (m / (1 - std::pow(0.9, n))) / ((v / (1 - std::pow(0.999, n))).sqrt() + 1e-8);
      optimizer.step(f);
      REQUIRE(distance(optimizer.position(), x) < 1e-13);
      REQUIRE(optimizer.evaluations() == n + 1);
    }
  }
}

TEST_CASE("relativistic descent follows its recurrence under the map of parameters") {
  const double alpha = GENERATE(0.0, 0.3, 1.0);
  const double h = 0.4;
  const double c = 0.7;
  const double root_mu = std::exp(-0.5 * h / 2);
  const auto squash = [&](const Vector& u) -> Vector {
    return u / std::sqrt(1 + 4 / (c * c * h * h) * u.squaredNorm());
  };
  for (const auto& [name, f, start, near, far] : convex_functions(63)) {
    RelativisticDescent optimizer(start,
                                  {.step = h, .damping = 0.5, .speed_limit = c, .alpha = alpha});
    Vector x = start;
    Vector v = 0 * x;
    for (int n = 0; n < 25; ++n) {
      const Vector y = x + squash(root_mu * v);
      REQUIRE(distance(optimizer.position(), y) < 1e-12);
      const Vector w = root_mu * v - h * h / 2 * gradient_of(f, y);
      x = alpha * y + (1 - alpha) * x + squash(w);
      v = root_mu * w;
      optimizer.step(f);
    }
  }
}

TEST_CASE("dual-space descent halves x at each step on a quartic") {
  const DualDescent optimizer(vec({8}), {.step = 0.5}, matching_kinetic(4, 4));
  CHECK_THAT(after_steps(optimizer, power_sum(4), 13).position()[0], WithinRel(0x1p-10, 1e-12));
}
