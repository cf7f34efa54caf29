// The functions to minimise. Where there is a least value it is 0, to suit a logarithmic axis.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "explore/catalogue.hpp"

namespace examples::explore {

struct Problem {
  std::string name;
  std::string summary;
  Function loss;
  std::vector<double> start;
  int dimension = 0;            ///< 0 if any will do.
  double learning_rate = 0.01;  ///< Stable from `start`.
};

namespace loss {

/// The sum of `term(x_i, slope)`, which returns its value and writes its derivative.
inline Function separable(double (*term)(double, double&)) {
  return [term](const Vector& x, Vector& gradient) {
    double sum = 0;
    for (Eigen::Index i = 0; i < x.size(); ++i) sum += term(x[i], gradient[i]);
    return sum;
  };
}

inline double bowl(const Vector& x, Vector& gradient) {
  gradient << x[0], 10 * x[1];
  return x.dot(gradient) / 2;
}

inline double rosenbrock(const Vector& x, Vector& gradient) {
  const double rise = x[1] - x[0] * x[0];
  gradient << 2 * (x[0] - 1) - 400 * x[0] * rise, 200 * rise;
  return (x[0] - 1) * (x[0] - 1) + 100 * rise * rise;
}

inline double skewed_quartic(const Vector& x, Vector& gradient) {
  const double u = x[0] + x[1];
  const double v = (x[0] - x[1]) / 2;
  gradient << 4 * u * u * u + 2 * v * v * v, 4 * u * u * u - 2 * v * v * v;
  return u * u * u * u + v * v * v * v;
}

inline double four_norm(const Vector& x, Vector& gradient) {
  const double square = x.cwiseAbs2().stableNorm();
  gradient = x.array() * (x.array().square() / (square > 0 ? square : 1));
  return square / 2;
}

inline double quadratic(double x, double& slope) {
  slope = x;
  return x * x / 2;
}

inline double quartic(double x, double& slope) {
  slope = x * x * x;
  return x * slope / 4;
}

inline double steep(double x, double& slope) {
  slope = x * std::pow(1 + x * x, 3);
  return std::expm1(4 * std::log1p(x * x)) / 8;
}

inline double sharp(double x, double& slope) {
  slope = std::copysign(std::sqrt(std::abs(x)), x);
  return x * slope / 1.5;
}

inline double three_piece(double x, double& slope) {
  slope = x < 1 ? 25 * x : x < 2 ? x + 24 : 25 * x - 24;
  return x < 1 ? 12.5 * x * x : x < 2 ? x * x / 2 + 24 * x - 12 : 12.5 * x * x - 24 * x + 36;
}

inline double ramp(double x, double& slope) {
  slope = -std::exp(-x);
  return -slope;
}

inline double cliff(double x, double& slope) {
  slope = -x * x * x;
  return x * slope / 4;
}

inline double ridge(double x, double& slope) {
  double peak_slope = 0;
  const double value = quartic(x, slope) - sharp(x, peak_slope) + 5.0 / 12;
  slope -= peak_slope;
  return value;
}

}  // namespace loss

inline const std::vector<Problem> problems{
    {"bowl", "(x₁² + 10x₂²)/2", loss::bowl, {2, 1}, 2},
    {"rosenbrock", "(x₁ − 1)² + 100(x₂ − x₁²)²", loss::rosenbrock, {-1.2, 1}, 2, 4e-4},
    {"quadratic", "x²/2", loss::separable(loss::quadratic), {1}},
    {"quartic", "x⁴/4", loss::separable(loss::quartic), {1}},
    {"skewed-quartic", "(x₁ + x₂)⁴ + ((x₁ − x₂)/2)⁴", loss::skewed_quartic, {2, 1}, 2, 2.5e-3},
    {"four-norm", "‖x‖₄²/2", loss::four_norm, {2, 1}},
    {"steep", "((1 + x²)⁴ − 1)/8", loss::separable(loss::steep), {1}},
    {"sharp", "|x|^1.5/1.5", loss::separable(loss::sharp), {1}},
    {"three-piece",
     "three parabolas, of curvature 25, 1 and 25",
     loss::separable(loss::three_piece),
     {3.3}},
    {"ramp", "exp(−x)", loss::separable(loss::ramp), {0}},
    {"cliff", "−x⁴/4", loss::separable(loss::cliff), {1}},
    {"ridge", "x⁴/4 − |x|^1.5/1.5 + 5/12", loss::separable(loss::ridge), {0.01}},
};

}  // namespace examples::explore
