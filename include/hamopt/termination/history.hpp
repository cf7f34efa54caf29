#pragma once

#include "../execution/algebra.hpp"

#include <cmath>

namespace hamopt::detail {

/// Relative distances from the position. Each is a power of the precision, so no unit enters.
template <std::floating_point T>
struct Radius {
  /// A shorter move is mostly rounding.
  static constexpr T least = 4 * epsilon<T>;
  /// The precision wanted in x by default: three quarters of the digits. A float has none to spare.
  static T fine() { return sizeof(T) > sizeof(float) ? std::pow(epsilon<T>, T(0.75)) : least; }
  /// Here f is still quadratic to as many digits as are needed to see that.
  static T wide() { return std::pow(epsilon<T>, T(0.375)); }
  /// Noise that blurs x by more than this is taken for a kink.
  static T noisiest() { return std::pow(epsilon<T>, T(0.25)); }
};

/// What the test for convergence knows of the run.
template <class Space>
struct History {
  using T = typename Space::Scalar;

  /// Entries that have shrunk to this share of the largest size so far may be heading for zero.
  static constexpr T shrunk = T(0.125);

  /// Growth by this factor leaves the start only half of the digits.
  static T vast() { return 1 / std::sqrt(epsilon<T>); }

  explicit History(const Space& space)
      : anchor(shaped_like(space.position)),
        spare(shaped_like(space.position)),
        scale(shaped_like(space.position)) {}

  void begin(const Space& space) {
    first_value = space.value;
    first_size = largest_size = max_norm(space.execution, space.position);
    first_work = work_at(space);
    stiffness = noise_radius = travel = longest_descent = 0;
    copy(space.execution, anchor, space.position);
  }

  /// The radius at which x is wanted. Far from the origin the tolerance could span all of the run,
  /// so it is also wanted to half as many digits of the way that it has come, and one more.
  [[nodiscard]] T wanted_radius(T size) const {
    if (!(size > 0)) return tolerance;
    constexpr T digit = 10;
    return std::clamp(std::sqrt(tolerance) / digit * (travel / size), Radius<T>::least, tolerance);
  }

  /// The relative length of a displacement: the way back from it takes half of the digits wanted.
  [[nodiscard]] T displacement_radius() const {
    return maximum(Radius<T>::wide(), std::sqrt(tolerance));
  }

  /// How far f has fallen.
  [[nodiscard]] T drop(const Space& space) const {
    return maximum(first_value - space.value, T(0));
  }

  /// Whether the run began at zero, and has not lowered f. Then it knows no size of x or of a fall.
  [[nodiscard]] bool is_still_at_zero(const Space& space) const {
    return first_size == 0 && drop(space) <= rounding_of(space.value);
  }

  /// A change in f that is certainly not small. A constant in f inflates |f|, and a steep start
  /// the drop, so it is the lesser.
  [[nodiscard]] T sure_energy(const Space& space) const {
    if (is_still_at_zero(space)) return std::abs(space.value);
    return minimum(std::abs(space.value), drop(space) + rounding_of(space.value));
  }

  /// The sum of |g_i x_i|: the change in f if each variable changed by its own size.
  [[nodiscard]] static T work_at(const Space& space) {
    const auto kernel = [](auto& totals, const auto& x, const auto& g) {
      totals.sum[0] += simd::abs(x * g);
    };
    return sweep<1>(space.execution, kernel, space.position, space.gradient).sum[0];
  }

  /// Whether the gradient is still about as steep as the run's way down was, after a long way. At a
  /// smooth minimum it has faded by many digits.
  [[nodiscard]] bool is_still_steep(const Space& space) const {
    constexpr T faded = T(1e-3);
    const T share = minimum(travel / max_norm(space.execution, space.position), T(1));
    return share > Radius<T>::noisiest() &&
           work_at(space) * share > faded * maximum(drop(space), std::abs(space.value));
  }

  /// A further fall in f that would not be absurd.
  [[nodiscard]] T plausible_fall(const Space& space) const {
    const T local = maximum(std::abs(space.value), work_at(space));
    return local > 0 && drop(space) > 0 ? minimum(drop(space), local) : maximum(drop(space), local);
  }

  /// Whether the run has come twice as far since f stopped falling as in any part of its descent.
  [[nodiscard]] bool has_coasted(const Space& space) const {
    const T distance = max_distance(space.execution, space.position, anchor);
    // A displacement leaves a little drift along any gauge freedom.
    constexpr T drift = T(0.125);
    return longest_descent > 0 && distance > 2 * longest_descent &&
           distance > drift * max_norm(space.execution, space.position);
  }

  /// Whether x has outgrown its start.
  [[nodiscard]] bool has_run_off(const Space& space) const {
    return max_norm(space.execution, space.position) > vast() * (first_size > 0 ? first_size : 1);
  }

  /// Whether f has fallen far below zero, or x has run far off, beyond anything the start
  /// suggested.
  [[nodiscard]] bool has_fled(const Space& space) const {
    const T expected = std::abs(first_value) + first_work;
    if (!(-space.value > std::abs(first_value))) return false;
    return (expected > 0 && drop(space) > vast() * expected) || has_run_off(space);
  }

  void serialize(auto& archive, const Space& space) {
    archive.state("tolerance", tolerance);
    archive.state("first value", first_value);
    archive.state("first work", first_work);
    archive.state("first size", first_size);
    archive.state("largest size", largest_size);
    archive.state("travel", travel);
    if (archive.restores()) {
      anchor = space.position;
      stiffness = noise_radius = longest_descent = 0;
    }
    archive.continuation("history", longest_descent, stiffness, noise_radius);
    archive.continuation_array("anchor", anchor, !std::isnan(first_value));
  }

  /// A recent position, from which the run came here.
  typename Space::Vector anchor;
  /// The point that an excursion left. At other times, room for probes to work in.
  typename Space::Vector spare;
  /// After probes: for each variable, a length over which f curves by about 1; 0 if that is
  /// unknown. During them, the change that they made in each entry of the gradient.
  typename Space::Vector scale;

  T tolerance = Radius<T>::fine();  ///< The relative precision wanted in x.
  T first_value = not_a_number<T>;
  T first_work = 0;
  T first_size = 0;       ///< The largest |x_i| at the start.
  T largest_size = 0;     ///< And since.
  T travel = 0;           ///< The furthest that any x_i has gone from an anchor.
  T longest_descent = 0;  ///< The same, over which f fell visibly.
  T stiffness = 0;        ///< About <|x|, |H| |x|>, as last measured.
  T noise_radius = 0;     ///< By how much the gradient's noise blurs x, as last measured.
};

}  // namespace hamopt::detail
