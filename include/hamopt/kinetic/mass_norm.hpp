#pragma once

#include "forms.hpp"

#include <cmath>
#include <string_view>

namespace hamopt {

/// A radial energy, such as the relativistic or the power one, in the norm of a mass:
/// k(p) = radial(r), where r^2 / 2 is the quadratic energy `mass`.
template <class Radial, class Mass>
struct InMassNorm {
  static constexpr bool is_quadratic = false;
  static constexpr bool measures_hessian = detail::MeasuresHessian<Mass>;

  Radial radial;
  Mass mass;

  template <Parameters Vector>
  auto operator()(const Vector& p, Vector& velocity) {
    return evaluate(Serial{}, p, velocity);
  }

  template <class Execution, Parameters Vector, class T = typename Vector::Scalar>
  requires RadialKinetic<Radial, T> T evaluate(const Execution& execution, const Vector& p,
                                               Vector& velocity) {
    const T r = std::sqrt(2 * detail::evaluate(mass, execution, p, velocity));
    if (r != 0) detail::scale(execution, velocity, radial.radial_speed(r) / r, velocity);
    return radial.radial_energy(r);
  }

  template <Parameters Vector>
  [[nodiscard]] std::string_view fault(const Vector& model) const {
    const std::string_view fault = detail::fault_of(radial, model);
    return fault.empty() ? detail::fault_of(mass, model) : fault;
  }
  template <Parameters Vector>
  [[nodiscard]] InMassNorm<Radial, detail::Adapted<Mass, Vector>> adapted_to(
      const Vector& model) const {
    return {radial, detail::adapted(mass, model)};
  }

  auto& hessian() requires measures_hessian { return mass.hessian(); }
  void serialize(auto& archive, const auto& model) requires measures_hessian {
    detail::serialize_kinetic(archive, radial, model);
    mass.serialize(archive, model);
  }
};
template <class Radial, class Mass>
InMassNorm(Radial, Mass) -> InMassNorm<Radial, Mass>;

}  // namespace hamopt
