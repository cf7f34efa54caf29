#include <cmath>
#include <filesystem>
#include <string>

#include "scratch_folder.hpp"
#include "support/catch.hpp"
#include "table/table.hpp"

namespace {

namespace fs = std::filesystem;

struct Scratch : ScratchFolder {
  [[nodiscard]] ExampleRun explore(const std::string& flags, const std::string& name = "run",
                                   const std::string& environment = "") const {
    return run_inside("explore -o '" + name + "' " + flags, environment);
  }
  [[nodiscard]] examples::Table written(const std::string& name = "run") const {
    return examples::read_table(folder / (name + ".csv"));
  }
};

const std::string without_gnuplot = "PATH=/nonexistent";

}  // namespace

TEST_CASE_METHOD(Scratch, "with no flags, the explorer draws a picture and checks the conditions") {
  const auto run = explore("");
  CHECK(run.exit_status == 0);
  CHECK_THAT(run.output, ContainsSubstring("No violation was found"));
  CHECK_THAT(run.output, !ContainsSubstring("arning"));
  CHECK(fs::file_size(folder / "run.png") > 5000);
}

TEST_CASE_METHOD(Scratch, "without gnuplot, the table and the script are still written") {
  const auto run = explore("-f quadratic -m gradient --step 1/4 --steps 4", "run", without_gnuplot);
  CHECK(run.exit_status == 0);
  CHECK_THAT(run.output, ContainsSubstring("gnuplot was not found"));
  CHECK(fs::file_size(folder / "run.gp") > 0);
  CHECK(!fs::exists(folder / "run.png"));

  const auto csv = written();
  REQUIRE(csv.names.at(7) == "x1");
  CHECK(std::stod(csv.rows.at(4).cells[7]) == std::pow(0.75, 4));
  CHECK_THAT(std::stod(csv.rows.back().cells[7]), WithinRel(std::exp(-1.0), 1e-8));
}

TEST_CASE_METHOD(Scratch, "with a short step, each method ends beside the flow drawn under it") {
  const std::string method =
      GENERATE("gradient", "heavy-ball --damping 2", "hamiltonian --kinetic diagonal:2", "nesterov",
               "adam", "relativistic", "dual --kinetic power:2,1");
  CAPTURE(method);
  const auto flags = "-f quadratic --start 3 --step 0.002 --steps 1000 -m '" + method + "'";
  REQUIRE(explore(flags, "run", without_gnuplot).exit_status == 0);
  const auto rows = written().rows;
  REQUIRE(rows.at(1000).cells[1] == "iterate");
  REQUIRE(rows.back().cells[1] == "flow");
  CHECK_THAT(std::stod(rows[1000].cells[7]), WithinAbs(std::stod(rows.back().cells[7]), 0.01));
}

TEST_CASE_METHOD(Scratch, "a run that blows up is drawn, and the failed condition is named") {
  const auto run = explore("-f cliff -m hamiltonian");
  CHECK(run.exit_status == 0);
  CHECK_THAT(run.number_after("diverged at time"), WithinAbs(2.115, 1e-3));
  CHECK_THAT(run.output, ContainsSubstring("f is not bounded below"));
  CHECK(fs::exists(folder / "run.png"));
}

TEST_CASE_METHOD(Scratch, "titles, labels and file names stay text") {
  const std::string name = "|touch made \"1\" `touch made`";
  const auto run = explore(
      R"(-m gradient --steps 2 --title '`touch made`\"; system "touch made" # @x' --label '=A1,"b"')",
      name);
  CAPTURE(run.output);
  REQUIRE(run.exit_status == 0);
  CHECK(fs::exists(folder / (name + ".png")));
  CHECK(std::distance(fs::directory_iterator(folder), {}) == 3);
  CHECK(written(name).rows.at(0).cells[0] == R"('=A1,"b")");
}

TEST_CASE_METHOD(Scratch, "the explorer refuses bad input, names the cause and writes nothing") {
  const auto [flags, message] = GENERATE(table<std::string, std::string>({
      {"-f bowel", "one of: bowl, rosenbrock"},
      {"-m newton", "--method: \"newton\""},
      {"-m 'gradient --damping 1'", "--damping does not apply to gradient"},
      {"-m adam --kinetic power:2,1", "--kinetic applies to none"},
      {"-m adam adam", "two methods are called"},
      {"--step 0", "--step"},
      {"--step 1e-12", "Too much to record"},
      {"--damping nan", "--damping"},
      {"--duration -1", "--duration"},
      {"--start 1,2,3", "bowl has 2 variables"},
      {"--start 1e200,0", "not finite at the start"},
      {"--kinetic power:1,2", "body power must be above 1"},
      {"--kinetic power", "power:BODY,TAIL"},
      {"--panels speed", "--panels"},
  }));
  CAPTURE(flags);
  const auto run = explore(flags);
  CHECK(run.exit_status != 0);
  CHECK_THAT(run.output, ContainsSubstring(message));
  CHECK(fs::is_empty(folder));
}

TEST_CASE_METHOD(Scratch, "a file that the explorer cannot write is named") {
  const auto run = explore("", "missing/run");
  CHECK(run.exit_status == 1);
  CHECK_THAT(run.output, ContainsSubstring("cannot write missing/run.csv"));
}
