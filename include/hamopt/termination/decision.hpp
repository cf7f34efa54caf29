#pragma once

#include "../core/status.hpp"

#include <concepts>
#include <optional>

namespace hamopt::detail {

/// What Termination concludes from an evaluation. The driver carries it out.
template <std::floating_point T>
struct Decision {
  enum class Next {
    step,        ///< The step is over, with the diagnosis below.
    evaluation,  ///< It goes on, with a probe or with a point of the rule's.
    nothing,     ///< The run is over for good.
  };
  enum class Memory {
    untouched,
    kept,     ///< The rule should take up the position anew, with what it has learned.
    dropped,  ///< It should start afresh.
  };

  Diagnosis diagnosis = {};
  Next next = Next::step;
  bool move = false;  ///< The run goes on from the trial point.
  Memory memory = Memory::untouched;
  /// Given this fall in f to hope for, a fresh start takes the variables' scales from the probes.
  std::optional<T> expected_fall = {};
};

}  // namespace hamopt::detail
