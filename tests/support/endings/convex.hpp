#pragma once

// Losses whose minima are known in closed form.

#include "trial.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace support::endings {

/// The sum of weight_i phi(x_i - answer_i), where `phi` returns a value and a slope.
Trial well(const auto& phi, const Vector& weights, const Vector& answer, double tolerance) {
  const auto f = [=](const Vector& x, Vector& g) {
    double sum = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const auto [value, slope] = phi(x[i] - answer[i]);
      sum += weights[i] * value;
      g[i] = weights[i] * slope;
    }
    return sum;
  };
  return {f, Vector::Zero(answer.size()), close_to(answer, tolerance)};
}

inline std::pair<double, double> half_square(double u) { return {u * u / 2, u}; }

inline Vector grades(Index size, double condition) {
  return Vector::LinSpaced(size, -std::log(condition), 0).array().exp();
}

inline Trial regression_on(const Matrix& design, const Vector& labels, double tolerance) {
  const auto f = [=](const Vector& x, Vector& g) {
    const Vector miss = design * x - labels;
    g = design.transpose() * miss;
    return miss.squaredNorm() / 2;
  };
  const Vector answer = design.householderQr().solve(labels);
  return {f, Vector::Zero(design.cols()), close_to(answer, tolerance * (1 + answer.norm()))};
}

inline Trial regression(Random& random, int most, double tolerance) {
  const Index size = size_between(random, 1, most);
  const Matrix design = random.matrix(3 * size + 5, size);
  const Vector signal = design * random.vector(size);
  return regression_on(design, signal + random.vector(design.rows()), tolerance);
}

inline Trial smooth_well(Random& random) {
  const Index size = size_between(random, 1, 3000);
  const auto phi = [](double u) { return std::pair(std::hypot(1, u), u / std::hypot(1, u)); };
  return well(phi, grades(size, 10), 3 * random.vector(size), 1e-5);
}

inline Trial graded_valley(Random& random) {
  const Index size = size_between(random, 2, 30);
  const Vector weights = grades(size, log_uniform(random, 1e2, 1e7));
  const Trial upright = well(half_square, weights, random.vector(size), 1e-2);
  return reflected(upright, random.vector(size).normalized());
}

inline Trial twin_columns(Random& random) {
  const Index size = size_between(random, 3, 100);
  Matrix design = random.matrix(3 * size, size);
  design.col(1) = design.col(0) + log_uniform(random, 1e-4, 1e-2) * design.col(1);
  return regression_on(design, random.vector(3 * size), 1e-2);
}

inline Trial large_mean(Random& random) {
  const Index size = size_between(random, 2, 30);
  Matrix design = random.matrix(4 * size, size);
  design.col(0).setOnes();
  const double mean = log_uniform(random, 1e2, 1e6);
  return regression_on(design, random.vector(4 * size).array() + mean, 1e-8);
}

/// The answer is zero but for rounding, and the least value is not.
inline Trial centred_data(Random& random) {
  const Index size = size_between(random, 1, 10);
  const Matrix design = random.matrix(4 * size + 5, size);
  const Vector labels = random.vector(design.rows());
  Trial trial = regression_on(design, labels - design * design.householderQr().solve(labels), 1e-6);
  trial.start = random.vector(size);
  return trial;
}

inline Trial zero_minimum(Random& random) {
  const Index size = size_between(random, 1, 3000);
  Trial trial = well(half_square, grades(size, 20), Vector::Zero(size), 1e-5);
  trial.start = random.vector(size);
  return trial;
}

inline Trial flat_minimum(Random& random) {
  const Index size = size_between(random, 1, 20);
  const auto phi = [](double u) { return std::pair(u * u * u * u, 4 * u * u * u); };
  return well(phi, grades(size, 5), random.vector(size), 2e-2);
}

inline Trial steep_start(Random& random) {
  const Index size = size_between(random, 1, 10);
  const auto phi = [](double u) { return std::pair(std::cosh(u), std::sinh(u)); };
  return well(phi, grades(size, 5), 12 * random.vector(size), 1e-4);
}

