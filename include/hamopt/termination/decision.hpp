#pragma once

#include "../core/status.hpp"

#include <concepts>
#include <optional>

namespace hamopt::detail {

/// What Termination concludes from an evaluation. The driver carries it out.
template <std::floating_point T>
struct Decision {
  enum class Next {
    step,     ///< The step is over, with the diagnosis below.
    probe,    ///< Termination wants a point of its own evaluated.
    nothing,  ///< The run is over for good.
  };

  Diagnosis diagnosis = {};
  Next next = Next::step;
  bool move = false;     ///< The trial point is better: go on from there.
  bool restart = false;  ///< The rule should drop what it has learned,
  /// and, given this fall in f to hope for, take the variables' scales from the probes.
  std::optional<T> expected_fall = {};
};

}  // namespace hamopt::detail
