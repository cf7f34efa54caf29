// Runs that a budget stops, and that are then taken up again.
#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

/// Calls `visit(optimizer)` with one of each way to carry state from step to step.
void for_each_method(const Vector& start, const auto& visit) {
  visit(QuasiNewton(start));
  visit(QuasiNewton(start, Box{-9, 9}));
  visit(HeavyBall(start, {}, Ball{20}));
  visit(HeavyBall(start, {0.1, 4}));
  visit(HamiltonianDescent(start, {0.3, 4, Integrator::implicit}));
}

auto values_of(const Function& f) {
  return [=](const Vector& x) { return value_of(f, x); };
}

TEST_CASE("a loss that is changed after a budget has run out leaves no stale value") {
  const Matrix hessian = Random(1).hessian(3, 5);
  const Function first = quadratic(hessian, vec({1, 2, 3}));
  const Function second = scaled(quadratic(hessian, vec({-2, 0.5, 4})), 3, 100);
  const std::int64_t budget = GENERATE(1, 2, 3, 7, 13, 14, 20);
  const auto check = [&](auto optimizer, const auto& before, const auto& after) {
    CAPTURE(budget, typeid(optimizer).name());
    minimize(before, optimizer, {.max_evaluations = budget});
    auto other = optimizer;
    const auto brief = minimize(after, other, {.max_evaluations = 1});
    CHECK(brief.value == value_of(second, brief.x));
    const auto result = minimize(after, optimizer, {.max_evaluations = 1'000'000});
    CAPTURE(result);
    CHECK(result.converged());
    CHECK(distance(result.x, vec({-2, 0.5, 4})) < 1e-5);
  };
  for_each_method(Vector::Zero(3), [&](const auto& fresh) { check(fresh, first, second); });
  check(QuasiNewton(Vector::Zero(3)), values_of(first), values_of(second));
  check(QuasiNewton(Vector::Zero(3)), values_of(first), second);
}

TEST_CASE("a run in slices of any length reaches the same bits as one that is not stopped") {
  const Function f = convex_functions(4)[2].f;
  const Vector start = convex_functions(4)[2].start;
  const Stop slice = GENERATE(Stop{.max_evaluations = 1}, Stop{.max_evaluations = 2},
                              Stop{.max_evaluations = 7}, Stop{.max_steps = 1});
  const auto check = [&](const auto& fresh, const auto& loss) {
    CAPTURE(slice.max_evaluations, typeid(fresh).name());
    constexpr int steps = 6;
    auto unbroken = fresh;
    minimize(loss, unbroken, {.max_steps = steps});
    auto sliced = fresh;
    Stop stop = slice;
    for (int calls = 0; sliced.steps() < steps; ++calls) {
      REQUIRE(calls <= 2 * unbroken.evaluations());
      stop.max_steps = std::min(slice.max_steps, steps - sliced.steps());
      minimize(loss, sliced, stop);
    }
    CHECK(sliced.position() == unbroken.position());
  };
  for_each_method(start, [&](const auto& fresh) { check(fresh, f); });
  check(QuasiNewton(start), values_of(f));
}
