#pragma once

namespace hamopt::detail {

/// Where a run stands in the protocol of ask and tell. Checkpoints hold the numbers.
enum class State {
  // The next `ask` gives:
  start = 0,                  ///< the start;
  between_steps = 1,          ///< the first trial point of a step;
  within_step = 2,            ///< a further trial point, or a probe;
  recheck_between_steps = 3,  ///< the position, in case the loss has changed;
  recheck_within_step = 4,
  // The next `tell` is for:
  start_asked = 5,
  trial_asked = 6,
  recheck_asked = 7,
  obsolete_asked = 8,  ///< a point whose search was not in the checkpoint; it is ignored.

  ended = 9,
};

constexpr bool is_asked(State state) {
  return state >= State::start_asked && state <= State::obsolete_asked;
}

constexpr bool is_at_start(State state) {
  return state == State::start || state == State::start_asked;
}

constexpr bool is_rechecking(State state) {
  return state == State::recheck_between_steps || state == State::recheck_within_step ||
         state == State::recheck_asked;
}

constexpr bool is_within_step(State state) {
  return state == State::within_step || state == State::recheck_within_step || is_asked(state);
}

constexpr State with_recheck(State state) {
  if (state == State::between_steps) return State::recheck_between_steps;
  return state == State::within_step ? State::recheck_within_step : state;
}

}  // namespace hamopt::detail
