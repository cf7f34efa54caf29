#pragma once

#include "../kinetic/forms.hpp"
#include "factor.hpp"

#include <cmath>
#include <string_view>

namespace hamopt {

/// k(p) = p' inverse(M) p / 2 for a sparse M, with p flattened in storage order. The ideal M is the
/// Hessian. It is factored once, here.
template <SparseSolver Solver = detail::DefaultSolver>
class SparseMassKinetic {
 public:
  /// `mass` holds both of its triangles.
  template <detail::Sparse Mass>
  explicit SparseMassKinetic(const Mass& mass, FactorWith<Solver> /*solver*/ = {})
      : size_(mass.rows()), fault_(factor(mass.template cast<double>())) {}

  template <Dense Momentum, Parameters Vector, class T = typename Vector::Scalar>
  T operator()(const Momentum& p, Vector& velocity) {
    if (!fault(p).empty()) return detail::not_a_number<T>;
    const Vector& plain = p;
    return factor_.solve(plain, velocity);
  }

  template <Dense Model>
  [[nodiscard]] std::string_view fault(const Model& model) const {
    if (!fault_.empty() || size_ == model.size()) return fault_;
    return "The mass matrix must have one row for each variable.";
  }

 private:
  using Outcome = typename detail::SparseFactor<Solver>::Outcome;
  /// Entries assembled in another order, even in float, differ by less than this share.
  static constexpr double asymmetry = 1e-5;

  std::string_view factor(const detail::SymmetricMatrix& mass) {
    if (mass.rows() != mass.cols() || mass.rows() == 0) {
      return "The mass matrix must be square and not empty.";
    }
    detail::SymmetricMatrix symmetric = detail::symmetric_pattern(mass);
    detail::copy_into_pattern(mass, symmetric);
    if (!symmetric.coeffs().allFinite()) return "The mass matrix holds a NaN or an infinity.";
    const Eigen::VectorXd roots = symmetric.diagonal().cwiseAbs().cwiseSqrt();
    const detail::SymmetricMatrix transposed = symmetric.transpose();
    bool is_symmetric = true;
    detail::for_each_entry(symmetric, [&](int i, int j, int position) {
      const double gap = symmetric.valuePtr()[position] - transposed.valuePtr()[position];
      is_symmetric = is_symmetric && std::abs(gap) <= asymmetry * roots[i] * roots[j];
    });
    if (!is_symmetric) return "The mass matrix is not symmetric: give both of its triangles.";
    detail::symmetrise(symmetric);
    switch (factor_.factorize(symmetric, [](Index /*j*/, double entry) { return entry; })) {
      case Outcome::factored: return {};
      case Outcome::not_positive_definite: return "The mass matrix is not positive definite.";
      default:
        return "The factor of the mass matrix is too large for memory: name an iterative solver.";
    }
  }

  detail::SparseFactor<Solver> factor_;
  Index size_;
  std::string_view fault_;
};

}  // namespace hamopt
