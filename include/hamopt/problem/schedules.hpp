#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>

namespace hamopt {

/// Gives a factor from the number of steps made so far.
template <class F>
concept Schedule = std::is_invocable_r_v<double, const F&, std::int64_t>;

/// Multiplies the given step.
template <Schedule F>
struct StepSchedule {
  F step_factor;
};
template <class F>
StepSchedule(F) -> StepSchedule<F>;

/// Multiplies the given damping.
template <Schedule F>
struct DampingSchedule {
  F damping_factor;
};
template <class F>
DampingSchedule(F) -> DampingSchedule<F>;

/// Falls from 1 to `floor` along half a cosine, and stays there.
inline Schedule auto cosine(std::int64_t steps, double floor = 0) {
  return [=](std::int64_t step) {
    const double done = step >= steps ? 1 : static_cast<double>(step) / static_cast<double>(steps);
    return floor + (1 - floor) * (1 + std::cos(std::numbers::pi * done)) / 2;
  };
}

/// Rises evenly to 1 over the first steps, and then follows `after` from its beginning.
template <Schedule F>
Schedule auto warm_up(std::int64_t steps, F after) {
  return [=](std::int64_t step) -> double {
    return step < steps ? static_cast<double>(step + 1) / static_cast<double>(steps)
                        : after(step - steps);
  };
}

inline Schedule auto warm_up(std::int64_t steps) {
  return warm_up(steps, [](std::int64_t /*step*/) { return 1.0; });
}

}  // namespace hamopt
