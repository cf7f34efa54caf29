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

TEST_CASE("a trace saved with decimal commas keeps its numbers, and a garbled one is refused") {
  const auto figure_of = [](const std::string& rows) {
    const auto table = examples::parse_table("Evaluations;Value;Gradient_norm\n" + rows);
    return examples::plot::trace_figure(table, "");
  };
  CHECK(figure_of("2;0,5;9\n3;0,25;inf\n").panels.at(0).series.at(0).points.at(1)[1] == 0.25);
  CHECK_THROWS_WITH(figure_of("2;0,5;9\n3;4 J;1\n"), ContainsSubstring("line 3, column 2"));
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

TEST_CASE_METHOD(ScratchFolder, "plot_trace takes the flag that its message suggests") {
  std::ofstream(folder / "run.csv") << "a,note,that,is,wider,than,the,table\n" << trace;
  CHECK_THAT(run_inside("plot_trace run.csv").output, ContainsSubstring("--skip-lines"));
  CHECK(run_inside("plot_trace run.csv --skip-lines 1").exit_status == 0);
}
