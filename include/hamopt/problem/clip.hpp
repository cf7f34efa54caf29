#pragma once

namespace hamopt {

/// Shortens any gradient that is longer than `norm`.
struct Clip {
  double norm = 1;
};

}  // namespace hamopt
