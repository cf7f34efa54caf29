#pragma once

#include "../core/result.hpp"
#include "../kinetic/power.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ostream>
#include <string_view>
#include <vector>

namespace hamopt {

/// What the theory asks of the conformal flow.
enum class Condition {
  kinetic_zero_at_rest,
  kinetic_non_negative,
  kinetic_convex,
  loss_gradient_continuous,
  kinetic_gradient_continuous,
  loss_radially_unbounded,
  kinetic_radially_unbounded,
  loss_gradient_differentiable,
  kinetic_gradient_differentiable,
  kinetic_strictly_convex,
  loss_bounded_below,
  damping_positive,
};

/// The guarantee that is lost without a condition, and what was seen instead.
constexpr std::string_view describe(Condition condition) {
  switch (condition) {
    case Condition::kinetic_zero_at_rest: return "Existence: k is not zero";
    case Condition::kinetic_non_negative: return "Existence: k is negative";
    case Condition::kinetic_convex: return "Existence: k is not convex";
    case Condition::loss_gradient_continuous: return "Existence: the gradient of f jumps";
    case Condition::kinetic_gradient_continuous: return "Existence: the gradient of k jumps";
    case Condition::loss_radially_unbounded:
      return "Existence: H is not radially unbounded, as f fails to grow";
    case Condition::kinetic_radially_unbounded:
      return "Existence: H is not radially unbounded, as k fails to grow";
    case Condition::loss_gradient_differentiable:
      return "Uniqueness: the gradient of f is not continuously differentiable";
    case Condition::kinetic_gradient_differentiable:
      return "Uniqueness: the gradient of k is not continuously differentiable";
    case Condition::kinetic_strictly_convex: return "Convergence: k is not strictly convex";
    case Condition::loss_bounded_below: return "Convergence: f is not bounded below";
    case Condition::damping_positive:
      return "Convergence: the damping is not above zero, so H stays as it is";
  }
  return {};
}

template <Parameters Vector>
struct Violation {
  Condition condition;
  Vector witness;  ///< The position, or for a condition on k the momentum, at which it shows.
};

template <Parameters Vector>
struct ConditionReport {
  std::string_view fault;  ///< Why nothing could be checked; empty otherwise.
  std::vector<Violation<Vector>> violations;
  double near_power =
      detail::not_a_number<double>;  ///< How f grows near its minimum; NaN if unknown.
  double far_power = detail::not_a_number<double>;  ///< And far from it.

  [[nodiscard]] bool violates(Condition condition) const {
    return std::any_of(violations.begin(), violations.end(),
                       [&](const auto& v) { return v.condition == condition; });
  }

  /// The power energy that matches the growth of f, if that could be measured.
  [[nodiscard]] std::optional<PowerKinetic> suggested_kinetic() const {
    if (!(near_power > 1.05 && far_power > 0)) return {};
    // The conjugate of linear growth is a wall, for which a quadratic tail stands in.
    const auto rounded = [](double power) { return std::round(power * 20) / 20; };
    return matching_kinetic(rounded(near_power), far_power > 1.05 ? rounded(far_power) : 2);
  }

  friend std::ostream& operator<<(std::ostream& out, const ConditionReport& report) {
    if (!report.fault.empty()) return out << "Nothing was checked. " << report.fault;
    for (const auto& [condition, witness] : report.violations) {
      out << describe(condition) << " at";
      detail::write_head(out, witness);
      out << ".\n";
    }
    if (const auto k = report.suggested_kinetic()) {
      out << "f grows with power " << report.near_power << " near its minimum and "
          << report.far_power << " far away: try PowerKinetic{.body = " << k->body
          << ", .tail = " << k->tail << "}.\n";
    }
    return out << (report.violations.empty() ? "No violation" : "No other violation")
               << " was found. That is no proof: only samples were checked.";
  }
};

}  // namespace hamopt
