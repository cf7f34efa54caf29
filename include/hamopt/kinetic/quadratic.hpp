#pragma once

#include "forms.hpp"

namespace hamopt {

/// k(p) = |p|^2 / 2: classical momentum.
struct QuadraticKinetic {
  static constexpr bool takes_packs = true;

  template <class Pack>
  [[nodiscard]] Pack entry_energy(Pack p) const {
    return p / 2 * p;
  }
  template <std::floating_point T, class Pack>
  [[nodiscard]] Pack entry_velocity(Pack p) const {
    return p;
  }
  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    return detail::call(*this, p, velocity);
  }
};

}  // namespace hamopt
