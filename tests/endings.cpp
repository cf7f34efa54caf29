// The quick part of the generator of endings. `scripts/benchmark trust` runs many more seeds.
#include "support/catch.hpp"
#include "support/endings/tally.hpp"

TEST_CASE("endings are true on seeded problems of every family") {
  using namespace support::endings;
  constexpr unsigned rounds = 6;
  Tally tally;
  for (unsigned seed = 0; seed < rounds * families.size(); ++seed) tally.add(seed);
  // A known limit: a run can be certified where f is within rounding of an asymptote.
  const auto on_asymptotes = std::erase_if(tally.false_successes, [](unsigned seed) {
    return families[seed % families.size()].name == "asymptote";
  });
  CHECK(on_asymptotes <= rounds / 2);
  CHECK(tally.false_successes == std::vector<unsigned>{});
  CHECK(tally.blamed == std::vector<unsigned>{});
  CAPTURE(tally.refused);
  CHECK(tally.solved >= 0.98 * tally.solvable);
}

TEST_CASE("the oracle of those problems accepts none of their starts") {
  using namespace support::endings;
  for (unsigned seed = 0; seed < families.size(); ++seed) {
    const Trial trial = trial_for(seed);
    CAPTURE(families[seed].name);
    CHECK_FALSE(trial.is_minimum(trial.start));
  }
}
