#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

template <class Optimizer>
void check_solves(Optimizer optimizer, const Function& f, const Vector& start) {
  CAPTURE(typeid(Optimizer).name());
  const double ceiling = value_of(f, start);
  bool rose = false;
  const auto result =
      minimize(f, optimizer, {}, [&](const auto& o) { rose |= !(o.value() <= ceiling); });
  CHECK(result.converged());
  CHECK_FALSE(rose);
  CHECK(gradient_of(f, result.x).stableNorm() <= 1e-7 * gradient_of(f, start).stableNorm());
}

TEST_CASE("tuned descent needs at most 2.5 times the evaluations of the best heavy ball") {
  const double condition = GENERATE(1e2, 1e3, 1e4, 1e5, 1e6);
  Random random(GENERATE(41, 42, 43));
  const Index size = random.integer(2, 40);
  const double scale = std::pow(10, random.uniform(-100, 100));
  const Vector curvature = scale * Vector::LinSpaced(size, -std::log(condition), 0).array().exp();
  const Vector centre = random.vector(size);
  const Function f = [&](const Vector& x, Vector& g) {
    g = curvature.cwiseProduct(x - centre);
    return g.dot(x - centre) / 2;
  };
  const Vector start = random.vector(size);
  const Stop stop{.target_value = 1e-12 * value_of(f, start)};
  const auto tuned = minimize(f, HamiltonianDescent(start), stop);
  const auto best = minimize(f, HeavyBall(start, best_heavy_ball(scale / condition, scale)), stop);
  REQUIRE(tuned.status == Status::target_reached);
  REQUIRE(best.status == Status::target_reached);
  CHECK(tuned.evaluations <= 2.5 * best.evaluations);
}

TEST_CASE("every method tunes itself on convex functions of any scale, and never rises") {
  const auto [seed, scale] = GENERATE(table<unsigned, double>({{44, 1}, {45, 1e-30}, {46, 1e160}}));
  for (const Convex& problem : convex_functions(seed)) {
    CAPTURE(problem.name, scale);
    const Function f = scaled(problem.f, scale);
    const Vector& start = problem.start;
    check_solves(GradientDescent(start), f, start);
    check_solves(HeavyBall(start), f, start);
    check_solves(Nesterov(start), f, start);
    check_solves(RelativisticDescent(start), f, start);
    check_solves(RelativisticDescent(start, {.alpha = 0}), f, start);
    check_solves(DualDescent(start, {}, PowerKinetic{1.5, 1.5}), f, start);
    for (const Integrator integrator : integrators) {
      CAPTURE(integrator);
      check_solves(HamiltonianDescent(start, {.integrator = integrator}), f, start);
    }
  }
}

TEST_CASE("Hamiltonian descent tunes itself with any kinetic energy") {
  const double scale = GENERATE(1.0, 1e-8, 1e8);
  auto problems = convex_functions(47);
  problems.push_back({"Rosenbrock", rosenbrock, vec({-1.2, 1}), 2, 2});
  for (const Convex& problem : problems) {
    CAPTURE(problem.name, scale);
    const auto check = [&](const auto& k) {
      check_solves(HamiltonianDescent(problem.start, {}, k), scaled(problem.f, scale),
                   problem.start);
    };
    for_each_kinetic(problem.start.size(), check);
    check(PowerKinetic{4.0 / 3, 4.0 / 3});
    check(PowerKinetic{3, 3});
  }
}

TEST_CASE("tuned methods step back from a loss that is not finite") {
  const Function barrier = [](const Vector& x, Vector& g) {
    g = 50 - x.array().inverse();
    return (50 * x.array() - x.array().log()).sum();
  };
  const Vector start = vec({0.5, 0.25});
  check_solves(GradientDescent(start), barrier, start);
  check_solves(HeavyBall(start), barrier, start);
  for (const Integrator integrator : integrators) {
    check_solves(HamiltonianDescent(start, {.integrator = integrator}), barrier, start);
  }
}

TEST_CASE("the step grows again as the curvature falls") {
  const Vector start = vec({30, -200});
  check_solves(HamiltonianDescent(start), power_sum(8), start);
  CHECK(minimize(power_sum(8), HamiltonianDescent(start)).evaluations < 1200);
}
