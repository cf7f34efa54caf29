#include <Eigen/Core>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>

#include "scratch_folder.hpp"
#include "support/catch.hpp"

TEST_CASE_METHOD(ScratchFolder, "each of 100 crushed clusters relaxes to the icosahedron") {
  const auto run = run_inside("cluster");
  CAPTURE(run.output);
  CHECK(run.exit_status == 0);
  int relaxed = 0;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);) {
    relaxed += line.find("energy -44.326801 ") != std::string::npos;
  }
  CHECK(relaxed == 100);

  std::ifstream trajectory(folder / "cluster.xyz");
  Eigen::Matrix3Xd atoms(3, 13);
  int frames = 0;
  for (std::string count, word; trajectory >> count >> word; ++frames) {
    REQUIRE(count == "13");
    for (auto atom : atoms.colwise()) trajectory >> word >> atom.x() >> atom.y() >> atom.z();
  }
  REQUIRE(frames > 10);
  double energy = 0;
  for (int i = 0; i < 13; ++i) {
    for (int j = 0; j < i; ++j) {
      const double r = (atoms.col(i) - atoms.col(j)).norm();
      energy += 4 * (std::pow(r, -12) - std::pow(r, -6));
    }
  }
  CHECK_THAT(energy, WithinAbs(-44.326801, 1e-6));
}
