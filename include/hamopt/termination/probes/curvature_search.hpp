#pragma once

#include "../history.hpp"
#include "descent_search.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

/// Walks a few conjugate directions from a pseudorandom one, with differences of the gradient for
/// products with the Hessian. They soon meet negative curvature, or a soft valley, if there is much
/// of either. The direction is in the scratch vector, and the residual in `history.anchor`.
template <class Space>
class CurvatureSearch {
  using T = typename Space::Scalar;

 public:
  /// Returns whether there is a direction to probe.
  bool begin(Space& space, History<Space>& history, const Resolution<T>& resolution,
             int directions) {
    resolution_ = resolution;
    left_ = directions;
    // Directions give each variable the same energy, unless that would leave the stiff ones
    // unmoved.
    const T spread = std::pow(epsilon<T>, T(-0.25)) * resolution.radius * std::sqrt(T(space.size)) /
                     std::sqrt(resolution.energy);
    const T emphasis = 8 * std::sqrt(T(space.size));
    const T unmoved = emphasis * std::pow(T(space.size), T(0.25));
    const auto start = [&](auto& totals, Index i) {
      T& scale = history.scale.data()[i];
      const T x = space.position.data()[i];
      // A saddle is most likely in a variable that has hardly moved.
      const T moved = std::abs(history.anchor.data()[i] - x);
      const T weight =
          moved == 0 ? unmoved
                     : std::clamp(resolution.radius * std::abs(x) / moved / 100, T(1), emphasis);
      if (x != 0) scale = minimum(scale, spread * std::abs(x));
      const T residual = history.anchor.data()[i] = scale > 0 ? weight * pseudorandom<T>(i, 3) : 0;
      space.scratch.data()[i] = scale * residual;
      totals.sum[0] += residual * residual;
    };
    first_squares_ = squares_ =
        visit_each<T, 1>(space.execution, space.position.size(), start).sum[0];
    return measure(space);
  }

  void propose(Space& space) const { probe_along(space, length_); }
  [[nodiscard]] T length() const { return length_; }

  /// Whether f curves far less along the direction than along each variable alone.
  [[nodiscard]] bool is_soft(const Reading<T>& reading) const {
    return reading.finite &&
           reading.curvature() / length_ < std::pow(epsilon<T>, T(0.25)) * length_ * squares_;
  }

  /// Takes the product from the probe just made, before anything else overwrites it.
  void absorb(const Space& space, History<Space>& history, const Reading<T>& reading) {
    const T step = squares_ / reading.curvature() * length_;
    const auto kernel = [=](auto& totals, auto& residual, const auto& scale, const auto& g,
                            const auto& probed) {
      residual -= step * scale * (probed - g);
      totals.sum[0] += residual * residual;
    };
    const T squares = sweep<1>(space.execution, kernel, history.anchor,
                               std::as_const(history.scale), space.gradient, space.trial_gradient)
                          .sum[0];
    turn_ = squares / std::exchange(squares_, squares);
    if (!reading.finite || !(reading.curvature() > 0 && squares > T(1e-8) * first_squares_)) {
      left_ = 0;
    }
  }

  /// Returns whether there is another direction to probe.
  bool turn(Space& space, const History<Space>& history) {
    if (--left_ <= 0) return false;
    const auto kernel = [turn = turn_](auto& direction, const auto& scale, const auto& residual) {
      direction = scale * residual + turn * direction;
    };
    sweep(space.execution, kernel, space.scratch, history.scale, history.anchor);
    return measure(space);
  }

  void serialize(auto& archive) {
    archive(resolution_, length_, squares_, first_squares_, turn_, left_);
  }

 private:
  bool measure(const Space& space) {
    length_ = resolution_.radius * resolution_.widening() /
              DescentSearch<Space>::relative_length(space, resolution_.size);
    return std::isnormal(length_);
  }

  Resolution<T> resolution_;
  T length_ = 0;
  T squares_ = 0;
  T first_squares_ = 0;
  T turn_ = 0;
  int left_ = 0;
};

}  // namespace hamopt::detail
