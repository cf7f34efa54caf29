#pragma once

#include "factor.hpp"

#include <cmath>
#include <memory>

namespace hamopt::detail {

/// A sparse Hessian as a mass: that of the nearest positive definite H + shift |diagonal|.
template <SparseSolver Solver>
class FactoredHessian {
  using Outcome = typename SparseFactor<Solver>::Outcome;

 public:
  /// A run may never need its Hessian, so until it does, the pattern is only kept and shared.
  explicit FactoredHessian(SymmetricMatrix&& pattern)
      : given_(std::make_shared<SymmetricMatrix>()) {
    given_->swap(pattern);
  }

  /// The pattern as it was given.
  [[nodiscard]] const SymmetricMatrix& given() const { return *given_; }

  [[nodiscard]] bool is_ready() const { return is_ready_; }

  /// Write the entries, and call `factorize`.
  SymmetricMatrix& matrix() {
    if (matrix_.size() == 0) symmetric_pattern(*given_).swap(matrix_);
    return matrix_;
  }
  const Elimination* analyse() { return factor_.analyse(matrix()); }

  /// If no shift helps, or memory runs out, the mass is not ready.
  void factorize() {
    shift_ = shift_ / relief > first_shift ? shift_ / relief : least_shift;
    while (attempt() == Outcome::not_positive_definite && shift_ < most_shift) {
      shift_ = maximum(shift_ * growth, first_shift);
    }
  }

  /// Writes inverse(M) p and returns k(p). Until it is ready, M is the identity.
  template <Parameters Vector, class T = typename Vector::Scalar>
  T solve(const Vector& p, Vector& velocity) {
    if (is_ready_) {
      // An iterative solver cannot tell that the matrix is indefinite, but by its result.
      if (const T energy = factor_.solve(p, velocity); energy > 0 && std::isfinite(energy))
        return energy;
    }
    velocity = p;
    if (is_ready_)
      velocity.reshaped(Eigen::AutoSize, 1).array() /= weights_.array().template cast<T>();
    return p.cwiseProduct(velocity).sum() / 2;
  }

  void serialize(auto& archive) {
    const bool was_ready = archive.state("has a Hessian", is_ready_);
    archive.state("shift of the Hessian", shift_);
    archive.array("Hessian", values_of(matrix()), was_ready);
    if (archive.restores() && was_ready) attempt();
  }

 private:
  /// Rounding leaves this much in the pivots of a singular Hessian.
  static constexpr double least_shift = 4 * epsilon<double>;
  /// Less would mostly fail again, at the price of a factorisation.
  static constexpr double first_shift = 1e-8;
  static constexpr double growth = 30;
  /// A Hessian is mostly nearer to positive definite than the last, so the shift starts this lower.
  static constexpr double relief = 900;
  /// By now any finite matrix is diagonally dominant.
  static constexpr double most_shift = 1e16;

  Outcome attempt() {
    weights_ = matrix_.diagonal().cwiseAbs();
    // A variable on which f does not curve gets the mean mass.
    const double mean = weights_.mean() > 0 ? weights_.mean() : 1;
    const auto shifted = [&](Index j, double entry) {
      if (entry == 0) return (1 + shift_) * (weights_[j] = mean);
      return entry + shift_ * weights_[j];
    };
    const Outcome outcome = factor_.factorize(matrix_, shifted);
    is_ready_ = outcome == Outcome::factored;
    return outcome;
  }

  std::shared_ptr<SymmetricMatrix> given_;
  SymmetricMatrix matrix_;
  SparseFactor<Solver> factor_;
  Eigen::VectorXd weights_;
  double shift_ = 0;
  bool is_ready_ = false;
};

}  // namespace hamopt::detail
