// With a given step: what converges, and how fast, for which kinetic energy.
#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

/// The first step from which f stays at most `level`, within `steps`.
template <class Optimizer>
double settling_step(Optimizer optimizer, const Function& f, int steps, double level = 1e-12) {
  int last_above = 0;
  for (int n = 1; n <= steps; ++n) {
    optimizer.step(f);
    if (!(optimizer.value() <= level)) last_above = n;
  }
  return last_above + 1;
}

auto about(double expected) { return WithinRel(expected, 0.04); }

TEST_CASE("the gradient goes to zero for each integrator and each energy that suits f") {
  for (const Convex& problem : convex_functions(GENERATE(31, 32))) {
    const auto check = [&](const auto& k, double step, double damping) {
      for (const Integrator integrator : integrators) {
        CAPTURE(problem.name, integrator, typeid(k).name());
        const double tolerance = 1e-9 * gradient_of(problem.f, problem.start).norm();
        const auto result =
            minimize(problem.f, HamiltonianDescent(problem.start, {step, damping, integrator}, k),
                     {.gradient_tolerance = tolerance});
        REQUIRE(result.converged());
        REQUIRE(gradient_of(problem.f, result.x).norm() <= tolerance);
      }
    };
    if (problem.near == 2) {
      for_each_kinetic(problem.start.size(), [&](const auto& k) { check(k, 0.8, 0.15); });
    } else {
      const auto [body, tail] = matching_kinetic(problem.near, problem.far);
      check(PowerKinetic{body, tail}, 0.1, 0.5);
      check(SeparablePowerKinetic{body, tail}, 0.1, 0.5);
      check(Function(DualNormKinetic{body, tail, body}), 0.1, 0.5);
    }
  }
}

TEST_CASE("on a quartic the matching energy is linear, and classical methods are not") {
  const Function f = power_sum(4);
  const auto matched = [](double step, Integrator integrator = Integrator::first_explicit) {
    return HamiltonianDescent(vec({1}), {step, 0.5, integrator}, matching_kinetic(4, 4));
  };
  CHECK_THAT(after_steps(matched(0.1), f, 1).position()[0], WithinRel(0.9543328859603706, 1e-14));
  CHECK_THAT(after_steps(matched(0.1), f, 10).position()[0], WithinRel(0.3576657332128, 1e-11));
  CHECK_THAT(settling_step(matched(0.1), f, 1500, 1e-6), about(241));
  CHECK_THAT(settling_step(matched(0.1), f, 1500), about(535));
  CHECK_THAT(settling_step(matched(0.1), f, 1500, 1e-24), about(1098));
  CHECK_THAT(settling_step(matched(0.1, Integrator::second_explicit), f, 900), about(502));
  CHECK_THAT(settling_step(matched(0.1, Integrator::leapfrog), f, 900), about(506));
  CHECK(minimize(f, matched(1)).status == Status::diverged);
  CHECK_THAT(after_steps(GradientDescent(vec({1}), {0.1}), f, 10000).value(), about(6.2e-8));
  CHECK_THAT(after_steps(HamiltonianDescent(vec({1}), {0.1, 0.5}), f, 10000).value(),
             about(1.5e-8));
}

TEST_CASE("a separable energy is linear on a rotated quartic") {
  const Function f = [](const Vector& x, Vector& g) {
    const double a = x[0] + x[1];
    const double b = (x[0] - x[1]) / 2;
    g << 4 * a * a * a + 2 * b * b * b, 4 * a * a * a - 2 * b * b * b;
    return x.dot(g) / 4;
  };
  const Vector start = vec({2, 1});
  const HamiltonianDescent matched(start, {0.05, 0.5}, SeparablePowerKinetic{4.0 / 3, 4.0 / 3});
  CHECK_THAT(settling_step(matched, f, 3000, 1e-6), about(718));
  CHECK_THAT(settling_step(matched, f, 3000), about(1285));
  CHECK_THAT(settling_step(matched, f, 3000, 1e-24), about(2419));
  CHECK_THAT(after_steps(HamiltonianDescent(start, {0.05, 0.5}), f, 10000).value(), about(6.2e-8));
  CHECK_THAT(after_steps(GradientDescent(start, {0.005}), f, 10000).value(), about(2.6e-5));
}

