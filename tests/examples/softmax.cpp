#include "run_example.hpp"
#include "support/catch.hpp"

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

TEST_CASE("softmax names the line of a label that is no class") {
  const std::string label = GENERATE("-1", "0.5", "1000");
  const auto run = run_example("softmax /dev/stdin", "a,y\n1,0\n2," + label + "\n");
  CHECK(run.exit_status == 1);
  CHECK_THAT(run.output, ContainsSubstring("line 3, column 2 (y): the label must be a whole"));
}
