#pragma once

// Small curve fits. A model returns its prediction at t and writes the partial derivatives.

#include "problem.hpp"

namespace race {

template <int Size, class Model>
struct CurveFit {
  using Point = Eigen::Matrix<double, Size, 1>;
  static constexpr int samples = 24;

  CurveFit(std::string title, unsigned flags, const Point& first, const Point& truth, double span,
           Model curve)
      : name(std::move(title)), traits(flags), start(first), model(curve) {
    times.setLinSpaced(span / samples, span);
    Random random(Size);
    Point unused;
    for (int i = 0; i < samples; ++i) {
      seen[i] = model(truth, times[i], unused) * (1 + 0.02 * random.normal());
    }
  }

  double operator()(const Point& x, Point& g) const {
    double value = 0;
    g.setZero();
    for (int i = 0; i < samples; ++i) {
      Point slopes;
      const double miss = model(x, times[i], slopes) - seen[i];
      value += miss * miss;
      g += 2 * miss * slopes;
    }
    return value;
  }

  [[nodiscard]] Problem as_problem() const {
    return {name, traits, start, [*this](const In& x, Out g) {
              Point gradient;
              const double value = (*this)(x, gradient);
              g = gradient;
              return value;
            }};
  }

  std::string name;
  unsigned traits;
  Point start;
  Model model;
  Eigen::Array<double, samples, 1> times;
  Eigen::Array<double, samples, 1> seen;
};

template <int Size, class Model>
CurveFit<Size, Model> curve_fit(const std::string& name, unsigned traits,
                                const double (&start)[Size], const double (&truth)[Size],
                                double span, Model model) {
  using Point = Eigen::Matrix<double, Size, 1>;
  return {name, traits, Point(&start[0]), Point(&truth[0]), span, model};
}

template <class Visit>
void for_each_curve_fit(const Visit& visit) {
  visit(curve_fit("enzyme rate", badly_scaled, {100, 0.3}, {210, 0.07}, 1.1,
                  [](const auto& p, double t, auto& d) {
                    const double share = t / (p[1] + t);
                    d << share, -p[0] * share / (p[1] + t);
                    return p[0] * share;
                  }));
  visit(curve_fit("decay", plain, {1, 1, 1}, {2.5, 1.3, 0.5}, 5,
                  [](const auto& p, double t, auto& d) {
                    const double e = std::exp(-p[1] * t);
                    d << e, -p[0] * t * e, 1;
                    return p[0] * e + p[2];
                  }));
  visit(curve_fit("growth", badly_scaled, {500, 3, 0.2}, {720, 4.5, 0.35}, 25,
                  [](const auto& p, double t, auto& d) {
                    const double share = 1 / (1 + std::exp(p[1] - p[2] * t));
                    const double bend = p[0] * share * (1 - share);
                    d << share, -bend, bend * t;
                    return p[0] * share;
                  }));
  visit(curve_fit("peak", plain, {2, 4, 2, 0}, {3, 5, 1.2, 1}, 10,
                  [](const auto& p, double t, auto& d) {
                    const double z = (t - p[1]) / p[2];
                    const double e = std::exp(-z * z / 2);
                    d << e, p[0] * e * z / p[2], p[0] * e * z * z / p[2], 1;
                    return p[0] * e + p[3];
                  }));
  visit(curve_fit("two decays", badly_scaled, {50, 2, 20, 0.1, 0}, {80, 1.1, 30, 0.2, 4}, 16,
                  [](const auto& p, double t, auto& d) {
                    const double fast = std::exp(-p[1] * t);
                    const double slow = std::exp(-p[3] * t);
                    d << fast, -p[0] * t * fast, slow, -p[2] * t * slow, 1;
                    return p[0] * fast + p[2] * slow + p[4];
                  }));
  visit(curve_fit("ring-down", plain, {1.5, 0.2, 2.8, 0, 0, 0}, {2, 0.3, 3, 0.5, 1, 0.1}, 6,
                  [](const auto& p, double t, auto& d) {
                    const double e = std::exp(-p[1] * t);
                    const double sine = e * std::sin(p[2] * t + p[3]);
                    const double cosine = e * std::cos(p[2] * t + p[3]);
                    d << sine, -p[0] * t * sine, p[0] * t * cosine, p[0] * cosine, 1, t;
                    return p[0] * sine + p[4] + p[5] * t;
                  }));
}

}  // namespace race
