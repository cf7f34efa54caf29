#include <sstream>
#include <string>

#include "scratch_folder.hpp"
#include "support/catch.hpp"

TEST_CASE_METHOD(ScratchFolder, "a calibration that is stopped ends just as an unbroken one") {
  const std::string job = " \"awk -f '" HAMOPT_DATA_DIR "/../calibrate/spring.awk'\" 3 1";
  const auto unbroken = run_inside("calibrate whole 1000" + job);
  CAPTURE(unbroken.output);
  CHECK(unbroken.output.starts_with("converged"));
  double stiffness = 0;
  double friction = 0;
  std::istringstream(unbroken.output.substr(unbroken.output.find("x =") + 3)) >> stiffness >>
      friction;
  CHECK_THAT(stiffness, WithinAbs(4, 1e-3));
  CHECK_THAT(friction, WithinAbs(0.5, 1e-3));

  CHECK(run_inside("calibrate parts 7" + job).number_after("running after") == 7);
  CHECK(run_inside("calibrate parts 7 false 3 1").exit_status == 1);
  CHECK(run_inside("calibrate parts 10" + job).number_after("running after") == 17);
  CHECK(run_inside("calibrate parts 1000" + job).output == unbroken.output);
}
