// `converged` means a real answer; any other ending says what happened.
#include "support/catch.hpp"
#include "support/ordeal.hpp"

using namespace hamopt;
using namespace support;

Result<Vector> attempt(const Puzzle& p) {
  auto result = minimize(p.f, p.start);
  CAPTURE(p.name, result);
  CHECK(result.evaluations <= 20'000);
  CHECK(result.x.allFinite());
  if (result.status != Status::bad_start) {
    CHECK(result.value == value_of(p.f, result.x));
    CHECK(result.value <= value_of(p.f, p.start) + 1e-12 * std::abs(result.value));
  }
  return result;
}

TEST_CASE("the default solves every hard problem that has an answer") {
  for (const Puzzle& p : solvable_puzzles()) {
    const auto result = attempt(p);
    CAPTURE(p.name, result);
    CHECK(result.converged());
    CHECK(p.is_right(result.x));
  }
}

TEST_CASE("at a kink the default is right, or does not claim to be") {
  for (const Puzzle& p : kinked_puzzles()) {
    const auto result = attempt(p);
    CAPTURE(p.name, result);
    CHECK((result.converged() ? p.is_right(result.x) : result.status == Status::stalled));
  }
}

TEST_CASE("a problem with no answer ends with the status that names its fault") {
  for (const auto& [p, status] : hopeless_puzzles()) {
    const auto result = attempt(p);
    CAPTURE(p.name, result);
    CHECK(result.status == status);
    if (status == Status::bad_start) CHECK((result.evaluations == 1 && result.x == p.start));
  }
}

TEST_CASE("an entry of the gradient that is never written is named") {
  const auto result = minimize(
      [](const Vector& x, Vector& g) { return (g.head(2) = x.head(2)).sum(); }, vec({1, 2, 3}));
  CHECK(result.status == Status::gradient_not_written);
  CHECK_THAT(result.message(), ContainsSubstring("entry 2"));
}

TEST_CASE("rescaled and shifted, a bowl is solved to five decimals") {
  for (const double factor : {1e-20, 1e30, 1e160}) {
    CHECK(distance(minimize(scaled(bowl, factor), vec({0, 0})).x, vec({3, -1})) < 1e-5);
  }
  const Puzzle moved = shifted(plain_bowl(), 1e7);
  CHECK(distance(minimize(moved.f, moved.start).x, vec({10000003, 9999999})) < 1e-5);
  CHECK(minimize(bowl, vec({3, -1})).x == vec({3, -1}));
}

TEST_CASE("a budget that ends inside a search leaves a point no worse than the start") {
  for (int limit = 1; limit <= 30; ++limit) {
    const auto result = minimize(rosenbrock, vec({-1.2, 1}), {.max_evaluations = limit});
    CHECK(result.evaluations == limit);
    CHECK(result.value == value_of(rosenbrock, result.x));
    CHECK(result.value <= 24.2);
  }
}

TEST_CASE("minimize returns the start if it ends higher, and the optimizer keeps its own point") {
  GradientDescent optimizer(vec({0, 0}), {.step = 0.2});
  const auto result = minimize(bowl, optimizer, {.max_steps = 5});
  CHECK(result.x == vec({0, 0}));
  CHECK(result.value == 19);
  CHECK(optimizer.value() > 19);
}

TEST_CASE("the other optimizers may fail on hard problems, but never claim success falsely") {
  Puzzles all = solvable_puzzles();
  for (const Puzzle& p : kinked_puzzles()) all.push_back(p);
  for (const auto& [p, status] : hopeless_puzzles()) all.push_back(p);
  for (const Puzzle& p : all) {
    if (p.start.size() > 100) continue;
    const auto check = [&](auto optimizer) {
      const auto result =
          minimize(p.f, optimizer, {.max_evaluations = p.start.size() > 12 ? 200 : 1000});
      CAPTURE(p.name, typeid(optimizer).name(), result);
      CHECK((!result.converged() || (p.is_right && p.is_right(result.x))));
    };
    check(HamiltonianDescent(p.start));
    check(GradientDescent(p.start));
    check(HeavyBall(p.start, {.learning_rate = 0.01, .momentum = 0.8}));
    check(Adam(p.start, {.step = 0.05}));
  }
}

TEST_CASE("with a given step, probes find a saddle but do not move the iterate") {
  const Function saddle = weighted_squares(vec({1, -1}));
  const GradientDescent optimizer(vec({1, 0}), {.step = 0.5});
  const auto result = minimize(saddle, GradientDescent(optimizer));
  CHECK(result.status == Status::not_a_minimum);
  CHECK(result.x == vec({std::pow(0.5, result.steps), 0}));
}

TEST_CASE("probes are few, whatever the size") {
  for (const Index size : {3, 300, 30'000}) {
    const Puzzle p = chain_puzzle("parabola", parabola, size);
    const auto result = minimize(p.f, GradientDescent(p.start, {.step = 0.06}));
    CHECK(result.converged());
    CHECK(result.evaluations - result.steps <= result.steps);
  }
}

TEST_CASE("fewer digits cost fewer evaluations, and are still right") {
  const Puzzle p = chain_puzzle("hyperbola", hyperbola, 40);
  const auto full = minimize(p.f, p.start);
  const auto quick = minimize(p.f, p.start, {.digits = 3});
  CHECK(quick.converged());
  CHECK(distance(quick.x, some_centre(40)) < 1e-3);
  CHECK(quick.evaluations < 0.7 * full.evaluations);
}

TEMPLATE_TEST_CASE("convergence is certified in each floating-point type", "", float, long double) {
  using Point = Eigen::Matrix<TestType, Eigen::Dynamic, 1>;
  const Index size = GENERATE(2, 40, 600);
  const TestType scale = GENERATE(1e-12F, 1.0F, 1e25F);
  const auto loss = [&](const Point& x, Point& g) {
    TestType value = 0;
    for (Index i = 0; i < size; i += 2) {
      const TestType valley = x[i + 1] - x[i] * x[i];
      value += 100 * valley * valley + (x[i] - 1) * (x[i] - 1);
      g.segment(i, 2) << scale * (2 * (x[i] - 1) - 400 * valley * x[i]), scale * 200 * valley;
    }
    return scale * value;
  };
  const auto result = minimize(loss, Point::LinSpaced(size, -1, 0.5));
  CAPTURE(size, scale, result);
  CHECK(result.converged());
  CHECK((result.x.array() - 1).abs().maxCoeff() <
        3 * std::sqrt(std::numeric_limits<TestType>::epsilon()));
}

TEST_CASE("rescaled, shifted, permuted and sabotaged, problems bring no false success") {
  int solvable = 0;
  int solved = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Ordeal ordeal = make_ordeal(seed);
    const Outcome outcome = undergo(ordeal);
    CAPTURE(seed, outcome.account);
    CHECK(outcome.broken_promise.empty());
    solvable += ordeal.solvable ? 1 : 0;
    solved += ordeal.solvable && outcome.solved ? 1 : 0;
  }
  CHECK(solved >= solvable - 1);
}
