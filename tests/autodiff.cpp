#include "support/autodiff_modes.hpp"
#include "support/catch.hpp"

#include <hamopt/hamopt.hpp>

#include <array>
#include <stdexcept>

namespace {

using Eigen::VectorXd;

template <class X>
using ScalarOf = typename std::remove_cvref_t<X>::Scalar;

}  // namespace

TEMPLATE_LIST_TEST_CASE("automatic gradients are exact on either side of a full pass", "",
                        AutodiffModes) {
  const int n = GENERATE(1, 7, 8, 9, 16, 21);
  const Eigen::MatrixXd a = VectorXd::LinSpaced(3L * n, -1, 2).reshaped(3, n);
  const auto loss = TestType::of([&](const auto& x) {
    return (a * x).squaredNorm() + x.array().exp().log1p().sum() + 2.0 * x.array().abs().sum();
  });
  const VectorXd x = VectorXd::LinSpaced(n, -0.93, 1.3);
  VectorXd gradient = VectorXd::Constant(n, NAN);
  CHECK_THAT(
      loss(x, gradient),
      WithinRel((a * x).squaredNorm() + x.array().exp().log1p().sum() + 2 * x.lpNorm<1>(), 1e-14));
  const VectorXd expected = 2 * (a.transpose() * (a * x)) +
                            (1 / (1 + (-x).array().exp()) + 2 * x.array().sign()).matrix();
  CHECK(gradient.isApprox(expected, 1e-14));
}

TEMPLATE_LIST_TEST_CASE("each automatic gradient follows the branch at its own point", "",
                        AutodiffModes) {
  const auto loss = TestType::of([](const auto& x) -> ScalarOf<decltype(x)> {
    if (x[0] > 5.0) throw std::domain_error("too far");
    if (x[0] < -5.0) return ScalarOf<decltype(x)>(7.0);
    if (x[0] < x[1]) return x[0] * x[1];
    return 3.0 * x[0];
  });
  using Point = Eigen::Vector2d;
  Point gradient;
  for (int round = 0; round < 2; ++round) {
    CHECK(loss(Point(1, 2), gradient) == 2);
    CHECK(gradient == Point(2, 1));
    CHECK(loss(Point(4, 2), gradient) == 12);
    CHECK(gradient == Point(3, 0));
    CHECK(loss(Point(-6, 2), gradient) == 7);
    CHECK(gradient == Point(0, 0));
    CHECK_THROWS_AS(loss(Point(6, 2), gradient), std::domain_error);
  }
}

TEMPLATE_LIST_TEST_CASE("log1p and expm1 keep their digits near zero", "", AutodiffModes) {
  const auto loss = TestType::of([](const auto& x) { return log1p(x[0]) * expm1(x[1]); });
  Eigen::Vector2d gradient;
  CHECK_THAT(loss(Eigen::Vector2d(1e-20, 3e-20), gradient), WithinRel(3e-40, 1e-14));
  CHECK_THAT(gradient[0], WithinRel(3e-20, 1e-14));
  CHECK_THAT(gradient[1], WithinRel(1e-20, 1e-14));
}

TEMPLATE_LIST_TEST_CASE("an automatic gradient has the layout of a matrix start", "",
                        AutodiffModes) {
  using Grid = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto loss = TestType::of([](const auto& x) { return x(0, 3) * x(2, 1); });
  const Grid x = Eigen::ArrayXd::LinSpaced(12, 1, 12).reshaped(3, 4);
  Grid gradient(3, 4);
  Grid expected = Grid::Zero(3, 4);
  expected(0, 3) = x(2, 1);
  expected(2, 1) = x(0, 3);
  CHECK(loss(x, gradient) == x(0, 3) * x(2, 1));
  CHECK((gradient == expected).all());
}

TEMPLATE_LIST_TEST_CASE("a batch reaches a differentiated loss", "", AutodiffModes) {
  const auto loss = TestType::of(
      [](const auto& x, std::span<const Eigen::Index> batch) { return x[batch[0]] * x[batch[1]]; });
  Eigen::Vector3d gradient;
  CHECK(loss(Eigen::Vector3d(2, 3, 5), std::array<Eigen::Index, 2>{0, 2}, gradient) == 10);
  CHECK(gradient == Eigen::Vector3d(5, 0, 2));
}

TEMPLATE_LIST_TEST_CASE("minimize takes a differentiated loss like any other", "", AutodiffModes) {
  const auto rosenbrock = TestType::of([](const auto& x) {
    const auto head = x.head(x.size() - 1).array();
    return (100.0 * (x.tail(x.size() - 1).array() - head.square()).square() + (1.0 - head).square())
        .sum();
  });
  const auto result = hamopt::minimize(rosenbrock, VectorXd::Zero(10));
  CHECK(result.converged());
  CHECK(result.x.isOnes(1e-6));
}

TEMPLATE_TEST_CASE("forward mode works in the start's precision", "", float, long double) {
  using Point = Eigen::Vector2<TestType>;
  const auto loss = hamopt::forward_autodiff([](const auto& x) { return x[0] * x[1]; });
  const Point x(TestType(1) / 3, TestType(1) / 7);
  Point gradient;
  const TestType product = x[0] * x[1];
  CHECK(loss(x, gradient) == product);
  CHECK(gradient == Point(x[1], x[0]));
}
