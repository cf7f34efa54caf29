#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Makes the compiler assume that the memory is read and changed.
inline void touch(const void* memory) { asm volatile("" : : "g"(memory) : "memory"); }

/// Does its work the given number of times, and returns the seconds that took.
using Job = std::function<double(long)>;

template <class Work>
Job repeated(Work work) {
  return [work](long times) mutable {
    for (long i = 0; i <= times / 8; ++i) work();
    const auto start = Clock::now();
    for (long i = 0; i < times; ++i) work();
    return seconds_since(start);
  };
}

/// The least seconds per repetition of each job. Jobs take turns, so that all meet the same noise.
inline std::vector<double> time_in_turn(const std::vector<Job>& jobs, long times, int rounds = 7) {
  std::vector<double> best(jobs.size(), NAN);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      best[j] = std::fmin(best[j], jobs[j](times) / static_cast<double>(times));
    }
  }
  return best;
}

class GeometricMean {
 public:
  void add(double ratio) {
    logarithms_ += std::log(ratio);
    ++count_;
  }
  [[nodiscard]] double value() const { return std::exp(logarithms_ / count_); }

 private:
  double logarithms_ = 0;
  int count_ = 0;
};

}  // namespace bench
