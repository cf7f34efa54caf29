#include "support/catch.hpp"
#include "support/hard.hpp"

#include <sstream>

using namespace hamopt;
using namespace support;

/// A function of one variable, from its value and slope.
Function curve(double (*value)(double), double (*slope)(double)) {
  return [=](const Vector& x, Vector& g) { return g[0] = slope(x[0]), value(x[0]); };
}

ConditionReport<Vector> check(const Function& f, const Function& k, const Vector& start,
                              double damping = 1) {
  return check_conditions(f, k, start, {.damping = damping});
}

Vector witness(const ConditionReport<Vector>& report, Condition condition) {
  CAPTURE(report, describe(condition));
  REQUIRE(report.violates(condition));
  return std::ranges::find(report.violations, condition, &Violation<Vector>::condition)->witness;
}

const Function half_square = QuadraticKinetic{};

TEST_CASE("the checker finds a witness against each failing loss") {
  const Function hill = scaled(power_sum(4), -1);
  CHECK(value_of(hill, witness(check(hill, half_square, vec({1})), Condition::loss_bounded_below)) <
        -1e9);

  const Function fading =
      curve([](double x) { return std::exp(-x); }, [](double x) { return -std::exp(-x); });
  const auto drifting = check(fading, half_square, vec({0}));
  CHECK(witness(drifting, Condition::loss_radially_unbounded)[0] > 100);
  CHECK(drifting.violations.size() == 1);

  const Function pointed =
      curve([](double x) { return std::pow(x, 4) / 4 - std::pow(std::abs(x), 1.5) / 1.5; },
            [](double x) { return x * x * x - std::copysign(std::sqrt(std::abs(x)), x); });
  const auto ambiguous = check(pointed, half_square, vec({GENERATE(0.0, 0.7)}));
  CHECK(std::abs(witness(ambiguous, Condition::loss_gradient_differentiable)[0]) < 1e-6);
  CHECK(ambiguous.violations.size() == 1);

  const auto kinked = check(power_sum(1), half_square, vec({0.3, -2}));
  CHECK(witness(kinked, Condition::loss_gradient_continuous).cwiseAbs().minCoeff() < 1e-6);

  const Function trough = [](const Vector& x, Vector& g) {
    const double across = x[0] - 2 * x[1];
    g << 2 * across - 1, -4 * across - 1;
    return across * across - x.sum();
  };
  CHECK(check(trough, half_square, vec({1, 1})).violates(Condition::loss_bounded_below));
}

TEST_CASE("the checker finds a witness against each failing kinetic energy, and no damping") {
  const auto with = [](const Function& k) { return check(power_sum(2), k, vec({0.5})); };
  const Function dead_zone =
      curve([](double p) { return std::pow(std::max(std::abs(p) - 1, 0.0), 2) / 2; },
            [](double p) { return std::copysign(std::max(std::abs(p) - 1, 0.0), p); });
  CHECK(std::abs(witness(with(dead_zone), Condition::kinetic_strictly_convex)[0]) < 1);
  CHECK_THAT(std::abs(witness(with(dead_zone), Condition::kinetic_gradient_differentiable)[0]),
             WithinAbs(1, 1e-6));

  const Function huber =
      curve([](double p) { return std::abs(p) < 1 ? p * p / 2 : std::abs(p) - 0.5; },
            [](double p) { return std::clamp(p, -1.0, 1.0); });
  CHECK(std::abs(witness(with(huber), Condition::kinetic_strictly_convex)[0]) > 1);

  const Function off_centre = quadratic(Matrix::Identity(1, 1), vec({1}));
  CHECK(with(off_centre).violates(Condition::kinetic_zero_at_rest));
  CHECK(with(scaled(off_centre, 1, -0.5)).violates(Condition::kinetic_non_negative));

  const Function well = curve([](double p) { return -std::expm1(-p * p); },
                              [](double p) { return 2 * p * std::exp(-p * p); });
  CHECK(std::abs(witness(with(well), Condition::kinetic_convex)[0]) > 0.7);
  CHECK(with(well).violates(Condition::kinetic_radially_unbounded));

  CHECK(with(matching_kinetic(4, 4)).violations.size() == 1);
  CHECK(with(matching_kinetic(4, 4)).violates(Condition::kinetic_gradient_differentiable));
  CHECK(with(power_sum(1)).violates(Condition::kinetic_gradient_continuous));
  CHECK(with(power_sum(1)).violates(Condition::kinetic_strictly_convex));
  CHECK(check(power_sum(2), half_square, vec({1}), 0).violates(Condition::damping_positive));
}

TEST_CASE("the checker raises no alarm on convex functions, and says that this is no proof") {
  const Function k = GENERATE(as<Function>{}, QuadraticKinetic{}, RelativisticKinetic{},
                              RelativisticKinetic{1e-3, 2});
  for (const auto& [name, f, start, near, far] : convex_functions(GENERATE(81, 82))) {
    const auto report = check(f, k, start);
    CAPTURE(name, report);
    CHECK(report.violations.empty());
    CHECK_THAT(report.near_power, WithinRel(near, 0.05));
    CHECK_THAT(report.far_power, WithinRel(far, 0.05));
    CHECK_THAT((std::ostringstream() << report).str(), ContainsSubstring("no proof"));
  }
}

TEST_CASE("the checker recovers growth powers, and suggests their conjugates") {
  const double near = GENERATE(1.5, 2.0, 4.0, 8.0);
  const double far = GENERATE(1.5, 2.0, 4.0, 8.0);
  const Function f = [=](const Vector& x, Vector& g) {
    return PowerKinetic{near, far}(x - vec({1, -2, 3}), g);
  };
  const auto report = check(f, half_square, vec({0, 0, 0}));
  CHECK_THAT(report.near_power, WithinRel(near, 0.05));
  CHECK_THAT(report.far_power, WithinRel(far, 0.05));
  CHECK_THAT(report.suggested_kinetic().value().body, WithinRel(near / (near - 1), 0.01));
  CHECK_THAT(report.suggested_kinetic().value().tail, WithinRel(far / (far - 1), 0.01));
}

TEST_CASE("the checker sees a flat minimum in turned axes as flat") {
  const auto report = check(turned(power_sum(4), vec({1, -2})), half_square, vec({2, 1}));
  CHECK_THAT(report.near_power, WithinRel(4, 0.05));
}
