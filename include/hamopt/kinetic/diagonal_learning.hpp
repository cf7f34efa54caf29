#pragma once

#include "../core/numbers.hpp"
#include "../execution/pack.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Learns a diagonal inverse mass D from steps s and changes of gradient y, scaled to <s, y> = 1.
/// With A and B fading sums of s^2 and y^2, D = sqrt(A / B) makes s and D y most nearly parallel.
/// A gate keeps D out of use unless it predicts new pairs much better than a scalar does.
template <std::floating_point T>
class DiagonalLearning {
 public:
  /// D is not used before it has seen `probation` pairs.
  explicit DiagonalLearning(int probation = 0) : probation_(probation) {}

  /// What the kernel sums: |s|^2, |y|^2, and, with the D from before, <s, s / D> and <y, D y>; then
  /// <y, D y> with the new D.
  static constexpr int sums = 5;

  /// The update of (A, B, D) by one pair, for arrays of type H.
  template <std::floating_point H>
  [[nodiscard]] auto kernel() const {
    // The memory lengthens with the run.
    const H keep = H(std::clamp(1 - 4 / double(pairs_ + 1), 0.9, 0.99));
    // With this share of the old D in both sums, an entry that tells nothing leaves D alone.
    const H inertia = epsilon<H> * epsilon<H> * epsilon<H> / 1024;
    return [=](auto& totals, auto& a, auto& b, auto& d, const auto& s, const auto& y) {
      const auto inverse = 1 / d;
      const auto s2 = s * s;
      const auto y2 = y * y;
      totals.sum[0] += s2;
      totals.sum[1] += y2;
      totals.sum[2] += s2 * inverse;
      totals.sum[3] += y2 * d;
      a = keep * a + (s2 + inertia * d);
      b = keep * b + (y2 + inertia * inverse);
      d = simd::sqrt(a / b);
      totals.sum[4] += y2 * d;
    };
  }

  /// Scores the pair: the gain is the logarithm of how much D raised the squared cosine of s and y.
  void score(const auto& sum) {
    const T gain = std::log(T(sum[0]) / T(sum[2]) * (T(sum[1]) / T(sum[3])));
    if (pairs_++ > 0) score_ = T(0.8) * score_ + (gain > -20 ? minimum(gain, T(20)) : T(-20));
  }

  /// Whether to learn from the next pair. While the diagonal shows no promise, one in four will do.
  bool wants_pair() { return pairs_ < 8 || score_ > 1 || ++skipped_ % 4 == 0; }

  [[nodiscard]] bool is_trusted() const { return score_ > 4 && pairs_ > probation_; }

  void reset() { *this = DiagonalLearning(probation_); }

  /// With the arrays A, B and D, if they have been written.
  void serialize(auto& archive, auto&& a, auto&& b, auto&& d, bool written = true) {
    archive.array("step squares", a, written);
    archive.array("change squares", b, written);
    archive.array("diagonal", d, written);
    archive.state("diagonal score", score_);
    archive.state("diagonal pairs", pairs_);
    archive.state("diagonal skips", skipped_);
  }

 private:
  int probation_;
  T score_ = 0;
  std::int64_t pairs_ = 0;
  std::int64_t skipped_ = 0;
};

}  // namespace hamopt::detail
