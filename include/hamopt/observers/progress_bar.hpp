#pragma once

#include "../driver/optimizer.hpp"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace hamopt {
namespace detail {

/// Whether `stream` is a terminal that can redraw a line.
inline bool can_redraw([[maybe_unused]] std::FILE* stream) {
#if __has_include(<unistd.h>)
  const char* const terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (!terminal || std::string_view(terminal) != "dumb");
#else
  return false;
#endif
}

}  // namespace detail

struct ProgressOptions {
  std::int64_t total_steps = 0;  ///< The step count that fills the bar; with 0, no bar is drawn.
  std::FILE* stream = stderr;
};

/// On a terminal, redraws one line. In a pipe or a file, writes whole lines, and few of them.
class ProgressBar {
 public:
  explicit ProgressBar(const ProgressOptions& options = {}) : options_(options) {}
  ProgressBar(ProgressBar&& other) noexcept : options_(other.options_) { other.finish(); }
  ~ProgressBar() { finish(); }

  template <AnyOptimizer O>
  void operator()(const O& optimizer) {
    steps_ = optimizer.steps();
    value_ = static_cast<double>(optimizer.value());
    gradient_norm_ = static_cast<double>(optimizer.gradient_norm());
    if (!is_due()) return;
    draw(redraws_ ? "" : "\n");
    line_open_ = redraws_;
  }

  /// Ends the terminal's line at the latest step, so that other output can follow.
  void finish() {
    if (std::exchange(line_open_, false)) draw("\n");
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// A log gets steps 1, 2, 4, 8 and so on, the last, and any that ends two seconds of silence.
  [[nodiscard]] bool is_due() const {
    const auto silence = Clock::now() - last_drawn_;
    if (redraws_) return !line_open_ || silence >= std::chrono::milliseconds(100);
    return std::has_single_bit(static_cast<std::uint64_t>(steps_)) ||
           steps_ == options_.total_steps || silence >= std::chrono::seconds(2);
  }

  void draw(const char* ending) {
    std::FILE* const out = options_.stream;
    if (redraws_) std::fputs("\r\x1b[K", out);
    if (options_.total_steps > 0) {
      constexpr std::string_view full = "############";
      constexpr int width = full.size();
      const int percent =
          static_cast<int>(detail::minimum<std::int64_t>(100 * steps_ / options_.total_steps, 100));
      std::fprintf(out, "[%-*.*s] %3d%% ", width, width * percent / 100, full.data(), percent);
    }
    std::fprintf(out, "step %6lld   loss %-16.10g |gradient| %.2e%s",
                 static_cast<long long>(steps_), value_, gradient_norm_, ending);
    std::fflush(out);
    last_drawn_ = Clock::now();
  }

  ProgressOptions options_;
  bool redraws_ = detail::can_redraw(options_.stream);
  bool line_open_ = false;
  Clock::time_point last_drawn_ = Clock::now();
  std::int64_t steps_ = 0;
  double value_ = 0;
  double gradient_norm_ = 0;
};

}  // namespace hamopt
