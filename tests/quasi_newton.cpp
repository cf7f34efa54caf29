#include "support/catch.hpp"
#include "support/hard.hpp"

using namespace hamopt;
using namespace support;

TEST_CASE("on a quadratic, the default ends in about as many steps as there are variables") {
  Random random(GENERATE(91, 92, 93));
  const Index size = random.integer(5, 20);
  const Function f = quadratic(random.hessian(size, 100), random.vector(size));
  const Vector start = random.vector(size);
  const auto result = minimize(f, start, {.target_value = 1e-20 * value_of(f, start)});
  CHECK(result.value <= 1e-20 * value_of(f, start));
  CHECK(result.steps <= 2 * size + 2);
}

TEST_CASE("conjugate pairs take a chain of n springs in about n steps") {
  const Index size = GENERATE(200, 500);
  const Function springs = [](const Vector& x, Vector& g) {
    const Index n = x.size();
    g = 2 * x;
    g.head(n - 1) -= x.tail(n - 1);
    g.tail(n - 1) -= x.head(n - 1);
    g[0] -= 1;
    return (x.dot(g) - x[0]) / 2;
  };
  const double least = -0.5 * size / (size + 1);
  CHECK(minimize(springs, Vector::Zero(size), {.target_value = least + 1e-12}).steps <=
        1.05 * size);
}

TEST_CASE("the learned diagonal makes the units of the variables matter little") {
  const Index size = GENERATE(30, 1000);
  const Puzzle plain = chain_puzzle("hyperbola", hyperbola, size);
  const Puzzle raw = in_units(plain, Random(94).vector(size).array().exp().square());
  const auto hamiltonian = [](const Puzzle& p, const auto& k) {
    return minimize(p.f, HamiltonianDescent(p.start, {}, k), {.max_evaluations = 2000});
  };
  CHECK(minimize(raw.f, raw.start).evaluations < 4 * minimize(plain.f, plain.start).evaluations);
  CHECK(hamiltonian(raw, LearnedDiagonalKinetic{}).converged());
  CHECK_FALSE(hamiltonian(raw, QuadraticKinetic{}).converged());
}

TEST_CASE("a learned mass changes only at rest, so the energy never rises for a short step") {
  const Function f = weighted_squares(vec({1, 1e-2, 1e-4, 0.3, 1e-3}));
  HamiltonianDescent optimizer(vec({1, 10, 100, -2, 30}), {.step = 0.2, .damping = 0.1},
                               LearnedDiagonalKinetic{});
  optimizer.step(f);
  int restarts = 0;
  bool unit_mass = true;
  for (int n = 0; n < 300; ++n) {
    const double before = optimizer.energy();
    optimizer.step(f);
    REQUIRE(optimizer.energy() <= before);
    restarts += optimizer.momentum().isZero(0) ? 1 : 0;
    unit_mass = unit_mass && std::abs(optimizer.energy() - optimizer.value() -
                                      optimizer.momentum().squaredNorm() / 2) < 1e-12;
  }
  CHECK(restarts > 0);
  CHECK_FALSE(unit_mass);
}

TEST_CASE("large fixed sizes and matrices take the same path as vectors") {
  const auto loss = [](const auto& x, auto& g) {
    g = (x.array() - 2).sinh();
    return (x.array() - 2).cosh().sum();
  };
  const auto fixed = minimize(loss, Eigen::Matrix<double, 3, 100>::Identity());
  CHECK(fixed.converged());
  CHECK((fixed.x.array() - 2).abs().maxCoeff() < 1e-8);
}
