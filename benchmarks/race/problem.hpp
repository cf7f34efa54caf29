#pragma once

#include <Eigen/Core>

#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace race {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Views, so that every library's own storage reaches the loss without a copy.
using In = Eigen::Map<const VectorXd>;
using Out = Eigen::Map<VectorXd>;
using Loss = std::function<double(In, Out)>;

enum Trait : unsigned {
  plain = 0,
  badly_scaled = 1,  ///< The Hessian's diagonal spans more than a factor of 100.
  convex = 2,
  set_aside = 4,  ///< Every third problem of a family; never used for tuning.
};

struct Problem {
  std::string name;
  unsigned traits;
  VectorXd start;
  Loss loss;
};

using Problems = std::vector<Problem>;

/// A loss on Eigen's own vectors.
inline auto on_vectors(const Problem& problem) {
  return [&](const VectorXd& x, VectorXd& g) {
    return problem.loss(In(x.data(), x.size()), Out(g.data(), g.size()));
  };
}

Problems classic_problems();
Problems regression_problems();
Problems grid_problems();
Problems structure_problems();
Problems curve_fits();

/// Every problem, family by family.
inline Problems all_problems() {
  Problems all;
  for (const auto family :
       {classic_problems, regression_problems, grid_problems, structure_problems, curve_fits}) {
    for (int count = 0; Problem & problem : family()) {
      if (++count % 3 == 0) problem.traits |= set_aside;
      all.push_back(std::move(problem));
    }
  }
  return all;
}

/// A partial derivative.
struct By {
  Index index;
  double slope;
};

/// Adds up a loss term by term.
struct Terms {
  explicit Terms(const Out& gradient) : g(gradient) { g.setZero(); }

  /// A term h(r), given h, h'(r) and the partial derivatives of r.
  void add(double term, double slope, auto... by) {
    value += term;
    ((g[by.index] += slope * by.slope), ...);
  }
  void square(double weight, double r, auto... by) { add(weight * r * r, 2 * weight * r, by...); }
  void fourth(double weight, double r, auto... by) {
    add(weight * (r * r) * (r * r), 4 * weight * r * r * r, by...);
  }

  Out g;
  double value = 0;
};

/// The loss of the terms that `add(terms, x)` adds.
template <class Add>
Loss sum_of(Add add) {
  return [add](In x, const Out& g) {
    Terms terms(g);
    add(terms, x);
    return terms.value;
  };
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  double normal() { return normal_(engine_); }
  double uniform() { return std::uniform_real_distribution<>()(engine_); }
  MatrixXd matrix(Index rows, Index columns) {
    return MatrixXd::NullaryExpr(rows, columns, [this] { return normal(); });
  }
  VectorXd vector(Index size) { return matrix(size, 1); }
  /// An index below `size`; the higher the skew, the more the low ones are favoured.
  Index index(Index size, double skew = 1) {
    return static_cast<Index>(size * std::pow(uniform(), skew));
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<> normal_;
};

}  // namespace race
