#pragma once

#include "reading.hpp"

#include <cstdint>

namespace hamopt::detail {

/// Conjugate gradients on H p = r for a pseudorandom r, with differences of the gradient for the
/// products. While a direction of negative or very small curvature is unseen, the residual keeps
/// its part of r, about 1 / sqrt(n) of it. The direction is in the scratch vector, and the residual
/// in `history.spare`.
template <class Space>
class ConjugateDirections {
  using T = typename Space::Scalar;

 public:
  /// Returns whether there is a direction to probe.
  bool begin(Space& space, History<Space>& history, std::int64_t most) {
    left_ = most;
    const auto logarithms = for_each_variable<2>(space, [&](auto& totals, Index i) {
      if (history.scale.data()[i] == 0) return;
      totals.sum[0] += std::log(history.scale.data()[i]);
      totals.sum[1] += 1;
    });
    const T typical = std::exp(logarithms.sum[0] / logarithms.sum[1]);
    const auto start = [&](auto& totals, Index i) {
      T& scale = history.scale.data()[i];
      // Scales vary by this much by chance, which would spoil a well-scaled problem.
      constexpr T chance = 3;
      if (scale > 0) scale = std::clamp(typical, scale / chance, scale * chance);
      const T residual = history.spare.data()[i] = scale > 0 ? pseudorandom<T>(i, pattern) : 0;
      space.scratch.data()[i] = scale * residual;
      totals.sum[0] += residual * residual;
    };
    squares_ = for_each_variable<1>(space, start).sum[0];
    goal_ = miss_rate * miss_rate * squares_ / logarithms.sum[1];
    return squares_ > 0 && left_ > 0;
  }

  /// Takes the product from the probe just made at `length`, before anything else overwrites it.
  void absorb(const Space& space, History<Space>& history, const Reading<T>& reading, T length) {
    if (!reading.finite || !(reading.curvature() > 0)) {
      left_ = 0;
      return;
    }
    const T step = squares_ / reading.curvature() * length;
    const auto descend = [&](auto& totals, Index i) {
      const T change = space.trial_gradient.data()[i] - space.gradient.data()[i];
      T& residual = history.spare.data()[i];
      residual -= step * history.scale.data()[i] * change;
      totals.sum[0] += residual * residual;
    };
    const T squares = for_each_variable<1>(space, descend).sum[0];
    turn_ = squares / std::exchange(squares_, squares);
    if (!(squares > goal_ && std::isfinite(squares))) left_ = 0;
  }

  /// Returns whether there is another direction to probe.
  bool turn(Space& space, const History<Space>& history) {
    if (--left_ <= 0) return false;
    for_each_variable(space, [&](auto& /*totals*/, Index i) {
      T& direction = space.scratch.data()[i];
      direction = history.scale.data()[i] * history.spare.data()[i] + turn_ * direction;
    });
    return true;
  }

  void serialize(auto& archive) { archive(squares_, goal_, turn_, left_); }

 private:
  static constexpr int pattern = 4;
  /// The part of r along a given direction is this much less than usual about this often.
  static constexpr T miss_rate = T(1e-4);

  T squares_ = 0;
  T goal_ = 0;
  T turn_ = 0;
  std::int64_t left_ = 0;
};

}  // namespace hamopt::detail
