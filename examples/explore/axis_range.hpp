// Chooses the range of an axis, so that a run that explodes does not flatten the others.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "explore/run.hpp"
#include "plot/figure.hpp"

namespace examples::explore {

using Reading = std::function<double(const Run&, const State&)>;

/// The range of the readings while |H| stays within `growth` times its first size.
inline plot::Range extent(const std::vector<Run>& runs, const Reading& read, double growth) {
  plot::Range range{INFINITY, -INFINITY};
  for (const Run& run : runs) {
    const double limit = growth * std::max(std::abs(run.iterates.states.front().energy), 1.0);
    for (const Trace* trace : {&run.iterates, &run.flow}) {
      for (const State& state : trace->states) {
        if (!(std::abs(state.energy) <= limit)) break;
        range = {std::min(range.low, read(run, state)), std::max(range.high, read(run, state))};
      }
    }
  }
  return range;
}

inline plot::Range linear_range(const std::vector<Run>& runs, const Reading& read) {
  const auto [low, high] = extent(runs, read, 30);
  const double size = std::max(std::abs(low), std::abs(high));
  const double margin = high - low > 1e-6 * size ? (high - low) / 12 : size > 0 ? size / 2 : 1;
  return {low - margin, high + margin};
}

/// Empty if a reading is clearly negative, or none is above the floor.
inline std::optional<plot::Range> logarithmic_range(const std::vector<Run>& runs,
                                                    const Reading& read, double floor) {
  const auto [low, high] = extent(runs, read, 1e6);
  if (low < -1e-12 * high || high <= floor) return {};
  const double bottom = std::max(low, floor);
  const double margin = std::max(std::pow(high / bottom, 0.05), 2.0);
  return plot::Range{bottom / margin, high * margin};
}

}  // namespace examples::explore
