#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <concepts>
#include <utility>

namespace hamopt::detail {

/// How a rule made its move, x+ = x - rate g + ..., in which the momentum has the factor `step`.
/// Both are zero for a point that is no rule's move, and the rate for a rule that has none.
template <std::floating_point T>
struct Move {
  T rate = 0;
  T step = 0;
};

/// The feasible set, or a penalty that is not smooth. Rules and probes see only points inside it,
/// and the reduced gradient, which is zero at a constrained minimum.
template <class G, class Space, class T = typename Space::Scalar>
concept Geometry = requires(G& geometry, Space& space, Move<T> move, Index i) {
  /// Whether it acts on each variable alone.
  { G::is_separable } -> std::convertible_to<bool>;
  { geometry.fault() } -> std::convertible_to<Diagnosis>;
  /// Moves the position inside.
  geometry.project_start(space);
  /// Moves the trial point inside, and corrects the momentum if one follows. Returns whether the
  /// move was cut short.
  { geometry.project(space, move) } -> std::same_as<bool>;
  /// Adds the penalty to the trial's value, and reduces its gradient.
  geometry.reduce(space, move);
  /// The trial point has become the position.
  geometry.accept();
  { geometry.penalty(space) } -> std::convertible_to<T>;
  /// Where the loss may be called, for entry i.
  { geometry.bounds(i) } -> std::same_as<std::pair<T, T>>;
  /// Whether a constraint is active for entry i, so that it stays where it is.
  { geometry.is_active(space.position, i) } -> std::same_as<bool>;
  /// The learning rate beyond which the projection would undo all of a longer step.
  { geometry.longest_rate() } -> std::same_as<T>;
};

/// The whole space. Other geometries derive from it what they leave as it is.
template <std::floating_point T>
struct Unconstrained {
  static constexpr bool is_separable = true;
  /// Whether the change in the gradient over a step is that in the reduced gradient.
  static constexpr bool has_plain_secants = true;

  static Diagnosis fault() { return {}; }
  static void project_start(auto& /*space*/) {}
  static bool project(auto& /*space*/, Move<T> /*move*/, auto&... /*momentum*/) { return false; }
  static void reduce(auto& /*space*/, Move<T> /*move*/) {}
  static void accept() {}
  static T penalty(const auto& /*space*/) { return 0; }
  static std::pair<T, T> bounds(Index /*i*/) { return {-infinity<T>, infinity<T>}; }
  static bool is_active(const auto& /*x*/, Index /*i*/) { return false; }
  static T longest_rate() { return largest<T>; }
  static void serialize(auto& /*archive*/) {}

  /// Calls `use(change, arrays...)`, where `change(trial gradient, arrays...)` is a kernel for the
  /// y of a secant pair.
  static auto with_gradient_change(const auto& space, const auto& use) {
    return use([](auto g, auto before) { return g - before; }, space.gradient);
  }
};

/// Moves the entries of the position that lie on a bound a little way in. Returns whether there
/// were any.
template <class Space, class T = typename Space::Scalar>
bool step_off_bounds(Space& space) {
  constexpr T share_of_width = T(0.01);
  const auto nudge = [&](auto& totals, Index i) {
    T& x = space.position.data()[i];
    const auto [low, high] = space.geometry.bounds(i);
    if (low == high || (x != low && x != high)) return;
    const T width = std::isfinite(high - low) ? high - low : (x != 0 ? std::abs(x) : 1);
    x += (x == low ? width : -width) * share_of_width;
    totals.sum[0] += 1;
  };
  return visit_each<T, 1>(space.execution, space.position.size(), nudge).sum[0] > 0;
}

}  // namespace hamopt::detail
