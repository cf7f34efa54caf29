#include <cmath>
#include <fstream>
#include <sstream>
#include <string>

#include "scratch_folder.hpp"
#include "support/catch.hpp"
#include "table/data.hpp"

TEST_CASE("minibatches bring softmax near its least loss, and the polish reaches it") {
  const auto run = run_example("softmax '" HAMOPT_DATA_DIR "/digits.csv'");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  // The loss starts at 1797 log 10 = 4138.
  CHECK(run.number_after("minibatches:") < 60);
  // From scikit-learn's Newton solver.
  CHECK_THAT(run.number_after("f ="), WithinAbs(17.032352181598, 1e-9));
  CHECK(run.number_after("Rows right:") == 1797);
}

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

TEST_CASE("with extra zeros, the fitted law has the sample's mean and its share of zeros") {
  const auto run = run_example("likelihood", "50 20 20 10");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  const double share = run.number_after("extra zeros:");
  const double rate = run.number_after("Rate:");
  CHECK_THAT((1 - share) * rate, WithinAbs(0.9, 1e-6));
  CHECK_THAT(share + (1 - share) * std::exp(-rate), WithinAbs(0.5, 1e-6));
}

TEST_CASE("with too few zeros, the fit rests on its bound and is Poisson's") {
  const auto run = run_example("likelihood", "10 50 30 10");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  CHECK(run.number_after("extra zeros:") == 0);
  CHECK_THAT(run.number_after("Rate:"), WithinAbs(1.4, 1e-6));
  CHECK(run_example("likelihood", "10 many").exit_status == 1);
}

TEST_CASE_METHOD(ScratchFolder, "each of 100 crushed clusters relaxes to the icosahedron") {
  const auto run = run_inside("cluster");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  int relaxed = 0;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);)
    relaxed += line.find("energy -44.326801 ") != std::string::npos;
  CHECK(relaxed == 100);

  std::ifstream trajectory(folder / "cluster.xyz");
  Eigen::Matrix3Xd atoms(3, 13);
  int frames = 0;
  for (std::string count, word; trajectory >> count >> word; ++frames) {
    REQUIRE(count == "13");
    for (auto atom : atoms.colwise()) trajectory >> word >> atom.x() >> atom.y() >> atom.z();
  }
  REQUIRE(frames > 10);
  double energy = 0;
  for (int i = 0; i < 13; ++i) {
    for (int j = 0; j < i; ++j) {
      const double r = (atoms.col(i) - atoms.col(j)).norm();
      energy += 4 * (std::pow(r, -12) - std::pow(r, -6));
    }
  }
  CHECK_THAT(energy, WithinAbs(-44.326801, 1e-6));
}

TEST_CASE_METHOD(ScratchFolder, "a calibration that is stopped ends just as an unbroken one") {
  const std::string job = " \"awk -f '" HAMOPT_DATA_DIR "/../calibrate/spring.awk'\" 3 1";
  const auto unbroken = run_inside("calibrate whole 1000" + job);
  CAPTURE(unbroken.output);
  CHECK(unbroken.output.starts_with("converged"));
  double stiffness = 0;
  double friction = 0;
  std::istringstream(unbroken.output.substr(unbroken.output.find("x =") + 3)) >> stiffness >>
      friction;
  CHECK_THAT(stiffness, WithinAbs(4, 1e-3));
  CHECK_THAT(friction, WithinAbs(0.5, 1e-3));

  CHECK(run_inside("calibrate parts 7" + job).number_after("running after") == 7);
  CHECK(run_inside("calibrate parts 7 false 3 1").exit_status == 1);
  CHECK(run_inside("calibrate parts 10" + job).number_after("running after") == 17);
  CHECK(run_inside("calibrate parts 1000" + job).output == unbroken.output);
}
