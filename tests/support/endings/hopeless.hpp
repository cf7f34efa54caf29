#pragma once

// Losses with a wrong gradient, or with no minimum. No claim of success is right.

#include "convex.hpp"

namespace support::endings {

inline Trial forgotten_term(Random& random) {
  const Trial fit = regression(random, 40, 0);
  const Vector prior = random.vector(fit.start.size()).array() + 4;
  const auto f = [=, offset = log_uniform(random, 1, 1e6)](const Vector& x, Vector& g) {
    return offset + fit.f(x, g) + (x - prior).squaredNorm();
  };
  return {.f = f, .start = fit.start, .truth = Truth::wrong_gradient};
}

inline Trial shifted_gradient(Random& random) {
  const Trial fit = regression(random, 40, 0);
  const auto f = [=, entry = random.integer(0, int(fit.start.size()) - 1)](const Vector& x,
                                                                           Vector& g) {
    const double value = fit.f(x, g);
    g[entry] += 1;
    return value;
  };
  return {.f = f, .start = fit.start, .truth = Truth::wrong_gradient};
}

/// Logistic regression on classes that a plane separates.
inline Trial separable_classes(Random& random) {
  const Index size = size_between(random, 1, 10);
  Matrix signed_rows = random.matrix(20, size);
  const Vector signs = (signed_rows * random.vector(size)).array().sign();
  signed_rows = signs.asDiagonal() * signed_rows;
  const auto f = [=](const Vector& x, Vector& g) {
    double value = 0;
    g.setZero();
    for (const auto row : signed_rows.rowwise()) {
      const double margin = row.dot(x);
      value += std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin)));
      g -= row.transpose() / (1 + std::exp(margin));
    }
    return value;
  };
  return {.f = f, .start = Vector::Zero(size), .truth = Truth::no_minimum};
}

/// Bowls beside one variable along which f falls for ever: by `phi`, which gives value and slope.
Trial beside_bowls(Random& random, const auto& phi) {
  const Index size = size_between(random, 1, 100);
  const auto f = [=, centre = random.vector(size)](const Vector& x, Vector& g) {
    const auto [value, slope] = phi(x[0]);
    g = x - centre;
    g[0] = slope;
    return value + g.tail(size - 1).squaredNorm() / 2;
  };
  return {.f = f, .start = Vector::Zero(size), .truth = Truth::no_minimum};
}

inline Trial endless_slope(Random& random) {
  return beside_bowls(random, [](double u) { return std::pair(-u, -1.0); });
}

inline Trial asymptote(Random& random) {
  return beside_bowls(random, [](double u) { return std::pair(std::exp(-u), -std::exp(-u)); });
}

}  // namespace support::endings
