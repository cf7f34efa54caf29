#pragma once

// One seeded case of the property test: a known problem, disguised and sabotaged.

#include "puzzles.hpp"

#include <numeric>
#include <sstream>
#include <stdexcept>

namespace support {

struct Ordeal {
  Puzzle puzzle;
  bool solvable;
  int throws_every;  ///< The loss throws on every so many calls; 0 for never.
};

inline Puzzle permuted(const Puzzle& p, unsigned seed) {
  Eigen::PermutationMatrix<Eigen::Dynamic> order(p.start.size());
  order.setIdentity();
  std::shuffle(order.indices().begin(), order.indices().end(), std::mt19937(seed));
  Puzzle result{p.name,
                [=](const Vector& y, Vector& g) {
                  Vector plain = order.inverse() * g;
                  const double value = p.f(order.inverse() * y, plain);
                  g = order * plain;
                  return value;
                },
                order * p.start};
  if (p.is_right) {
    result.is_right = [=](const Vector& y) { return p.is_right(order.inverse() * y); };
  }
  return result;
}

/// Makes the value or the gradient NaN or infinite beyond a distance from the start.
inline Puzzle fenced(Puzzle p, double radius, int kind) {
  p.name += ", fenced";
  p.f = [=, f = p.f, centre = p.start](const Vector& x, Vector& g) {
    const double value = f(x, g);
    if ((x - centre).cwiseAbs().maxCoeff() < radius) return value;
    if (kind == 0) g[0] = nan;
    return kind == 0 ? value : (kind == 1 ? nan : inf);
  };
  return p;
}

inline Ordeal make_ordeal(unsigned seed) {
  static const Puzzles stationary = stationary_puzzles();
  static const Puzzles domains = domain_puzzles();
  static const Puzzles kinked = kinked_puzzles();
  static const auto hopeless = hopeless_puzzles();
  Random random(seed);
  const auto pick = [&](const auto& all) {
    return all[random.integer(0, static_cast<int>(all.size()) - 1)];
  };
  const auto chance = [&](double p) { return random.uniform(0, 1) < p; };
  const auto decades = [&](double most) { return std::pow(10, random.uniform(-most, most)); };

  const Index size = chance(0.85) ? random.integer(1, 20) : random.integer(21, 400);
  const Vector centre = some_centre(size);
  const int kind = random.integer(0, 11);
  Puzzle p;
  if (kind < 4) {
    p = chain_puzzle(
        "chain " + std::to_string(kind),
        pick(std::vector<Profile>{parabola, hyperbola, exponential_wall, power_of(1.5)}), size);
    p.start = random.vector(size) * decades(1.5);
  } else if (kind < 6) {
    const Vector weights = spread(size, random.uniform(0, size <= 12 ? 4 : 2));
    p = puzzle("valley of " + std::to_string(size), turned(weighted_squares(weights), centre),
               3 * random.vector(size), centre);
  } else if (kind == 6) {
    p = chance(0.3) ? pick(Puzzles{beale(), decay()}) : from(banana(), 2 * random.vector(2));
  } else {
    p = kind == 7
            ? pick(domains)
            : (kind <= 9 ? pick(stationary) : (kind == 10 ? pick(kinked) : pick(hopeless).first));
  }
  if (kind < 7 && chance(0.3)) {
    p = fenced(p, p.start.cwiseAbs().maxCoeff() + 10, random.integer(0, 2));
  }
  // A shift must leave the digits that the answer is held to.
  if (kind < 7 && chance(0.3)) {
    p = shifted(p, (chance(0.5) ? 1 : -1) * std::pow(10, random.uniform(0, kind < 4 ? 9 : 5)));
  }
  if (kind < 8 && chance(0.3)) p = with_loss(p, 1, decades(6));
  if (chance(0.5)) p = with_loss(p, decades(100));
  if (chance(0.3)) p = in_units(p, decades(50));
  if (chance(0.4)) p = in_units(p, Vector::NullaryExpr(p.start.size(), [&] { return decades(6); }));
  return {permuted(p, seed), kind < 10, chance(0.2) ? random.integer(2, 40) : 0};
}

struct Outcome {
  bool solved;
  std::string broken_promise;  ///< Empty if none was.
  std::string account;
};

/// Runs the default method, starting it again after each exception.
inline Outcome undergo(const Ordeal& ordeal) {
  const Puzzle& p = ordeal.puzzle;
  int calls = 0;
  bool saw_non_finite_x = false;
  const auto loss = [&](const Vector& x, Vector& g) {
    saw_non_finite_x = saw_non_finite_x || !x.allFinite();
    if (++calls, ordeal.throws_every > 0 && calls % ordeal.throws_every == 0) {
      throw std::runtime_error("busy");
    }
    return p.f(x, g);
  };
  constexpr std::int64_t budget = 20'000;
  for (hamopt::QuasiNewton optimizer(p.start);;) {
    try {
      const auto r =
          hamopt::minimize(loss, optimizer, {.max_evaluations = budget - optimizer.evaluations()});
      const bool right = p.is_right && p.is_right(r.x);
      std::string broken;
      if (r.converged() && !right) broken = "false success";
      if (saw_non_finite_x || !r.x.allFinite()) broken = "x is not finite";
      if (r.value != value_of(p.f, r.x) && !std::isnan(r.value)) broken = "the value is not f(x)";
      if (optimizer.evaluations() > budget) broken = "over budget";
      return {r.converged() && right, broken, (std::ostringstream() << p.name << ": " << r).str()};
    } catch (const std::runtime_error&) {
      // The next call finishes the step.
    }
  }
}

}  // namespace support
