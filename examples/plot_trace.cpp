// Draws a trace that hamopt::CsvTrace wrote: TRACE.csv gives TRACE.csv.gp and TRACE.csv.png.
#include <exception>
#include <iostream>
#include <string>

#include "plot/gnuplot.hpp"
#include "plot/trace.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "Usage: plot_trace TRACE.csv\n";
    return 1;
  }
  const std::string file = argv[1];
  const auto figure = examples::plot::trace_figure(examples::read_table(file), file);
  if (examples::plot::draw(figure, file + ".gp", file + ".png")) {
    std::cout << "Wrote " << file << ".png.\n";
  } else {
    std::cout << "Wrote " << file << ".gp, but no picture: install gnuplot and run it on that.\n";
  }
} catch (const std::exception& error) {
  std::cerr << argv[1] << ": " << error.what() << '\n';
  return 1;
}
