#pragma once

// One seeded problem with an oracle, which shares no code with the library. No expression draws
// twice, since compilers order the draws differently.

#include <Eigen/Dense>
#include <Eigen/SparseCore>
#include <cmath>
#include <functional>
#include <limits>
#include <string>

#include "../functions.hpp"

namespace support::endings {

using Precise = Eigen::Matrix<long double, Eigen::Dynamic, 1>;

enum class Truth { has_minimum, wrong_gradient, no_minimum };

enum class Precision { single, full };
/// Whether x is a minimum, as nearly as a run in that precision should find one.
using Oracle = std::function<bool(const Vector&, Precision)>;

struct Trial {
  Function f;
  Vector start;
  Oracle is_minimum = [](const Vector&, Precision) { return false; };
  Truth truth = Truth::has_minimum;
  bool values_only = false;
  bool non_negative = false;                 ///< Whether x is bounded below by zero.
  Eigen::SparseMatrix<double> pattern = {};  ///< That of the Hessian, if it is to be used.
};

/// Spread evenly in logarithm.
inline double log_uniform(Random& random, double low, double high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

inline Index size_between(Random& random, int least, int most) {
  return Index(log_uniform(random, least, most + 1));
}

/// Accepts points within `tolerance` of the answer in each entry.
inline Oracle close_to(const Vector& answer, double tolerance) {
  return [=](const Vector& x, Precision precision) {
    return (x - answer).cwiseAbs().maxCoeff() <=
           (precision == Precision::full ? tolerance : std::sqrt(tolerance));
  };
}

/// A trial that is judged by the Hessian of f in long double: it has no negative eigenvalue, and
/// Newton's step gains nothing. Curvatures below `flat` of the largest count as zero.
Trial judged_by_hessian(const auto& f, const Vector& start) {
  const auto is_minimum = [=](const Vector& point, Precision precision) {
    const double flat = precision == Precision::full ? 1e-7 : 1e-3;
    constexpr long double step = 1e-7L;
    const Precise x = point.cast<long double>();
    Precise g(x.size());
    Precise up(x.size());
    Precise down(x.size());
    f(x, g);
    Matrix hessian(x.size(), x.size());
    for (Index i = 0; i < x.size(); ++i) {
      f(Precise(x + step * Precise::Unit(x.size(), i)), up);
      f(Precise(x - step * Precise::Unit(x.size(), i)), down);
      hessian.col(i) = ((up - down) / (2 * step)).cast<double>();
    }
    const Eigen::SelfAdjointEigenSolver<Matrix> modes(hessian);
    const double stiffest = modes.eigenvalues().maxCoeff();
    const Eigen::ArrayXd slopes = modes.eigenvectors().transpose() * g.cast<double>();
    const double gain = (slopes.square() / modes.eigenvalues().array().max(flat * stiffest)).sum();
    return modes.eigenvalues()[0] > -flat * stiffest && gain < flat * flat * stiffest;
  };
  return {f, start, is_minimum};
}

/// The same trial in the variables y, where x = to_plain(y), and `pull_back` takes gradients to y.
Trial in_variables(Trial trial, const Vector& start, const auto& to_plain, const auto& pull_back) {
  trial.start = start;
  trial.f = [=, f = trial.f](const Vector& y, Vector& g) {
    const double value = f(to_plain(y), g);
    g = pull_back(g);
    return value;
  };
  trial.is_minimum = [=, plain = trial.is_minimum](const Vector& y, Precision precision) {
    return plain(to_plain(y), precision);
  };
  return trial;
}

inline Trial reflected(const Trial& trial, const Vector& normal) {
  const auto reflect = [=](const Vector& v) -> Vector { return v - 2 * normal.dot(v) * normal; };
  return in_variables(trial, reflect(trial.start), reflect, reflect);
}

inline Trial with_units(const Trial& trial, const Vector& units) {
  const auto convert = [=](const Vector& v) -> Vector { return v.cwiseProduct(units); };
  return in_variables(trial, trial.start.cwiseQuotient(units), convert, convert);
}

inline Trial with_origin(const Trial& trial, const Vector& origin) {
  return in_variables(
      trial, trial.start + origin, [=](const Vector& y) -> Vector { return y - origin; },
      [](const Vector& g) { return g; });
}

/// Changes the axes, the origin and the units of x, and the scale and offset of f, each by chance.
/// `range` is the greatest change of units.
inline Trial disguised(Trial trial, Random& random, double range) {
  const Index size = trial.start.size();
  const auto chance = [&] { return random.integer(0, 2) == 0; };
  if (chance() && !trial.non_negative && trial.pattern.size() == 0)
    trial = reflected(trial, random.vector(size).normalized());
  if (chance() && !trial.non_negative) {
    const double distance = log_uniform(random, 1, 100);
    trial = with_origin(trial, distance * random.vector(size));
  }
  if (chance())
    trial = with_units(trial, Vector::Constant(size, log_uniform(random, 1 / range, range)));
  if (chance()) trial = with_units(trial, random.vector(size).array().exp());
  const double offset = chance() ? log_uniform(random, 1, 1e3) : 0;
  const double scale = chance() ? std::pow(log_uniform(random, 1 / range, range), 2.5) : 1;
  trial.f = scaled(scaled(trial.f, 1, offset), scale);
  return trial;
}

}  // namespace support::endings
