#pragma once

// The parts of the benchmark. Each is compiled once for each type of vector.

#include <Eigen/Core>

#include <cmath>
#include <string>
#include <vector>

namespace width {

/// One feature at one size, in seconds for each unit of its work; NaN where it was not timed.
struct Timing {
  std::string name;
  double step = NAN;
  double ask_tell = NAN;
  double minimize = NAN;
  double floor = NAN;  ///< What its memory traffic, or its roots and powers, require.
  std::string peer_name = {};
  double peer = NAN;
};

using Timings = std::vector<Timing>;

/// The work between two evaluations, for the rows whose names hold `only`.
template <class Vector>
Timings time_updates(Eigen::Index size, const std::string& only);

/// One gradient, with the loss's own time.
template <class Vector>
Timings time_gradients(Eigen::Index size, const std::string& only);

/// The work for one evaluation of the field.
template <class Vector>
Timings time_flows(Eigen::Index size, const std::string& only);

/// One save or load.
template <class Vector>
Timings time_checkpoints(Eigen::Index size, const std::string& only);

}  // namespace width
