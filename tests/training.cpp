// Minibatches, schedules and clipping.
#include "support/catch.hpp"
#include "support/runs.hpp"

#include <span>

using namespace hamopt;
using namespace support;

/// The terms (x - i)^2 / 2, for i = 1 to 10.
double terms(const Vector& x, std::span<const Index> batch, Vector& g) {
  double sum = g[0] = 0;
  for (const Index i : batch) {
    const double miss = x[0] - static_cast<double>(i + 1);
    sum += miss * miss / 2;
    g[0] += miss;
  }
  return sum;
}

TEST_CASE("a step takes the mean over its actual batch, and the result is that of all terms") {
  const auto [size, expected] = GENERATE(table<Index, double>({{10, 2.75}, {4, 6.6875}}));
  const auto result = minimize(
      terms, GradientDescent(vec({0}), {0.5}, Minibatches{10, size, 0, false}), {.max_epochs = 1});
  CHECK(result.x[0] == expected);
  CHECK(result.status == Status::out_of_steps);
  CHECK_THAT(std::string(result.message()),
             ContainsSubstring("max_epochs") && !ContainsSubstring("max_steps"));
  CHECK_THAT(result.value, WithinRel((std::pow(expected - 5.5, 2) + 8.25) / 2, 1e-14));
}

TEST_CASE("each epoch is a fresh shuffle, fixed by the seed") {
  const auto epochs = [](std::uint64_t seed) {
    GradientDescent optimizer(vec({0}), {0.5}, Minibatches{.count = 10, .size = 3, .seed = seed});
    std::vector<Index> seen;
    for (int n = 0; n < 8; ++n) {
      const Vector& x = optimizer.ask();
      std::ranges::copy(optimizer.batch(), std::back_inserter(seen));
      optimizer.tell(terms(x, optimizer.batch(), optimizer.gradient_buffer()));
    }
    return seen;
  };
  const auto seen = epochs(1);
  const std::vector<Index> all = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  CHECK(std::is_permutation(seen.begin(), seen.begin() + 10, all.begin()));
  CHECK(std::is_permutation(seen.begin() + 10, seen.end(), all.begin(), all.end()));
  CHECK_FALSE(std::equal(seen.begin(), seen.begin() + 10, seen.begin() + 10));
  CHECK(seen == epochs(1));
  CHECK(seen != epochs(2));
}

TEST_CASE("a batch whose gradient is zero does not end the run") {
  // With step 1, x lands on each term's own minimum, and the first is the start.
  const GradientDescent optimizer(vec({1}), {1}, Minibatches{10, 1, 0, false});
  const auto result =
      minimize(terms, GradientDescent(optimizer),
               {.max_evaluations = 500, .gradient_tolerance = 1.5, .target_value = 1});
  CHECK(result.status == Status::out_of_evaluations);
  CHECK(result.evaluations == 500);

  const StepSchedule averaging{[](std::int64_t n) { return 1 / static_cast<double>(n + 1); }};
  const auto settled =
      minimize(terms, GradientDescent(vec({0}), {1}, Minibatches{10, 2, 7}, averaging),
               {.gradient_tolerance = 1e-9});
  CHECK(settled.converged());
  CHECK_THAT(settled.x[0], WithinAbs(5.5, 1e-9));
  CHECK_THAT(minimize(terms, GradientDescent(vec({0}), {}, Minibatches{10, 2})).message(),
             ContainsSubstring("given step"));
}

TEST_CASE("schedules scale the step and the damping, and clipping the gradient") {
  const auto step = warm_up(3, cosine(8, 0.1));
  const auto damping = [](std::int64_t n) { return 1 + static_cast<double>(n); };
  CHECK((step(0) == 1.0 / 3 && step(3) == 1 && step(11) == 0.1 && step(99) == 0.1));
  CHECK_THAT(step(7), WithinRel(0.55, 1e-15));

  HeavyBall optimizer(vec({0, 0}), {0.1, 0.5}, Clip{4}, DampingSchedule{damping},
                      StepSchedule{step});
  Vector x = vec({0, 0});
  Vector p = x;
  for (int n = 0; n < 14; ++n) {
    const Vector g = gradient_of(bowl, x);
    const double e = 0.1 * step(n);
    p = (1 - e * 0.5 * damping(n)) * p - e * g * std::min(1.0, 4 / g.norm());
    x += e * p;
    optimizer.step(bowl);
    REQUIRE(distance(optimizer.position(), x) < 1e-14);
  }
  const StepSchedule negative{[](std::int64_t) { return -1.0; }};
  CHECK_THAT(minimize(bowl, Adam(x, {}, negative)).message(), ContainsSubstring("schedule"));
}
