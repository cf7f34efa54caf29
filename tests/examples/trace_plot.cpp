#include <filesystem>
#include <fstream>

#include "plot/trace.hpp"
#include "scratch_folder.hpp"
#include "support/catch.hpp"

namespace {

const std::string trace =
    "step,evaluations,value,gradient_norm,step_size\n1,2,40,9,0.5\n2,5,-1,1e-07,nan\n3,6,-2,inf,"
    "1\n";

}  // namespace

TEST_CASE("a trace is drawn against evaluations, on a log scale unless it goes below zero") {
  const auto figure = examples::plot::trace_figure(examples::parse_table(trace), "");
  using Points = std::vector<std::array<double, 2>>;
  CHECK(figure.panels.at(0).series.at(0).points == Points{{2, 40}, {5, -1}, {6, -2}});
  CHECK_FALSE(figure.panels.at(0).y.logarithmic);
  CHECK(figure.panels.at(1).series.at(0).points.at(1)[1] == 1e-7);
  CHECK(figure.panels.at(1).y.logarithmic);
}

TEST_CASE_METHOD(ScratchFolder, "plot_trace draws a trace, and refuses another table") {
  std::ofstream(folder / "run.csv") << trace;
  CHECK(run_inside("plot_trace run.csv").exit_status == 0);
  CHECK(std::filesystem::file_size(folder / "run.csv.png") > 1000);

  std::ofstream(folder / "other.csv") << "a,b\n1,2\n";
  const auto refused = run_inside("plot_trace other.csv");
  CHECK(refused.exit_status == 1);
  CHECK_THAT(refused.output, ContainsSubstring("no column evaluations"));
}
