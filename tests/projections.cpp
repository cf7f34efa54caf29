// Projections at sizes from the least to the greatest number.
#include "support/catch.hpp"
#include "support/runs.hpp"

#include <limits>

using namespace hamopt;
using namespace support;

/// A size whose logarithm is uniform, or that lies at an end of the range.
template <class T>
double any_size(Random& random) {
  using Limits = std::numeric_limits<T>;
  const double low = std::log2(Limits::min()) + 8;
  const double high = std::log2(Limits::max()) - 0.01;
  return std::exp2(std::clamp(random.uniform(1.2 * low, 1.2 * high), low, high));
}

template <class T>
Eigen::VectorX<T> any_point(Random& random, Index size) {
  const Vector direction = random.vector(size);
  return (direction / direction.cwiseAbs().maxCoeff() * any_size<T>(random)).template cast<T>();
}

TEMPLATE_TEST_CASE("a projection is the nearest point of its set, at any size", "", float, double) {
  using Wide = Eigen::VectorX<long double>;
  // Without a wider range there is nothing to compare with.
  if (std::numeric_limits<long double>::max_exponent <= 1024) return;
  const long double rounding = 64 * std::numeric_limits<TestType>::epsilon();
  Random random(11);
  for (int round = 0; round < 1500; ++round) {
    const auto point = any_point<TestType>(random, random.integer(1, 40));
    const auto bound = static_cast<TestType>(any_size<TestType>(random));
    const Wide wide = point.template cast<long double>();
    CAPTURE(round, bound, point.transpose());

    auto in_ball = point;
    Ball{bound}(in_ball, 0);
    const Wide nearest = wide * std::min(1.0L, bound / wide.norm());
    REQUIRE((in_ball.template cast<long double>() - nearest).norm() <= rounding * nearest.norm());

    auto in_simplex = point;
    Simplex{bound}(in_simplex, 0);
    const Wide x = in_simplex.template cast<long double>();
    REQUIRE(x.minCoeff() >= 0);
    REQUIRE(std::abs(x.sum() - bound) <= rounding * bound * static_cast<long double>(x.size()));
    // Each entry is what is left of the largest after its own depth below that.
    const Wide left = (x.maxCoeff() + (wide.array() - wide.maxCoeff())).cwiseMax(0);
    REQUIRE((x - left).cwiseAbs().maxCoeff() <= rounding * bound);
  }
}

TEST_CASE("no step of any length shows the loss a point outside its constraint") {
  Random random(12);
  for (int round = 0; round < 300; ++round) {
    const Index size = random.integer(1, 20);
    const Vector slope = any_point<double>(random, size);
    const Vector start = any_point<double>(random, size);
    const GradientDescentOptions options{round % 2 == 0 ? std::optional(any_size<double>(random))
                                                        : std::nullopt};
    const double bound = any_size<double>(random);
    const auto stays = [&](auto optimizer, const auto& is_inside) {
      bool inside = true;
      const auto loss = [&](const Vector& x, Vector& g) {
        inside = inside && x.allFinite() && is_inside(x, optimizer.position());
        g = slope;
        return std::clamp(static_cast<double>(x.cast<long double>().dot(g.cast<long double>())),
                          -1e300, 1e300);
      };
      minimize(loss, optimizer, {.max_evaluations = 30});
      return inside;
    };
    CAPTURE(round, bound);
    CHECK(stays(GradientDescent(start, options, Ball{bound}),
                [&](const Vector& x, const Vector&) { return (x / bound).norm() <= 1 + 1e-12; }));
    CHECK(
        stays(GradientDescent(start, options, Simplex{bound}), [&](const Vector& x, const Vector&) {
          return x.minCoeff() >= 0 && std::abs((x / bound).sum() - 1) <= 1e-12;
        }));
    CHECK(stays(GradientDescent(start, options, Box{-bound, bound}, MaxMove{bound / 4}),
                [&](const Vector& x, const Vector& from) {
                  return x.cwiseAbs().maxCoeff() <= bound && distance(x, from) <= bound / 4;
                }));
  }
}

TEST_CASE("a concave loss on a ball is least on its surface, along the top eigenvector") {
  Random random(GENERATE(1, 2, 3, 4, 5));
  const Index size = random.integer(3, 40);
  const double radius = GENERATE(1e-60, 1.0, 1e60);
  const Vector top = random.vector(size).normalized();
  const Matrix rest = Matrix::Identity(size, size) - top * top.transpose();
  const Matrix hessian = 1.1 * top * top.transpose() + rest * random.hessian(size, 10) * rest;
  const Function f = quadratic(-hessian, Vector::Zero(size));
  const Vector start = radius / 10 * random.vector(size).normalized();
  const auto check = [&](const Result<Vector>& result) {
    CAPTURE(result, radius);
    CHECK(result.converged());
    CHECK_THAT((result.x / radius).norm(), WithinAbs(1, 1e-14));
    CHECK_THAT(std::abs(result.x.dot(top)) / radius, WithinAbs(1, 1e-10));
  };
  check(minimize(f, start, Ball{radius}));
  check(minimize(f, HeavyBall(start, {}, Ball{radius})));
}

TEST_CASE("a radius or a total beyond the range of the type is refused") {
  const Eigen::Vector2f start(1, 2);
  CHECK(GradientDescent(start, {}, Ball{1e-60}).status() == Status::invalid_input);
  CHECK(GradientDescent(start, {}, Simplex{1e60}).status() == Status::invalid_input);
}
