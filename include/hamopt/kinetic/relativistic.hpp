#pragma once

#include "forms.hpp"

#include <cmath>

namespace hamopt {

/// k(p) = c sqrt(|p|^2 + (mc)^2) - mc^2. The speed stays below c, however steep f is.
struct RelativisticKinetic {
  double mass = 1;
  double speed_limit = 1;

  template <std::floating_point T>
  [[nodiscard]] T radial_energy(T r) const {
    // c r^2 / (h + mc) does not cancel near zero.
    return T(speed_limit) * (r * (r / (hypotenuse(r) + T(mass * speed_limit))));
  }
  template <std::floating_point T>
  [[nodiscard]] T radial_speed(T r) const {
    return T(speed_limit) * (r / hypotenuse(r));
  }
  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    return detail::call(*this, p, velocity);
  }

  [[nodiscard]] std::string_view fault() const {
    if (!detail::is_positive(mass)) return "The mass must be positive and finite.";
    if (!detail::is_positive(speed_limit)) return "The speed limit must be positive and finite.";
    return {};
  }

  /// h = sqrt(r^2 + (mc)^2).
  template <std::floating_point T>
  [[nodiscard]] T hypotenuse(T r) const {
    const T rest = T(mass * speed_limit);
    const T squares = r * r + rest * rest;
    return detail::is_well_scaled(squares) ? std::sqrt(squares) : std::hypot(r, rest);
  }
};

}  // namespace hamopt
