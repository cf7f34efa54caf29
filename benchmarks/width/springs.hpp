#pragma once

#include "support/timing.hpp"

#include <Eigen/Core>

#include <cmath>

namespace width {

using Eigen::Index;

/// Above this size a call of the loss is long enough to time by itself.
inline constexpr Index most_untimed = 1000;

/// A chain of springs, which no method finishes within a timing.
struct Springs {
  template <class In, class Out>
  auto operator()(const In& x, Out& g) const {
    const bool timed = x.size() > most_untimed;
    const auto began = timed ? bench::Clock::now() : bench::Clock::time_point();
    const Index n = x.size() - 2;
    g[0] = 2 * x[0] - x[1];
    g.segment(1, n) = 2 * x.segment(1, n) - x.head(n) - x.tail(n);
    g[n + 1] = 2 * x[n + 1] - x[n];
    const auto value = x.dot(g) / 2;
    ++meter->calls;
    if (timed) meter->seconds += bench::seconds_since(began);
    return value;
  }

  struct Meter {
    long calls = 0;
    double seconds = 0;
  };
  Meter* meter;
};

template <class Vector>
Vector start_of(Index size) {
  Vector start;
  start.resize(size);
  for (Index i = 0; i < size; ++i) {
    start[i] = static_cast<typename Vector::Scalar>(std::sin(0.37 * i * i) + 2);
  }
  return start;
}

/// Seconds for each call of the loss that `work(loss)` makes, less those that the loss has timed.
double seconds_between_calls(const auto& work) {
  Springs::Meter meter;
  const auto began = bench::Clock::now();
  work(Springs{&meter});
  return (bench::seconds_since(began) - meter.seconds) / static_cast<double>(meter.calls);
}

/// The seconds of one call that `seconds_between_calls` has left in.
template <class Vector>
double untimed_seconds(const Vector& x) {
  if (x.size() > most_untimed) return 0;
  Springs::Meter meter;
  const auto call = [&, g = x]() mutable {
    Springs{&meter}(x, g);
    bench::touch(g.data());
  };
  return bench::time_in_turn({bench::repeated(call)}, 1000)[0];
}

/// How long and how often a feature is timed at this size.
struct Effort {
  explicit Effort(Index size)
      : evaluations(size > 3 ? 100 : 4), times(1 + 2000 / size), rounds(size > 100'000 ? 2 : 7) {}

  long evaluations;
  long times;
  int rounds;
};

}  // namespace width