/// Only the differences of neighbours are measured, so a common shift is free.
inline Trial gauge_freedom(Random& random) {
  const Index gaps = size_between(random, 1, 40);
  const Vector measured = random.vector(gaps);
  const auto misses = [=](const Vector& x) -> Vector {
    return x.tail(gaps) - x.head(gaps) - measured;
  };
  const auto f = [=](const Vector& x, Vector& g) {
    const Vector miss = misses(x);
    g << 0, miss;
    g.head(gaps) -= miss;
    return miss.squaredNorm() / 2;
  };
  return {f, random.vector(gaps + 1), [=](const Vector& x, Precision precision) {
            return close_to(Vector::Zero(gaps), 1e-5)(misses(x), precision);
          }};
}

/// Rayleigh's quotient does not depend on the length of x.
inline Trial scale_freedom(Random& random) {
  const Index size = size_between(random, 2, 30);
  const Vector levels = Vector::LinSpaced(size, 1, 4);
  const auto f = [=](const Vector& x, Vector& g) {
    const double value = x.dot(levels.cwiseProduct(x)) / x.squaredNorm();
    g = 2 * (levels.cwiseProduct(x) - value * x) / x.squaredNorm();
    return value;
  };
  const auto lowest = close_to(Vector::Unit(size, 0), 1e-4);
  return {f, random.vector(size),
          [=](const Vector& x, Precision precision) { return lowest(x / x[0], precision); }};
}

/// The squared violations of inequalities that can all be met: a flat minimum with a rim.
inline Trial feasible_region(Random& random) {
  const Index size = size_between(random, 1, 30);
  const Matrix rows = random.matrix(2 * size, size);
  const Vector inside = random.vector(size);
  const auto violations = [=](const Vector& x) -> Vector {
    return ((rows * (x - inside)).array() - 0.5).max(0);
  };
  const auto f = [=](const Vector& x, Vector& g) {
    g = rows.transpose() * violations(x);
    return violations(x).squaredNorm() / 2;
  };
  const auto met = close_to(Vector::Zero(2 * size), 1e-4);
  return {f, inside + 3 * rows.row(0).transpose() / rows.row(0).squaredNorm(),
          [=](const Vector& x, Precision precision) { return met(violations(x), precision); }};
}

inline Trial on_bounds(Random& random) {
  const Index size = size_between(random, 1, 3000);
  const Vector centre = random.vector(size);
  Trial trial = well(half_square, grades(size, 100), centre, 0);
  trial.start.setOnes();
  trial.is_minimum = close_to(centre.cwiseMax(0), 1e-5);
  trial.non_negative = true;
  return trial;
}

/// The sum of (x_i^2 - c_i)^2, from x = 0: a maximum on its bound wherever c_i > 0.
inline Trial maximum_on_bound(Random& random) {
  const Index size = size_between(random, 1, 30);
  Eigen::ArrayXd squares = random.vector(size).array().sign();
  squares *= random.uniform(0.5, 2);
  squares[0] = 1;
  const auto f = [=](const Vector& x, Vector& g) {
    g = (x.array().square() - squares) * x.array();
    return (x.array().square() - squares).square().sum() / 4;
  };
  return {.f = f,
          .start = Vector::Zero(size),
          .is_minimum = close_to(squares.max(0).sqrt(), 1e-4),
          .non_negative = true};
}

inline Trial without_gradient(Random& random) {
  Trial trial = regression(random, 8, 1e-4);
  trial.values_only = true;
  return trial;
}

inline Trial float_arithmetic(Random& random) {
  Trial trial = regression(random, 40, 1e-3);
  trial.f = [f = trial.f](const Vector& x, Vector& g) {
    const double value = f(x.unaryExpr([](double entry) { return double(float(entry)); }), g);
    return double(float(value));
  };
  return trial;
}

inline Trial printed_values(Random& random) {
  Trial trial = regression(random, 4, 2e-2);
  trial.f = [f = trial.f, digits = random.integer(7, 12)](const Vector& x, Vector& g) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*g", digits, f(x, g));
    return std::strtod(text.data(), nullptr);
  };
  trial.values_only = true;
  return trial;
}

/// Like an inner solver's, the error in the value and the gradient is a wild function of x.
inline Trial inner_solver(Random& random) {
  Trial trial = regression(random, 20, 1e-3);
  trial.f = [f = trial.f, error = log_uniform(random, 1e-12, 1e-6)](const Vector& x, Vector& g) {
    const double value = f(x, g);
    const double phase = std::fmod(1e13 * x.sum(), 1e3);
    for (Index i = 0; i < x.size(); ++i) g[i] += error * std::sin(phase * double(i + 2));
    return value + error * std::sin(phase);
  };
  return trial;
}

}  // namespace support::endings
