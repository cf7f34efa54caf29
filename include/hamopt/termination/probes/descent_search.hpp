#pragma once

#include "probe.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

enum class Search { pending, nothing, found };

/// Whether a probe at the relative distance `reach` is lower than rounding and noise can explain.
template <std::floating_point T>
bool is_descent(const Reading<T>& reading, T value, const Resolution<T>& resolution, T reach) {
  if (!reading.finite || reading.rise > rounding_of(value)) return false;
  const T floor = 4 * resolution.energy;
  const bool by_values =
      -reading.rise > maximum(floor, 4 * rounding_of(value)) && reading.gain() > floor;
  return by_values || reading.gain() > floor * maximum(reach / resolution.radius, T(1));
}

/// Looks for a lower point along the scratch vector, at growing distances, until f clearly rises.
template <class Space>
class DescentSearch {
  using T = typename Space::Scalar;

 public:
  /// Goes in the direction of `sign`. The first probe is at `length` if that is given.
  void begin(const Space& space, const Resolution<T>& resolution, T sign, T length = 0) {
    resolution_ = resolution;
    rungs_ = 0;
    stride_ = relative_length(space, resolution.size);
    length_ = sign * (length > 0 ? length : resolution.radius * resolution.widening() / stride_);
  }

  [[nodiscard]] bool has_direction() const { return std::isnormal(stride_); }
  void propose(Space& space) const { probe_along(space, length_); }

  Search judge(const Space& space, const Reading<T>& reading) {
    const T reach = std::abs(length_) * stride_;
    if (is_descent(reading, space.value, resolution_, reach)) return Search::found;
    const bool rises =
        reading.slope1 > resolution_.energy * (reach / resolution_.radius) / T(space.size);
    const bool bends_down = reading.slope1 < 0 && reading.curvature() < 0;
    if (!reading.finite || rises || (reach > T(1e-3) && !bends_down) || ++rungs_ > 16) {
      return Search::nothing;
    }
    length_ *=
        bends_down ? resolution_.widening() : minimum(resolution_.widening(), T(0.02) / reach);
    return Search::pending;
  }

  /// The root mean square of the scratch vector's entries, each relative to that of x.
  HAMOPT_NOINLINE static T relative_length(const Space& space, T size) {
    const auto measure = [&](T unit) {
      const auto kernel = [=, fallback = size_of(T(0), size)](auto& totals, const auto& d,
                                                              const auto& x) {
        const auto ratio = simd::abs(d) / simd::select(x == 0, fallback, simd::abs(x)) * unit;
        totals.sum[0] += ratio * ratio;
        totals.max[0] = maximum(totals.max[0], ratio);
      };
      return sweep<1, 1>(space.execution, kernel, space.scratch, space.position);
    };
    T unit = 1;
    auto totals = measure(unit);
    if (!is_well_scaled(totals.sum[0])) totals = measure(unit = 1 / totals.max[0]);
    return std::sqrt(totals.sum[0] / T(space.size)) / unit;
  }

  void serialize(auto& archive) { archive(resolution_, stride_, length_, rungs_); }

 private:
  Resolution<T> resolution_;
  T stride_ = 0;
  T length_ = 0;
  int rungs_ = 0;
};

}  // namespace hamopt::detail
