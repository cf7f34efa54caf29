#include "run_example.hpp"
#include "support/catch.hpp"
#include "table/data.hpp"

TEST_CASE("each fit on the lasso path meets the optimality conditions, with exact zeros") {
  const auto run = run_example("lasso_path '" HAMOPT_DATA_DIR "/breast_cancer.csv'");
  CAPTURE(run.output);
  REQUIRE(run.exit_status == 0);
  const auto data = examples::read_data(HAMOPT_DATA_DIR "/breast_cancer.csv");
  const Eigen::MatrixXd z = examples::standardised(data.features);
  const auto path = examples::parse_table(run.output);
  const Eigen::MatrixXd fits = examples::read_numbers(path, examples::remaining_columns(path, {}));
  REQUIRE(fits.rows() == 10);
  for (const auto fit : fits.rowwise()) {
    const double l1 = fit[0];
    const Eigen::VectorXd w = fit.segment(3, 30);
    const Eigen::VectorXd miss = (z * w - data.labels).array() + fit[33];
    const Eigen::ArrayXd slope = z.transpose() * miss / miss.size();
    const Eigen::ArrayXd excess =
        (w.array() == 0).select(slope.abs() - l1, (slope + l1 * w.array().sign()).abs());
    CHECK(excess.maxCoeff() < 1e-6);
    CHECK_THAT(miss.mean(), WithinAbs(0, 1e-6));
    CHECK_THAT(fit[1], WithinAbs(miss.array().square().mean() / 2 + l1 * w.lpNorm<1>(), 1e-10));
  }
  CHECK(fits(0, 2) == 0);
  CHECK(fits(9, 2) > 15);
}

TEST_CASE("a constant column gets no weight on the lasso path") {
  // y = 2 + z, so the weight of z is 1 - l1.
  const auto run = run_example("lasso_path /dev/stdin", "batch,x,y\n7,10,1\n7,30,3\n");
  CAPTURE(run.output);
  REQUIRE(run.exit_status == 0);
  CHECK(run.output.starts_with("note: the label is y\n"));
  const auto path = examples::parse_table(run.output);
  const Eigen::MatrixXd fits = examples::read_numbers(path, examples::remaining_columns(path, {}));
  CHECK(fits.col(3).isZero(0));
  CHECK_THAT(fits(9, 4), WithinAbs(1 - fits(9, 0), 1e-9));
}

TEST_CASE("a large mean of the label moves only the intercepts of the lasso path") {
  const auto fits_for = [](int mean) {
    std::string table = "a,b,y\n";
    for (int i = 0; i < 40; ++i) {
      table += std::to_string(i % 7) + "," + std::to_string(i * i % 11) + "," +
               std::to_string(mean + i % 5) + "\n";
    }
    const auto run = run_example("lasso_path /dev/stdin", table);
    CAPTURE(mean, run.output);
    REQUIRE(run.exit_status == 0);
    const auto path = examples::parse_table(run.output);
    return examples::read_numbers(path, examples::remaining_columns(path, {}));
  };
  const int mean = GENERATE(100'000, 100'000'000);
  Eigen::MatrixXd fits = fits_for(mean);
  fits.rightCols(1).array() -= mean;
  CHECK((fits - fits_for(0)).cwiseAbs().maxCoeff() < 1e-6);
}
