#pragma once

#include "forms.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace hamopt {
namespace detail {

/// phi(r) = ((1 + r^a)^(A/a) - 1) / A: like r^a / a near zero and like r^A / A far out.
template <std::floating_point T>
T power_energy(T r, T a, T tail) {
  if (a == tail) return std::pow(r, a) / a;
  if (r <= 1) return std::expm1(tail / a * std::log1p(std::pow(r, a))) / tail;
  return (std::pow(r, tail) * std::pow(1 + std::pow(r, -a), tail / a) - 1) / tail;
}

/// phi'(r) = r^(a-1) (1 + r^a)^(A/a-1) for r > 0, through logarithms so that r^a cannot overflow.
template <class Pack, std::floating_point T>
HAMOPT_INLINE inline Pack power_speed(Pack r, T a, T tail) {
  // With only two lanes, one power for each is faster than a pack of log and one of exp.
  if constexpr (sizeof(Pack) <= 2 * sizeof(T)) {
    if (a == tail) return simd::each_lane(r, [=](T entry) { return std::pow(entry, a - 1); });
  }
  const auto exponent_for = [=](Pack log_r) {
    if (a == tail) return (a - 1) * log_r;
    const Pack zero = 0;
    return (a - 1) * minimum(log_r, zero) + (tail - 1) * maximum(log_r, zero) +
           (tail / a - 1) * simd::log(1 + simd::exp(-a * simd::abs(log_r)));
  };
  const Pack exponent = exponent_for(simd::log(r));
  // Packs of log and exp stop at the smallest normal number; plain numbers go on below it.
  if constexpr (!std::floating_point<Pack>) {
    constexpr T log_smallest = (std::numeric_limits<T>::min_exponent - 1) * std::numbers::ln2_v<T>;
    if (simd::any(r > 0 && (r < smallest<T> || exponent < log_smallest))) [[unlikely]] {
      return simd::each_lane(r, [=](T entry) { return power_speed(entry, a, tail); });
    }
  }
  return simd::exp(exponent);
}

inline std::string_view fault_of_powers(double body, double tail) {
  if (!is_positive(body - 1)) return "The body power must be above 1 and finite.";
  if (!is_non_negative(tail - 1)) return "The tail power must be at least 1 and finite.";
  return {};
}

}  // namespace detail

/// k(p) = phi(|p|), which grows like |p|^body near zero and like |p|^tail far out.
struct PowerKinetic {
  double body = 2;  ///< Above 1.
  double tail = 2;  ///< At least 1.

  template <std::floating_point T>
  [[nodiscard]] T radial_energy(T r) const {
    return detail::power_energy(r, T(body), T(tail));
  }
  template <std::floating_point T>
  [[nodiscard]] T radial_speed(T r) const {
    return detail::power_speed(r, T(body), T(tail));
  }
  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    return detail::call(*this, p, velocity);
  }
  [[nodiscard]] std::string_view fault() const { return detail::fault_of_powers(body, tail); }
};

/// k(p) = the sum of phi(|p_i|).
struct SeparablePowerKinetic {
  static constexpr bool is_quadratic = false;

  double body = 2;
  double tail = 2;

  template <std::floating_point T>
  [[nodiscard]] T entry_energy(T p) const {
    return detail::power_energy(std::abs(p), T(body), T(tail));
  }
  static constexpr bool takes_packs = true;
  template <std::floating_point T, class Pack>
  [[nodiscard]] HAMOPT_INLINE Pack entry_velocity(Pack p) const {
    return simd::with_sign(detail::power_speed(simd::abs(p), T(body), T(tail)), p);
  }
  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    return detail::call(*this, p, velocity);
  }
  [[nodiscard]] std::string_view fault() const { return detail::fault_of_powers(body, tail); }
};

/// k(p) = phi(the q-norm of p), for an f that grows with the s-norm, 1/s + 1/q = 1.
struct DualNormKinetic {
  static constexpr bool is_quadratic = false;

  double body = 2;
  double tail = 2;
  double norm = 2;  ///< q, above 1.

  template <ExecutionPolicy Execution, Parameters Vector, class T = typename Vector::Scalar>
  T evaluate(const Execution& execution, const Vector& p, Vector& velocity) const {
    const T largest_entry = detail::max_norm(execution, p);
    if (largest_entry == 0) {
      detail::fill(execution, velocity, 0);
      return 0;
    }
    // With u = p / largest_entry, grad k = phi'(r) sign(u) |u|^(q-1) / |u|_q^(q-1).
    const T q = T(norm);
    const auto raise = [=](auto& totals, auto& v, const auto& momentum) {
      const auto u = momentum / largest_entry;
      v = simd::with_sign(detail::power_speed(simd::abs(u), q, q), u);
      totals.sum[0] += u * v;
    };
    const T powers = sweep<1>(execution, raise, velocity, p).sum[0];
    const T spread = std::pow(powers, 1 / q);
    const T r = detail::minimum(largest_entry * spread, detail::largest<T>);
    const T gain = detail::power_speed(r, T(body), T(tail)) * (spread / powers);
    detail::scale(execution, velocity, gain, velocity);
    return detail::power_energy(r, T(body), T(tail));
  }
  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    return detail::call(*this, p, velocity);
  }
  [[nodiscard]] std::string_view fault() const {
    if (!detail::is_positive(norm - 1)) return "The norm's power must be above 1 and finite.";
    return detail::fault_of_powers(body, tail);
  }
};

/// The power energy for an f that grows like distance^near_power close to its minimum and like
/// distance^far_power a long way off: the conjugate powers b / (b - 1). Both must be above 1; the
/// second may be infinite.
inline PowerKinetic matching_kinetic(double near_power, double far_power) {
  const auto conjugate = [](double power) { return 1 + 1 / (power - 1); };
  return {.body = conjugate(near_power), .tail = conjugate(far_power)};
}

}  // namespace hamopt
