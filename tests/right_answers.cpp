// Inputs on which a right answer looks like a failure, or a run is tempted to end too high.
#include "support/catch.hpp"
#include "support/puzzles.hpp"

#include <Eigen/Dense>

using namespace hamopt;
using namespace support;

TEST_CASE("a soft valley beside a large intercept is followed in float") {
  Random random(3);
  for (int run = 0; run < 10; ++run) {
    Matrix design = random.matrix(120, 24);
    design.col(7) = design.col(3) + 2e-3 * design.col(7);
    design.col(0).setOnes();
    const Eigen::MatrixXf rows = design.cast<float>();
    const Eigen::VectorXf labels = random.vector(120).cast<float>().array() + 300;
    const auto misfit = [&](const Eigen::VectorXf& x, Eigen::VectorXf& g) {
      const Eigen::VectorXf miss = rows * x - labels;
      g = rows.transpose() * miss;
      return miss.squaredNorm() / 2;
    };
    const Vector best = design.householderQr().solve(labels.cast<double>());
    const auto result = minimize(misfit, Eigen::VectorXf::Zero(24));
    CAPTURE(run, result);
    CHECK(result.converged());
    CHECK((design * (result.x.cast<double>() - best)).squaredNorm() < 2e-4 * result.value);
  }
}

TEST_CASE("a term that the gradient lacks is found beside a large constant") {
  const double constant = GENERATE(1e3, 1e5, 1e7);
  Random random(5);
  for (int run = 0; run < 20; ++run) {
    const Function well = chain(hyperbola, random.vector(25));
    const auto loss = [&](const Vector& x, Vector& g) {
      return constant + well(x, g) + x.squaredNorm() / 20;
    };
    CAPTURE(constant, run);
    CHECK(minimize(loss, Vector::Zero(25)).status == Status::gradient_inconsistent);
  }
}

TEST_CASE("a warm-started penalised path converges whatever the mean of its labels") {
  const double mean = GENERATE(0, 1e5, 1e8);
  Random random(9);
  for (int run = 0; run < 10; ++run) {
    Matrix design = random.matrix(40, 5);
    design.rowwise() -= design.colwise().mean().eval();
    design.col(4).setOnes();
    const Vector labels = (2 * design.col(1) + random.vector(40)).array() + mean;
    const auto misfit = [&](const Vector& x, Vector& g) {
      const Vector miss = design * x - labels;
      g = design.transpose() * miss / 40;
      return miss.squaredNorm() / 80;
    };
    Vector x = Vector::Zero(5);
    for (int level = 0; level < 6; ++level) {
      const auto result =
          minimize(misfit, x, ElasticNet{.l1 = 4 * std::pow(0.3, level), .unpenalised = 1});
      CAPTURE(mean, run, level, result);
      CHECK(result.converged());
      x = result.x;
    }
  }
}

TEST_CASE("a scale that shrinks for ever onto an exact fit is no minimum") {
  // The second variable can match the first exactly, and the third is the log of their scatter.
  const auto neck = [](const Vector& x, Vector& g) {
    const double z = (x[1] - x[0]) * std::exp(-x[2]);
    g << x[0] - 3 - z * std::exp(-x[2]), x[1] - 4 + z * std::exp(-x[2]), 2 - z * z;
    return (z * z + (x[0] - 3) * (x[0] - 3) + (x[1] - 4) * (x[1] - 4)) / 2 + 2 * x[2];
  };
  const auto result = minimize(neck, vec({0, 1, 0.5}));
  CAPTURE(result);
  CHECK((result.status == Status::unbounded || result.status == Status::stalled));
  CHECK(result.value < -30);
}

TEST_CASE("values that are the same all around the start certify nothing") {
  const auto fenced = [](const Vector& x) {
    return x[0] < 1 ? 1e20 : std::pow(x[0] - 2, 2) + x[1] * x[1];
  };
  CHECK_FALSE(minimize(fenced, vec({-5, 1})).converged());
  const auto distant = [](const Vector& x) { return std::pow(x[0] / 3e15 - 1, 2) + 1; };
  const auto result = minimize(distant, vec({0}));
  CAPTURE(result);
  CHECK((!result.converged() || std::abs(result.x[0] / 3e15 - 1) < 1e-4));
}

TEST_CASE("without a gradient, an even function on its bound is told from its maximum") {
  const double centre = GENERATE(-0.3, 0.3);
  const auto loss = [=](const Vector& x) {
    return std::log(1 + std::pow(x[0] * x[0] - centre, 2)) + 40;
  };
  const auto result = minimize(loss, vec({GENERATE(0.0, 1.0)}), Box{0, inf});
  CAPTURE(centre, result);
  CHECK(result.converged());
  CHECK_THAT(result.x[0], WithinAbs(std::sqrt(std::max(centre, 0.0)), 1e-4));
}

TEST_CASE("a loss with a warm-started inner iteration converges") {
  const Vector answer = vec({0.4, 1.7, 3});
  Vector roots = Vector::Ones(3);
  // Each root solves r^3 + r = x to six digits, from where it was last.
  const auto loss = [&](const Vector& x, Vector& g) {
    const auto slopes = [&] { return (3 * roots.array().square() + 1).eval(); };
    const auto misses = [&] { return (roots.array().cube() + roots.array() - x.array()).eval(); };
    while (misses().abs().maxCoeff() > 1e-6) roots.array() -= 0.7 * misses() / slopes();
    g = (roots - answer).array() / slopes();
    return (roots - answer).squaredNorm() / 2 + 1;
  };
  const auto result = minimize(loss, Vector::Zero(3));
  CAPTURE(result);
  CHECK(result.converged());
  CHECK(distance(result.x, answer.array().cube() + answer.array()) < 1e-3);
}

TEST_CASE("momentum does not carry a run off across a flat minimum") {
  const Function hinge = each([](double x) {
    return std::pair(std::pow(std::min(x - 1, 0.0), 2), 2 * std::min(x - 1, 0.0));
  });
  const auto result = minimize(hinge, HamiltonianDescent(vec({-2})));
  CAPTURE(result);
  CHECK(result.converged());
  CHECK(result.x[0] < 100);
}

TEST_CASE("a self-tuning method ends no higher than any point that it accepted") {
  const int budget = GENERATE(range(10, 130, 7), 20'000);
  const Puzzle p = GENERATE(banana(), from(decay(), vec({1, -3, 1})));
  const auto check = [&](auto optimizer) {
    double lowest = inf;
    const auto result = minimize(p.f, optimizer, {.max_evaluations = budget},
                                 [&](const auto& run) { lowest = std::min(lowest, run.value()); });
    CAPTURE(typeid(optimizer).name(), p.name, budget, result);
    // The fit runs off to where cancellation leaves f nine digits.
    CHECK(result.value <= lowest * (1 + 1e-9) + 1e-20);
    CHECK(result.value == value_of(p.f, result.x));
  };
  check(QuasiNewton(p.start));
  check(HeavyBall(p.start));
  check(HamiltonianDescent(p.start));
  check(Nesterov(p.start));
}
