// Each rule against its equation.
#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

TEST_CASE("gradient descent makes x - step g, for n + 1 evaluations") {
  for (const auto& [name, f, start, near, far] : convex_functions(GENERATE(1, 2, 3))) {
    GradientDescent optimizer(start, {.step = 0.1});
    Vector x = start;
    for (int n = 1; n <= 20; ++n) {
      REQUIRE(optimizer.step(f) == Status::running);
      x -= 0.1 * gradient_of(f, x);
      REQUIRE(distance(optimizer.position(), x) < 1e-13);
      REQUIRE(optimizer.value() == value_of(f, optimizer.position()));
      REQUIRE(optimizer.gradient() == gradient_of(f, optimizer.position()));
      REQUIRE(optimizer.evaluations() == n + 1);
    }
  }
}

TEST_CASE("heavy ball with unit damping is Polyak's form and obeys its recurrence") {
  const double beta = GENERATE(0.05, 0.3);
  for (const auto& [name, f, start, near, far] : convex_functions(4)) {
    HeavyBall optimizer(start, {.step = beta, .damping = 1});
    Vector x = start;
    Vector before = start;
    Vector p = Vector::Zero(x.size());
    for (int n = 0; n < 30; ++n) {
      optimizer.step(f);
      const Vector g = gradient_of(f, x);
      const Vector recurrence = x + (1 - beta) * (x - before) - beta * beta * g;
      before = x;
      p = (1 - beta) * p - beta * g;
      x += beta * p;
      REQUIRE(distance(optimizer.position(), x) < 1e-13);
      REQUIRE(distance(optimizer.position(), recurrence) < 1e-13);
      REQUIRE(distance(optimizer.momentum(), p) < 1e-13);
      REQUIRE_THAT(optimizer.energy(), WithinRel(value_of(f, x) + p.squaredNorm() / 2, 1e-12));
    }
  }
}

TEST_CASE("learning rate and momentum give the same iterates as step and damping") {
  const HeavyBall ball(vec({0, 0}), {.learning_rate = 0.01, .momentum = 0.9});
  const Vector x = after_steps(ball, bowl, 20).position();
  CHECK(distance(x, vec({3.81201401448, -1.34925261659})) < 1e-10);

  const double step = std::sqrt(0.01 / 0.9);
  const HamiltonianDescent descent(vec({0, 0}), {.step = step, .damping = 0.1 / (0.9 * step)});
  CHECK(distance(after_steps(descent, bowl, 20).position(), x) < 1e-12);
}

TEST_CASE("the best heavy ball shrinks its quadratic invariant by the momentum each step") {
  const Vector curvature = vec({1, 7, 100});
  const auto options = best_heavy_ball(1, 100);
  const double rate = *options.learning_rate;
  const double mu = *options.momentum;
  CHECK_THAT(rate, WithinRel(4.0 / 121, 1e-14));
  CHECK_THAT(mu, WithinRel(81.0 / 121, 1e-14));

  HeavyBall optimizer(vec({1, 1, 1}), options);
  const Function f = quadratic(curvature.asDiagonal(), Vector::Zero(3));
  double last = rate * curvature.sum();
  for (int n = 0; n < 15; ++n) {
    const Vector before = optimizer.position();
    optimizer.step(f);
    const Vector& x = optimizer.position();
    const double invariant = x.squaredNorm() + mu * before.squaredNorm() -
                             x.dot((1 + mu) * before - rate * curvature.cwiseProduct(before));
    REQUIRE_THAT(invariant, WithinRel(mu * last, 1e-9));
    last = invariant;
  }
}

TEST_CASE("the best heavy ball for a curvature range can cycle on a function within that range") {
  const Function f = [](const Vector& position, Vector& g) {
    const double x = position[0];
    g[0] = x < 1 ? 25 * x : (x < 2 ? x + 24 : 25 * x - 24);
    return x < 1 ? 12.5 * x * x : (x < 2 ? x * x / 2 + 24 * x - 12 : 12.5 * x * x - 24 * x + 36);
  };
  HeavyBall cycling(vec({3.3}), best_heavy_ball(1, 25));
  CHECK(minimize(f, cycling, {.max_steps = 300}).status == Status::out_of_steps);
  std::array<double, 3> cycle{};
  for (double& x : cycle) {
    cycling.step(f);
    x = cycling.position()[0] * 1225;
  }
  std::sort(cycle.begin(), cycle.end());
  CHECK(distance(vec({cycle[0], cycle[1], cycle[2]}), vec({-2208, 792, 2592})) < 1e-6);
  CHECK(
      minimize(f, HeavyBall(vec({3.3}), {.learning_rate = 0.04, .momentum = 4.0 / 9})).converged());
}

