#pragma once

// What an ending costs: under noise, without a gradient, and with fewer digits. Each function gives
// a ratio of evaluations for one seeded fit, or infinity if a run fails.

#include <hamopt/hamopt.hpp>

#include "../hard.hpp"
#include "trial.hpp"

namespace support::endings {

/// A logistic or Poisson likelihood with a weak prior, computed in T.
template <class T = double>
Trial likelihood(unsigned seed, int most) {
  Random random(seed);
  const Index size = size_between(random, 2, most);
  const Matrix design = random.matrix(10 * size + 20, size) / std::sqrt(size);
  const Vector signal = design * random.vector(size);
  const Vector noisy_signal = signal + random.vector(signal.size());
  const bool logistic = seed % 2 == 0;
  const Vector labels = noisy_signal.unaryExpr(
      [=](double z) { return logistic ? double(z > 0) : std::round(std::exp(z / 2)); });
  const auto f = [logistic, rows = Eigen::MatrixX<T>(design.cast<T>()),
                  y = Eigen::ArrayX<T>(labels.cast<T>())](const Vector& x, Vector& g) {
    const Eigen::VectorX<T>& weights = x.cast<T>();
    const Eigen::ArrayX<T> z = rows * weights;
    const Eigen::ArrayX<T> odds = z.exp();
    const Eigen::VectorX<T> miss = (logistic ? Eigen::ArrayX<T>(odds / (1 + odds)) : odds) - y;
    g = (rows.transpose() * miss + weights).template cast<double>();
    return double((logistic ? odds.log1p().sum() : odds.sum()) - (y * z).sum() +
                  weights.squaredNorm() / 2);
  };
  return {f, Vector::Zero(size)};
}

inline double ratio_of(const hamopt::Result<Vector>& result, std::int64_t evaluations) {
  return result.converged() ? double(result.evaluations) / double(evaluations) : inf;
}

/// A fit in float, or with an error of 1e-12 to 1e-6 in f and the gradient, over its clean twin.
inline double cost_of_noise(unsigned seed) {
  constexpr int most = 100;
  const Trial clean = likelihood(seed, most);
  Random random(seed);
  const double error = log_uniform(random, 1e-12, 1e-6);
  const Function f = seed % 4 < 2 ? likelihood<float>(seed, most).f : noisy(clean.f, error, error);
  return ratio_of(hamopt::minimize(f, clean.start),
                  hamopt::minimize(clean.f, clean.start).evaluations);
}

/// The whole run without a gradient, over the part until f is within 1e-8 of its last value.
inline double cost_without_gradient(unsigned seed) {
  const Trial fit = likelihood(seed, 20);
  std::vector<double> values;
  const auto result = hamopt::minimize(
      [&](const Vector& x) { return values.emplace_back(value_of(fit.f, x)); }, fit.start);
  const auto reached = std::ranges::find_if(
      values, [&](double value) { return value - result.value <= 1e-8 * std::abs(result.value); });
  return ratio_of(result, reached - values.begin() + 1);
}

/// A run for 1 to 10 digits, over the default.
inline double cost_of_fewer_digits(unsigned seed) {
  const Trial fit = likelihood(seed, 100);
  const double digits = 1 + (seed / 2) % 10;
  return ratio_of(hamopt::minimize(fit.f, fit.start, {.digits = digits}),
                  hamopt::minimize(fit.f, fit.start).evaluations);
}

/// The ratios of consecutive seeds, from the least up.
inline std::vector<double> sorted_costs(double (*cost)(unsigned), unsigned first, unsigned count) {
  std::vector<double> ratios;
  for (unsigned seed = first; seed < first + count; ++seed) ratios.push_back(cost(seed));
  std::ranges::sort(ratios);
  return ratios;
}

}  // namespace support::endings