TEST_CASE("the dual norm makes the rate independent of the dimension") {
  const Function f = [](const Vector& x, Vector& g) {
    const double square = x.cwiseAbs2().stableNorm();
    g = x.array() * (x.array().square() / std::max(square, 1e-300));
    return square / 2;
  };
  const auto [size, classical, descent] = GENERATE(table<Index, double, double>(
      {{1, 66, 35}, {10, 70, 125}, {100, 239, 408}, {1000, 840, 1304}}));
  const Vector start = Vector::Constant(size, 2);
  const double level = 1e-12 * value_of(f, start);
  const HamiltonianDescent dual(start, {0.5, 1}, DualNormKinetic{2, 2, 4.0 / 3});
  CHECK_THAT(settling_step(dual, f, 120, level), about(66));
  CHECK_THAT(settling_step(HamiltonianDescent(start, {0.5, 1}), f, 900, level), about(classical));
  CHECK_THAT(settling_step(GradientDescent(start, {1.0 / 3}), f, 1400, level), about(descent));
}

TEST_CASE("a slow tail survives far starts at which classical methods overflow") {
  const Function f = PowerKinetic{2, 8};
  const auto [x, relativistic, matched] = GENERATE(table<double, double, double>(
      {{1, 573, 571}, {2, 661, 637}, {10, 943, 916}, {100, 1878, 1283}, {1000, 10878, 1676}}));
  const Vector start = vec({x});
  CHECK_THAT(settling_step(HamiltonianDescent(start, {0.1, 0.5}, RelativisticKinetic{}), f,
                           static_cast<int>(relativistic) + 200),
             about(relativistic));
  CHECK_THAT(settling_step(HamiltonianDescent(start, {0.1, 0.5}, matching_kinetic(2, 8)), f, 2000),
             about(matched));
  const Status classical = x == 1 ? Status::running : Status::diverged;
  CHECK(after_steps(GradientDescent(start, {0.1}), f, 6).status() == classical);
  CHECK(after_steps(HamiltonianDescent(start, {0.1, 0.5}), f, 6).status() == classical);
}

TEST_CASE("the second explicit scheme is linear on a sharp minimum, where descent chatters") {
  const Function f = power_sum(1.5);
  const HamiltonianDescent matched(vec({1}), {0.1, 0.5, Integrator::second_explicit},
                                   matching_kinetic(1.5, 1.5));
  CHECK_THAT(settling_step(matched, f, 900), about(523));
  CHECK_THAT(after_steps(GradientDescent(vec({1}), {0.1}), f, 2000).value(), about(8.3e-5));
}

TEST_CASE("too large a body power is sublinear, and too small a one never converges") {
  const auto with_power = [](double a) {
    return HamiltonianDescent(vec({1}), {0.1, 0.5}, PowerKinetic{a, a});
  };
  CHECK_THAT(after_steps(with_power(1.6), power_sum(4), 1000).value(), about(4.5e-12));
  CHECK_THAT(after_steps(with_power(1.6), power_sum(4), 10000).value(), about(8.4e-17));

  const auto stalled = minimize(power_sum(4), with_power(1.2), {.max_steps = 5000});
  CHECK(stalled.status == Status::out_of_steps);
  CHECK(stalled.value > 1e-9);
  double amplitude = 0;
  const auto chattering =
      minimize(power_sum(2), with_power(4.0 / 3), {.max_steps = 5000}, [&](const auto& o) {
        if (o.steps() > 4000) amplitude = std::max(amplitude, std::abs(o.position()[0]));
      });
  CHECK(chattering.status == Status::out_of_steps);
  CHECK_THAT(amplitude, about(0.024));
}

TEST_CASE("a body power below 2 magnifies the rounding in an expanded gradient") {
  const auto error = [](bool expanded) {
    const Function f = [=](const Vector& position, Vector& g) {
      const double x = position[0];
      g[0] = expanded ? ((x - 3.3) * x + 3.63) * x - 1.331 : std::pow(x - 1.1, 3);
      return std::pow(x - 1.1, 4) / 4;
    };
    const HamiltonianDescent optimizer(vec({2}), {0.1, 0.5}, matching_kinetic(4, 4));
    return std::abs(after_steps(optimizer, f, 4000).position()[0] - 1.1);
  };
  CHECK(error(false) < 1e-14);
  CHECK(error(true) > 1e-7);
}

TEST_CASE(
    "a kinetic energy that breaks the conditions ends elsewhere, and does not claim success") {
  const Function flat = [](const Vector& p, Vector& v) {
    v = p.array().sign() * (p.array().abs() - 1).max(0);
    return v.squaredNorm() / 2;
  };
  const Function off_centre = quadratic(Matrix::Identity(1, 1), vec({1}));
  const auto [k, end] = GENERATE_REF(table<Function, double>({{flat, 0.5}, {off_centre, -1}}));
  const auto result = minimize(power_sum(2), HamiltonianDescent(vec({0.5}), {0.1, 1}, k));
  CHECK(result.status == Status::stalled);
  CHECK_THAT(
      after_steps(HamiltonianDescent(vec({0.5}), {0.1, 1}, k), power_sum(2), 800).position()[0],
      WithinAbs(end, 1e-9));
}
