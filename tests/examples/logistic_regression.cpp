#include <cmath>
#include <string>

#include "logistic/binary_data.hpp"
#include "run_example.hpp"
#include "support/catch.hpp"
#include "table/table.hpp"

namespace {

const std::string breast_cancer = HAMOPT_DATA_DIR "/breast_cancer.csv";

ExampleRun fit(const std::string& table, const std::string& flags = "") {
  return run_example("logistic_regression /dev/stdin " + flags, table);
}

}  // namespace

TEST_CASE("the breast-cancer fit reaches scikit-learn's optimum") {
  const auto run = run_example("logistic_regression '" + breast_cancer + "'");
  CHECK(run.exit_status == 0);
  CHECK_THAT(run.output, ContainsSubstring("\nloss      37.758945962\n"));
  CHECK_THAT(run.output, ContainsSubstring("562 of 569 rows"));
  CHECK_THAT(run.output, ContainsSubstring("step      2 "));

  // The printed coefficients classify the raw rows just as well.
  const auto data = examples::make_binary_data(examples::read_table(breast_cancer));
  Eigen::ArrayXd log_odds = Eigen::ArrayXd::Constant(569, run.number_named("(intercept)"));
  for (Eigen::Index j = 0; j < data.features.cols(); ++j) {
    log_odds += run.number_named(data.feature_names[j]) * data.features.col(j).array();
  }
  CHECK((log_odds * data.labels.signs > 0).count() == 562);
}

TEST_CASE("without a penalty, a two-level feature gets the observed log-odds in its own units") {
  // The odds of "well" are 1/2 at dose 10 and 3 at dose 30. The constant column tells nothing.
  const auto run =
      fit("state;batch;dose\nwell;0,1;10\nill;0,1;10\nill;0,1;10\n"
          "well;0,1;30\nwell;0,1;30\nwell;0,1;30\nill;0,1;30\n",
          "--label state --penalty 0");
  CAPTURE(run.output);
  REQUIRE(run.exit_status == 0);
  const double slope = std::log(3 / 0.5) / 20;
  CHECK_THAT(run.output, ContainsSubstring("state is well rather than ill"));
  CHECK_THAT(run.number_named("dose"), WithinRel(slope, 1e-4));
  CHECK_THAT(run.number_named("(intercept)"), WithinRel(std::log(0.5) - 10 * slope, 1e-4));
  CHECK(run.number_named("batch") == 0);
  CHECK_THAT(run.number_after("\nloss"), WithinAbs(std::log(27.0 / 4 * 256.0 / 27), 1e-8));
}

TEST_CASE("the table flags reach the reader") {
  const auto run = fit("by;me;now\n1;2;3\np;1,250;0\nq;2,500;1\n",
                       "--skip-lines 1 --header --decimal , --ignore 1");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  CHECK_THAT(run.output, ContainsSubstring("2 of 2 rows"));
  // The two rows lie either side of the boundary, at equal distances.
  CHECK_THAT(-run.number_named("(intercept)") / run.number_named("2"), WithinRel(1.875, 1e-4));
}

TEST_CASE("a fit that does not converge fails, and prints no coefficients") {
  const auto run = run_example("logistic_regression --max-steps 3 '" + breast_cancer + "'");
  CHECK(run.exit_status == 2);
  CHECK_THAT(run.output, ContainsSubstring("Not converged after 3 steps"));
  CHECK_THAT(run.output, !ContainsSubstring("(intercept)"));
}

TEST_CASE("a bad cell fails the program, which names the file, the line and the column") {
  const auto run = fit("a,y\n1,0\n?,1\n");
  CHECK(run.exit_status == 1);
  CHECK_THAT(run.output, ContainsSubstring("/dev/stdin: line 3, column 1 (a)"));
}

TEST_CASE("a flag out of range is named") {
  const std::string flag =
      GENERATE("--penalty -1", "--penalty nan", "--max-steps 0", "--skip-lines -1", "--decimal x");
  const auto run = fit("a,y\n1,0\n2,1\n", flag);
  CHECK(run.exit_status != 0);
  CHECK_THAT(run.output, ContainsSubstring(flag.substr(0, flag.find(' '))));
}
