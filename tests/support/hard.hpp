#pragma once

// Problems with a known answer, and the changes of scale, unit and origin that make them hard.

#include "runs.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace support {

struct Puzzle {
  std::string name;
  Function f;
  Vector start;
  /// Empty if there is no right answer.
  std::function<bool(const Vector&)> is_right = {};
};

/// Right to four significant digits in each variable; a zero, to 1e-5.
inline Puzzle puzzle(std::string name, Function f, Vector start, const Vector& best) {
  return {std::move(name), std::move(f), std::move(start), [best](const Vector& x) {
            const Eigen::ArrayXd slack =
                (best.array() == 0).select(1e-5, 1e-4 * best.array().abs());
            return ((x - best).array().abs() <= slack).all();
          }};
}

/// For an answer that does not fix x: right if `exact` is at most `level`.
inline Puzzle puzzle_in_value(std::string name, Function f, Vector start, const Function& exact,
                              double level) {
  return {std::move(name), std::move(f), std::move(start),
          [=](const Vector& x) { return value_of(exact, x) <= level; }};
}

inline Puzzle with_loss(Puzzle p, double factor, double offset = 0) {
  p.name += ", f rescaled";
  p.f = scaled(p.f, factor, offset);
  return p;
}

/// The same problem in the variables unit * x + origin.
inline Puzzle in_units(const Puzzle& p, const Vector& unit, double origin = 0) {
  const auto back = [=](const Vector& y) -> Vector { return (y.array() - origin) / unit.array(); };
  Puzzle result{p.name + (origin == 0 ? ", in other units" : ", shifted"),
                [=](const Vector& y, Vector& g) {
                  const double value = p.f(back(y), g);
                  g.array() /= unit.array();
                  return value;
                },
                p.start.array() * unit.array() + origin};
  if (p.is_right) result.is_right = [=](const Vector& y) { return p.is_right(back(y)); };
  return result;
}

inline Puzzle in_units(const Puzzle& p, double unit) {
  return in_units(p, Vector::Constant(p.start.size(), unit));
}
inline Puzzle shifted(const Puzzle& p, double origin) {
  return in_units(p, Vector::Ones(p.start.size()), origin);
}

inline Puzzle from(Puzzle p, const Vector& start) {
  p.start = start;
  return p;
}

/// Entries of both signs and of size 0.6 to 4.
inline Vector some_centre(Index size) {
  return Vector::NullaryExpr(
      size, [](Index i) { return (i % 3 == 1 ? -1 : 1) * (2.3 + 1.7 * std::sin(2.0 * i - 1.2)); });
}

/// A value and a slope, at r.
using Profile = std::function<std::pair<double, double>(double)>;

/// The weighted sum of profile(e_i - e_(i-1) / 2), where e = x - centre.
inline Function chain(const Profile& profile, const Vector& centre) {
  return [=](const Vector& x, Vector& g) {
    double value = 0;
    double before = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const double weight = 1 + i % 4;
      const auto [height, slope] = profile(x[i] - centre[i] - before / 2);
      before = x[i] - centre[i];
      value += weight * height;
      g[i] = weight * slope;
      if (i > 0) g[i - 1] -= g[i] / 2;
    }
    return value;
  };
}

inline Puzzle chain_puzzle(const std::string& name, const Profile& profile, Index size) {
  return puzzle(name + " of " + std::to_string(size), chain(profile, some_centre(size)),
                Vector::Zero(size), some_centre(size));
}

inline Profile power_of(double power) {
  return [=](double r) {
    return std::pair(std::pow(std::abs(r), power),
                     std::copysign(power * std::pow(std::abs(r), power - 1), r));
  };
}
inline std::pair<double, double> parabola(double r) { return {r * r, 2 * r}; }
inline std::pair<double, double> hyperbola(double r) {
  return {std::hypot(1, r), r / std::hypot(1, r)};
}
inline std::pair<double, double> exponential_wall(double r) {
  return {std::exp(r) - r, std::expm1(r)};
}

/// The sum of profile(x_i).
inline Function each(const Profile& profile) {
  return [=](const Vector& x, Vector& g) {
    double value = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const auto [height, slope] = profile(x[i]);
      value += height;
      g[i] = slope;
    }
    return value;
  };
}

/// f of the first `size` variables, plus h of the rest.
inline Function beside(const Function& f, Index size, const Function& h) {
  return [=](const Vector& x, Vector& g) {
    Vector head(size);
    Vector tail(x.size() - size);
    const double value = f(x.head(size), head) + h(x.tail(tail.size()), tail);
    g << head, tail;
    return value;
  };
}

/// f in axes turned by a reflection about `centre`.
inline Function turned(const Function& f, const Vector& centre) {
  const Vector u = Random(centre.size()).vector(centre.size()).normalized();
  return [=](const Vector& x, Vector& g) {
    const Vector e = x - centre;
    const double value = f(e - 2 * u.dot(e) * u, g);
    g -= 2 * u.dot(g) * u;
    return value;
  };
}

inline Function weighted_squares(const Vector& weights) {
  return [=](const Vector& x, Vector& g) { return (g = weights.cwiseProduct(x)).dot(x) / 2; };
}

/// Adds noise that is a function of the bits of x.
inline Function noisy(const Function& f, double in_value, double in_gradient) {
  return [=](const Vector& x, Vector& g) {
    std::uint64_t seed = 1;
    for (const double entry : x) {
      seed = std::minstd_rand(seed + std::bit_cast<std::uint64_t>(entry) % 2147483629)();
    }
    std::minstd_rand engine(seed);
    std::uniform_real_distribution<> noise(-1, 1);
    const double value = f(x, g);
    for (double& entry : g) entry += in_gradient * noise(engine);
    return value + in_value * noise(engine);
  };
}

/// Least squares for a exp(-k t) + b, computed in T, on exact data from (2.5, 1.3, 0.5).
template <class T>
double decay_fit(const Vector& x, Vector& g) {
  using Samples = Eigen::Array<T, 20, 1>;
  const Eigen::Array<double, 20, 1> times = Eigen::Array<double, 20, 1>::LinSpaced(0, 4.75);
  const Samples& t = times.cast<T>();
  const Samples decay = (-T(x[1]) * t).unaryExpr([](T z) { return std::exp(z); });
  const Samples miss = T(x[0]) * decay + T(x[2]) - (2.5 * (-1.3 * times).exp() + 0.5).cast<T>();
  g << 2 * (miss * decay).sum(), -2 * T(x[0]) * (miss * t * decay).sum(), 2 * miss.sum();
  return miss.square().sum();
}

}  // namespace support
