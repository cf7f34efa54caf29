#pragma once

#include "forms.hpp"

#include <type_traits>

namespace hamopt {

/// k(p) = the sum of p_i^2 / (2 m_i). The ideal m is the diagonal of the Hessian.
template <Parameters Masses>
class DiagonalMassKinetic {
 public:
  /// `masses` has the shape of the parameters.
  template <Dense Given>
  explicit DiagonalMassKinetic(const Given& masses) : inverse_(masses.array().inverse()) {}

  [[nodiscard]] const Masses& inverse_mass() const { return inverse_; }

  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    using T = typename Vector::Scalar;
    if (!detail::same_shape(p, inverse_)) return detail::not_a_number<T>;
    if constexpr (std::is_same_v<Vector, Masses>) {
      return detail::call(*this, p, velocity);
    } else {
      velocity = p;
      return detail::call(adapted_to(velocity), p, velocity);
    }
  }

  template <Parameters Vector>
  [[nodiscard]] DiagonalMassKinetic<Vector> adapted_to(const Vector& model) const {
    DiagonalMassKinetic<Vector> result;
    result.fits_ = fits_ && detail::same_shape(model, inverse_);
    result.inverse_.setOnes(model.rows(), model.cols());
    if (result.fits_) result.inverse_ = inverse_.template cast<typename Vector::Scalar>();
    return result;
  }

  [[nodiscard]] std::string_view fault() const {
    if (!fits_) return "The diagonal mass must have the shape of the start.";
    if (inverse_.allFinite() && (inverse_.array() > 0).all()) return {};
    return "The mass is not positive definite: each diagonal entry must be positive and finite.";
  }

 private:
  template <Parameters>
  friend class DiagonalMassKinetic;
  DiagonalMassKinetic() = default;

  Masses inverse_;
  bool fits_ = true;
};

template <Dense Given>
DiagonalMassKinetic(const Given&) -> DiagonalMassKinetic<PlainOf<Given>>;

}  // namespace hamopt
