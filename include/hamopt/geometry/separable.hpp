#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <utility>

namespace hamopt::detail {

/// A constraint or penalty that acts on each variable alone, given by two arrays (a, b) and a Term:
///   penalty(x, a, b), and smooth(x, g, a, b), the gradient with the penalty's smooth part added;
///   reduce(x, smooth, a, b), the steepest slope that the term allows;
///   interval(x, smooth, a, b), the piece around x on which the total is smooth.
/// Rules and probes see the reduced gradient, and their points are projected to that piece.
template <Parameters Vector, class Term>
class Separable {
 public:
  using T = typename Vector::Scalar;
  static constexpr bool is_separable = true;

  Separable(Vector a, Vector b, const Diagnosis& fault)
      : a_(std::move(a)),
        b_(std::move(b)),
        smooth_(shaped_like(a_)),
        trial_smooth_(shaped_like(a_)),
        fault_(fault) {}

  [[nodiscard]] const Diagnosis& fault() const { return fault_; }
  [[nodiscard]] const Vector& smooth_gradient() const { return smooth_; }
  [[nodiscard]] const Vector& trial_smooth_gradient() const { return trial_smooth_; }

  /// Where the loss may be called, for entry i.
  [[nodiscard]] std::pair<T, T> domain(Index i) const {
    return Term::domain(a_.data()[i], b_.data()[i]);
  }

  /// Whether entry i is pressed against the end of its piece.
  [[nodiscard]] bool holds(const Vector& x, Index i) const {
    const auto [low, high] =
        Term::interval(x.data()[i], smooth_.data()[i], a_.data()[i], b_.data()[i]);
    return low == high;
  }

  void enter(auto& space) const {
    visit_each<T>(space.execution, a_.size(), [&](auto& /*totals*/, Index i) {
      space.position.data()[i] =
          std::clamp(space.position.data()[i], domain(i).first, domain(i).second);
    });
  }

  /// Moves the entries that lie on a bound a little way in. Returns whether there were any.
  bool step_inside(auto& space) const {
    const auto nudge = [&](auto& totals, Index i) {
      T& x = space.position.data()[i];
      const auto [low, high] = domain(i);
      if (low == high || (x != low && x != high)) return;
      const T size = std::isfinite(high - low) ? high - low : (x != 0 ? std::abs(x) : 1);
      x += (x == low ? size : -size) / 100;
      totals.sum[0] += 1;
    };
    return visit_each<T, 1>(space.execution, a_.size(), nudge).sum[0] > 0;
  }

  /// Adds the penalty to the trial's value, and reduces its gradient.
  void reduce(auto& space, T /*rate*/) {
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

  /// Holds the trial point to the piece, and zeroes the momentum, if one is given, of each entry
  /// that was stopped. Returns whether any was stopped on its way, rather than where it stood.
  bool confine(auto& space, T /*rate*/, T /*step*/, auto&... momentum) const {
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

  void serialize(auto& archive) {
    archive.expect(Term::name, a_, b_);
    archive(smooth_, trial_smooth_);
  }

 private:
  Vector a_;
  Vector b_;
  Vector smooth_;
  Vector trial_smooth_;
  Diagnosis fault_;
};

}  // namespace hamopt::detail
