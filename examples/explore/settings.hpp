// The command line.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "explore/fractions.hpp"
#include "explore/kinetics.hpp"
#include "explore/methods.hpp"
#include "explore/picture.hpp"
#include "explore/problems.hpp"

namespace examples::explore {

/// The text given for each flag that may differ from one method to the next.
using MethodFlags = std::map<std::string, std::string>;

struct Settings {
  std::string function = "bowl";
  std::vector<std::string> methods = {"gradient", "hamiltonian"};
  MethodFlags shared;
  double duration = 12;
  std::optional<std::int64_t> steps;
  bool no_flow = false;
  double target = 1e-12;
  PictureOptions picture;
  std::string output = "explore";
};

inline void add_method_flags(CLI::App& app, MethodFlags& given) {
  const auto add = [&](const std::string& flag, const std::string& type, const std::string& help) {
    app.add_option_function<std::string>(
           flag, [&given, flag](const std::string& text) { given[flag] = text; }, help)
        ->type_name(type)
        ->group("For all methods, or for one inside its --method");
  };
  add("--step", "NUMBER", "The time step [one that suits the function]");
  add("--damping", "NUMBER", "The friction [1]");
  add("--kinetic", "NAME:NUMBERS", "The kinetic energy [quadratic]");
  add("--integrator", "NAME", "first-explicit (default), second-explicit, implicit or leapfrog");
  add("--start", "NUMBERS", "The first point, such as -1.2,1 [the function's own]");
  add("--dimension", "COUNT", "Repeat the start's entries up to this many");
  add("--label", "TEXT", "The name in the legend and the CSV");
}

inline void add_flags(CLI::App& app, Settings& settings) {
  const auto positive = [](const std::string& text) -> std::string {
    return parse_number(text, '.').value_or(0) > 0 ? "" : "give a number above 0";
  };
  app.option_defaults()->always_capture_default();
  app.add_option("-f,--function", settings.function, "What to minimise");
  app.add_option("-m,--method", settings.methods,
                 "Methods, each with any flags of its own: -m 'heavy-ball --step 0.2'");
  auto* duration =
      app.add_option("--duration", settings.duration, "The time to cover")->check(positive);
  app.add_option("--steps", settings.steps, "Or take this many steps, and plot against them")
      ->check(positive)
      ->excludes(duration);
  app.add_flag("--no-flow", settings.no_flow, "Leave out the exact flows");
  app.add_option("--target", settings.target, "Report the step from which f stays this low")
      ->check(positive);
  app.add_flag("--relative", settings.picture.relative,
               "Divide f by |f(start)| in --target and the value panel");
  app.add_option("--panels", settings.picture.panels, "What to draw")->delimiter(',');
  app.add_option("--floor", settings.picture.floor, "Where logarithmic axes are cut off")
      ->check(positive);
  app.add_flag("--log-time", settings.picture.log_time, "Make the time axis logarithmic");
  app.add_option("--title", settings.picture.title, "The picture's title [the function]");
  app.add_option("-o,--output", settings.output, "Write NAME.csv, NAME.gp and NAME.png")
      ->type_name("NAME");
  add_method_flags(app, settings.shared);
  app.footer(help_on("Functions (one of x alone is summed over the variables)", problems) +
             help_on("Methods", methods) + help_on("Kinetic energies", kinetic_families) +
             help_on("Panels", views));
}

}  // namespace examples::explore
