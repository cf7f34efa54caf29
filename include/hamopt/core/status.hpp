#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>

namespace hamopt {

/// How a run stands. Only `converged` claims a minimum. Checkpoints hold the numbers, so a new
/// status goes last.
enum class Status {
  running,
  converged,
  invalid_input,
  bad_start,
  gradient_not_written,
  gradient_inconsistent,
  unbounded,
  diverged,
  stalled,
  plateau,
  not_a_minimum,
  out_of_evaluations,
  out_of_steps,
  out_of_time,
  target_reached,
  stopped_by_observer,
  completed,
};

namespace detail {

struct StatusText {
  std::string_view name;
  std::string_view sentence;
};

constexpr StatusText text_of(Status status) {
  switch (status) {
    case Status::running: return {"running", "The run has not ended: take another step."};
    case Status::converged:
      return {"converged", "The gradient cannot be told from zero at the precision asked for."};
    case Status::invalid_input:
      return {"invalid_input", "An argument is out of range: message() names it."};
    case Status::bad_start:
      return {"bad_start",
              "The loss or its gradient is not finite at the start: start inside its domain."};
    case Status::gradient_not_written:
      return {"gradient_not_written",
              "The loss left its gradient unwritten: take it by reference and assign every entry."};
    case Status::gradient_inconsistent:
      return {"gradient_inconsistent",
              "The gradient does not match the values of the loss: find the wrong entries with "
              "check_gradient."};
    case Status::unbounded:
      return {"unbounded",
              "The loss seems unbounded below: it keeps falling as x runs off. Check its signs, or "
              "add a penalty or bounds."};
    case Status::plateau:
      return {"plateau",
              "The loss is flat here to rounding, as where a term underflows or saturates: start "
              "nearer the answer, or add a penalty."};
    case Status::not_a_minimum:
      return {"not_a_minimum",
              "The gradient is zero, but there are lower points nearby, as at a saddle or an "
              "inflection: disturb the start, or give no step."};
    case Status::diverged:
      return {"diverged",
              "A step led to a position, value or gradient that is not finite, and the last finite "
              "point is kept: give a shorter step, or none."};
    case Status::stalled:
      return {"stalled",
              "Progress has ended, but the gradient is not zero: the step may be too short, or the "
              "loss noisy or not smooth here."};
    case Status::out_of_evaluations:
      return {"out_of_evaluations", "The evaluations are spent: raise Stop::max_evaluations."};
    case Status::out_of_steps:
      return {"out_of_steps", "The steps are spent: raise Stop::max_steps."};
    case Status::out_of_time: return {"out_of_time", "The time is spent: raise Stop::max_seconds."};
    case Status::target_reached:
      return {"target_reached", "The loss has reached Stop::target_value; it may fall further."};
    case Status::stopped_by_observer: return {"stopped_by_observer", "The observer ended the run."};
    case Status::completed: return {"completed", "The flow lasted its whole duration."};
  }
  return {};
}

}  // namespace detail

/// The enumerator's name.
constexpr std::string_view name(Status status) { return detail::text_of(status).name; }

/// The likely cause of a status, and what to try.
constexpr std::string_view describe(Status status) { return detail::text_of(status).sentence; }

inline std::ostream& operator<<(std::ostream& out, Status status) { return out << name(status); }

/// A status with what is known of its cause. It holds no heap memory.
struct Diagnosis {
  Status status = Status::running;
  std::string_view cause = {};  ///< Static text, more exact than describe(status); may be empty.
  std::ptrdiff_t entry = -1;    ///< The variable at fault, in storage order, or -1.

  [[nodiscard]] std::string message() const {
    std::string text(cause.empty() ? describe(status) : cause);
    if (entry >= 0) text += " See entry " + std::to_string(entry) + ".";
    return text;
  }
};

}  // namespace hamopt
