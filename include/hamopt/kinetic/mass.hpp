#pragma once

#include "forms.hpp"

#include <Eigen/Cholesky>

#include <utility>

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

/// k(p) = p' inverse(M) p / 2, with p flattened in storage order. The ideal M is the Hessian.
template <Parameters Matrix>
class DenseMassKinetic {
 public:
  template <Dense Given>
  explicit DenseMassKinetic(const Given& mass) {
    if (mass.rows() != mass.cols() || mass.size() == 0) {
      fault_ = "The mass matrix must be square and not empty.";
      return;
    }
    const Matrix& m = mass;
    const auto slack =
        std::sqrt(detail::epsilon<typename Matrix::Scalar>) * m.cwiseAbs().maxCoeff();
    const Eigen::LLT<Matrix> factor(m);
    if (!m.allFinite() || factor.info() != Eigen::Success) {
      fault_ = "The mass matrix is not positive definite.";
    } else if ((m - m.transpose()).cwiseAbs().maxCoeff() > slack) {
      fault_ = "The mass matrix is not symmetric.";
    } else {
      inverse_ = factor.solve(Matrix::Identity(m.rows(), m.cols()));
    }
  }

  template <Dense Momentum, Parameters Vector>
  auto operator()(const Momentum& p, Vector& velocity) const {
    using T = typename Vector::Scalar;
    using Flat = Eigen::Matrix<T, Matrix::RowsAtCompileTime, 1>;
    if (!fault(p).empty()) return detail::not_a_number<T>;
    const Vector& plain = p;
    velocity.resizeLike(plain);
    const Eigen::Map<const Flat> momentum(plain.data(), plain.size());
    Eigen::Map<Flat> result(velocity.data(), velocity.size());
    result.noalias() = inverse_.template cast<T>() * momentum;
    return result.dot(momentum) / 2;
  }

  template <Parameters Vector>
  [[nodiscard]] auto adapted_to(const Vector& /*model*/) const {
    constexpr int size = Matrix::RowsAtCompileTime;
    DenseMassKinetic<Eigen::Matrix<typename Vector::Scalar, size, size>> result;
    result.fault_ = fault_;
    if (fault_.empty()) result.inverse_ = inverse_.template cast<typename Vector::Scalar>();
    return result;
  }

  template <Dense Model>
  [[nodiscard]] std::string_view fault(const Model& model) const {
    if (!fault_.empty() || inverse_.rows() == model.size()) return fault_;
    return "The mass matrix must have one row for each variable.";
  }

 private:
  template <Parameters>
  friend class DenseMassKinetic;
  DenseMassKinetic() = default;

  Matrix inverse_;
  std::string_view fault_;
};

template <Dense Given>
DenseMassKinetic(const Given&) -> DenseMassKinetic<PlainOf<Given>>;

}  // namespace hamopt
