// step, ask/tell and minimize; the types they take; Stop and observers.
#include "support/catch.hpp"
#include "support/runs.hpp"

#include <sstream>
#include <stdexcept>

using namespace hamopt;
using namespace support;

template <class Visit>
void for_each_optimizer(const Vector& start, const Visit& visit) {
  visit(GradientDescent(start, {.step = 1e-3}));
  visit(GradientDescent(start));
  visit(QuasiNewton(start));
  visit(HeavyBall(start, {.step = 0.01, .damping = 2}));
  visit(HeavyBall(start));
  visit(Nesterov(start, {.step = 0.01}));
  visit(Nesterov(start));
  visit(Adam(start));
  visit(RelativisticDescent(start));
  for (const Integrator integrator : integrators) {
    visit(HamiltonianDescent(start, {0.01, 2, integrator}, RelativisticKinetic{}));
    visit(HamiltonianDescent(start, {.integrator = integrator}, RelativisticKinetic{}));
  }
}

const Vector classic = vec({-1.2, 1, 0.5});

TEST_CASE("step, ask/tell and minimize give the same bits") {
  for_each_optimizer(classic, [](const auto& fresh) {
    const auto stepped = after_steps(fresh, rosenbrock, 25);
    auto copying = fresh;
    auto in_place = fresh;
    Vector g(3);
    for (int i = 0; i < stepped.evaluations(); ++i) {
      const double value = rosenbrock(copying.ask(), g);
      copying.tell(value, g);
      const Vector& x = in_place.ask();
      REQUIRE(x == Vector(in_place.ask()));
      in_place.tell(rosenbrock(x, in_place.gradient_buffer()));
    }
    CHECK(copying.position() == stepped.position());
    CHECK(in_place.position() == stepped.position());
    auto driven = fresh;
    CHECK(minimize(rosenbrock, driven, {.max_steps = 25}).x == stepped.position());
    CHECK(driven.energy() == stepped.energy());
  });
}

TEST_CASE("an exception from the loss passes through, and the run goes on as if unbroken") {
  for_each_optimizer(classic, [](const auto& fresh) {
    auto optimizer = fresh;
    int calls = 0;
    const auto flaky = [&](const Vector& x, Vector& g) {
      g.setConstant(7);
      if (++calls % 3 == 1) throw std::runtime_error("busy");
      return rosenbrock(x, g);
    };
    while (optimizer.steps() < 12) {
      try {
        optimizer.step(flaky);
      } catch (const std::runtime_error&) {
        if (calls > 1) REQUIRE(optimizer.value() == value_of(rosenbrock, optimizer.position()));
      }
    }
    CHECK(optimizer.position() == after_steps(fresh, rosenbrock, 12).position());
  });
}

TEST_CASE("no budget of evaluations is exceeded, and the value is that of x") {
  for_each_optimizer(classic, [](const auto& fresh) {
    for (int limit = 1; limit <= 12; ++limit) {
      int calls = 0;
      auto optimizer = fresh;
      const auto counted = [&](const Vector& x, Vector& g) { return ++calls, rosenbrock(x, g); };
      const auto result = minimize(counted, optimizer, {.max_evaluations = limit});
      REQUIRE(result.status == Status::out_of_evaluations);
      REQUIRE((calls == limit && result.evaluations == limit));
      REQUIRE(result.value == value_of(rosenbrock, result.x));
    }
  });
}

TEST_CASE("each field of Stop ends a run with its own status") {
  const Vector start = vec({0, 0});
  const auto run = [&](const Stop& stop) {
    return minimize(bowl, HeavyBall(start, {0.1, 2}), stop);
  };
  CHECK(run({.max_steps = 7}).status == Status::out_of_steps);
  CHECK(run({.max_steps = 7}).steps == 7);
  CHECK(run({.max_steps = 0}).value == 19);
  CHECK(run({.max_seconds = 0}).status == Status::out_of_time);
  CHECK(run({.target_value = 1}).status == Status::target_reached);
  CHECK(run({.target_value = 1}).value <= 1);
  for (const double tolerance : {1e-3, 1e-13}) {
    const auto result = run({.gradient_tolerance = tolerance});
    CHECK(result.converged());
    CHECK(result.gradient_norm <= tolerance);
    CHECK(result.gradient_norm > tolerance / 1e4);
  }
  CHECK(minimize(bowl, HeavyBall(start, {0.1, 0})).status == Status::out_of_evaluations);
}

