#include <filesystem>
#include <string>

#include "scratch_folder.hpp"
#include "support/catch.hpp"

TEST_CASE_METHOD(ScratchFolder, "under a small load the cantilever follows beam theory") {
  const auto run = run_inside("cantilever --cells 16 --weight 1e-5");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  // q L^4 / (8 E I), with I = 1/12 and, in plane strain, E = 4 mu (lambda + mu) / (lambda + 2 mu).
  const double theory = 1e-5 * 1e4 / (8 * (20.0 / 6) / 12);
  CHECK_THAT(run.number_after("tip deflection"), WithinAbs(theory, 0.03 * theory));
  CHECK(run.number_after("evaluations") < 500);
}

TEST_CASE_METHOD(ScratchFolder, "the cantilever is drawn under the name given, whatever it holds") {
  const auto run = run_inside("cantilever --cells 2 --output 'a \"b\" `c`'");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  CHECK(std::filesystem::file_size(folder / "a \"b\" `c`.png") > 1000);
}

TEST_CASE_METHOD(ScratchFolder, "the cantilever refuses bad flags, and draws nothing") {
  for (const std::string flags : {"--cells 0", "--cells 2.5", "--weight -1", "--weight nan",
                                  "--colour red", "--cells 1 --output missing/beam"}) {
    CAPTURE(flags);
    CHECK(run_inside("cantilever " + flags).exit_status != 0);
    CHECK(std::filesystem::is_empty(folder));
  }
}
