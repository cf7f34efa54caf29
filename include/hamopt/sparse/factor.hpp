#pragma once

#include "../core/numbers.hpp"
#include "pattern.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>

#include <memory>
#include <new>
#include <numeric>
#include <vector>

namespace hamopt {

/// A solver with Eigen's interface, for symmetric positive definite matrices.
template <class S>
concept SparseSolver = requires(S solver, const typename S::MatrixType& matrix,
                                const Eigen::VectorX<typename S::Scalar>& b) {
  solver.analyzePattern(matrix);
  solver.factorize(matrix);
  solver.solve(b);
  { solver.info() } -> std::same_as<Eigen::ComputationInfo>;
};

template <SparseSolver Solver>
struct FactorWith {};
/// Names the solver: `HessianKinetic(pattern, factor_with<Eigen::CholmodSupernodalLLT<Matrix>>)`.
template <SparseSolver Solver>
inline constexpr FactorWith<Solver> factor_with;

namespace detail {

/// It is given a matrix that is already ordered.
using DefaultSolver =
    Eigen::SimplicialLLT<SymmetricMatrix, Eigen::Upper, Eigen::NaturalOrdering<int>>;

template <class Solver>
concept IsIterative = requires(const Solver& solver) {
  solver.iterations();
};

/// Runs `work`, and returns whether it had the memory that it needed.
bool fits_in_memory(const auto& work) {
#if defined(__cpp_exceptions)
  try {
    work();
  } catch (const std::bad_alloc&) {
    return false;
  }
#else
  work();
#endif
  return true;
}

/// An order of the variables that keeps a Cholesky factor sparse, and what that factor then costs.
struct Elimination {
  /// A factor with more entries than this, 3 GB of them, is refused.
  static constexpr double most_entries = 2.5e8;

  /// An iterative solver needs no order, and has no factor but the matrix.
  Elimination(const SymmetricMatrix& pattern, bool is_iterative) : ordered(pattern) {
    std::iota(values_of(ordered).begin(), values_of(ordered).end(), 0.0);
    order.setIdentity(pattern.cols());
    entries = operations = static_cast<double>(pattern.nonZeros());
    if (is_iterative) return;
    Eigen::AMDOrdering<int>()(pattern.selfadjointView<Eigen::Lower>(), order);
    ordered = SymmetricMatrix(order.transpose() * ordered * order);
    count_factor();
  }

  [[nodiscard]] bool is_too_large() const { return entries > most_entries; }

  Eigen::PermutationMatrix<Eigen::Dynamic> order;  ///< The variable that comes k-th.
  SymmetricMatrix ordered;  ///< For each entry, its position in the matrix as it was given.
  double entries = 0;       ///< Those of the factor.
  double operations = 0;    ///< The sum of the squares of its columns' lengths.

 private:
  /// Row k of the factor holds the paths from the entries of row k up the elimination tree.
  void count_factor() {
    const auto size = static_cast<int>(ordered.cols());
    std::vector<int> parent(size, -1);
    std::vector<int> last_row(size);
    std::vector<int> length(size, 1);
    entries = operations = size;
    for (int k = 0; k < size && !is_too_large(); ++k) {
      last_row[k] = k;
      for (int i : rows_of(ordered, k)) {
        for (; i < k && last_row[i] != k; i = parent[i]) {
          if (parent[i] < 0) parent[i] = k;
          last_row[i] = k;
          operations += 2 * length[i]++ + 1;
          ++entries;
        }
      }
    }
  }
};

/// The factor of a sparse symmetric matrix whose pattern stays the same. Copies share it until one
/// of them changes it, since Eigen's solvers cannot be copied.
template <SparseSolver Solver>
class SparseFactor {
  using Scalar = typename Solver::Scalar;

 public:
  enum class Outcome { factored, not_positive_definite, too_large };

  /// Returns nothing if the factor would be too large.
  const Elimination* analyse(const SymmetricMatrix& pattern) {
    const auto order = [&] {
      elimination_ = std::make_shared<Elimination>(pattern, IsIterative<Solver>);
    };
    if (!elimination_ && !fits_in_memory(order)) return nullptr;
    return elimination_->is_too_large() ? nullptr : elimination_.get();
  }

  /// Factors the matrix with `diagonal(j, entry)` in place of each entry of its diagonal.
  Outcome factorize(const SymmetricMatrix& matrix, const auto& diagonal) {
    if (analyse(matrix) == nullptr) return Outcome::too_large;
    const auto factor = [&] {
      if (numeric_.use_count() != 1) numeric_ = std::make_shared<Numeric>(elimination_->ordered);
      const double* source = elimination_->ordered.valuePtr();
      for_each_entry(elimination_->ordered, [&](int i, int j, int position) {
        const double entry = matrix.valuePtr()[static_cast<Index>(source[position])];
        numeric_->matrix.valuePtr()[position] =
            static_cast<Scalar>(i == j ? diagonal(elimination_->order.indices()[j], entry) : entry);
      });
      numeric_->solver.factorize(numeric_->matrix);
    };
    if (!fits_in_memory(factor)) return Outcome::too_large;
    return numeric_->is_positive_definite() ? Outcome::factored : Outcome::not_positive_definite;
  }

  /// Writes inverse(M) p, in storage order, and returns <p, inverse(M) p> / 2.
  template <Parameters Vector, class T = typename Vector::Scalar>
  T solve(const Vector& p, Vector& velocity) {
    const auto& order = elimination_->order.indices();
    right_side_.resize(p.size());
    for (Index k = 0; k < p.size(); ++k) right_side_[k] = static_cast<Scalar>(p.data()[order[k]]);
    solution_ = numeric_->solver.solve(right_side_);
    velocity.resizeLike(p);
    for (Index k = 0; k < p.size(); ++k) velocity.data()[order[k]] = static_cast<T>(solution_[k]);
    return static_cast<T>(right_side_.dot(solution_) / 2);
  }

 private:
  struct Numeric {
    explicit Numeric(const SymmetricMatrix& pattern) : matrix(pattern.cast<Scalar>()) {
      // A matrix that is not positive definite is expected, so CHOLMOD need not report one.
      if constexpr (requires { solver.cholmod().print; }) solver.cholmod().print = 0;
      solver.analyzePattern(matrix);
    }

    [[nodiscard]] bool is_positive_definite() const {
      if (solver.info() != Eigen::Success) return false;
      if constexpr (requires { solver.vectorD(); }) return (solver.vectorD().array() > 0).all();
      return true;
    }

    typename Solver::MatrixType matrix;  // An iterative solver refers to it.
    Solver solver;
  };

  std::shared_ptr<const Elimination> elimination_;
  std::shared_ptr<Numeric> numeric_;
  Eigen::VectorX<Scalar> right_side_;
  Eigen::VectorX<Scalar> solution_;
};

}  // namespace detail
}  // namespace hamopt
