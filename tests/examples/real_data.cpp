// The library on the data that ships with the examples.
#include "support/catch.hpp"

#include "table/data.hpp"

#include <hamopt/hamopt.hpp>

TEST_CASE("the breast-cancer fit reaches its optimum in raw units") {
  const auto [features, labels] = examples::read_data(HAMOPT_DATA_DIR "/breast_cancer.csv");
  const auto loss = [&features = features, &labels = labels](const Eigen::VectorXd& x,
                                                             Eigen::VectorXd& g) {
    const Eigen::ArrayXd z = (features * x.head(30)).array() + x[30];
    const Eigen::VectorXd miss = 1 / (1 + (-z).exp()) - labels.array();
    g << features.transpose() * miss + x.head(30), miss.sum();
    return (z.max(0) + (-z.abs()).exp().log1p() - labels.array() * z).sum() +
           x.head(30).squaredNorm() / 2;
  };
  const Eigen::VectorXd start = Eigen::VectorXd::Zero(31);
  for (const auto& result :
       {hamopt::minimize(loss, start),
        hamopt::minimize(
            loss, hamopt::HamiltonianDescent(start, {}, hamopt::LearnedDiagonalKinetic{}))}) {
    CAPTURE(result);
    CHECK(result.converged());
    CHECK_THAT(result.value, WithinAbs(53.794611230483, 1e-9));
  }
}
