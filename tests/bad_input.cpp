#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

const Vector origin = vec({0, 0});

template <class Optimizer>
void check_refused(Optimizer optimizer, const std::string& cause) {
  const Function never = [](const Vector&, Vector&) {
    FAIL("The loss was called.");
    return 0.0;
  };
  CHECK(optimizer.step(never) == Status::invalid_input);
  CHECK_THAT(optimizer.message(), ContainsSubstring(cause));
  CHECK(std::isnan(optimizer.energy()));
  CHECK_THAT(minimize(never, optimizer).message(), ContainsSubstring(cause));
}

TEST_CASE("bad options are refused by name") {
  for (const double step : {0.0, -1.0, support::nan, inf, -inf}) {
    check_refused(GradientDescent(origin, {.step = step}), "step");
    check_refused(HeavyBall(origin, {.step = step}), "step");
    check_refused(HeavyBall(origin, {.learning_rate = step}), "learning rate");
    check_refused(HamiltonianDescent(origin, {.step = step}), "step");
    check_refused(Adam(origin, {.step = step}), "step");
    check_refused(Nesterov(origin, {.learning_rate = step}), "learning rate");
    check_refused(RelativisticDescent(origin, {.speed_limit = step}), "speed limit");
  }
  for (const double damping : {-0.1, support::nan, inf}) {
    check_refused(HeavyBall(origin, {.step = 0.1, .damping = damping}), "damping");
    check_refused(HamiltonianDescent(origin, {.damping = damping}), "damping");
  }
  check_refused(HeavyBall(origin, {.learning_rate = 0.1, .momentum = 1.5}), "momentum");
  check_refused(HeavyBall(origin, {.step = 0.1, .momentum = 0.5}), "not both");
  check_refused(Adam(origin, {.beta2 = 1}), "beta2");
  check_refused(HeavyBall(origin, best_heavy_ball(5, 1)), "curvatures");
  CHECK_THAT(minimize(bowl, origin, {.max_evaluations = -1}).message(),
             ContainsSubstring("max_evaluations"));
  CHECK(minimize(bowl, origin, {.max_seconds = support::nan}).status == Status::invalid_input);
}

TEST_CASE("a bad kinetic energy is refused by name") {
  const auto refused = [](const auto& k, const std::string& cause) {
    check_refused(HamiltonianDescent(origin, {}, k), cause);
  };
  refused(PowerKinetic{.body = 1}, "body");
  refused(PowerKinetic{.tail = 0.9}, "tail");
  refused(SeparablePowerKinetic{.body = support::nan}, "body");
  refused(DualNormKinetic{.norm = 1}, "norm");
  refused(RelativisticKinetic{.mass = 0}, "mass");
  refused(RelativisticKinetic{.speed_limit = -1}, "speed");
  refused(DiagonalMassKinetic(vec({1, 0})), "positive definite");
  refused(DiagonalMassKinetic(vec({1, 1, 1})), "shape");
  refused(DenseMassKinetic(Matrix{{1, 2}, {2, 1}}), "positive definite");
  refused(DenseMassKinetic(Matrix{{2, 1}, {0, 2}}), "symmetric");
  refused(DenseMassKinetic(Matrix::Identity(3, 3)), "one row for each");
  refused(DenseMassKinetic(Matrix::Identity(2, 3)), "square");
}

TEST_CASE("a bad start or first momentum is refused by name") {
  check_refused(HeavyBall(Vector()), "empty");
  check_refused(HeavyBall(vec({1, support::nan})), "entry 1");
  check_refused(HeavyBall(vec({inf, 1})), "entry 0");
  for (const Vector& p : {vec({1}), vec({1, support::nan})}) {
    HeavyBall optimizer(origin);
    CHECK(optimizer.set_momentum(p) == Status::invalid_input);
    check_refused(optimizer, "momentum");
  }
}

TEST_CASE("a refused tell loses nothing") {
  const HeavyBall fresh(origin, {0.1, 1});
  auto optimizer = after_steps(fresh, bowl, 2);
  CHECK(optimizer.tell(1, origin) == Status::invalid_input);
  CHECK_THAT(optimizer.message(), ContainsSubstring("without ask"));
  optimizer.ask();
  CHECK(optimizer.tell(1, vec({1, 2, 3})) == Status::invalid_input);
  CHECK_THAT(optimizer.message(), ContainsSubstring("size"));
  CHECK(optimizer.step([](const Vector&, Vector& g) { return g.setOnes(5).sum(); }) ==
        Status::invalid_input);
  CHECK(optimizer.step(bowl) == Status::running);
  CHECK(optimizer.position() == after_steps(fresh, bowl, 3).position());
}

TEST_CASE("a run that diverges says so, and keeps its last finite point") {
  // The second loss stays finite when the position overflows.
  const Function saturating = [](const Vector& x, Vector& g) {
    REQUIRE(x.allFinite());
    g.setConstant(-1e306);
    return -std::atan(x.sum());
  };
  const auto check = [](auto optimizer, const Function& f) {
    CHECK(minimize(f, optimizer).status == Status::diverged);
    CHECK(optimizer.position().allFinite());
    CHECK(optimizer.value() == value_of(f, optimizer.position()));
    CHECK(optimizer.step(f) == Status::diverged);
  };
  for (const Function& f : {Function(bowl), saturating}) {
    check(GradientDescent(origin, {.step = 2}), f);
    check(HeavyBall(origin, {2, 0.1}), f);
    check(HamiltonianDescent(origin, {2, 0.1, Integrator::leapfrog}), f);
    check(HamiltonianDescent(origin, {2, 0.1, Integrator::second_explicit}), f);
  }
}
