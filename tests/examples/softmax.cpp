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

TEST_CASE("softmax gives the same fit however the classes are numbered") {
  const auto fit = [](const std::string& a, const std::string& b, const std::string& c) {
    return run_example("softmax /dev/stdin", "x,y\n1," + a + "\n2," + b + "\n3," + a + "\n4," + c +
                                                 "\n5," + b + "\n7," + c + "\n");
  };
  const auto plain = fit("0", "1", "2");
  const auto other = GENERATE_COPY(fit("1", "2", "3"), fit("5", "40", "999"));
  CAPTURE(other.output);
  CHECK(other.exit_status == 0);
  CHECK(other.output == plain.output);
}
