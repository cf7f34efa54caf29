// Turns the settings into one checked Setup for each method.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "explore/settings.hpp"

namespace examples::explore {

struct Plan {
  const Method* method;
  Setup setup;
};

struct NamedIntegrator {
  std::string name;
  hamopt::Integrator integrator;
};

inline const std::vector<NamedIntegrator> integrators{
    {"first-explicit", hamopt::Integrator::first_explicit},
    {"second-explicit", hamopt::Integrator::second_explicit},
    {"implicit", hamopt::Integrator::implicit},
    {"leapfrog", hamopt::Integrator::leapfrog},
};

inline void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

inline bool takes(const Method& method, const std::string& flag) {
  const auto lists_it = [&](const Method& m) { return m.flags.contains(flag); };
  return lists_it(method) || std::none_of(methods.begin(), methods.end(), lists_it);
}

inline double number_or(const MethodFlags& flags, const std::string& flag, double otherwise) {
  return flags.contains(flag) ? parse_fraction(flags.at(flag), flag) : otherwise;
}

inline std::string text_or(const MethodFlags& flags, const std::string& flag,
                           const std::string& otherwise) {
  return flags.contains(flag) ? flags.at(flag) : otherwise;
}

inline Vector start_of(const Problem& problem, const MethodFlags& flags) {
  const auto entries =
      flags.contains("--start") ? parse_fractions(flags.at("--start"), "--start") : problem.start;
  const double size = number_or(flags, "--dimension", double(entries.size()));
  require(size == std::floor(size) && size >= double(entries.size()) && size <= 10'000,
          "--dimension: give a whole number from the length of --start up to 10000");
  require(problem.dimension == 0 || size == problem.dimension,
          "--start: " + problem.name + " has " + std::to_string(problem.dimension) + " variables");
  return Vector::NullaryExpr(Eigen::Index(size),
                             [&](Eigen::Index i) { return entries[i % entries.size()]; });
}

inline Setup setup_of(const Settings& settings, const Problem& problem, const Method& method,
                      const MethodFlags& flags) {
  const Vector start = start_of(problem, flags);
  // With momentum, the learning rate is the square of the step.
  const double step =
      number_or(flags, "--step",
                method.has_momentum ? std::sqrt(problem.learning_rate) : problem.learning_rate);
  require(step > 0, "--step: give a number above 0");
  const double damping = number_or(flags, "--damping", 1);
  require(damping >= 0, "--damping: give a number, 0 or more");
  const double steps = settings.steps ? double(*settings.steps)
                                      : std::max(std::round(settings.duration / step), 1.0);
  require(steps <= 1e6 && steps * double(start.size()) <= 1e7,
          "Too much to record: keep to 1e6 steps, and to 1e7 steps times variables. Raise --step, "
          "or lower --duration or --steps.");
  return {.label = flags.at("--label"),
          .loss = problem.loss,
          .kinetic = make_kinetic(text_or(flags, "--kinetic", method.kinetic), start.size()),
          .start = start,
          .step = step,
          .damping = damping,
          .integrator = find_named(integrators, text_or(flags, "--integrator", "first-explicit"),
                                   "--integrator")
                            .integrator,
          .steps = std::int64_t(steps),
          .has_momentum = method.has_momentum,
          .with_flow = !settings.no_flow};
}

/// Reads "NAME [FLAG...]" into `flags`.
inline const Method& parse_method(const std::string& text, MethodFlags& flags) {
  std::string name;
  CLI::App app;
  app.set_help_flag();
  app.add_option("name", name);
  add_method_flags(app, flags);
  try {
    app.parse(text);
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument("--method \"" + text + "\": " + error.what());
  }
  const Method& method = find_named(methods, name, "--method");
  for (const auto& [flag, value] : flags) {
    require(takes(method, flag), flag + " does not apply to " + method.name);
  }
  return method;
}

inline std::vector<Plan> make_plans(const Settings& settings, const Problem& problem) {
  std::vector<Plan> plans;
  std::set<std::string> labels;
  MethodFlags unused = settings.shared;
  for (const std::string& text : settings.methods) {
    MethodFlags flags;
    const Method& method = parse_method(text, flags);
    for (const auto& [flag, value] : settings.shared) {
      if (!takes(method, flag)) continue;
      flags.emplace(flag, value);
      unused.erase(flag);
    }
    const std::string& label = flags.emplace("--label", text).first->second;
    require(labels.insert(label).second, "--label: two methods are called \"" + label + "\"");
    plans.push_back({&method, setup_of(settings, problem, method, flags)});
  }
  if (!unused.empty()) {
    throw std::invalid_argument(unused.begin()->first + " applies to none of these methods");
  }
  return plans;
}

}  // namespace examples::explore
