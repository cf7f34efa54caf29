#pragma once

#include "../../kinetic/per_shard.hpp"
#include "../../kinetic/quadratic.hpp"
#include "../../rule/rule.hpp"

#include <cmath>
#include <optional>
#include <utility>

namespace hamopt::detail {

/// The kernels that move a particle of kinetic energy K, each fused as far as the form of K allows.
/// Those that write a position return a sum that is finite only if the position is.
template <class Space, class K>
class Motion {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;
  using Energy = Adapted<K, Vector>;
  static constexpr bool diagonal = DiagonalKinetic<Energy, Vector>;
  static constexpr bool entrywise = diagonal || SeparableKinetic<Energy, T>;

 public:
  static constexpr bool radial = !entrywise && RadialKinetic<Energy, T>;

  Motion(const Space& space, K kinetic)
      : kinetic_(adapted(std::move(kinetic), space.position)),
        velocity_(shaped_like(space.position)) {
    if constexpr (IsSharded<typename Space::Execution> && IsOpaque<Energy, Vector>) {
      splits_wrongly_ = couples_within_shards_only(kinetic_, space.execution, space.position);
    }
  }

  [[nodiscard]] Energy& kinetic() const { return kinetic_; }

  [[nodiscard]] std::string_view fault(const Space& space) const {
    const std::string_view fault = fault_of(kinetic_, space.position);
    if (!fault.empty() || !splits_wrongly_) return fault;
    return "The kinetic energy couples the variables of a shard, but would not see the other "
           "shards: make it communicate, or wrap it in PerShard.";
  }

  /// Returns k(p) and writes its gradient; both are NaN if k resizes that.
  T evaluate(const Space& space, const Vector& p, Vector& velocity) const {
    const T energy = detail::evaluate(kinetic_, space.execution, p, velocity);
    if (same_shape(velocity, p)) return energy;
    velocity.setConstant(p.rows(), p.cols(), not_a_number<T>);
    return not_a_number<T>;
  }

  [[nodiscard]] T energy(const Space& space, const Vector& p) const {
    return evaluate(space, p, velocity_);
  }

  /// out = x + step grad k(p). `squares` is the sum of p's squares, where that is at hand.
  T drift(const Space& space, Vector& out, T step, const Vector& p,
          std::optional<T> squares = {}) const {
    if constexpr (entrywise) {
      const auto kernel = [step, velocity = entry_velocity()](auto& totals, auto& next,
                                                              const auto& x, const auto& q,
                                                              const auto&... weight) {
        next = x + step * velocity(q, weight...);
        totals.sum[0] += next;
      };
      return sweep_with_weights(space, kernel, out, space.position, p).sum[0];
    } else {
      if constexpr (radial) {
        const T length = squares ? std::sqrt(*squares) : norm(space.execution, p);
        if (is_well_scaled(length * length)) {
          return axpby(space.execution, out, 1, space.position, step * gain(length), p);
        }
      }
      evaluate(space, p, velocity_);
      return axpby(space.execution, out, 1, space.position, step, velocity_);
    }
  }

  /// p = keep p - push g, then drift. `squares` is that of the new p, where it has been foreseen.
  T kick_and_drift(const Space& space, Vector& out, T step, Vector& p, T keep, T push,
                   std::optional<T> squares) const {
    const auto fused = [&](T factor, auto velocity) {
      const auto kernel = [=](auto& totals, auto& next, auto& q, const auto& x, const auto& g,
                              const auto&... weight) {
        q = keep * q - push * g;
        next = x + factor * velocity(q, weight...);
        totals.sum[0] += next;
      };
      return sweep_with_weights(space, kernel, out, p, space.position, space.gradient).sum[0];
    };
    if constexpr (entrywise) {
      return fused(step, entry_velocity());
    } else {
      if constexpr (radial) {
        if (squares && is_well_scaled(*squares)) {
          return fused(step * gain(std::sqrt(*squares)), [](const auto& q) { return q; });
        }
      }
      return drift(space, out, step, p, axpby(space.execution, p, keep, p, -push, space.gradient));
    }
  }

  static constexpr bool learns = Learns<Energy, Space>;

  void serialize(auto& archive) {
    if constexpr (learns) {
      kinetic_.serialize(archive);
    } else {
      serialize_kinetic(archive, kinetic_, velocity_);
    }
  }

  /// Whether grad k is linear.
  static constexpr bool is_quadratic = diagonal || std::is_same_v<Energy, QuadraticKinetic>;

  /// Whether k treats all variables alike, so that lengths can stand in for energies.
  static constexpr bool isotropic = !diagonal && (entrywise || radial);

  /// Whether k is known only by calling it, which may be as dear as the loss.
  static constexpr bool opaque = !entrywise && !radial;

  /// A step that, from rest, moves x by roughly a hundredth of its size. With `power` 2 the
  /// momentum is step * g, and with 1 it is g. Overwrites the trial point and the scratch vector.
  T first_step(Space& space, int power) const {
    const T size = norm(space.execution, space.position);
    const T wanted = size > 0 ? size / 100 : T(0.01);
    if (space.gradient_norm == 0) return 1;
    T step = std::pow(wanted, T(1) / power) / std::pow(space.gradient_norm, T(1) / power);
    for (int round = 0; round < 40; ++round) {
      step = std::clamp(step, smallest<T>, largest<T>);
      scale(space.execution, space.scratch, power == 2 ? step : 1, space.gradient);
      evaluate(space, space.scratch, velocity_);
      const T shortfall = wanted / (step * norm(space.execution, velocity_));
      if (shortfall > T(0.25) && shortfall < 4) break;
      const T bounded = shortfall > 0 ? minimum(shortfall, 1 / epsilon<T>) : epsilon<T>;
      step *= power == 2 ? std::cbrt(bounded) : bounded;
    }
    return std::clamp(step, smallest<T>, largest<T>);
  }

  /// For an entrywise k: grad k of a chunk of p, and of the weight that `sweep_with_weights` adds.
  [[nodiscard]] auto entry_velocity() const {
    if constexpr (diagonal) {
      return [](const auto& p, const auto& weight) { return weight * p; };
    } else {
      return [k = kinetic_](const auto& p) { return detail::entry_velocity<T>(k, p); };
    }
  }

  template <int Sums = 1, int Maxima = 0, class Kernel, class... Arrays>
  auto sweep_with_weights(const Space& space, const Kernel& kernel, Arrays&... arrays) const {
    if constexpr (diagonal) {
      return sweep<Sums, Maxima>(space.execution, kernel, arrays..., kinetic_.inverse_mass());
    } else {
      return sweep<Sums, Maxima>(space.execution, kernel, arrays...);
    }
  }

 private:
  /// The factor in grad k(p) = gain p.
  [[nodiscard]] T gain(T length) const { return kinetic_.radial_speed(length) / length; }

  // A user's k may have a non-const call operator, and it needs somewhere to write.
  mutable Energy kinetic_;
  mutable Vector velocity_;
  bool splits_wrongly_ = false;
};

}  // namespace hamopt::detail
