#pragma once

// Runs the default method on seeded trials of every family, and counts how truthfully it ends.

#include <array>
#include <hamopt/hamopt.hpp>
#include <string_view>
#include <vector>

#include "convex.hpp"
#include "hopeless.hpp"
#include "symmetric.hpp"

namespace support::endings {

struct Family {
  std::string_view name;
  Trial (*make)(Random&);
};

inline constexpr auto families = std::to_array<Family>({
    {"factorisation", factorisation},
    {"buckling", buckling},
    {"field", field},
    {"mixture", mixture},
    {"network", network},
    {"cluster", cluster},
    {"lone ridge", lone_ridge},
    {"smooth well", smooth_well},
    {"graded valley", graded_valley},
    {"twin columns", twin_columns},
    {"large mean", large_mean},
    {"centred data", centred_data},
    {"zero minimum", zero_minimum},
    {"flat minimum", flat_minimum},
    {"steep start", steep_start},
    {"gauge freedom", gauge_freedom},
    {"on bounds", on_bounds},
    {"maximum on a bound", maximum_on_bound},
    {"without a gradient", without_gradient},
    {"float arithmetic", float_arithmetic},
    {"printed values", printed_values},
    {"inner solver", inner_solver},
    {"forgotten term", forgotten_term},
    {"shifted gradient", shifted_gradient},
    {"separable classes", separable_classes},
    {"endless slope", endless_slope},
    {"asymptote", asymptote},
});

inline Trial trial_for(unsigned seed) {
  Random random(seed);
  return disguised(families[seed % families.size()].make(random), random);
}

inline hamopt::Result<Vector> run(const Trial& trial) {
  constexpr hamopt::Stop stop{.max_evaluations = 20'000};
  if (trial.non_negative)
    return hamopt::minimize(trial.f, trial.start,
                            hamopt::Box{0.0, std::numeric_limits<double>::infinity()}, stop);
  if (!trial.values_only) return hamopt::minimize(trial.f, trial.start, stop);
  return hamopt::minimize([&](const Vector& x) { return value_of(trial.f, x); }, trial.start, stop);
}

/// The seeds that ended in each wrong way, and counts of the rest.
struct Tally {
  std::vector<unsigned> false_successes;
  std::vector<unsigned> refused;  ///< The answer is right, but the status is a failure.
  std::vector<unsigned> blamed;   ///< A right gradient is called inconsistent.
  int runs = 0;
  int solvable = 0;
  int solved = 0;
  double evaluations = 0;

  void add(unsigned seed) {
    const Trial trial = trial_for(seed);
    const auto result = run(trial);
    const bool right = trial.is_minimum(result.x);
    if (result.converged() != right) (right ? refused : false_successes).push_back(seed);
    if (result.status == hamopt::Status::gradient_inconsistent &&
        trial.truth != Truth::wrong_gradient) {
      blamed.push_back(seed);
    }
    ++runs;
    solvable += trial.truth == Truth::has_minimum ? 1 : 0;
    solved += right && result.converged() ? 1 : 0;
    evaluations += double(result.evaluations);
  }
};

}  // namespace support::endings
