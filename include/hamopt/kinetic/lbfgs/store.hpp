#pragma once

#include "../../core/concepts.hpp"
#include "../../core/storage.hpp"
#include "../../execution/pack.hpp"

#include <algorithm>
#include <array>

namespace hamopt::detail {

/// The long columns of L-BFGS, of type H: a work vector, three for the learned diagonal, and a ring
/// of pairs (s, y). Each is padded for the widest pack, so the layout is the same in every build.
template <std::floating_point H, int FixedSize, int Capacity>
class PairStore {
 public:
  /// A column, in the shape that `sweep` takes.
  struct Span {
    using Scalar = H;
    H* data() { return at; }
    [[nodiscard]] const H* data() const { return at; }
    [[nodiscard]] Index size() const { return length; }
    H* at;
    Index length;
  };

  /// The length of the packs that cover `size` entries.
  static constexpr Index padded(Index size) { return round_up(size, simd::lanes<H>); }

  PairStore(Index size, int pairs) : limit_(pairs) {
    allocate(columns_, stride_for(size), is_fixed ? fixed_columns : columns_for(pairs));
    for (Index j = 0; j < columns_.cols(); ++j) {
      std::fill(column(j) + size, column(j + 1), H(column(j) == diagonal() ? 1 : 0));
    }
  }

  /// The most pairs that it holds.
  [[nodiscard]] int limit() const { return limit_; }

  H* work() { return column(0); }
  /// The sums A and B, and the diagonal D, of DiagonalLearning.
  H* a() { return column(1); }
  H* b() { return column(2); }
  H* diagonal() { return column(3); }

  /// Pair i, oldest first. The slot after the newest holds the step under way.
  H* s(int i) {
    const int slot = oldest_ + i;
    return column(first_pair + 2 * (slot > limit_ ? slot - limit_ - 1 : slot));
  }
  H* y(int i) { return s(i) + columns_.rows(); }
  void drop_oldest() { oldest_ = oldest_ == limit_ ? 0 : oldest_ + 1; }

  enum Side { steps, changes };
  /// The s or the y of pairs 0 to `last`.
  std::array<const H*, Capacity + 1> all(Side side, int last) {
    std::array<const H*, Capacity + 1> result;
    for (int i = 0; i <= last; ++i) result[i] = side == steps ? s(i) : y(i);
    return result;
  }

 private:
  static constexpr int first_pair = 4;
  static constexpr Index round_up(Index size, Index unit) {
    return (size + unit - 1) / unit * unit;
  }
  static constexpr Index stride_for(Index size) {
    return round_up(size, simd::widest_pack_bytes / sizeof(H));
  }
  static constexpr int columns_for(int pairs) { return first_pair + 2 * (pairs + 1); }

  static constexpr bool is_fixed = FixedSize != Eigen::Dynamic;
  static constexpr int fixed_rows = is_fixed ? int{stride_for(FixedSize)} : Eigen::Dynamic;
  static constexpr int fixed_columns = is_fixed ? columns_for(Capacity) : Eigen::Dynamic;

  H* column(Index j) { return columns_.data() + j * columns_.rows(); }

  // The alignment that Eigen gives a fixed size depends on the flags.
  alignas(16) Eigen::Matrix<H, fixed_rows, fixed_columns, is_fixed ? Eigen::DontAlign : 0> columns_;
  int limit_;
  int oldest_ = 0;
};

}  // namespace hamopt::detail
