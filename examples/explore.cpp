// Runs optimizers beside their exact flows, and writes a table and a picture.
// See docs/continuous-time.md.
#include <CLI/CLI.hpp>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "explore/csv.hpp"
#include "explore/picture.hpp"
#include "explore/plan.hpp"
#include "explore/report.hpp"
#include "explore/settings.hpp"
#include "plot/gnuplot.hpp"
#include "write_file.hpp"

namespace examples::explore {
namespace {

void save(const std::vector<Run>& runs, const plot::Figure& figure, const std::string& name) {
  const std::string table = name + ".csv";
  const std::string script = name + ".gp";
  const std::string picture = name + ".png";
  write_file(table, [&](std::ostream& out) { write_csv(out, runs); });
  if (plot::draw(figure, script, picture)) {
    std::cout << "\nWrote " << table << ", " << script << " and " << picture << ".\n";
  } else {
    std::cout << "\nWrote " << table << " and " << script
              << ", but no picture: gnuplot was not found. Install it and run it on that script.\n";
  }
}

void explore(Settings settings) {
  require(std::filesystem::path(settings.output).has_filename(), "--output: give a file name");
  const Problem& problem = find_named(problems, settings.function, "--function");
  if (settings.picture.title.empty()) settings.picture.title = "f = " + problem.summary;
  settings.picture.against_steps = settings.steps.has_value();

  std::vector<Run> runs;
  for (const auto& [method, setup] : make_plans(settings, problem)) {
    runs.push_back(method->run(setup));
  }
  const plot::Figure figure = make_figure(runs, settings.picture);
  for (const Run& run : runs) {
    print_outcome(std::cout, run, settings.target * unit_of_value(run, settings.picture.relative));
  }
  print_conditions(std::cout, runs);
  save(runs, figure, settings.output);
}

}  // namespace
}  // namespace examples::explore

int main(int argc, char** argv) {
  examples::explore::Settings settings;
  CLI::App app("Draws optimizers' iterates over the flows that they discretise.");
  examples::explore::add_flags(app, settings);
  CLI11_PARSE(app, argc, argv);

  try {
    examples::explore::explore(settings);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
