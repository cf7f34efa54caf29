#pragma once

#include "../core/status.hpp"
#include "../execution/serial.hpp"
#include "../geometry/geometry.hpp"
#include "../geometry/max_move.hpp"
#include "../problem/clip.hpp"
#include "../problem/minibatches.hpp"
#include "../search/schedules.hpp"

#include <type_traits>
#include <utility>

/// An optimizer takes, after its options and in any order, at most one extra of each role.
namespace hamopt {

/// Box, ElasticNet, Simplex, Ball or Proximal.
template <class C, class Vector>
concept Constraint = requires(const C& constraint, const Vector& start) {
  constraint.constraint_for(start);
};

namespace detail {

enum class Role {
  execution,
  constraint,
  max_move,
  batches,
  step_schedule,
  damping_schedule,
  clip,
  kinetic
};

template <class Vector, class Extra>
constexpr Role role_of() {
  if constexpr (ExecutionPolicy<Extra>) return Role::execution;
  if constexpr (Constraint<Extra, Vector>) return Role::constraint;
  if constexpr (std::is_same_v<Extra, MaxMove>) return Role::max_move;
  if constexpr (std::is_same_v<Extra, Minibatches>) return Role::batches;
  if constexpr (requires(Extra extra) { extra.step_factor; }) return Role::step_schedule;
  if constexpr (requires(Extra extra) { extra.damping_factor; }) return Role::damping_schedule;
  return std::is_same_v<Extra, Clip> ? Role::clip : Role::kinetic;
}

template <Role Wanted, class Vector, class... Extras>
inline constexpr int count_of = (0 + ... + (role_of<Vector, Extras>() == Wanted ? 1 : 0));

/// Stands in for an extra that was not given.
template <Role>
struct Absent {};

template <class Given, class Vector>
auto geometry_of([[maybe_unused]] const Given& given, [[maybe_unused]] const Vector& start) {
  if constexpr (Constraint<Given, Vector>) {
    return given.constraint_for(start);
  } else {
    return Unconstrained<typename Vector::Scalar>();
  }
}

template <Role Wanted, class Vector, class Fallback>
Fallback pick(Fallback fallback) {
  return fallback;
}

/// The extra with this role, or else the fallback.
template <Role Wanted, class Vector, class Fallback, class First, class... Rest>
auto pick(Fallback fallback, const First& first, const Rest&... rest) {
  if constexpr (role_of<Vector, First>() == Wanted) {
    static_assert(
        count_of<Wanted, Vector, Rest...> == 0,
        "An optimizer takes one constraint, one kinetic energy, and so on: not two of a kind.");
    return first;
  } else {
    return pick<Wanted, Vector>(fallback, rest...);
  }
}

template <Role Wanted, class Vector, class Fallback, class... Extras>
using Picked = decltype(pick<Wanted, Vector>(std::declval<Fallback>(), std::declval<Extras>()...));

}  // namespace detail
}  // namespace hamopt
