#include <cmath>

#include "run_example.hpp"
#include "support/catch.hpp"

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
