#pragma once

#include "../../core/concepts.hpp"
#include "../../core/storage.hpp"
#include "../../execution/pack.hpp"

#include <algorithm>
#include <array>

namespace hamopt::detail {

/// The long columns of L-BFGS, of type H and padded to whole packs: a work vector, three
/// for the learned diagonal, and a ring of pairs (s, y).
template <std::floating_point H, int FixedSize, int Capacity>
class SecantStore {
 public:
  /// A column, in the shape that `sweep` takes.
  struct Span {
    using Scalar = H;
    static constexpr int MaxSizeAtCompileTime = Eigen::Dynamic;
    H* data() { return at; }
    [[nodiscard]] const H* data() const { return at; }
    [[nodiscard]] Index size() const { return length; }
    H* at;
    Index length;
  };

  static constexpr Index padded(Index size) {
    return (size + simd::lanes<H> - 1) / simd::lanes<H> * simd::lanes<H>;
  }

  SecantStore(Index size, int pairs) : limit_(pairs) {
    allocate(columns, padded(size), is_fixed ? fixed_columns : first_pair + 2 * (pairs + 1));
    for (Index j = 0; j < columns.cols(); ++j) {
      std::fill(column(j) + size, column(j) + rows(), H(column(j) == diagonal() ? 1 : 0));
    }
  }

  [[nodiscard]] Index rows() const { return columns.rows(); }
  /// The most pairs that it holds.
  [[nodiscard]] int limit() const { return limit_; }
  Span span(H* start) const { return {start, rows()}; }

  H* work() { return column(0); }
  /// The sums A and B, and the diagonal D, of DiagonalLearning.
  H* a() { return column(1); }
  H* b() { return column(2); }
  H* diagonal() { return column(3); }

  /// Pair i, oldest first. The slot after the newest holds the step under way.
  H* s(int i) {
    return column(first_pair + 2 * (oldest + i > limit_ ? oldest + i - limit_ - 1 : oldest + i));
  }
  H* y(int i) { return s(i) + rows(); }
  void drop_oldest() { oldest = oldest == limit_ ? 0 : oldest + 1; }

  enum Side { steps, changes };
  /// The s or the y of pairs 0 to `last`.
  std::array<const H*, Capacity + 1> all(Side side, int last) {
    std::array<const H*, Capacity + 1> result;
    for (int i = 0; i <= last; ++i) result[i] = side == steps ? s(i) : y(i);
    return result;
  }

 private:
  static constexpr int first_pair = 4;
  static constexpr bool is_fixed = FixedSize != Eigen::Dynamic;
  static constexpr int fixed_rows = is_fixed ? int{padded(FixedSize)} : Eigen::Dynamic;
  static constexpr int fixed_columns = is_fixed ? first_pair + 2 * (Capacity + 1) : Eigen::Dynamic;

  H* column(Index j) { return columns.data() + j * rows(); }

  int limit_;

 public:
  Eigen::Matrix<H, fixed_rows, fixed_columns> columns;
  int oldest = 0;
};

}  // namespace hamopt::detail
