#pragma once

#include "../core/numbers.hpp"

#include <cmath>

namespace hamopt::detail {

/// What one trial step showed.
template <std::floating_point T>
struct StepMeasurement {
  T value;  ///< f at the trial point; NaN if it or the gradient is not finite.
  /// |step (g+ - g)| / |p|, which is (step * frequency)^2 for an oscillator.
  T scaled_curvature;
  bool uphill;  ///< <g+, x+ - x> > 0, or g+ is zero.
  T noise = 0;  ///< What has been measured in f.
};

/// Keeps a nonmonotone method from climbing: no accepted value is above this one, except by the
/// noise in the loss while the slope still says downhill.
template <std::floating_point T>
class ReferenceValue {
 public:
  void set(T level) { level_ = level; }
  void lower_to(T level) { level_ = minimum(level_, level); }

  [[nodiscard]] bool admits(const StepMeasurement<T>& trial) const {
    const T rise = trial.value - level_;
    const T rounding = rounding_of(level_);
    if (rise < -rounding) return true;
    const T noise = trial.uphill ? 0 : trial.noise;
    return rise <= rounding + noise && trial.scaled_curvature < 2;
  }

  void serialize(auto& archive) { archive.state("reference value", level_); }

 private:
  T level_ = 0;
};

}  // namespace hamopt::detail
