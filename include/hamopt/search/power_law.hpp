#pragma once

#include <cmath>
#include <concepts>
#include <utility>

namespace hamopt::detail {

/// Where f ~ (T - t)^b with b > 2, secant steps cover only a fixed share of the way to T. If two
/// unit steps in a row fit the same b, one step can cover it all.
template <std::floating_point T>
class PowerLaw {
 public:
  /// Over the step t the slope fell by the factor `ratio`, and its mean was `mean` times the first.
  T next_step(T t, T ratio, T mean) {
    const T before = std::exchange(inverse_power_, 0);
    if (t != 1 || !(ratio > T(0.05) && ratio < 1 && mean < T(0.495) * (1 + ratio))) return 1;
    // The mean is close to linear in w = 1 / (b - 1), from an exponential's to a parabola's.
    const T log_ratio = std::log(ratio);
    const T exponential = (ratio - 1) / log_ratio;
    const T w = (mean - exponential) / ((1 + ratio) / 2 - exponential);
    if (!(w > T(0.09) && w < T(0.67))) return 1;
    if (std::abs(w - before) > T(0.25) * w) {
      inverse_power_ = w;
      return 1;
    }
    const T left = std::exp(w * log_ratio);  // The share of the way that is left.
    return left / (1 - left) * (1 - ratio) / ratio;
  }

  void serialize(auto& archive) { archive.state("inverse power", inverse_power_); }

 private:
  T inverse_power_ = 0;
};

}  // namespace hamopt::detail
