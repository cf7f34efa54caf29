#pragma once

#include "forms.hpp"

#include <Eigen/Cholesky>

namespace hamopt {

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
    if constexpr (std::is_same_v<Matrix, Eigen::MatrixX<T>>) {
      // Beyond the caches, reading one triangle halves the time.
      if (inverse_.rows() > 400) {
        result.noalias() = inverse_.template selfadjointView<Eigen::Lower>() * momentum;
        return result.dot(momentum) / 2;
      }
    }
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
