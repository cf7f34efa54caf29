#pragma once

#include "diagonal_learning.hpp"
#include "quadratic.hpp"

#include <cmath>
#include <cstdint>
#include <utility>

namespace hamopt {
namespace detail {

/// A diagonal mass that watches the steps, and takes on what it has learned only when asked to.
template <Parameters Vector>
class LearnedMass {
  using T = typename Vector::Scalar;

 public:
  explicit LearnedMass(const Vector& model)
      : inverse_(Vector::Ones(model.rows(), model.cols())),
        a_(0 * inverse_),
        b_(a_),
        candidate_(inverse_) {}

  [[nodiscard]] const Vector& inverse_mass() const { return inverse_; }

  /// Learns from the step to the trial point. Returns whether the particle should stop: because it
  /// is moving uphill, or because a better mass has been waiting for as long as the run was before.
  bool observe(const auto& space) {
    const auto sweep_pair = [&]<int Sums>(const auto& kernel, auto&... more) {
      return sweep<Sums>(space.execution, kernel, space.position, space.trial, space.gradient,
                         space.trial_gradient, more...)
          .sum;
    };
    const auto measure = [](auto& totals, const auto& x, const auto& next, const auto& g,
                            const auto& next_g) {
      totals.sum[0] += (next - x) * (next_g - g);
      totals.sum[1] += (next - x) * next_g;
    };
    const auto [curvature, slope] = sweep_pair.template operator()<2>(measure);
    if (std::isnormal(curvature) && curvature > 0) {
      // In this unit of length the first curvature is about 1.
      if (unit_ == 0) {
        unit_ = max_distance(space.execution, space.position, space.trial) / std::sqrt(curvature);
      }
      const auto learn = [s_scale = 1 / (unit_ * std::sqrt(curvature)),
                          y_scale = unit_ / std::sqrt(curvature),
                          update = learning_.template kernel<T>()](
                             auto& totals, const auto& x, const auto& next, const auto& g,
                             const auto& next_g, auto&... diagonal) {
        update(totals, diagonal..., s_scale * (next - x), y_scale * (next_g - g));
      };
      learning_.score(
          sweep_pair.template operator()<DiagonalLearning<T>::sums>(learn, a_, b_, candidate_));
    }
    return slope > 0 || (++steps_ >= 2 * last_change_ + 8 && learning_.is_trusted());
  }

  /// To be called at rest. The largest inverse mass is 1, so a step that is stable for unit masses
  /// stays so. Returns the factor by which the step could grow.
  T adopt(const auto& execution) {
    last_change_ = steps_;
    const T largest_entry = max_norm(execution, candidate_);
    if (!learning_.is_trusted() || !std::isnormal(largest_entry)) return 1;
    const auto kernel = [=](auto& totals, auto& inverse, const auto& candidate, const auto& b) {
      totals.sum[0] += b * inverse;
      inverse = candidate / largest_entry;
      totals.sum[1] += b * inverse;
    };
    const auto [before, after] =
        sweep<2>(execution, kernel, inverse_, std::as_const(candidate_), std::as_const(b_)).sum;
    return std::isnormal(before / after) ? std::sqrt(before / after) : 1;
  }

  void serialize(auto& archive) {
    archive.setting("learns its mass", true);
    archive.array("inverse mass", inverse_);
    learning_.serialize(archive, a_, b_, candidate_);
    archive.state("length unit", unit_);
    archive.state("observed steps", steps_);
    archive.state("last change of mass", last_change_);
  }

 private:
  Vector inverse_;
  Vector a_;
  Vector b_;
  Vector candidate_;
  DiagonalLearning<T> learning_;
  T unit_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t last_change_ = 0;
};

}  // namespace detail

/// A diagonal mass that HamiltonianDescent learns from the run, starting from unit masses. The
/// particle is stopped from time to time, and the mass changes only then.
struct LearnedDiagonalKinetic : QuadraticKinetic {
  template <Parameters Vector>
  [[nodiscard]] detail::LearnedMass<Vector> adapted_to(const Vector& model) const {
    return detail::LearnedMass<Vector>(model);
  }
};

}  // namespace hamopt
