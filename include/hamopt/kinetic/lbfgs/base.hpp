#pragma once

#include "../forms.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace hamopt::detail {

/// The pairs of L-BFGS rest on the diagonal that it learns.
struct NoBase {
  static constexpr bool exists = false;
  static constexpr bool is_ready() { return false; }
};

/// A quadratic kinetic energy under the pairs of L-BFGS: its initial matrix is a multiple of
/// grad k. That multiple follows the curvature met, so k need be right only up to a factor.
template <class Space, class K>
class KineticBase {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;
  using Energy = Adapted<K, Vector>;
  static_assert(Kinetic<Energy, Vector>,
                "This extra is neither a kinetic energy nor anything else that QuasiNewton takes.");
  static_assert(!RadialKinetic<K, T> && !IsNonQuadratic<K> && !Learns<Energy, Space>,
                "QuasiNewton takes only a quadratic kinetic energy, such as a mass. Give any other "
                "to HamiltonianDescent.");

 public:
  static constexpr bool exists = true;

  KineticBase(const Space& space, K kinetic)
      : kinetic_(adapted(std::move(kinetic), space.position)),
        momentum_(shaped_like(space.position)),
        velocity_(zeros_like(space.position)) {}

  Energy& kinetic() { return kinetic_; }

  /// A Hessian is of no use until it has been measured.
  [[nodiscard]] bool is_ready() const {
    if constexpr (MeasuresHessian<K>) return kinetic_.is_ready();
    return true;
  }

  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] std::string_view fault(const Space& space) const {
    if (!has_failed_) return fault_of(kinetic_, space.position);
    return "The kinetic energy gave a velocity that is not finite, has the wrong size or goes "
           "against the momentum: its mass must be positive definite.";
  }

  /// Replaces q by H0 q, in the variables x / scaling, and returns <q, H0 q>.
  T apply(const Space& space, auto q, const Vector& scaling) {
    const auto to_momentum = [](auto& p, const auto& entry, const auto& unit) { p = entry / unit; };
    sweep(space.execution, to_momentum, momentum_, std::as_const(q), scaling);
    evaluate(kinetic_, space.execution, std::as_const(momentum_), velocity_);
    if (!same_shape(velocity_, momentum_)) {
      velocity_.setConstant(momentum_.rows(), momentum_.cols(), not_a_number<T>);
    }
    const auto from_velocity = [](auto& totals, const auto& v, const auto& unit, auto& entry) {
      const auto image = v / unit;
      totals.sum[0] += entry * image;
      totals.max[0] = maximum(totals.max[0], simd::abs(entry));
      entry = image;
    };
    const auto totals =
        sweep<1, 1>(space.execution, from_velocity, std::as_const(velocity_), scaling, q);
    has_failed_ = !(totals.sum[0] > 0) && totals.max[0] > std::sqrt(smallest<T>);
    return totals.sum[0];
  }

  [[nodiscard]] T factor() const { return factor_; }
  /// The direction owes this share of its slope to the base.
  void note_share(T share) { share_ = share; }
  /// The least of f along the direction lay at this multiple of it. The base answers for its share.
  void note_best_step(T step) {
    const T factor = factor_ * std::pow(step, share_);
    if (std::isnormal(factor)) factor_ = factor;
  }
  /// The energy has been replaced by one that needs no factor.
  void reset_factor() { factor_ = 1; }

  void serialize(auto& archive) {
    archive.setting("has a base", true);
    serialize_kinetic(archive, kinetic_, momentum_);
    archive.state("factor of the base", factor_);
    archive.continuation("share of the base", share_, has_failed_);
  }

 private:
  Energy kinetic_;
  Vector momentum_;
  Vector velocity_;
  T factor_ = 1;
  T share_ = 1;
  bool has_failed_ = false;
};

}  // namespace hamopt::detail
