// Functions in the style of the CUTEst collection, under its names.
#include "../problem.hpp"

namespace race {
namespace {

VectorXd repeating(Index size, std::vector<double> pattern) {
  return VectorXd::NullaryExpr(size, [&](Index i) { return pattern[i % pattern.size()]; });
}

/// Without noise, identical blocks would move as one, and the problem would be a small one.
VectorXd jittered(Index size, const std::vector<double>& pattern) {
  return repeating(size, pattern) + 0.05 * Random(size).vector(size);
}

void valley(Terms& t, const In& x, Index i, Index j, double weight = 100) {
  t.square(weight, x[j] - x[i] * x[i], By{j, 1}, By{i, -2 * x[i]});
}

Loss rosenbrock(Index stride) {
  return sum_of([=](Terms& t, const In& x) {
    for (Index i = 0; i + 1 < x.size(); i += stride) {
      valley(t, x, i, i + 1);
      t.square(1, x[i] - 1, By{i, 1});
    }
  });
}

void powell(Terms& t, const In& x) {
  for (Index i = 0; i < x.size(); i += 4) {
    t.square(1, x[i] + 10 * x[i + 1], By{i, 1}, By{i + 1, 10});
    t.square(5, x[i + 2] - x[i + 3], By{i + 2, 1}, By{i + 3, -1});
    t.fourth(1, x[i + 1] - 2 * x[i + 2], By{i + 1, 1}, By{i + 2, -2});
    t.fourth(10, x[i] - x[i + 3], By{i, 1}, By{i + 3, -1});
  }
}

/// (x_i^2 + x_j^2)^2 - 4 x_i + 3, where j is the last variable or the next.
Loss quartic_pairs(bool arrow) {
  return sum_of([=](Terms& t, const In& x) {
    for (Index i = 0; i + 1 < x.size(); ++i) {
      const Index j = arrow ? x.size() - 1 : i + 1;
      t.square(1, x[i] * x[i] + x[j] * x[j], By{i, 2 * x[i]}, By{j, 2 * x[j]});
      t.add(3 - 4 * x[i], -4, By{i, 1});
    }
  });
}

void banded_quartic(Terms& t, const In& x) {
  const Index last = x.size() - 1;
  for (Index i = 0; i + 4 <= last; ++i) {
    t.square(1, 3 - 4 * x[i], By{i, -4});
    const auto sq = [&](Index j) { return x[j] * x[j]; };
    t.square(1, sq(i) + 2 * sq(i + 1) + 3 * sq(i + 2) + 4 * sq(i + 3) + 5 * sq(last),
             By{i, 2 * x[i]}, By{i + 1, 4 * x[i + 1]}, By{i + 2, 6 * x[i + 2]},
             By{i + 3, 8 * x[i + 3]}, By{last, 10 * x[last]});
  }
}

Loss dixon_maany(Index n, double power, double chain, double coupling) {
  const ArrayXd weight = (ArrayXd::LinSpaced(n, 1, n) / n).pow(power);
  return sum_of([=, m = n / 3](Terms& t, const In& x) {
    t.value = 1;
    for (Index i = 0; i < n; ++i) t.square(weight[i], x[i], By{i, 1});
    for (Index i = 0; chain > 0 && i + 1 < n; ++i) {
      const double u = x[i + 1] + x[i + 1] * x[i + 1];
      t.square(chain, x[i] * u, By{i, u}, By{i + 1, x[i] * (1 + 2 * x[i + 1])});
    }
    for (Index i = 0; i < 2 * m; ++i) {
      const double u = x[i + m];
      t.square(coupling, x[i] * u * u, By{i, u * u}, By{i + m, 2 * x[i] * u});
    }
    for (Index i = 0; i < m; ++i) {
      t.add(coupling * weight[i] * x[i] * x[i + 2 * m], coupling * weight[i], By{i, x[i + 2 * m]},
            By{i + 2 * m, x[i]});
    }
  });
}

void diagonal_quartic(Terms& t, const In& x) {
  for (Index i = 0; i < x.size(); ++i) t.fourth(1, x[i] - (i + 1), By{i, 1});
}

void edensch(Terms& t, const In& x) {
  for (Index i = 0; i + 1 < x.size(); ++i) {
    t.fourth(1, x[i] - 2, By{i, 1});
    t.square(1, (x[i] - 2) * x[i + 1], By{i, x[i + 1]}, By{i + 1, x[i] - 2});
    t.square(1, x[i + 1] + 1, By{i + 1, 1});
  }
}

void liarwhd(Terms& t, const In& x) {
  for (Index i = 0; i < x.size(); ++i) {
    valley(t, x, i, 0, 4);
    t.square(1, x[i] - 1, By{i, 1});
  }
}

void nondia(Terms& t, const In& x) {
  t.square(1, x[0] - 1, By{0, 1});
  for (Index i = 0; i + 1 < x.size(); ++i) valley(t, x, i, 0);
}

void nondquar(Terms& t, const In& x) {
  const Index last = x.size() - 1;
  t.square(1, x[0] - x[1], By{0, 1}, By{1, -1});
  t.square(1, x[last - 1] - x[last], By{last - 1, 1}, By{last, -1});
  for (Index i = 0; i + 1 < last; ++i) {
    t.fourth(1, x[i] + x[i + 1] + x[last], By{i, 1}, By{i + 1, 1}, By{last, 1});
  }
}

double penalty(const In& x, Out g) {
  const double excess = x.squaredNorm() - 0.25;
  g = 2e-5 * (x.array() - 1) + 4 * excess * x.array();
  return 1e-5 * (x.array() - 1).square().sum() + excess * excess;
}

Loss power(Index n) {
  return [weight = ArrayXd(ArrayXd::LinSpaced(n, 1, n))](In x, Out g) {
    const double sum = (weight * x.array().square()).sum();
    g = 4 * sum * weight * x.array();
    return sum * sum;
  };
}

void tridia(Terms& t, const In& x) {
  t.square(1, x[0] - 1, By{0, 1});
  for (Index i = 1; i < x.size(); ++i) {
    t.square(i + 1, 2 * x[i] - x[i - 1], By{i, 2}, By{i - 1, -1});
  }
}

void woods(Terms& t, const In& x) {
  for (Index i = 0; i < x.size(); i += 4) {
    valley(t, x, i, i + 1);
    valley(t, x, i + 2, i + 3, 90);
    t.square(1, x[i] - 1, By{i, 1});
    t.square(1, x[i + 2] - 1, By{i + 2, 1});
    t.square(10, x[i + 1] + x[i + 3] - 2, By{i + 1, 1}, By{i + 3, 1});
    t.square(0.1, x[i + 1] - x[i + 3], By{i + 1, 1}, By{i + 3, -1});
  }
}

void broyden(Terms& t, const In& x) {
  const Index last = x.size() - 1;
  for (Index i = 0; i <= last; ++i) {
    const By left = i > 0 ? By{i - 1, -1} : By{i, 0};
    const By right = i < last ? By{i + 1, -2} : By{i, 0};
    t.square(1,
             (3 - 2 * x[i]) * x[i] + left.slope * x[left.index] + right.slope * x[right.index] + 1,
             By{i, 3 - 4 * x[i]}, left, right);
  }
}

Loss variable_dimension(Index n) {
  return [weight = ArrayXd(ArrayXd::LinSpaced(n, 1, n))](In x, Out g) {
    const double r = (weight * (x.array() - 1)).sum();
    g = 2 * (x.array() - 1) + (2 * r + 4 * r * r * r) * weight;
    return (x.array() - 1).square().sum() + r * r * (1 + r * r);
  };
}

void dixon_chain(Terms& t, const In& x) {
  const Index last = x.size() - 1;
  t.square(1, x[0] - 1, By{0, 1});
  t.square(1, x[last] - 1, By{last, 1});
  for (Index i = 1; i < last; ++i) t.square(1, x[i] - x[i + 1], By{i, 1}, By{i + 1, -1});
}

void general_rosenbrock(Terms& t, const In& x) {
  t.value = 1;
  for (Index i = 1; i < x.size(); ++i) {
    valley(t, x, i - 1, i);
    t.square(1, x[i] - 1, By{i, 1});
  }
}

}  // namespace

Problems classic_problems() {
  return {
      {"SROSENBR", plain, jittered(1000, {-1.2, 1}), rosenbrock(2)},
      {"FLETCHCR", plain, VectorXd::Zero(100), rosenbrock(1)},
      {"POWELLSG", convex, repeating(1000, {3, -1, 0, 1}), sum_of(powell)},
      {"ARWHEAD", badly_scaled | convex, repeating(5000, {1}), quartic_pairs(true)},
      {"BDQRTIC", badly_scaled | convex, repeating(1000, {1}), sum_of(banded_quartic)},
      {"DIXMAANE", badly_scaled, repeating(3000, {2}), dixon_maany(3000, 1, 0, 0.125)},
      {"DIXMAANL", badly_scaled, repeating(1500, {2}), dixon_maany(1500, 2, 0.26, 0.26)},
      {"DQRTIC", convex, repeating(1000, {2}), sum_of(diagonal_quartic)},
      {"EDENSCH", plain, repeating(2000, {8}), sum_of(edensch)},
      {"ENGVAL1", convex, repeating(10000, {2}), quartic_pairs(false)},
      {"LIARWHD", badly_scaled, jittered(5000, {4}), sum_of(liarwhd)},
      {"NONDIA", badly_scaled, repeating(1000, {-1}), sum_of(nondia)},
      {"NONDQUAR", convex, repeating(100, {1, -1}), sum_of(nondquar)},
      {"PENALTY1", plain, VectorXd::LinSpaced(1000, 1, 1000), penalty},
      {"POWER", badly_scaled | convex, repeating(1000, {1}), power(1000)},
      {"TRIDIA", badly_scaled | convex, repeating(1000, {1}), sum_of(tridia)},
      {"WOODS", plain, repeating(1000, {-3, -1}), sum_of(woods)},
      {"GENROSE", plain, VectorXd::LinSpaced(100, 1, 100) / 101, sum_of(general_rosenbrock)},
      {"BROYDN3D", plain, repeating(5000, {-1}), sum_of(broyden)},
      {"DIXON3DQ", convex, repeating(500, {-1}), sum_of(dixon_chain)},
      {"VARDIM", badly_scaled | convex, VectorXd::LinSpaced(200, 199, 0) / 200,
       variable_dimension(200)},
  };
}

}  // namespace race
