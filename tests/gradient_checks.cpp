#include "support/catch.hpp"
#include "support/puzzles.hpp"

#include <sstream>

using namespace hamopt;
using namespace support;

TEST_CASE("check_gradient raises no alarm on a right gradient, at a start or at an answer") {
  Puzzles all = solvable_puzzles();
  for (const Puzzle& p : kinked_puzzles()) all.push_back(p);
  for (const Puzzle& p : all) {
    if (p.start.size() > 12 || p.name == "noisy gradient") continue;
    for (const Vector& x : {p.start, minimize(p.f, p.start).x}) {
      const auto report = check_gradient(p.f, x);
      CAPTURE(p.name, x.transpose(), report);
      CHECK(report.wrong.empty());
      // Beside a large constant, or with noise, the values may be too coarse.
      if (std::abs(value_of(p.f, x)) < 1e6 && p.name != "noisy values") CHECK(report.passed());
    }
  }
}

TEST_CASE("check_gradient names the one wrong entry, at any scale") {
  const double factor = GENERATE(-1.0, 0.0, 1.01, 2.0, support::nan);
  for (const Puzzle& p : rescaled_puzzles()) {
    const Index entry = p.start.size() - 1;
    if (entry > 12) continue;
    const Function faulty = [&](const Vector& x, Vector& g) {
      const double value = p.f(x, g);
      g[entry] *= factor;
      return value;
    };
    const auto report = check_gradient(faulty, p.start);
    CAPTURE(p.name, factor, report, value_of(p.f, p.start));
    // Beside a constant of 1e12, the values are too coarse to show a small fault.
    const bool coarse = std::abs(value_of(p.f, p.start) / 1e12 - 1) < 1e-6;
    if (coarse && report.wrong.empty()) continue;
    REQUIRE(report.wrong.size() == 1);
    CHECK(report.wrong[0].index == entry);
    if (!std::isnan(factor)) {
      CHECK_THAT(report.wrong[0].measured,
                 WithinRel(gradient_of(p.f, p.start)[entry], coarse ? 0.05 : 1e-3));
    }
  }
}

TEST_CASE("check_gradient says when it could check nothing") {
  const auto report =
      check_gradient(each([](double x) { return std::pair(std::log(x), 1 / x); }), vec({-1}));
  CHECK_FALSE(report.passed());
  CHECK_THAT((std::ostringstream() << report).str(), ContainsSubstring("not finite"));
}

TEST_CASE("check_gradient does not pass an entry that the values are too coarse to judge") {
  const auto coarse =
      each([](double x) { return std::pair(1e14 + std::sin(x), 1.05 * std::cos(x)); });
  const auto report = check_gradient(coarse, vec({0.3}));
  CAPTURE(report);
  CHECK(report.wrong.empty());
  CHECK(report.unchecked == 1);
  CHECK_FALSE(report.passed());
}

TEST_CASE("check_gradient does not take noise for curvature") {
  const double error = GENERATE(1e-3, 1e-1, 10.0);
  const Function wrong = each([=](double x) {
    std::mt19937_64 engine(std::bit_cast<std::uint64_t>(x));
    return std::pair(std::sin(x) + std::normal_distribution(0.0, error)(engine), 1.3 * std::cos(x));
  });
  Random random(1);
  for (int run = 0; run < 200; ++run) {
    const Vector x = vec({random.uniform(-1, 1)});
    const auto report = check_gradient(wrong, x);
    CAPTURE(error, x, report);
    CHECK_FALSE(report.passed());
  }
}
