#pragma once

#include "../core/numbers.hpp"
#include "pattern.hpp"

#include <cmath>
#include <vector>

namespace hamopt::detail {

/// Colours the columns of a symmetric pattern so that no row meets a colour twice. Moving all the
/// variables of one colour then gives their columns of the Hessian from one gradient.
///
/// A dense row, as of a parameter that all terms share, would need a colour for each column. So its
/// variable gets a colour of its own, and the row is known from that column, by symmetry.
class Colouring {
 public:
  Colouring() = default;

  explicit Colouring(const SymmetricMatrix& pattern) : colours_(pattern.cols(), -1) {
    std::vector<int> barred_for;
    for (int j = 0; j < pattern.cols(); ++j) {
      if (is_dense(pattern, j)) continue;
      for (const int i : rows_of(pattern, j)) {
        if (is_dense(pattern, i)) continue;
        for (const int k : rows_of(pattern, i)) {
          if (k >= j) break;
          if (colours_[k] >= 0) barred_for[colours_[k]] = j;
        }
      }
      const auto open = std::ranges::find_if(barred_for, [=](int column) { return column != j; });
      colours_[j] = static_cast<int>(open - barred_for.begin());
      if (open == barred_for.end()) barred_for.push_back(j);
    }
    count_ = static_cast<int>(barred_for.size());
    for (int& colour : colours_) {
      if (colour < 0) colour = count_++;
    }
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int operator[](Index j) const { return colours_[j]; }

  /// Whether the gradient for the colour of column j holds entry (i, j) alone.
  [[nodiscard]] static bool isolates(const SymmetricMatrix& pattern, Index i, Index j) {
    return !is_dense(pattern, i) || is_dense(pattern, j);
  }

 private:
  /// No node of a mesh has this many times the mean number of neighbours.
  static constexpr Index dense = 10;

  static bool is_dense(const SymmetricMatrix& pattern, Index j) {
    const Index entries = pattern.outerIndexPtr()[pattern.cols()];
    return std::ssize(rows_of(pattern, j)) * pattern.cols() > dense * entries;
  }

  std::vector<int> colours_;
  int count_ = 0;
};

}  // namespace hamopt::detail