TEST_CASE("an observer sees each step once, and can end the run") {
  std::vector<std::int64_t> seen;
  const auto whole =
      minimize(rosenbrock, classic, {}, [&](const auto& o) { seen.push_back(o.steps()); });
  REQUIRE(std::ssize(seen) == whole.steps);
  CHECK((seen.front() == 1 && seen.back() == whole.steps));

  const auto cut = minimize(rosenbrock, classic, {}, [](const auto& optimizer) {
    return optimizer.steps() == 5 ? Action::stop : Action::proceed;
  });
  CHECK(cut.status == Status::stopped_by_observer);
  CHECK(cut.steps == 5);
}

TEST_CASE("the default test is as strict at any scale and origin") {
  const double scale = GENERATE(1e-200, 1.0, 1e200);
  const double origin = GENERATE(0.0, 3.0, 1e6);
  Random random(51);
  const Function f = scaled(quadratic(random.hessian(6, 10), Vector::Constant(6, origin)), scale);
  const Vector start = random.vector(6).array() + origin;
  const auto check = [&](auto optimizer) {
    CAPTURE(scale, origin, typeid(optimizer).name());
    const auto result = minimize(f, optimizer);
    CHECK(result.converged());
    CHECK(result.value <= 1e-12 * value_of(f, start));
    CHECK(result.evaluations < 1000);
  };
  check(GradientDescent(start, {.step = 1 / scale}));
  check(HeavyBall(start, best_heavy_ball(scale / 10, scale)));
  check(HamiltonianDescent(start));
}

TEST_CASE("a zero gradient with a large momentum is not convergence") {
  HeavyBall optimizer(vec({1}), {.step = 1, .damping = 0.1});
  CHECK(optimizer.step(power_sum(2)) == Status::running);
  CHECK(optimizer.gradient_norm() == 0);
  const auto result =
      minimize(power_sum(2), HeavyBall(vec({1}), {1, 0.1}), {.gradient_tolerance = 1e-6});
  CHECK(result.steps > 100);
}

TEST_CASE("step goes on after convergence, with few more evaluations") {
  GradientDescent optimizer(vec({0, 0}), {.step = 0.05});
  while (optimizer.step(bowl) == Status::running) {
  }
  REQUIRE(optimizer.status() == Status::converged);
  const auto later = after_steps(optimizer, bowl, 500);
  CHECK(later.status() == Status::converged);
  CHECK(later.steps() == optimizer.steps() + 500);
  CHECK(later.evaluations() < later.steps() + 25);
}

TEMPLATE_TEST_CASE("any dense expression is a start, and keeps its shape", "", float, double,
                   long double) {
  using Dynamic = Eigen::Matrix<TestType, Eigen::Dynamic, Eigen::Dynamic>;
  using Rows = Eigen::Matrix<TestType, 2, 3, Eigen::RowMajor>;
  const Rows target{{1, 2, 3}, {4, 5, 6}};
  const auto check = [&]<class Plain>(const auto& start, const Plain& /*expected_type*/) {
    const auto loss = [&](const Plain& x, Plain& g) {
      g = 4 * x - 2 * target;
      return (x - target).squaredNorm() + x.squaredNorm();
    };
    const auto result = minimize(loss, start);
    CHECK(result.converged());
    CHECK((result.x - target / 2).norm() < 1e-5);
  };
  Eigen::Matrix<TestType, 4, 4> memory = decltype(memory)::Zero();
  check(Eigen::Map<Dynamic>(memory.data(), 2, 3), Dynamic());
  check(memory.block(1, 1, 2, 3), Dynamic());
  check(Rows::Zero(), target);
  CHECK(memory.isZero(0));
}

TEST_CASE("a result prints its status, cause, value and position") {
  std::ostringstream text;
  text << minimize(bowl, vec({0, 0}));
  CHECK_THAT(text.str(), ContainsSubstring("converged after") && ContainsSubstring("x = 3 -1") &&
                             ContainsSubstring(std::string(describe(Status::converged))));
}
