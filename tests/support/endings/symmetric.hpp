#pragma once

// Losses with a symmetry, and starts that share it. Plain descent ends on a saddle.

#include "trial.hpp"

#include <numbers>

namespace support::endings {

/// |U V' - A|^2 / 2 from all ones.
inline Trial factorisation(Random& random) {
  const Index side = size_between(random, 3, 8);
  const Index rank = random.integer(2, 3);
  const Matrix target = random.matrix(side, side);
  const auto f = [=]<class V>(const V& x, V& g) {
    using T = typename V::Scalar;
    const auto factors = x.reshaped(side, 2 * rank);
    const Eigen::MatrixX<T> miss =
        factors.leftCols(rank).lazyProduct(factors.rightCols(rank).transpose()) - target.cast<T>();
    g << miss.lazyProduct(factors.rightCols(rank)).reshaped(),
        miss.transpose().lazyProduct(factors.leftCols(rank)).reshaped();
    return miss.squaredNorm() / 2;
  };
  return judged_by_hessian(f, Vector::Ones(2 * side * rank));
}

/// A clamped rod of angles x_i, straight, under more than its buckling load.
inline Trial buckling(Random& random) {
  const Index size = size_between(random, 2, 50);
  const double critical = std::pow(std::numbers::pi / double(2 * size + 1), 2);
  const double load = critical * log_uniform(random, 1.2, 10);
  const auto f = [=]<class V>(const V& x, V& g) {
    typename V::Scalar value = 0;
    for (Index i = 0; i < size; ++i) {
      const auto bend = x[i] - (i > 0 ? x[i - 1] : 0);
      value += bend * bend / 2 + load * std::cos(x[i]);
      g[i] = bend - load * std::sin(x[i]);
      if (i > 0) g[i - 1] -= bend;
    }
    return value;
  };
  return judged_by_hessian(f, Vector::Zero(size));
}

/// Two coupled fields on a ring, in a well whose rim is lowest where they differ.
inline Trial field(Random& random) {
  const Index sites = size_between(random, 2, 20);
  const double coupling = random.uniform(0.2, 2);
  const auto f = [=]<class V>(const V& x, V& g) {
    typename V::Scalar value = 0;
    for (Index i = 0; i < 2 * sites; ++i) {
      const auto next = x[(i + 2) % (2 * sites)];
      const auto last = x[(i + 2 * sites - 2) % (2 * sites)];
      const auto well = x[i] * x[i] - 1;
      value +=
          well * well / 4 + coupling * (next - x[i]) * (next - x[i]) / 2 + x[i] * x[i ^ 1] * 0.4;
      g[i] = well * x[i] + coupling * (2 * x[i] - next - last) + x[i ^ 1] * 0.8;
    }
    return value;
  };
  return judged_by_hessian(f, Vector::Constant(2 * sites, random.uniform(0.1, 2)));
}

/// The means of a mixture of unit Gaussians, all equal at first.
inline Trial mixture(Random& random) {
  const Index means = random.integer(2, 4);
  const Vector data = random.vector(30) + Vector::LinSpaced(30, -6, 6);
  const auto f = [=]<class V>(const V& x, V& g) {
    typename V::Scalar value = 0;
    g.setZero();
    for (const double datum : data) {
      const auto misses = (x.array() - datum).eval();
      const auto least = misses.square().minCoeff();
      const auto weights = ((least - misses.square()) / 2).exp().eval();
      value += least / 2 - std::log(weights.sum());
      g.array() += misses * weights / weights.sum();
    }
    return value;
  };
  Trial trial = judged_by_hessian(f, Vector::Constant(means, random.uniform(-1, 1)));
  // A mean that has left the data is on a plateau, and would do better to come back.
  trial.is_minimum = [=, is_level = trial.is_minimum](const Vector& x, Precision precision) {
    return x.minCoeff() > data.minCoeff() - 1 && x.maxCoeff() < data.maxCoeff() + 1 &&
           is_level(x, precision);
  };
  return trial;
}

/// A layer of tanh units with weight decay, all alike at first.
inline Trial network(Random& random) {
  const Index units = random.integer(2, 4);
  const Vector inputs = 2 * random.vector(12);
  const auto f = [=]<class V>(const V& x, V& g) {
    constexpr double decay = 0.02;
    auto value = decay * x.squaredNorm() / 2;
    g = decay * x;
    for (const double input : inputs) {
      const V hidden = (x.head(units).array() * input + x.segment(units, units).array()).tanh();
      const auto miss = x.tail(units).dot(hidden) - std::cos(input);
      const V back = miss * x.tail(units).array() * (1 - hidden.array().square());
      g.head(units) += input * back;
      g.segment(units, units) += back;
      g.tail(units) += miss * hidden;
      value += miss * miss / 2;
    }
    return value;
  };
  return judged_by_hessian(f, Vector::Constant(3 * units, random.uniform(0.2, 1)));
}

/// Points in space that all want to be 1 apart, lying in a plane.
inline Trial cluster(Random& random) {
  const Index points = random.integer(4, 7);
  const auto f = [=]<class V>(const V& x, V& g) {
    typename V::Scalar value = 0;
    g.setZero();
    for (Index i = 0; i < 3 * points; i += 3) {
      for (Index j = 0; j < i; j += 3) {
        const V apart = x.segment(i, 3) - x.segment(j, 3);
        const auto stretch = apart.squaredNorm() - 1;
        value += stretch * stretch / 4;
        g.segment(i, 3) += stretch * apart;
        g.segment(j, 3) -= stretch * apart;
      }
    }
    return value;
  };
  const Matrix plane = random.matrix(3, 2);
  return judged_by_hessian(f, (plane * random.matrix(2, points)).reshaped() / 2);
}

/// Many bowls, and one double well that starts on its ridge.
inline Trial lone_ridge(Random& random) {
  const Index size = size_between(random, 2, 3000);
  Vector answer = random.vector(size);
  answer[0] = 1;
  const auto f = [=](const Vector& x, Vector& g) {
    const double well = x[0] * x[0] - 1;
    g = x - answer;
    g[0] = well * x[0];
    return (g.tail(size - 1).squaredNorm() + well * well / 2) / 2;
  };
  return {f, Vector::Zero(size), [=](Vector x, Precision precision) {
            x[0] = std::abs(x[0]);
            return close_to(answer, 1e-4)(x, precision);
          }};
}

}  // namespace support::endings
