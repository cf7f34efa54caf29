// Inputs on which a gradient looks like zero, or an old verdict like a new one.
#include "support/catch.hpp"
#include "support/puzzles.hpp"

using namespace hamopt;
using namespace support;

auto bowl_at(double centre, double floor = 0) {
  return [=](const Vector& x, Vector& g) {
    return (g = x.array() - centre).squaredNorm() / 2 + floor;
  };
}

TEST_CASE("differences certify no point of a kinked valley but its lowest") {
  const double weight = GENERATE(3, 10, 100);
  const auto valley = [=](const Vector& x) {
    return std::abs(x[0] - 1) + weight * std::abs(x[1] - x[0] * x[0]);
  };
  Random random(7);
  for (int run = 0; run < 30; ++run) {
    const Vector start =
        vec({random.integer(-200, 200) / 100.0, random.integer(-200, 200) / 100.0});
    const auto result = minimize(valley, start, {.max_evaluations = 10'000});
    CAPTURE(weight, start, result);
    CHECK((!result.converged() || result.value < 1e-6));
  }
}

TEST_CASE("a budget that ends within the first differences still returns the value") {
  const auto loss = [](const Vector& x) { return x.squaredNorm(); };
  CHECK(minimize(loss, vec({1, 2}), {.max_evaluations = 3}).value == 5);
  CHECK(minimize(loss, vec({1, 2}), ElasticNet{.l1 = 1}, {.max_evaluations = 3}).value == 8);
}

TEST_CASE("a projection does not round a soft variable's gradient to zero") {
  const double stiffness = GENERATE(1e16, 1e24);
  const auto loss = [=](const Vector& x, Vector& g) {
    g = vec({2 * stiffness * (x[0] - 1), 2 * (x[1] - 5)});
    return stiffness * (x[0] - 1) * (x[0] - 1) + (x[1] - 5) * (x[1] - 5);
  };
  const auto result = minimize(loss, vec({0, 1}), Ball{100}, {.max_evaluations = 5000});
  CAPTURE(result);
  CHECK((!result.converged() || result.value < 1e-9));
}

TEST_CASE("a gradient of the wrong sign is caught on a bound") {
  const Index wrong = GENERATE(1, 12);
  const auto loss = [=](const Vector& x, Vector& g) {
    g = x.array() + 1;
    g.head(wrong).array() -= 2;
    const double value = g.squaredNorm() / 2;
    g.head(wrong) *= -1;
    return value;
  };
  CHECK(minimize(loss, Vector::Zero(12), Box{0, 9}).status == Status::gradient_inconsistent);
  CHECK(minimize(bowl_at(-1), Vector::Zero(12), Box{0, 9}).converged());
}

TEST_CASE("clipping moves neither the answer nor the point at which a tolerance is met") {
  const Vector start = vec({0, 0});
  const auto tolerant = minimize(bowl_at(100), GradientDescent(start, {0.1}, Clip{1e-3}),
                                 {.max_evaluations = 50, .gradient_tolerance = 1e-2});
  CHECK(tolerant.status == Status::out_of_evaluations);

  const auto shrink = [](Vector& x, double t) {
    x = x.array().sign() * (x.array().abs() - 2 * t).max(0);
  };
  const auto l1 = [](const Vector& x) { return 2 * x.lpNorm<1>(); };
  for (const auto& result :
       {minimize(bowl_at(5), GradientDescent(start, {0.1}, Clip{1}, ElasticNet{2})),
        minimize(bowl_at(5), GradientDescent(start, {0.1}, Clip{1}, Proximal{shrink, l1}))}) {
    CHECK(result.converged());
    CHECK(distance(result.x, vec({3, 3})) < 1e-8);
  }
}

TEST_CASE("an optimizer that has finished can be given another loss") {
  const Stop stop = GENERATE(Stop{}, Stop{.gradient_tolerance = 1e-9});
  const double floor = GENERATE(-1e3, 0, 1e3);
  const auto check = [&](auto optimizer) {
    REQUIRE(minimize(bowl, optimizer, stop).converged());
    const auto result = minimize(bowl_at(5, floor), optimizer, stop);
    CAPTURE(typeid(optimizer).name(), floor, result);
    CHECK(result.converged());
    CHECK(distance(result.x, vec({5, 5})) < 1e-7);
    CHECK_THAT(result.value, WithinAbs(floor, 1e-10));
  };
  check(QuasiNewton(vec({0, 0})));
  check(HeavyBall(vec({0, 0})));
  check(HeavyBall(vec({0, 0}), {0.1, 1}));
}

TEST_CASE("a step loop notices another loss after convergence, or when it is told to") {
  QuasiNewton optimizer(vec({-1.2, 1}));
  const bool interrupted = GENERATE(false, true);
  while (optimizer.step(rosenbrock) == Status::running &&
         !(interrupted && optimizer.steps() == 5)) {
  }
  if (interrupted) optimizer.recheck();
  while (optimizer.step(bowl_at(5, 100)) == Status::running) {
  }
  CHECK(optimizer.status() == Status::converged);
  CHECK(distance(optimizer.position(), vec({5, 5})) < 1e-7);
}

TEST_CASE("a run that began on differences may end on a gradient") {
  QuasiNewton optimizer(vec({-1.2, 1}));
  optimizer.step([](const Vector& x) { return value_of(rosenbrock, x); });
  const auto result = minimize(rosenbrock, optimizer);
  CHECK(result.converged());
  CHECK(distance(result.x, vec({1, 1})) < 1e-5);
}

TEST_CASE("one very soft direction among many stiff ones is followed to its end") {
  const Index size = GENERATE(65, 120, 300);
  const double softness = GENERATE(1e-7, 1e-8);
  Random random(size);
  for (int run = 0; run < 3; ++run) {
    const Vector soft = random.vector(size).normalized();
    const Vector stiffness = Vector::LinSpaced(size, 1, 9);
    const Vector answer = random.vector(size);
    const auto valley = [&](const Vector& x, Vector& g) {
      const double along = soft.dot(x - answer);
      const Vector across = x - answer - along * soft;
      const Vector pull = stiffness.cwiseProduct(across);
      g = pull + (softness * along - soft.dot(pull)) * soft;
      return 1 + (across.dot(pull) + softness * along * along) / 2;
    };
    const auto result = minimize(valley, Vector::Zero(size));
    CAPTURE(size, softness, run, result);
    CHECK(result.converged());
    CHECK(distance(result.x, answer) < 1e-3);
  }
}

TEST_CASE("differences learn nothing from a trial far up a wall, nor keep a steep start's noise") {
  const double count = GENERATE(40, 700, 2e4);
  const double start = GENERATE(-3, -1, 0.5, 25, 60);
  const auto misfit = [=](const Vector& x) {
    return std::pow(std::exp(x[0]) - count, 2) + count * count / 10;
  };
  const auto result = minimize(misfit, vec({start}));
  CAPTURE(count, start, result);
  CHECK(result.converged());
  CHECK_THAT(result.x[0], WithinAbs(std::log(count), 1e-5));
}

TEST_CASE("a start at zero that is the answer but for rounding is accepted") {
  const Index size = GENERATE(1, 3, 20);
  Random random(size);
  for (int run = 0; run < 20; ++run) {
    Matrix data = random.matrix(size, 50);
    data.colwise() -= data.rowwise().mean().eval();
    const auto scatter = [&](const Vector& x, Vector& g) {
      const Matrix misses = data.colwise() - x;
      g = -misses.rowwise().sum();
      return misses.squaredNorm() / 2;
    };
    const auto result = minimize(scatter, Vector::Zero(size));
    CAPTURE(size, run, result);
    CHECK(result.converged());
    CHECK(result.x.norm() < 1e-10);
  }
}
