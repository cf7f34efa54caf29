#pragma once

#include "../../core/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hamopt::detail {

/// The scalar half of L-BFGS: the products of the stored pairs (s_i, y_i), oldest first, each
/// scaled to <s, y> = 1. With them, the two-loop recursion needs no vector but at its ends.
template <std::floating_point T, int Capacity>
class PairTable {
 public:
  using Row = std::array<T, Capacity + 1>;

  /// The stored pair is (s_scale d - s_overlap s_last, y_scale change - y_overlap y_last).
  struct Recipe {
    T s_scale;
    T y_scale;
    T s_overlap;
    T y_overlap;
    int dropped;  ///< How many of the oldest pairs make way.
  };

  [[nodiscard]] int size() const { return size_; }
  void clear() { size_ = 0; }
  /// `recompute` must follow.
  void resize(int size) { size_ = size; }

  /// `product(i, j)` returns <s_i, y_j> for i < j, and <s_i, g> for j = size().
  void recompute(const auto& product) {
    next_ = size_ % Capacity;
    for (int j = 0; j < size_; ++j) {
      along_[j] = product(j, size_);
      for (int i = 0; i < j; ++i) products_[j][j - 1 - i] = product(i, j);
    }
  }

  /// Moves to a new gradient without a new pair. `along[i]` is <s_i, g>, and g is in a unit that is
  /// `shrink` times that of the gradient before.
  void move(const T* along, T shrink) {
    for (int i = 0; i < size_; ++i) along_[i] = along[i] / shrink;
  }

  /// Adds the pair of a step t d that changed the slope along d by `curvature`; `along[size()]` is
  /// <d, g>. The oldest pair makes way once there are `limit`. Where a constraint has changed d and
  /// g, `across` must hold each <s_i, change>, and then <d, y_last>.
  Recipe add(const T* along, T shrink, T t, T curvature, int limit, const T* across = nullptr) {
    const int last = size_ - 1;
    const T y_scale = 1 / std::sqrt(t * curvature);
    Recipe recipe{t * y_scale, y_scale, 0, 0, size_ == limit ? 1 : 0};
    Row column;
    for (int i = 0; i < size_; ++i) {
      column[i] = (across != nullptr ? across[i] : along[i] - along_[i]) * y_scale;
    }
    T newest = recipe.s_scale * along[size_];

    // On a quadratic, <s, y_last> = <s_last, y>. Where that nearly holds, making the pair conjugate
    // to the last one gives the iterates of an exact line search, for no further evaluation.
    if (size_ > 0) {
      // Unconstrained, <d, y_last> = -<g, s_last>, since H y_last = s_last.
      const T a = recipe.s_scale * (across != nullptr ? across[size_] : -along_[last]);
      const T b = column[last];
      const T rest = 1 - a * b;
      const bool quadratic = std::abs(a - b) < T(0.1);
      // Where the curvature changes, old pairs only cost time.
      if (!quadratic && size_ >= always_kept) recipe.dropped = minimum(size_ + 1 - always_kept, 4);
      if (rest < 1 && rest > T(1e-3) && quadratic) {
        const T norm = 1 / std::sqrt(rest);
        recipe = {recipe.s_scale * norm, y_scale * norm, a * norm, b * norm, recipe.dropped};
        for (int i = 0; i < last; ++i) column[i] = (column[i] - b * product(i, last)) * norm;
        column[last] = 0;
        newest = (newest - a * along[last]) * norm;
      }
    }

    for (int i = 0; i < size_; ++i) products_[next_][size_ - 1 - i] = column[i];
    size_ -= recipe.dropped;
    move(along + recipe.dropped, shrink);
    along_[size_++] = newest / shrink;
    next_ = (next_ + 1) % Capacity;
    return recipe;
  }

  /// The first loop: q = g - the sum of alpha_i y_i.
  void first_loop(Row& alpha) const {
    for (int i = 0; i < size_; ++i) alpha[i] = along_[i];
    for (int j = size_ - 1; j > 0; --j) {
      const T* products = row(j);
      for (int i = 0; i < j; ++i) alpha[i] -= alpha[j] * products[j - 1 - i];
    }
  }

  /// The second loop. Given <y_i, r> for r = H0 q, it turns alpha into the c of H g = r + sum c_i
  /// s_i.
  void second_loop(Row& alpha, const T* across, T scale) const {
    for (int j = 0; j < size_; ++j) {
      const T* products = row(j);
      T beta = scale * across[j];
      for (int i = 0; i < j; ++i) beta += alpha[i] * products[j - 1 - i];
      alpha[j] -= beta;
    }
  }

  void serialize(auto& archive) { archive(products_, along_, next_); }

 private:
  static constexpr int always_kept = 8;

  /// <s_i, y_j> for i = j - 1, j - 2, ...
  [[nodiscard]] const T* row(int j) const {
    const int slot = next_ - size_ + j;
    return products_[slot < 0 ? slot + Capacity : slot].data();
  }
  [[nodiscard]] T product(int i, int j) const { return row(j)[j - 1 - i]; }

  std::array<Row, Capacity> products_{};
  Row along_{};  // <s_i, g>.
  int size_ = 0;
  int next_ = 0;
};

}  // namespace hamopt::detail
