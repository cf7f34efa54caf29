#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

std::vector<Function> scale_free_energies() {
  return {QuadraticKinetic{},
          RelativisticKinetic{.mass = 2, .speed_limit = 3},
          PowerKinetic{.body = 4.0 / 3, .tail = 4.0 / 3},
          PowerKinetic{.body = 3, .tail = 1.2},
          SeparablePowerKinetic{.body = 4.0 / 3, .tail = 4.0 / 3},
          SeparablePowerKinetic{.body = 2, .tail = 1},
          DualNormKinetic{.body = 2, .tail = 1.5, .norm = 4.0 / 3},
          DualNormKinetic{.body = 1.5, .tail = 2, .norm = 4}};
}

TEST_CASE("the velocity is the gradient of the energy") {
  Random random(GENERATE(1, 2, 3));
  const Index size = random.integer(1, 19);
  const Vector p = random.vector(size) * std::exp(random.uniform(-2, 2));
  const Vector u = 1e-6 * p.cwiseProduct(random.vector(size));
  auto energies = scale_free_energies();
  for_each_kinetic(size, [&](const auto& k) { energies.emplace_back(k); });
  for (const Function& k : energies) {
    const double difference = (value_of(k, p + u) - value_of(k, p - u)) / 2;
    CHECK_THAT(gradient_of(k, p).dot(u), WithinRel(difference, 1e-6));
  }
}

TEST_CASE("energies match their formulas") {
  const Vector p = vec({3, -4});
  CHECK(value_of(QuadraticKinetic{}, p) == 12.5);
  CHECK_THAT(value_of(RelativisticKinetic{2, 6}, p), WithinRel(6 * 13.0 - 72, 1e-14));
  CHECK_THAT(value_of(PowerKinetic{2, 1}, p), WithinRel(std::sqrt(26) - 1, 1e-14));
  CHECK_THAT(value_of(SeparablePowerKinetic{3, 3}, p), WithinRel(91.0 / 3, 1e-14));
  CHECK_THAT(value_of(DualNormKinetic{2, 2, 3}, p), WithinRel(std::cbrt(91.0 * 91) / 2, 1e-14));
  CHECK_THAT(value_of(DiagonalMassKinetic(vec({9, 2})), p), WithinRel(4.5, 1e-14));
  CHECK_THAT(value_of(DenseMassKinetic(Eigen::Matrix2d{{2, 1}, {1, 1}}), p),
             WithinRel(32.5, 1e-14));
}

TEST_CASE("at rest the energy and the velocity are exactly zero") {
  for (const Function& k : scale_free_energies()) {
    CHECK(value_of(k, Vector::Zero(11)) == 0);
    CHECK(gradient_of(k, Vector::Zero(11)) == Vector::Zero(11));
    CHECK(gradient_of(k, Vector::Unit(11, 2)).cwiseAbs().count() == 1);
  }
}

TEMPLATE_TEST_CASE("velocities are right across the range of the type", "", float, double,
                   long double) {
  using Momentum = Eigen::Matrix<TestType, Eigen::Dynamic, 1>;
  using Limits = std::numeric_limits<TestType>;
  const TestType size = GENERATE(Limits::min() / 64, std::sqrt(Limits::min()) / 100, TestType(1),
                                 std::sqrt(Limits::max()) * 100, Limits::max() / 4);
  const Momentum p = Momentum::Constant(9, -size);
  const auto check = [&](const auto& k, TestType speed) {
    Momentum velocity(9);
    CHECK(k(p, velocity) >= 0);
    CHECK(((velocity / speed).array() + 1).abs().maxCoeff() < std::sqrt(Limits::epsilon()));
  };
  const TestType relativistic = size / std::hypot(3 * size, TestType(1));
  check(RelativisticKinetic{}, relativistic);
  check(PowerKinetic{2, 1}, relativistic);
  check(PowerKinetic{1.5, 1.5}, std::sqrt(3 * size) / 3);
  check(DualNormKinetic{1.5, 1.5, 2}, std::sqrt(3 * size) / 3);
  check(SeparablePowerKinetic{1.5, 1.5}, std::sqrt(size));
  check(SeparablePowerKinetic{2, 1}, size / std::hypot(size, TestType(1)));
}

TEST_CASE("energies neither cancel near zero nor overflow far out") {
  for (const Function& k : {Function(PowerKinetic{2, 1}), Function(RelativisticKinetic{}),
                            Function(SeparablePowerKinetic{2, 1})}) {
    CHECK_THAT(value_of(k, vec({1e-100})), WithinRel(5e-201, 1e-13));
    CHECK_THAT(value_of(k, vec({1e200})), WithinRel(1e200, 1e-13));
  }
}

TEST_CASE("a relativistic step is shorter than step times the speed limit, for any gradient") {
  const double scale = GENERATE(1e10, 1e200);
  const HamiltonianDescent optimizer(vec({0, 0}), {.step = 0.1}, RelativisticKinetic{1, 2});
  CHECK_THAT(after_steps(optimizer, scaled(bowl, scale), 1).position().norm(),
             WithinRel(0.2, 1e-9));
}

TEST_CASE("the matching energy has the conjugate powers") {
  CHECK_THAT(matching_kinetic(4, 8).body, WithinRel(4.0 / 3, 1e-15));
  CHECK_THAT(matching_kinetic(4, 8).tail, WithinRel(8.0 / 7, 1e-15));
  CHECK(matching_kinetic(2, inf).tail == 1);
}

TEST_CASE("a mass follows the scalar type and the layout of the parameters") {
  const Eigen::Matrix2d mass{{1, 2}, {4, 8}};
  using Rows = Eigen::Matrix<float, 2, 2, Eigen::RowMajor>;
  HamiltonianDescent optimizer(Rows::Zero(), {1, 0}, DiagonalMassKinetic(mass));
  optimizer.step([](const Rows& x, Rows& g) { return g.setConstant(-8).cwiseProduct(x).sum(); });
  CHECK(optimizer.position() == Rows{{8, 4}, {2, 1}});
}

TEMPLATE_TEST_CASE("the vectorised power agrees with std::pow to a few digits short of the last",
                   "", float, double) {
  using Momentum = Eigen::Matrix<TestType, Eigen::Dynamic, 1>;
  Random random(7);
  const Momentum p = (2 * random.vector(4000)).array().exp().cast<TestType>();
  const auto power = static_cast<TestType>(GENERATE(1.25, 1.5, 3.0));
  Momentum velocity(p.size());
  SeparablePowerKinetic{power, power}(p, velocity);
  const Momentum exact = p.unaryExpr([&](TestType r) { return std::pow(r, power - 1); });
  CHECK((velocity.cwiseQuotient(exact).array() - 1).abs().maxCoeff() <
        16 * std::numeric_limits<TestType>::epsilon());
}
