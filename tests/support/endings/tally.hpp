#pragma once

// Runs seeded trials of every family, and counts how truthfully they end.

#include <array>
#include <hamopt/sparse.hpp>
#include <string_view>
#include <vector>

#include "convex.hpp"
#include "hopeless.hpp"
#include "stiff.hpp"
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
    {"scale freedom", scale_freedom},
    {"feasible region", feasible_region},
    {"stiff, with a pattern", stiff_problem},
});

/// How a trial is run.
enum class Way {
  default_method,
  in_float,
  by_differences,
  tuned_hamiltonian,
  tuned_descent,
  given_step
};
inline constexpr auto way_names = std::to_array<std::string_view>(
    {"the default", "the default in float", "the default by differences",
     "tuned HamiltonianDescent", "tuned GradientDescent", "Adam, with a given step"});

inline Trial trial_for(unsigned seed, Way way) {
  Random random(seed);
  Trial plain = families[seed % families.size()].make(random);
  // A given step suits one scale only, and a float has less range.
  if (way == Way::given_step) return plain;
  return disguised(plain, random, way == Way::in_float ? 1e3 : 1e8);
}

/// Whether the way can serve the trial at a modest cost. Only the default is given bounds or a
/// pattern.
inline bool suits(Way way, const Trial& trial) {
  if (way == Way::default_method) return true;
  if (trial.non_negative || trial.values_only || trial.pattern.size() > 0) return false;
  if (way == Way::by_differences)
    return trial.start.size() <= 12 && trial.truth != Truth::wrong_gradient;
  return way == Way::in_float || trial.start.size() <= 100;
}

struct Ending {
  template <class Point>
  Ending(const hamopt::Result<Point>& result)
      : x(result.x.template cast<double>()),
        status(result.status),
        evaluations(result.evaluations) {}

  Vector x;
  hamopt::Status status;
  std::int64_t evaluations;
};

inline auto in_float(const Function& f) {
  return [&f](const Eigen::VectorXf& x, Eigen::VectorXf& g) {
    Vector gradient(x.size());
    const double value = f(x.cast<double>(), gradient);
    g = gradient.cast<float>();
    return float(value);
  };
}

inline Ending run(const Trial& trial, Way way, std::int64_t budget) {
  using hamopt::minimize;
  const hamopt::Stop stop{.max_evaluations = budget};
  const auto drive = [&](auto optimizer) { return minimize(trial.f, optimizer, stop); };
  if (trial.non_negative) {
    return minimize(trial.f, trial.start, hamopt::Box{0.0, std::numeric_limits<double>::infinity()},
                    stop);
  }
  if (trial.pattern.size() > 0)
    return minimize(trial.f, trial.start, hamopt::HessianKinetic(trial.pattern), stop);
  if (trial.values_only || way == Way::by_differences) {
    return minimize([&](const Vector& x) { return value_of(trial.f, x); }, trial.start, stop);
  }
  switch (way) {
    case Way::in_float:
      return minimize(in_float(trial.f), Eigen::VectorXf(trial.start.cast<float>()), stop);
    case Way::tuned_hamiltonian: return drive(hamopt::HamiltonianDescent(trial.start));
    case Way::tuned_descent: return drive(hamopt::GradientDescent(trial.start));
    case Way::given_step: return drive(hamopt::Adam(trial.start, {.step = 0.02}));
    default: return minimize(trial.f, trial.start, stop);
  }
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

  void add(unsigned seed, Way way, std::int64_t budget = 20'000) {
    const Trial trial = trial_for(seed, way);
    if (!suits(way, trial)) return;
    const Ending result = run(trial, way, budget);
    const bool right =
        trial.is_minimum(result.x, way == Way::in_float ? Precision::single : Precision::full);
    const bool converged = result.status == hamopt::Status::converged;
    if (converged != right) (right ? refused : false_successes).push_back(seed);
    if (result.status == hamopt::Status::gradient_inconsistent &&
        trial.truth != Truth::wrong_gradient) {
      blamed.push_back(seed);
    }
    ++runs;
    solvable += trial.truth == Truth::has_minimum ? 1 : 0;
    solved += right && converged ? 1 : 0;
    evaluations += double(result.evaluations);
  }
};

}  // namespace support::endings
