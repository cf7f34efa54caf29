#pragma once

// Hard but realistic problems, by kind.

#include "hard.hpp"

namespace support {

using Puzzles = std::vector<Puzzle>;

inline Puzzle banana() { return puzzle("Rosenbrock", rosenbrock, vec({-1.2, 1}), vec({1, 1})); }
inline Puzzle plain_bowl() { return puzzle("bowl", bowl, vec({0, 0}), vec({3, -1})); }
inline Puzzle decay() {
  return puzzle("decay", decay_fit<double>, vec({1, 1, 1}), vec({2.5, 1.3, 0.5}));
}

inline Puzzle beale() {
  const Function f = [](const Vector& x, Vector& g) {
    const Eigen::Array3d powers(x[1], x[1] * x[1], x[1] * x[1] * x[1]);
    const Eigen::Array3d miss = Eigen::Array3d(1.5, 2.25, 2.625) + x[0] * (powers - 1);
    g << 2 * (miss * (powers - 1)).sum(),
        2 * x[0] * (miss * Eigen::Array3d(1, 2 * x[1], 3 * powers[1])).sum();
    return miss.square().sum();
  };
  return puzzle("Beale", f, vec({1, 1}), vec({3, 0.5}));
}

inline Vector spread(Index size, double decades) {
  return Vector::NullaryExpr(size,
                             [=](Index i) { return std::pow(10, decades * std::cos(2.4 * i)); });
}

inline Puzzles rescaled_puzzles() {
  Puzzles all;
  for (const Puzzle& p :
       {plain_bowl(), banana(), beale(), decay(), chain_puzzle("parabola", parabola, 4),
        chain_puzzle("hyperbola", hyperbola, 100), chain_puzzle("wall", exponential_wall, 1500)}) {
    for (const double factor : {1e-200, 1e-20, 1e-12, 1e30, 1e100, 1e160}) {
      all.push_back(with_loss(p, factor));
    }
    for (const double unit : {1e-100, 1e12}) all.push_back(in_units(p, unit));
    for (const double origin : {1e7, 1e9}) all.push_back(shifted(p, origin));
    for (const double decades : {6, 30}) {
      all.push_back(in_units(p, spread(p.start.size(), decades)));
    }
    all.push_back(with_loss(p, 1, 1e12));
  }
  all.push_back(in_units(decay(), vec({1e6, 1e-6, 1})));
  return all;
}

inline Puzzles domain_puzzles() {
  const Function likelihood = [](const Vector& x, Vector& g) {
    const double scatter = (x[0] - 0.3) * (x[0] - 0.3) + 4e-4;
    g << (x[0] - 0.3) / (x[1] * x[1]), (1 - scatter / (x[1] * x[1])) / x[1];
    return std::log(x[1]) + scatter / (2 * x[1] * x[1]);
  };
  const auto barrier = [](const Eigen::ArrayXd& best) -> Function {
    return [cost = Eigen::ArrayXd(1 / best - 1 / (1 - best))](const Vector& x, Vector& g) {
      const auto p = x.array();
      if (p.minCoeff() <= 0 || p.maxCoeff() >= 1) return inf;
      g = cost - 1 / p + 1 / (1 - p);
      return (cost * p - (p * (1 - p)).log()).sum();
    };
  };
  const Function poisson = [](const Vector& x, Vector& g) {
    const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(21, 0, 2000);
    const Eigen::ArrayXd counts = (1.5 + 0.002 * t).exp();
    const Eigen::ArrayXd z = x[0] + x[1] * t;
    const Eigen::ArrayXd rates = z.unaryExpr([](double u) { return std::exp(u); });
    g << (rates - counts).sum(), (t * (rates - counts)).sum();
    return (rates - counts * z).sum();
  };
  // The value is guarded, and the gradient is not.
  const Function half_guarded = [](const Vector& x, Vector& g) {
    const Eigen::Array2d weight(0.2, 0.4);
    g = 1 - weight / (2 * x.array().sqrt());
    return (x.array().abs() - weight * x.array().max(0).sqrt()).sum();
  };
  const Function logarithm =
      each([](double x) { return std::pair(50 * x - std::log(x), 50 - 1 / x); });
  const Function entropy =
      each([](double x) { return std::pair(x * std::log(x) + 12 * x, std::log(x) + 13); });
  const Vector near_walls = Vector::LinSpaced(400, 0.001, 0.999);
  return {
      puzzle("likelihood", likelihood, vec({0, 0.5}), vec({0.3, 0.02})),
      puzzle("barrier", barrier(vec({0.001, 0.3, 0.99})), vec({0.5, 0.5, 0.5}),
             vec({0.001, 0.3, 0.99})),
      puzzle("wide barrier", barrier(near_walls), Vector::Constant(400, 0.5), near_walls),
      puzzle("Poisson", poisson, vec({0, 0}), vec({1.5, 0.002})),
      puzzle("half guarded", half_guarded, vec({0.5, 0.6}), vec({0.01, 0.04})),
      puzzle("logarithm", logarithm, vec({0.5, 0.25}), vec({0.02, 0.02})),
      puzzle("many logarithms", logarithm, Vector::LinSpaced(2000, 0.001, 3),
             Vector::Constant(2000, 0.02)),
      puzzle("entropy", entropy, Vector::LinSpaced(30, 0.1, 2),
             Vector::Constant(30, std::exp(-13))),
      from(chain_puzzle("wall", exponential_wall, 4), vec({300, 0, -50, 100})),
  };
}

inline Puzzles shape_puzzles() {
  const auto well = [](Index size, double width) -> Function {
    return [=, inner = chain(parabola, some_centre(size))](const Vector& x, Vector& g) {
      const double depth = std::exp(-inner(x, g) / width);
      g *= depth / width;
      return -depth;
    };
  };
  const Function powell = [](const Vector& x, Vector& g) {
    const Eigen::Matrix4d rows{{1, 10, 0, 0}, {0, 0, 1, -1}, {0, 1, -2, 0}, {1, 0, 0, -1}};
    const Eigen::Vector4d r = rows * x;
    const Eigen::Vector4d slopes(2 * r[0], 10 * r[1], 4 * std::pow(r[2], 3),
                                 40 * std::pow(r[3], 3));
    g = rows.transpose() * slopes;
    return r.head(2).dot(slopes.head(2)) / 2 + r.tail(2).dot(slopes.tail(2)) / 4;
  };
  const Function quartic = chain(power_of(4), some_centre(50));
  Puzzles all = {
      puzzle("well", well(4, 1), Vector::Zero(4), some_centre(4)),
      puzzle("wide well", well(300, 30), Vector::Zero(300), some_centre(300)),
      puzzle_in_value("Powell", powell, vec({3, -1, 0, 1}), powell, 1e-14),
      puzzle_in_value("quartic", quartic, Vector::Zero(50), quartic, 1e-14),
      chain_puzzle("eighth power", power_of(8), 1),
      chain_puzzle("cusp", power_of(1.2), 4),
      chain_puzzle("soft cusp", power_of(1.5), 200),
      from(chain_puzzle("hyperbola", hyperbola, 4), 1e9 * vec({1, -2, 3, 1})),
      from(chain_puzzle("parabola", parabola, 1000), 1e15 * spread(1000, 1)),
      from(chain_puzzle("hyperbola", hyperbola, 100), 1e4 * some_centre(100)),
      from(plain_bowl(), vec({3, -1})),
      puzzle("Rosenbrock, solved", rosenbrock, Vector::Ones(4), Vector::Ones(4)),
      from(chain_puzzle("wall", exponential_wall, 3000), some_centre(3000)),
  };
  for (const Index size : {2, 5, 12, 100, 1000}) {
    const Vector centre = some_centre(size);
    const Vector graded =
        Vector::LinSpaced(size, -10, 0).unaryExpr([](double e) { return std::pow(10, e); });
    const Vector two_levels =
        Vector::NullaryExpr(size, [](Index i) { return i % 2 == 0 ? 1e-10 : 1.0; });
    const std::string suffix = " valley of " + std::to_string(size);
    const Vector zero = Vector::Zero(size);
    const Function straight = [=](const Vector& x, Vector& g) {
      return weighted_squares(graded)(x - centre, g);
    };
    for (const double offset : {0, 1}) {
      all.push_back(puzzle("straight" + suffix, scaled(straight, 1, offset), zero, centre));
      all.push_back(puzzle("two-level" + suffix,
                           scaled(turned(weighted_squares(two_levels), centre), 1, offset), zero,
                           centre));
      if (size <= 12) {
        all.push_back(puzzle("graded" + suffix,
                             scaled(turned(weighted_squares(graded), centre), 1, offset), zero,
                             centre));
      }
    }
  }
  return all;
}

inline Puzzles noisy_puzzles() {
  const Puzzle many = chain_puzzle("parabola", parabola, 500);
  const Function in_float = [=](const Vector& x, Vector& g) {
    const auto value = static_cast<float>(many.f(x.cast<float>().cast<double>(), g));
    g = g.cast<float>().cast<double>();
    return value;
  };
  return {
      puzzle("decay in float", decay_fit<float>, vec({1, 1, 1}), vec({2.5, 1.3, 0.5})),
      puzzle("parabolas in float", in_float, many.start, some_centre(500)),
      puzzle_in_value("noisy values", noisy(rosenbrock, 1e-6, 0), vec({-1.2, 1}), rosenbrock, 4e-6),
      puzzle_in_value("noisy gradient", noisy(rosenbrock, 0, 1e-6), vec({-1.2, 1}), rosenbrock,
                      4e-6),
      puzzle_in_value("all noisy", noisy(many.f, 1e-7, 1e-7), many.start, many.f, 4e-6),
  };
}

/// True minima that are flat or hold exact zeros, and stationary points from which to move on.
inline Puzzles stationary_puzzles() {
  const Function unused = each([](double) { return std::pair(0.0, 0.0); });
  const Function hinge = each([](double x) {
    return std::pair(std::pow(std::max(1 - x, 0.0), 2), -2 * std::max(1 - x, 0.0));
  });
  const Function double_well =
      each([](double x) { return std::pair((x * x - 1) * (x * x - 1), 4 * x * (x * x - 1)); });
  // An inflection at 0, on the way to a minimum of -1 at -1.
  const Function ledge =
      each([](double x) { return std::pair(x * x * x * (3 * x + 4) + 1, 12 * x * x * (x + 1)); });
  const Function product = [](const Vector& x, Vector& g) {
    const double miss = x[0] * x[1] - 2;
    g << 2 * miss * x[1], 2 * miss * x[0];
    return miss * miss;
  };
  const Function mirror_saddle = [=](const Vector& x, Vector& g) {
    Vector h(2);
    const double value = beside(power_sum(2), 1, double_well)(vec({x.sum() - 3, x[0] - x[1]}), h);
    g << h[0] + h[1], h[0] - h[1];
    return value;
  };
  const Function many = chain(parabola, some_centre(500));
  Vector sparse = some_centre(600);
  sparse(Eigen::seq(0, 599, 2)).setZero();
  Puzzles all = {
      puzzle("origin", power_sum(2), vec({1, -2}), vec({0, 0})),
      puzzle("flat origin", power_sum(4), vec({1, -2, 5}), vec({0, 0, 0})),
      puzzle("coupled origin", chain(exponential_wall, Vector::Zero(700)), some_centre(700),
             Vector::Zero(700)),
      puzzle("half zeros", chain(hyperbola, sparse), Vector::Ones(600), sparse),
      puzzle("one zero", beside(bowl, 2, power_sum(4)), vec({0, 0, 2}), vec({3, -1, 0})),
      puzzle("unused variables", beside(bowl, 2, unused), vec({0, 0, 0.25, 0}),
             vec({3, -1, 0.25, 0})),
  };
  for (const auto& [name, f, start, none] : Puzzles{
           {"hinge", hinge, vec({-1, 0.5, 3})},
           {"inside a hinge", hinge, vec({2, 3})},
           {"curve of minima", product, vec({3, 0.1})},
           {"saddle of a product", product, vec({0, 0})},
           {"line to a product's saddle", product, vec({1, -1})},
           {"maximum", double_well, Vector::Zero(3)},
           {"line to a saddle", beside(bowl, 2, double_well), vec({0, 0, 0})},
           {"line to a saddle of 501", beside(many, 500, double_well), Vector::Zero(501)},
           {"diagonal to a saddle", mirror_saddle, vec({0.2, 0.2})},
           {"ledge", ledge, vec({0.7})},
           {"on a ledge", beside(bowl, 2, ledge), vec({0, 0, 0})},
           {"ledge beside a bowl", beside(bowl, 2, ledge), vec({0, 0, 0.4})},
           {"turned ledge", turned(beside(bowl, 2, ledge), vec({1, 2, 3})), vec({1, 2, 3.5})},
       }) {
    const Puzzle p = puzzle_in_value(name, f, start, f, 1e-12);
    all.insert(all.end(), {p, with_loss(in_units(p, 1e-3), 1e8, 3)});
    // Far along a product's curve of minima, a shift would leave the small factor no digits.
    if (name.find("product") == std::string::npos) all.push_back(shifted(p, 5));
  }
  return all;
}

/// `is_right` holds at the answer, but it need not be reached or certified.
inline Puzzles kinked_puzzles() {
  const Function corner = [](const Vector& x, Vector& g) {
    g << (x[0] > 0.3 ? 1 : -1), (x[1] > -0.7 ? 2 : -2);
    return g.dot(x - vec({0.3, -0.7}));
  };
  const auto crease = [](double sharpness) -> Function {
    return [=](const Vector& x, Vector& g) {
      const double across = x[1] - x[0] * x[0];
      const double slope = across > 0 ? sharpness : (across < 0 ? -sharpness : 0);
      g << 2 * (x[0] - 1) - 2 * x[0] * slope, slope;
      return across * slope + (x[0] - 1) * (x[0] - 1);
    };
  };
  const Function lasso = each([](double x) {
    return std::pair((x - 0.5) * (x - 0.5) + 3 * std::abs(x),
                     2 * x - 1 + (x > 0 ? 3 : (x < 0 ? -3 : 0)));
  });
  const Puzzle valley = puzzle("creased valley", crease(100), vec({-1.2, 1}), vec({1, 1}));
  return {
      puzzle("corner", corner, vec({2, 1}), vec({0.3, -0.7})),
      valley,
      from(valley, vec({-2, 4})),
      shifted(valley, 1e6),
      puzzle("faint crease", crease(0.01), vec({-1.2, 1}), vec({1, 1})),
      chain_puzzle("creases", power_of(1), 30),
      chain_puzzle("creases", power_of(1), 300),
      puzzle("lasso", beside(rosenbrock, 2, lasso), vec({-1.2, 1, 2, -1}), vec({1, 1, 0, 0})),
  };
}

/// Problems with no right answer, and the status that each deserves.
inline std::vector<std::pair<Puzzle, hamopt::Status>> hopeless_puzzles() {
  using hamopt::Status;
  const auto edited = [](const Function& f, void (*edit)(const Vector&, Vector&)) -> Function {
    return [=](const Vector& x, Vector& g) {
      const double value = f(x, g);
      edit(x, g);
      return value;
    };
  };
  const auto flip = [](const Vector&, Vector& g) { g = -g; };
  const Function slope = each([](double x) { return std::pair(-x, -1.0); });
  const Function trough = beside(slope, 1, power_sum(2));
  const Function root =
      each([](double x) { return std::pair(x - 2 * std::sqrt(x), 1 - 1 / std::sqrt(x)); });
  const Function cone = [](const Vector& x, Vector& g) {
    g = x / x.norm() + x - vec({3, 4});
    return x.norm() + (x - vec({3, 4})).squaredNorm() / 2;
  };
  const Function many = chain(hyperbola, some_centre(1000));
  const Function fading = each([](double x) { return std::pair(std::exp(-x), -std::exp(-x)); });
  const Function bump =
      each([](double x) { return std::pair(-std::exp(-x * x), 2 * x * std::exp(-x * x)); });
  return {
      {{"trough", trough, vec({0, 1})}, Status::unbounded},
      {{"turned trough", turned(trough, vec({0, 1, 2})), vec({0, 0, 0})}, Status::unbounded},
      {{"trough of 1000", trough, some_centre(1000)}, Status::unbounded},
      {{"hill", scaled(power_sum(2), -1), vec({1, 2})}, Status::unbounded},
      {{"cubic", each([](double x) { return std::pair(x * x * x, 3 * x * x); }), vec({2})},
       Status::unbounded},
      {{"logarithmic fall", each([](double x) { return std::pair(-std::log(x), -1 / x); }),
        vec({2})},
       Status::unbounded},
      {{"fading", fading, vec({0})}, Status::plateau},
      {{"fading beside a bowl", beside(bowl, 2, fading), vec({0, 0, 0})}, Status::plateau},
      {shifted({"out of sight", bump, vec({-1e5, 1e5})}, 777), Status::plateau},
      {{"NaN value", root, vec({-1, 4})}, Status::bad_start},
      {{"NaN gradient", cone, vec({0, 0})}, Status::bad_start},
      {{"flipped bowl", edited(bowl, flip), vec({0, 0})}, Status::gradient_inconsistent},
      {{"flipped Rosenbrock", edited(rosenbrock, flip), vec({-1.2, 1})},
       Status::gradient_inconsistent},
      {{"flipped chain", edited(many, flip), Vector::Zero(1000)}, Status::gradient_inconsistent},
      {{"one flipped", edited(bowl, [](const Vector&, Vector& g) { g[0] = -g[0]; }), vec({0, 0})},
       Status::gradient_inconsistent},
      {{"one zeroed", edited(bowl, [](const Vector&, Vector& g) { g[1] = 0; }), vec({1, 1})},
       Status::gradient_inconsistent},
      {{"term forgotten", edited(bowl, [](const Vector& x, Vector& g) { g += 0.1 * x; }),
        vec({0, 0})},
       Status::gradient_inconsistent},
      {{"term forgotten in 1000", edited(many, [](const Vector& x, Vector& g) { g += 0.01 * x; }),
        Vector::Zero(1000)},
       Status::gradient_inconsistent},
      {{"unwritten", [](const Vector& x, Vector&) { return x.squaredNorm(); }, vec({1, 2})},
       Status::gradient_not_written},
      {{"added to", [](const Vector& x, Vector& g) { return (g += x).size(), x.squaredNorm() / 2; },
        vec({1, 2})},
       Status::gradient_not_written},
  };
}

inline Puzzles solvable_puzzles() {
  Puzzles all;
  for (const auto kind :
       {rescaled_puzzles, domain_puzzles, shape_puzzles, noisy_puzzles, stationary_puzzles}) {
    std::ranges::move(kind(), std::back_inserter(all));
  }
  return all;
}

}  // namespace support
