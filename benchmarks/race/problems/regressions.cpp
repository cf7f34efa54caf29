// Generalised linear models with a ridge penalty and a free intercept.
#include "../problem.hpp"

#include "table/data.hpp"

namespace race {
namespace {

/// `link(z, y)` returns the summed loss of the predictions z, and leaves its derivative in z.
template <class Link>
Problem model(std::string name, unsigned traits, const MatrixXd& features, const VectorXd& y,
              Link link, Index outputs = 1) {
  const Index width = features.cols();
  auto loss = [=, z = MatrixXd(features.rows(), outputs)](In x, Out g) mutable {
    const auto weights = x.reshaped(width + 1, outputs);
    auto slopes = g.reshaped(width + 1, outputs);
    z.noalias() = features * weights.topRows(width);
    z.rowwise() += weights.row(width);
    const double value = link(z, y.array());
    slopes.topRows(width).noalias() = features.transpose() * z;
    slopes.topRows(width) += weights.topRows(width);
    slopes.row(width) = z.colwise().sum();
    return value + weights.topRows(width).squaredNorm() / 2;
  };
  return {std::move(name), traits | convex, VectorXd::Zero((width + 1) * outputs), loss};
}

/// Sums `term(z_i, y_i)`, which turns z_i into its slope.
template <class Term>
auto by_row(Term term) {
  return [=](MatrixXd& z, const auto& y) {
    double value = 0;
    for (Index i = 0; i < z.size(); ++i) value += term(z(i), y[i]);
    return value;
  };
}

const auto squares = by_row([](double& z, double y) { return z -= y, z * z / 2; });

const auto logistic = by_row([](double& z, double y) {
  const double tail = std::exp(-std::abs(z));
  const double value = std::max(z, 0.0) - y * z + std::log1p(tail);
  z = (z > 0 ? 1 : tail) / (1 + tail) - y;
  return value;
});

const auto poisson = by_row([](double& z, double y) {
  const double value = std::exp(z) - y * z;
  z = value + y * z - y;
  return value;
});

const auto huber = by_row([](double& z, double y) {
  const double root = std::sqrt(1 + (z - y) * (z - y));
  z = (z - y) / root;
  return root - 1;
});

const auto squared_hinge = by_row([](double& z, double y) {
  const double shortfall = std::max(1 - (2 * y - 1) * z, 0.0);
  z = -2 * (2 * y - 1) * shortfall;
  return shortfall * shortfall;
});

const auto softmax = [](MatrixXd& z, const auto& y) {
  z.colwise() -= z.rowwise().maxCoeff().eval();
  double value = 0;
  for (Index i = 0; i < z.rows(); ++i) value -= z(i, static_cast<Index>(y[i]));
  z = z.array().exp();
  const ArrayXd total = z.rowwise().sum();
  z.array().colwise() /= total;
  for (Index i = 0; i < z.rows(); ++i) z(i, static_cast<Index>(y[i])) -= 1;
  return value + total.log().sum();
};

/// Correlated features, and a noisy linear signal of about unit size.
struct Survey {
  Survey(unsigned seed, Index rows, Index width, double decades) {
    Random random(seed);
    features = random.matrix(rows, width) + random.matrix(rows, 3) * random.matrix(3, width) / 2;
    signal = features * random.vector(width) / std::sqrt(2.0 * width) + 0.5 * random.vector(rows);
    // Raw units: each column has its own scale, and a mean as large as its spread.
    for (Index j = 0; decades > 0 && j < width; ++j) {
      features.col(j) = (features.col(j).array() + random.normal()) *
                        std::pow(10, decades * (random.uniform() - 0.3));
    }
  }
  [[nodiscard]] VectorXd labels() const { return (signal.array() > 0).cast<double>(); }

  MatrixXd features;
  VectorXd signal;
};

}  // namespace

Problems regression_problems() {
  const auto cancer = examples::read_data(HAMOPT_DATA_DIR "/breast_cancer.csv");
  const auto digits = examples::read_data(HAMOPT_DATA_DIR "/digits.csv");
  const Survey houses(1, 500, 20, 4);
  const Survey loans(2, 1000, 50, 3);
  const Survey claims(3, 800, 15, 3);
  const Survey sensors(4, 600, 100, 3);
  const Survey genes(5, 200, 1000, 0);
  const Survey clicks(6, 2000, 100, 0);
  const VectorXd odd = digits.labels.unaryExpr([](double digit) { return std::fmod(digit, 2); });
  return {
      model("cancer, raw", badly_scaled, cancer.features, cancer.labels, logistic),
      model("cancer, standardised", plain, examples::standardised(cancer.features), cancer.labels,
            logistic),
      model("least squares, raw", badly_scaled, houses.features, 100 * houses.signal, squares),
      model("digits softmax, raw", badly_scaled, digits.features, digits.labels, softmax, 10),
      model("Poisson, raw", badly_scaled, claims.features,
            (3 * claims.signal.array().exp()).round(), poisson),
      model("logistic, raw", badly_scaled, loans.features, loans.labels(), logistic),
      model("Huber, raw", badly_scaled, sensors.features, 5 * sensors.signal, huber),
      model("wide logistic", plain, genes.features, genes.labels(), logistic),
      model("digits hinge, raw", badly_scaled, digits.features, odd, squared_hinge),
      model("tall logistic", plain, clicks.features, clicks.labels(), logistic),
      model("digits ridge, raw", badly_scaled, digits.features, digits.labels, squares),
      model("wide hinge", plain, genes.features, genes.labels(), squared_hinge),
  };
}

}  // namespace race
