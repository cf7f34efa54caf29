#pragma once

#include <cstdint>

namespace hamopt {

struct ConformalFlowOptions {
  double damping = 1;
  double duration = 10;
  double tolerance = 1e-10;  ///< For each step's error.
  std::int64_t max_steps = 200'000;
};

struct FlowOptions {
  double duration = 10;
  double tolerance = 1e-10;
  std::int64_t max_steps = 200'000;
};

/// Adam with step h has beta = exp(-rate h). The defaults are close to its own.
struct AdamFlowOptions {
  double rate1 = 100;
  double rate2 = 1;
  double epsilon = 1e-8;
  double weight_decay = 0;
  double duration = 10;
  double tolerance = 1e-10;
  std::int64_t max_steps = 200'000;
};

}  // namespace hamopt
