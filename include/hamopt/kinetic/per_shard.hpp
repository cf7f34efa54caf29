#pragma once

#include "forms.hpp"

#include <utility>

namespace hamopt {

/// The sum of `kinetic` over the shards, each on its own: a block-diagonal mass, for example.
template <class K>
struct PerShard {
  K kinetic;

  template <Parameters Vector>
  auto operator()(const Vector& p, Vector& velocity) {
    return detail::evaluate(kinetic, Serial{}, p, velocity);
  }
  template <class Execution, Parameters Vector, class T = typename Vector::Scalar>
  T evaluate(const Execution& execution, const Vector& p, Vector& velocity) {
    return detail::sum_of_shares<T>(execution, [&] { return (*this)(p, velocity); });
  }
  template <Parameters Vector>
  [[nodiscard]] std::string_view fault(const Vector& model) const {
    return detail::fault_of(kinetic, model);
  }
  template <Parameters Vector>
  [[nodiscard]] PerShard<detail::Adapted<K, Vector>> adapted_to(const Vector& model) const {
    return {detail::adapted(kinetic, model)};
  }
};
template <class K>
PerShard(K) -> PerShard<K>;

namespace detail {

/// A plain function, which is given one shard at a time.
template <class K, class Vector, class T = typename Vector::Scalar>
concept IsOpaque = !DiagonalKinetic<K, Vector> && !SeparableKinetic<K, T> && !RadialKinetic<K, T> &&
                   !requires(K & k, Vector& p) {
  k.evaluate(Serial{}, p, p);
};

/// Whether some velocity depends on another entry of its own shard, while none depends on another
/// shard. Such a k, a function of |p| for one, changes with the way in which x is split. Any two
/// entries, or ranks, differ in some bit of their numbers, so one call for each bit tells.
template <class K, class Execution, Parameters Vector, class T = typename Vector::Scalar>
bool couples_within_shards_only(K kinetic, const Execution& execution, const Vector& model) {
  const auto [rank, ranks] = execution.place();
  if (ranks == 1 || execution.any(!fault_of(kinetic, model).empty())) return false;
  const auto velocity_with = [&](const auto& is_changed) {
    Vector p = shaped_like(model);
    Vector velocity = zeros_like(model);
    for (Index i = 0; i < p.size(); ++i)
      p.data()[i] = (is_changed(i) ? 3 : 1) * pseudorandom<T>(i, 0);
    evaluate(kinetic, execution, std::as_const(p), velocity);
    return velocity;
  };
  const Vector before = velocity_with([](Index /*i*/) { return false; });
  const auto others_respond = [&](const auto& is_changed) {
    const Vector after = velocity_with(is_changed);
    bool responds = false;
    for (Index i = 0; i < minimum(before.size(), after.size()); ++i) {
      const T change = std::abs(after.data()[i] - before.data()[i]);
      responds = responds || (!is_changed(i) && change > rounding_of(before.data()[i]));
    }
    return execution.any(responds);
  };
  for (int bit = 1; bit < ranks; bit *= 2) {
    if (others_respond([set = (rank & bit) != 0](Index /*i*/) { return set; })) return false;
  }
  for (Index bit = 1; execution.any(bit < model.size()); bit *= 2) {
    if (others_respond([=](Index i) { return (i & bit) != 0; })) return true;
  }
  return false;
}

}  // namespace detail
}  // namespace hamopt
