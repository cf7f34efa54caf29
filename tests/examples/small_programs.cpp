#include <sstream>

#include "run_example.hpp"
#include "support/catch.hpp"

namespace {

/// Checks the last result that a program printed.
void check_ends_at(const ExampleRun& run, std::initializer_list<double> minimum) {
  CAPTURE(run.output);
  REQUIRE(run.exit_status == 0);
  CHECK_THAT(run.output, ContainsSubstring("converged after"));
  std::istringstream position(run.output.substr(run.output.rfind("x =") + 3));
  for (const double expected : minimum) {
    double printed = 0;
    position >> printed;
    CHECK_THAT(printed, WithinAbs(expected, 1e-4));
  }
}

}  // namespace

TEST_CASE("the first program finds its minimum") { check_ends_at(run_example("first"), {3, -1}); }

TEST_CASE("the matched kinetic energy converges where the quadratic one diverges") {
  const auto run = run_example("custom_kinetic");
  CHECK_THAT(run.output, ContainsSubstring("Quadratic kinetic energy:\ndiverged"));
  check_ends_at(run, {20, -5, 1});
}
