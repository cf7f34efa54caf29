#pragma once

#include "geometry.hpp"

#include <utility>

namespace hamopt::detail {

/// A constraint or penalty that acts on each variable alone, given by two arrays (a, b) and a Term:
///   penalty(x, a, b), and smooth(x, g, a, b), the gradient with the penalty's smooth part added;
///   reduce(x, smooth, a, b), the steepest slope that the term allows;
///   interval(x, smooth, a, b), the piece around x on which the total is smooth.
/// Rules and probes see the reduced gradient, and their points are projected onto that piece.
template <Parameters Vector, class Term>
class Separable : public Unconstrained<typename Vector::Scalar> {
 public:
  using T = typename Vector::Scalar;
  static constexpr bool has_plain_secants = false;

  Separable(Vector a, Vector b, const Diagnosis& fault)
      : a_(std::move(a)),
        b_(std::move(b)),
        smooth_(zeros_like(a_)),
        trial_smooth_(zeros_like(a_)),
        fault_(fault) {}

  [[nodiscard]] const Diagnosis& fault() const { return fault_; }
  [[nodiscard]] const Vector& smooth_gradient() const { return smooth_; }

  [[nodiscard]] std::pair<T, T> bounds(Index i) const {
    return Term::bounds(a_.data()[i], b_.data()[i]);
  }

  /// Whether entry i is pressed against the end of its piece.
  [[nodiscard]] bool is_active(const Vector& x, Index i) const {
    const auto [low, high] =
        Term::interval(x.data()[i], smooth_.data()[i], a_.data()[i], b_.data()[i]);
    return low == high;
  }

  void project_start(auto& space) const {
    visit_each<T>(space.execution, a_.size(), [&](auto& /*totals*/, Index i) {
      space.position.data()[i] =
          std::clamp(space.position.data()[i], bounds(i).first, bounds(i).second);
    });
  }

  void reduce(auto& space, Move<T> /*move*/) {
    const auto kernel = [](auto& totals, auto& g, auto& smooth, const auto& x, const auto& a,
                           const auto& b) {
      totals.sum[0] += Term::penalty(x, a, b);
      smooth = Term::smooth(x, g, a, b);
      g = Term::reduce(x, smooth, a, b);
    };
    space.trial_value += sweep<1>(space.execution, kernel, space.trial_gradient, trial_smooth_,
                                  std::as_const(space.trial), std::as_const(a_), std::as_const(b_))
                             .sum[0];
  }

  [[nodiscard]] T penalty(const auto& space) const {
    const auto kernel = [](auto& totals, const auto& x, const auto& a, const auto& b) {
      totals.sum[0] += Term::penalty(x, a, b);
    };
    return sweep<1>(space.execution, kernel, space.position, a_, b_).sum[0];
  }

  void accept() { smooth_.swap(trial_smooth_); }

  /// Projects the trial point onto the piece, and zeroes the momentum, if one is given, of each
  /// entry that was stopped. Returns whether any was stopped on its way, rather than where it
  /// stood.
  bool project(auto& space, Move<T> /*move*/, auto&... momentum) const {
    const auto kernel = [](auto& totals, auto& next, const auto& x, const auto& smooth,
                           const auto& a, const auto& b, auto&... p) {
      const auto [low, high] = Term::interval(x, smooth, a, b);
      const auto projected = minimum(high, maximum(low, next));
      totals.sum[0] += simd::select(projected != next && projected != x, 1, 0);
      ((p = simd::select(projected == next, p, 0)), ...);
      next = projected;
    };
    return sweep<1>(space.execution, kernel, space.trial, std::as_const(space.position), smooth_,
                    a_, b_, momentum...)
               .sum[0] > 0;
  }

  /// The reduced gradient g jumps at a bound, so the change is that of the smooth one, and is left
  /// out for variables that stay active.
  auto with_gradient_change(const auto& space, const auto& use) const {
    const auto change = [](auto g, auto before, auto smooth, auto x, auto next) {
      return simd::select(x == next && g == 0, 0, smooth - before);
    };
    return use(change, smooth_, trial_smooth_, space.position, space.trial);
  }

  void serialize(auto& archive) {
    archive.setting("constraint", Term::name);
    archive.setting(Term::array_names[0], a_);
    archive.setting(Term::array_names[1], b_);
    archive.array("unreduced gradient", smooth_, true);
  }

 private:
  Vector a_;
  Vector b_;
  Vector smooth_;
  Vector trial_smooth_;
  Diagnosis fault_;
};

}  // namespace hamopt::detail
