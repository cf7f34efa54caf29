#include "support/catch.hpp"
#include "support/runs.hpp"

#include <hamopt/flow.hpp>

#include <sstream>

using namespace hamopt;
using namespace support;

const Vector one = vec({1});
const Vector rest = vec({0});

TEST_CASE("flows match their closed forms between the steps too") {
  const Function spring = scaled(power_sum(2), 4);
  const auto damped = conformal_flow(spring, QuadraticKinetic{}, one, rest, {.damping = 0.6});
  const auto bessel = nesterov_flow(spring, one);
  const auto decay = gradient_flow(spring, one);
  const auto fading = conformal_flow(scaled(spring, 0), QuadraticKinetic{}, rest, one,
                                     [](double t) { return 1 / (1 + t); });
  const double w = std::sqrt(4 - 0.09);
  for (double t = 0.013; t < 10; t += 0.377) {
    const double envelope = std::exp(-0.3 * t);
    CHECK_THAT(damped.at(t).position[0],
               WithinAbs(envelope * (std::cos(w * t) + 0.3 / w * std::sin(w * t)), 1e-8));
    CHECK_THAT(damped.at(t).momentum[0], WithinAbs(-envelope * 4 / w * std::sin(w * t), 1e-8));
    CHECK_THAT(bessel.at(t).position[0], WithinAbs(std::cyl_bessel_j(1, 2 * t) / t, 1e-8));
    CHECK_THAT(decay.at(t).position[0], WithinAbs(std::exp(-4 * t), 1e-8));
    CHECK_THAT(fading.at(t).position[0], WithinAbs(std::log1p(t), 1e-8));
  }
  CHECK(damped.status() == Status::completed);
  CHECK(damped.end_time() == 10);
}

TEST_CASE("the energy and what has been dissipated add up to a constant") {
  const double damping = GENERATE(0.0, 0.7);
  const Function k =
      GENERATE(as<Function>{}, QuadraticKinetic{}, RelativisticKinetic{}, PowerKinetic{2, 1.5});
  for (const auto& [name, f, start, near, far] : convex_functions(71)) {
    const Vector p = Random(72).vector(start.size());
    const double first = value_of(f, start) + value_of(k, p);
    const auto path = conformal_flow(f, k, start, p, {.damping = damping});
    for (const double t : {0.0, 1.1, 4.7, 10.0}) {
      CHECK_THAT(path.at(t).energy + path.at(t).dissipated, WithinRel(first, 1e-8));
    }
    CHECK((path.at(10).dissipated > 0) == (damping > 0));
  }
}

TEST_CASE("the other flows balance their energy too") {
  const Convex problem = convex_functions(73)[2];
  for (const auto& path :
       {gradient_flow(problem.f, problem.start), nesterov_flow(problem.f, problem.start),
        adam_flow(problem.f, problem.start, {.rate1 = 5})}) {
    CHECK_THAT(path.at(7).energy + path.at(7).dissipated, WithinRel(path.at(0).energy, 1e-8));
    CHECK(path.at(7).energy < path.at(0).energy);
  }
}

TEST_CASE("phase area contracts by exp(-damping t)") {
  const auto end = [](double x, double p) {
    const auto z = conformal_flow(power_sum(4), RelativisticKinetic{}, vec({x}), vec({p}),
                                  {.damping = 0.4, .duration = 3, .tolerance = 1e-13})
                       .at(3);
    return vec({z.position[0], z.momentum[0]});
  };
  const double h = 1e-4;
  const Vector along_x = (end(1 + h, 0.5) - end(1 - h, 0.5)) / (2 * h);
  const Vector along_p = (end(1, 0.5 + h) - end(1, 0.5 - h)) / (2 * h);
  CHECK_THAT(along_x[0] * along_p[1] - along_x[1] * along_p[0], WithinRel(std::exp(-1.2), 1e-6));
}

TEST_CASE("along the conformal flow the gradient goes to zero") {
  for (const auto& [name, f, start, near, far] : convex_functions(74)) {
    const auto path = conformal_flow(f, matching_kinetic(near, 2), start, 0 * start,
                                     {.damping = 0.15, .duration = 400, .tolerance = 1e-9});
    CHECK(path.at(400).gradient_norm < 1e-7);
  }
}

TEST_CASE("the conformal field is the Hamiltonian field plus the dissipation field") {
  const Phase at{vec({1, 2}), vec({3, 4})};
  CHECK(hamiltonian_field(bowl, QuadraticKinetic{}, at).momentum == vec({4, -60}));
  CHECK(dissipation_field(2, at).momentum == vec({-6, -8}));
  CHECK(conformal_field(bowl, QuadraticKinetic{}, 2, at).position == vec({3, 4}));
  CHECK(conformal_field(bowl, QuadraticKinetic{}, 2, at).momentum == vec({-2, -68}));
}

TEST_CASE("a flow that blows up, drifts off or meets a NaN says how far it got") {
  const auto falling = conformal_flow(scaled(power_sum(4), -1), QuadraticKinetic{}, one, rest);
  CHECK(falling.status() == Status::diverged);
  CHECK_THAT(falling.end_time(), WithinAbs(2.115, 1e-3));
  CHECK(falling.at(falling.end_time()).position.allFinite());
  CHECK_THROWS_AS(falling.at(3), std::out_of_range);

  const Function root = [](const Vector& x, Vector& g) {
    return g.setOnes()[0] * std::pow(std::sqrt(x[0]), 2);
  };
  CHECK(gradient_flow(root, one).status() == Status::diverged);
  CHECK_THAT(gradient_flow(root, one).end_time(), WithinAbs(1, 1e-9));
  CHECK(gradient_flow(root, -one).status() == Status::bad_start);

  const Function fading = [](const Vector& x, Vector& g) { return -(g[0] = -std::exp(-x[0])); };
  const auto drifting = conformal_flow(fading, QuadraticKinetic{}, rest, rest, {.duration = 1000});
  CHECK_THAT(drifting.at(1000).position[0], WithinAbs(6.915, 1e-3));
}

