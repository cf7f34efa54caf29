// Draws a trace that hamopt::CsvTrace wrote: TRACE.csv gives TRACE.csv.gp and TRACE.csv.png.
#include <CLI/CLI.hpp>
#include <iostream>
#include <string>

#include "plot/gnuplot.hpp"
#include "plot/trace.hpp"
#include "table/command_line.hpp"

int main(int argc, char** argv) {
  examples::TableSource source;
  CLI::App app("Draws a trace's value and gradient norm against evaluations, as FILE.png.");
  examples::add_table_flags(app, source);
  CLI11_PARSE(app, argc, argv);

  return examples::run_on_table(source, [&](const examples::Table& trace) {
    const std::string& file = source.file;
    const auto figure = examples::plot::trace_figure(trace, file);
    if (examples::plot::draw(figure, file + ".gp", file + ".png")) {
      std::cout << "Wrote " << file << ".png.\n";
    } else {
      std::cout << "Wrote " << file << ".gp, but no picture: install gnuplot and run it on that.\n";
    }
    return true;
  });
}
