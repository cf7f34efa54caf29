// The quick part of the generator of endings. `scripts/benchmark trust` runs many more seeds.
#include "support/catch.hpp"
#include "support/endings/costs.hpp"
#include "support/endings/tally.hpp"

namespace endings = support::endings;

TEST_CASE("endings are true on seeded problems of every family") {
  constexpr unsigned rounds = 6;
  endings::Tally tally;
  for (unsigned seed = 0; seed < rounds * endings::families.size(); ++seed) {
    tally.add(seed, endings::Way::default_method);
  }
  CHECK(tally.false_successes == std::vector<unsigned>{});
  CHECK(tally.blamed == std::vector<unsigned>{});
  CAPTURE(tally.refused);
  CHECK(tally.solved >= 0.98 * tally.solvable);
}

TEST_CASE("endings are true in float, by differences and for the other methods") {
  const auto way = endings::Way(GENERATE(range(1, int(endings::way_names.size()))));
  endings::Tally tally;
  for (unsigned seed = 0; seed < endings::families.size(); ++seed) tally.add(seed, way, 3000);
  CAPTURE(endings::way_names[int(way)]);
  CHECK(tally.false_successes == std::vector<unsigned>{});
  CHECK(tally.blamed == std::vector<unsigned>{});
  CHECK(tally.solved >= tally.solvable / 3);
}

TEST_CASE("the oracle of those problems accepts none of their starts") {
  for (unsigned seed = 0; seed < endings::families.size(); ++seed) {
    const endings::Trial trial = endings::trial_for(seed, endings::Way::default_method);
    CAPTURE(endings::families[seed].name);
    CHECK_FALSE(trial.is_minimum(trial.start, endings::Precision::full));
  }
}

TEST_CASE("neither noise nor fewer digits make an ending dear") {
  CHECK(endings::sorted_costs(endings::cost_of_noise, 0, 20).back() <= 3);
  CHECK(endings::sorted_costs(endings::cost_of_fewer_digits, 0, 20).back() <= 1);
}
