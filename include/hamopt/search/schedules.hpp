#pragma once

#include "../core/numbers.hpp"

#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <utility>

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

namespace detail {

/// For how many steps a schedule may be called ahead of the run. A user's may be a table that ends.
template <Schedule F>
std::int64_t horizon_of([[maybe_unused]] const F& schedule) {
  if constexpr (requires { schedule.horizon(); }) return schedule.horizon();
  return 0;
}

struct Cosine {
  double operator()(std::int64_t step) const {
    const double done = step >= steps ? 1 : static_cast<double>(step) / static_cast<double>(steps);
    return floor + (1 - floor) * (1 + std::cos(std::numbers::pi * done)) / 2;
  }
  [[nodiscard]] std::int64_t horizon() const { return steps; }

  std::int64_t steps;
  double floor;
};

template <Schedule F>
struct WarmUp {
  double operator()(std::int64_t step) const {
    return step < steps ? static_cast<double>(step + 1) / static_cast<double>(steps)
                        : after(step - steps);
  }
  [[nodiscard]] std::int64_t horizon() const {
    return steps + minimum(horizon_of(after), INT64_MAX - maximum<std::int64_t>(steps, 0));
  }

  std::int64_t steps;
  F after;
};

}  // namespace detail

/// Falls from 1 to `floor` along half a cosine, and stays there.
inline Schedule auto cosine(std::int64_t steps, double floor = 0) {
  return detail::Cosine{steps, floor};
}

/// Rises evenly to 1 over the first steps, and then follows `after` from its beginning.
template <Schedule F>
Schedule auto warm_up(std::int64_t steps, F after) {
  return detail::WarmUp<F>{steps, std::move(after)};
}

inline Schedule auto warm_up(std::int64_t steps) {
  return warm_up(steps, [](std::int64_t /*step*/) { return 1.0; });
}

}  // namespace hamopt
