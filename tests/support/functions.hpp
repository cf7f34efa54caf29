#pragma once

// Test functions with known minima, and seeded random inputs.

#include <Eigen/Core>

#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace support {

using Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using Function = std::function<double(const Vector&, Vector&)>;

inline Vector vec(std::initializer_list<double> values) {
  return Eigen::Map<const Vector>(values.begin(), static_cast<Index>(values.size()));
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  double uniform(double low, double high) {
    return std::uniform_real_distribution<>(low, high)(engine_);
  }
  int integer(int low, int high) { return std::uniform_int_distribution<>(low, high)(engine_); }
  Matrix matrix(Index rows, Index columns) {
    Matrix result(rows, columns);
    for (double& entry : result.reshaped()) entry = normal_(engine_);
    return result;
  }
  Vector vector(Index size) { return matrix(size, 1); }

  /// Symmetric, with eigenvalues spread evenly in logarithm from 1 / condition to 1.
  Matrix hessian(Index size, double condition) {
    // Two reflections mix all the variables.
    Matrix result =
        Vector::LinSpaced(size, -std::log(condition), 0).array().exp().matrix().asDiagonal();
    for (int round = 0; round < 2; ++round) {
      const Vector u = vector(size).normalized();
      const Matrix mirror = Matrix::Identity(size, size) - 2 * u * u.transpose();
      result = mirror.lazyProduct(result).eval().lazyProduct(mirror).eval();
    }
    return result;
  }

 private:
  std::mt19937 engine_;
  std::normal_distribution<> normal_;
};

inline Vector gradient_of(const Function& f, const Vector& x) {
  Vector gradient(x.size());
  f(x, gradient);
  return gradient;
}

inline double value_of(const Function& f, const Vector& x) {
  Vector gradient(x.size());
  return f(x, gradient);
}

inline Function scaled(const Function& f, double factor, double offset = 0) {
  return [=](const Vector& x, Vector& g) {
    const double value = f(x, g);
    g *= factor;
    return factor * value + offset;
  };
}

inline Function quadratic(const Matrix& hessian, const Vector& centre) {
  return [=](const Vector& x, Vector& g) {
    const Vector offset = x - centre;
    g.noalias() = hessian * offset;
    return offset.dot(g) / 2;
  };
}

/// The sum of |x_i|^power / power.
inline Function power_sum(double power) {
  return [=](const Vector& x, Vector& g) {
    g = x.array().sign() * x.array().abs().pow(power - 1);
    return x.dot(g) / power;
  };
}

/// Least at (1, ..., 1).
inline double rosenbrock(const Vector& x, Vector& g) {
  double value = 0;
  g.setZero();
  for (Index i = 1; i < x.size(); ++i) {
    const double valley = x[i] - x[i - 1] * x[i - 1];
    const double miss = x[i - 1] - 1;
    value += 100 * valley * valley + miss * miss;
    g[i] += 200 * valley;
    g[i - 1] += 2 * miss - 400 * valley * x[i - 1];
  }
  return value;
}

/// (x - 3)^2 + 10 (y + 1)^2.
inline double bowl(const Vector& x, Vector& g) {
  g << 2 * (x[0] - 3), 20 * (x[1] + 1);
  return (g[0] * g[0] + g[1] * g[1] / 10) / 4;
}

/// A convex function whose curvature is at most 1, except for the quartic, where that holds within
/// a distance of 1 / 2 in each variable.
struct Convex {
  std::string name;
  Function f;
  Vector start;
  double near;  ///< The power with which f grows near its minimum.
  double far;   ///< And far from it.
};

inline std::vector<Convex> convex_functions(unsigned seed) {
  Random random(seed);
  const Index n = random.integer(2, 13);
  const Vector centre = random.vector(n);
  const Vector start = centre + 2 * random.vector(n);
  Matrix rows(4 * n, n);
  rows << random.matrix(2 * n, n), Matrix::Identity(n, n), -Matrix::Identity(n, n);
  rows /= std::sqrt((rows.transpose() * rows).cwiseAbs().rowwise().sum().maxCoeff());

  const auto log_sum_exp = [=](const Vector& x, Vector& g) {
    const Vector z = rows * x;
    const Vector weights = (z.array() - z.maxCoeff()).exp();
    g.noalias() = rows.transpose() * (weights / weights.sum());
    return z.maxCoeff() + std::log(weights.sum());
  };
  const auto logistic = [=](const Vector& x, Vector& g) {
    const Eigen::ArrayXd z = rows * x;
    g.noalias() = rows.transpose() * (2 / (1 + (-z).exp())).matrix();
    return 2 * (z.max(0) + (-z.abs()).exp().log1p()).sum();
  };
  const auto pseudo_huber = [=](const Vector& x, Vector& g) {
    const Eigen::ArrayXd offset = x - centre;
    const Eigen::ArrayXd root = (1 + offset.square()).sqrt();
    g = offset / root;
    return (offset.square() / (1 + root)).sum();
  };
  const auto quartic = [=](const Vector& x, Vector& g) {
    g = (x - centre).array().cube();
    return (x - centre).dot(g) / 4;
  };
  return {
      {"quadratic", quadratic(random.hessian(n, 200), centre), start, 2, 2},
      {"log-sum-exp", log_sum_exp, start, 2, 1},
      {"logistic", logistic, start, 2, 1},
      {"pseudo-Huber", pseudo_huber, start, 2, 1},
      {"quartic", quartic, centre + (start - centre).normalized() / 2, 4, 4},
  };
}

}  // namespace support
