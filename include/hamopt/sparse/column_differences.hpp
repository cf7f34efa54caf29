#pragma once

#include "../execution/algebra.hpp"
#include "colouring.hpp"

#include <cmath>
#include <vector>

namespace hamopt::detail {

/// Measures a sparse Hessian at the position by forward differences of the gradient, with one
/// trial point for each colour.
template <class Space>
class ColumnDifferences {
  using T = typename Space::Scalar;

 public:
  [[nodiscard]] bool is_under_way() const { return colour_ >= 0; }

  /// How many trial points a Hessian takes.
  int colours(const SymmetricMatrix& pattern) {
    if (colouring_.count() == 0) colouring_ = Colouring(pattern);
    return colouring_.count();
  }

  void begin(const SymmetricMatrix& pattern) {
    colours(pattern);
    entries_.assign(pattern.nonZeros(), 0);
    colour_ = 0;
  }
  void abandon() { colour_ = -1; }

  /// Each variable moves downhill, which is inwards from any bound.
  void propose(Space& space) const {
    const T share = std::pow(epsilon<T>, space.uses_differences ? T(0.25) : T(0.5));
    const T typical = norm(space.execution, space.position) / std::sqrt(T(space.size));
    visit_each<T>(space.execution, space.size, [&](auto& /*totals*/, Index j) {
      T& x = space.trial.data()[j] = space.position.data()[j];
      if (colouring_[j] != colour_) return;
      const T size = maximum(std::abs(x), typical);
      x -= std::copysign(share * (size > 0 ? size : 1), space.gradient.data()[j]);
    });
  }

  /// Takes the gradient at the trial point. After the last colour it fills the matrix, and returns
  /// true. What could not be measured, at a bound or the edge of the domain, is zero.
  bool absorb(const Space& space, SymmetricMatrix& matrix) {
    const auto read_columns = [&](const auto& change_of, const auto&... arrays) {
      visit_each<T>(space.execution, space.size, [&](auto& /*totals*/, Index j) {
        if (colouring_[j] != colour_) return;
        const T move = space.trial.data()[j] - space.position.data()[j];
        double* entry = entries_.data() + matrix.outerIndexPtr()[j];
        for (const int i : rows_of(matrix, j)) {
          const T slope = change_of(space.trial_gradient.data()[i], arrays.data()[i]...) / move;
          *entry++ = std::isfinite(slope) && Colouring::isolates(matrix, i, j) ? double(slope) : 0;
        }
      });
    };
    if (std::isfinite(space.trial_value)) space.geometry.with_gradient_change(space, read_columns);
    if (++colour_ < colouring_.count()) return false;
    std::ranges::copy(entries_, matrix.valuePtr());
    abandon();
    return true;
  }

  /// Without its continuation, a measurement is given up.
  void serialize(auto& archive, const SymmetricMatrix& pattern) {
    if (archive.restores()) abandon();
    archive.continuation("colour", colour_);
    if (!archive.holds("measured columns", is_under_way())) return;
    colours(pattern);
    entries_.resize(pattern.nonZeros());
    archive.continuation_array("measured columns", entries_, true);
  }

 private:
  Colouring colouring_;
  std::vector<double> entries_;
  int colour_ = -1;
};

}  // namespace hamopt::detail