TEST_CASE("a flow refuses bad input by name") {
  const auto message = [](const auto& k, const Vector& p, const ConformalFlowOptions& options) {
    const auto path = conformal_flow(power_sum(2), k, one, p, options);
    CHECK(path.status() == Status::invalid_input);
    CHECK_THROWS_AS(path.at(0), std::out_of_range);
    return path.message();
  };
  CHECK_THAT(message(PowerKinetic{}, rest, {.damping = -1}), ContainsSubstring("damping"));
  CHECK_THAT(message(PowerKinetic{}, rest, {.duration = inf}), ContainsSubstring("duration"));
  CHECK_THAT(message(PowerKinetic{}, rest, {.tolerance = 0}), ContainsSubstring("tolerance"));
  CHECK_THAT(message(PowerKinetic{}, vec({0, 0}), {}), ContainsSubstring("shape"));
  CHECK_THAT(message(PowerKinetic{.body = 1}, rest, {}), ContainsSubstring("body"));
}

TEST_CASE("a flow runs in float, on a matrix, and writes itself as CSV") {
  using Square = Eigen::Matrix2f;
  const auto loss = [](const Square& x, Square& g) { return (g = x).squaredNorm() / 2; };
  const auto path = conformal_flow(loss, QuadraticKinetic{}, Square::Identity(), Square::Zero(),
                                   {.damping = 0, .duration = 2});
  CHECK_THAT(path.at(2).position(1, 1), WithinAbs(std::cos(2), 1e-5));
  std::ostringstream text;
  path.write_csv(text, 2);
  CHECK_THAT(text.str(),
             ContainsSubstring("gradient_norm,x0,x1,x2,x3,p0,p1,p2,p3\n0,1,0,1,0,1.41421") &&
                 ContainsSubstring("\n1,0.2919") && ContainsSubstring("\n2,0.1731"));
}

/// The order at which `make(h)`, after 2 / h steps, approaches the flow at time 2.
template <class Make>
double order(const Function& f, const Trajectory<Vector>& path, const Make& make) {
  const auto error = [&](int steps) {
    return distance(after_steps(make(2.0 / steps), f, steps).position(), path.at(2).position);
  };
  return std::log2(error(400) / error(800));
}

TEST_CASE("each optimizer approaches its flow at the stated order") {
  const Convex problem = convex_functions(75)[3];
  const Function& f = problem.f;
  const Vector& x = problem.start;
  const RelativisticKinetic k{.speed_limit = 0.5};
  const auto relativistic = conformal_flow(f, k, x, 0 * x, {.damping = 0.8, .tolerance = 1e-13});
  const auto classical = conformal_flow(f, QuadraticKinetic{}, x, 0 * x, {.damping = 0.8});
  const auto is = [](double expected) { return WithinAbs(expected, 0.1); };

  for (const Integrator integrator : integrators) {
    CHECK_THAT(order(f, relativistic,
                     [&](double h) {
                       return HamiltonianDescent(x, {h, 0.8, integrator}, k);
                     }),
               is(integrator == Integrator::leapfrog ? 2 : 1));
  }
  CHECK_THAT(order(f, gradient_flow(f, x), [&](double h) { return GradientDescent(x, {h}); }),
             is(1));
  CHECK_THAT(order(f, dual_flow(f, k, x), [&](double h) { return DualDescent(x, {h}, k); }), is(1));
  CHECK_THAT(order(f, classical, [&](double h) { return HeavyBall(x, {h, 0.8}); }), is(1));
  CHECK_THAT(
      order(f, classical,
            [&](double h) { return Nesterov(x, {.step = h, .damping = 0.8, .restart = false}); }),
      is(1));
  CHECK_THAT(order(f, nesterov_flow(f, x),
                   [&](double h) { return Nesterov(x, {.step = h, .restart = false}); }),
             is(1));
  CHECK_THAT(order(f, adam_flow(f, x, {.rate1 = 5, .rate2 = 2, .weight_decay = 0.1}),
                   [&](double h) {
                     return Adam(x, {h, std::exp(-5 * h), std::exp(-2 * h), 1e-8, 0.1});
                   }),
             is(1));
}

TEST_CASE("relativistic descent with alpha 1 is of second order, half a step ahead of its flow") {
  const Convex problem = convex_functions(75)[3];
  const Vector& x = problem.start;
  const auto path = conformal_flow(problem.f, RelativisticKinetic{.speed_limit = 0.5}, x, 0 * x,
                                   {.damping = 0.8, .tolerance = 1e-13});
  const auto error = [&](int steps) {
    const double h = 2.0 / steps;
    const RelativisticDescent optimizer(x, {.step = h, .damping = 0.8, .speed_limit = 0.5});
    return distance(after_steps(optimizer, problem.f, steps).position(),
                    path.at(2 + h / 2).position);
  };
  CHECK_THAT(std::log2(error(400) / error(800)), WithinAbs(2, 0.1));
}