/// How far one step from (x, p) to (next_x, next_p) is from the integrator's equations.
double defect(Integrator integrator, const Function& f, const Function& k, double e, double gamma,
              const Vector& x, const Vector& p, const Vector& next_x, const Vector& next_p) {
  const double d = 1 / (1 + e * gamma);
  const double c = std::exp(-gamma * e / 2);
  const Vector g = gradient_of(f, x);
  const Vector next_g = gradient_of(f, next_x);
  const Vector half = c * p - e / 2 * g;
  const auto both = [&](const Vector& moving, const Vector& momentum) {
    return distance(next_x, x + e * gradient_of(k, moving)) + distance(next_p, momentum);
  };
  switch (integrator) {
    case Integrator::first_explicit: return both(next_p, d * (p - e * g));
    case Integrator::second_explicit: return both(p, (1 - e * gamma) * p - e * next_g);
    case Integrator::implicit: return both(next_p, d * (p - e * next_g));
    default: return both(half, c * (half - e / 2 * next_g));
  }
}

template <class K>
void check_equations(Integrator integrator, const Convex& problem, const K& k, double step,
                     double tolerance) {
  HamiltonianDescent optimizer(problem.start, {step, 0.5, integrator}, k);
  optimizer.set_momentum(Random(5).vector(problem.start.size()));
  for (int n = 1; n <= 6; ++n) {
    const Vector x = optimizer.position();
    const Vector p = optimizer.momentum();
    optimizer.step(problem.f);
    REQUIRE(optimizer.steps() == n);
    CAPTURE(problem.name, integrator, step, n, typeid(K).name());
    REQUIRE(defect(integrator, problem.f, k, step, 0.5, x, p, optimizer.position(),
                   optimizer.momentum()) < tolerance);
    REQUIRE(optimizer.value() == value_of(problem.f, optimizer.position()));
    REQUIRE_THAT(optimizer.energy(),
                 WithinRel(optimizer.value() + value_of(k, optimizer.momentum()), 1e-13));
    if (integrator != Integrator::implicit) REQUIRE(optimizer.evaluations() == n + 1);
  }
}

TEST_CASE("each integrator obeys its equations with each kinetic energy") {
  for (const Convex& problem : convex_functions(GENERATE(6, 7))) {
    for_each_kinetic(problem.start.size(), [&](const auto& k) {
      for (const Integrator integrator : integrators) {
        check_equations(integrator, problem, k, 0.2, 1e-12);
      }
    });
  }
}

TEST_CASE("the implicit integrator solves its equations for long steps") {
  const double step = GENERATE(3.0, 30.0);
  for (const Convex& problem : convex_functions(GENERATE(8, 9, 10))) {
    for_each_kinetic(problem.start.size(), [&](const auto& k) {
      check_equations(Integrator::implicit, problem, k, step, 1e-9);
    });
    check_equations(Integrator::implicit, problem, PowerKinetic{4.0 / 3, 4.0 / 3}, step, 1e-9);
    check_equations(Integrator::implicit, problem, PowerKinetic{3, 3}, step, 1e-9);
  }
}

TEST_CASE("kernels treat every size alike, across packs and blocks") {
  const Index size = GENERATE(1, 3, 8, 17, 33, 8191, 20001);
  const Vector start = Random(11).vector(size);
  const Function f = power_sum(2);
  const Vector p = -0.1 / 1.05 * start;
  for_each_kinetic(std::min<Index>(size, 40), [&]<class K>(const K& k) {
    if (size > 40 && !std::is_aggregate_v<K>) return;
    const auto optimizer = after_steps(HamiltonianDescent(start, {0.1, 0.5}, k), f, 1);
    CHECK(distance(optimizer.position(), start + 0.1 * gradient_of(k, p)) < 1e-14);
  });
}
