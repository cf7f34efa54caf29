// Shows a run's progress on standard error, in whole lines that also read well in a log.
#pragma once

#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdio>

namespace examples {

class Progress {
 public:
  /// Prints steps 1, 2, 4, 8 and so on, and any step that ends two seconds of silence.
  template <class Optimizer>
  void show(const Optimizer& optimizer) {
    const auto steps = static_cast<std::size_t>(optimizer.steps());
    const auto now = Clock::now();
    if (!std::has_single_bit(steps) && now - last_shown_ < std::chrono::seconds(2)) return;
    last_shown_ = now;
    std::fprintf(stderr, "step %6zu   loss %-16.10g |gradient| %.2e\n", steps, optimizer.value(),
                 optimizer.gradient().norm());
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace examples
