#pragma once

#include "../core/concepts.hpp"
#include "../execution/algebra.hpp"

#include <string_view>

namespace hamopt {

/// k(p) = radial_energy(|p|), with radial_speed its derivative. Kernels fuse this form.
template <class K, class Scalar>
concept RadialKinetic = requires(const K& k, Scalar r) {
  { k.radial_energy(r) } -> std::convertible_to<Scalar>;
  { k.radial_speed(r) } -> std::convertible_to<Scalar>;
};

/// k(p) is the sum of entry_energy(p_i), with entry_velocity its derivative. Kernels fuse this
/// form. If `takes_packs` is true, entry_velocity also gets whole SIMD packs.
template <class K, class Scalar>
concept SeparableKinetic = requires(const K& k, Scalar p) {
  { k.entry_energy(p) } -> std::convertible_to<Scalar>;
  { k.template entry_velocity<Scalar>(p) } -> std::convertible_to<Scalar>;
};

/// k(p) is the sum of w_i p_i^2 / 2, with w = inverse_mass(). Kernels fuse this form.
template <class K, class Vector>
concept DiagonalKinetic = requires(const K& k) {
  { k.inverse_mass() } -> std::same_as<const Vector&>;
};

namespace detail {

/// It is a HessianKinetic, or holds one as `hessian()`.
template <class K>
concept MeasuresHessian = K::measures_hessian;

/// It changes by watching the steps.
template <class K, class Space>
concept Learns = requires(K k, Space& space) {
  k.observe(space);
};

template <class K>
concept IsNonQuadratic = !K::is_quadratic;

template <std::floating_point T, SeparableKinetic<T> K, class Pack>
HAMOPT_INLINE inline Pack entry_velocity(const K& kinetic, Pack p) {
  if constexpr (requires { requires K::takes_packs; }) {
    return kinetic.template entry_velocity<T>(p);
  } else {
    return simd::each_lane(p, [&](T entry) { return kinetic.template entry_velocity<T>(entry); });
  }
}

/// Returns k(p) and writes its gradient, from the form that k offers. `velocity` may be `p`, except
/// for a k with no form.
template <class K, class Execution, Parameters Vector>
auto evaluate(K& kinetic, const Execution& execution, const Vector& p, Vector& velocity) ->
    typename Vector::Scalar {
  using T = typename Vector::Scalar;
  if constexpr (DiagonalKinetic<K, Vector>) {
    const auto kernel = [](auto& totals, auto& v, const auto& momentum, const auto& weight) {
      v = weight * momentum;
      totals.sum[0] += T(0.5) * v * momentum;
    };
    return sweep<1>(execution, kernel, velocity, p, kinetic.inverse_mass()).sum[0];
  } else if constexpr (SeparableKinetic<K, T>) {
    const auto kernel = [&](auto& totals, auto& v, const auto& momentum) {
      totals.sum[0] +=
          simd::each_lane(momentum, [&](T entry) { return kinetic.entry_energy(entry); });
      v = entry_velocity<T>(kinetic, momentum);
    };
    return sweep<1>(execution, kernel, velocity, p).sum[0];
  } else if constexpr (RadialKinetic<K, T>) {
    if (const T squares = dot(execution, p, p); is_well_scaled(squares)) {
      const T length = std::sqrt(squares);
      scale(execution, velocity, kinetic.radial_speed(length) / length, p);
      return kinetic.radial_energy(length);
    }
    // Dividing by the largest entry first keeps the direction of p at any magnitude.
    const T largest_entry = max_norm(execution, p);
    if (largest_entry == 0) {
      fill(execution, velocity, 0);
      return 0;
    }
    const T spread = scaled_norm(execution, p, largest_entry);
    const T length = minimum(largest_entry * spread, largest<T>);
    const T gain = kinetic.radial_speed(length) / spread;
    const auto kernel = [=](auto& v, const auto& momentum) { v = momentum / largest_entry * gain; };
    sweep(execution, kernel, velocity, p);
    return kinetic.radial_energy(length);
  } else if constexpr (requires { kinetic.evaluate(execution, p, velocity); }) {
    return kinetic.evaluate(execution, p, velocity);
  } else {
    return sum_of_shares<T>(execution, [&] { return kinetic(p, velocity); });
  }
}

/// The call operator of a built-in energy: `p` may be any expression.
template <class K, Dense Momentum, Parameters Vector>
auto call(const K& kinetic, const Momentum& p, Vector& velocity) {
  velocity = p;
  return evaluate(kinetic, Serial{}, velocity, velocity);
}

/// What is wrong with k for momenta shaped like `model`; empty if nothing is.
template <class K, Parameters Vector>
std::string_view fault_of(const K& kinetic, const Vector& model) {
  if constexpr (requires { kinetic.fault(model); }) {
    return kinetic.fault(model);
  } else if constexpr (requires { kinetic.fault(); }) {
    return kinetic.fault();
  } else {
    return {};
  }
}

/// An energy that holds a Hessian saves that. Any other is a setting, known by what it does.
template <class K, Parameters Vector>
void serialize_kinetic(auto& archive, K& kinetic, const Vector& model) {
  if constexpr (MeasuresHessian<K>) {
    kinetic.serialize(archive, model);
  } else {
    // On a copy, and on this shard alone: saving must change nothing, and wait for no one.
    archive.map_setting("kinetic energy", model, [&](const Vector& p, Vector& velocity) {
      K k = kinetic;
      if (fault_of(k, p).empty()) evaluate(k, Serial{}, p, velocity);
    });
  }
}

/// k in the scalar type and layout of `model`, where it holds arrays of its own.
template <class K, Parameters Vector>
auto adapted(K kinetic, const Vector& model) {
  if constexpr (requires { kinetic.adapted_to(model); }) {
    return kinetic.adapted_to(model);
  } else {
    return kinetic;
  }
}

template <class K, class Vector>
using Adapted = decltype(adapted(std::declval<K>(), std::declval<const Vector&>()));

}  // namespace detail
}  // namespace hamopt
