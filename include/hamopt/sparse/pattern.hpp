#pragma once

#include "../core/concepts.hpp"

#include <Eigen/SparseCore>

#include <algorithm>
#include <span>
#include <vector>

namespace hamopt::detail {

/// Both triangles and the diagonal of a symmetric matrix, by sorted columns.
using SymmetricMatrix = Eigen::SparseMatrix<double>;

template <class M>
concept Sparse = std::derived_from<M, Eigen::SparseMatrixBase<M>>;

/// The rows of the entries in column j.
inline std::span<const int> rows_of(const SymmetricMatrix& matrix, Index j) {
  return {matrix.innerIndexPtr() + matrix.outerIndexPtr()[j],
          matrix.innerIndexPtr() + matrix.outerIndexPtr()[j + 1]};
}

inline std::span<double> values_of(SymmetricMatrix& matrix) {
  return {matrix.valuePtr(), static_cast<std::size_t>(matrix.nonZeros())};
}

/// Calls `visit(row, column, position)` for each stored entry, in order.
void for_each_entry(const SymmetricMatrix& matrix, const auto& visit) {
  int position = 0;
  for (int j = 0; j < matrix.cols(); ++j) {
    for (const int i : rows_of(matrix, j)) visit(i, j, position++);
  }
}

/// Zeros wherever the matrix or its transpose stores an entry, and on the diagonal. It is empty if
/// the matrix is not square.
inline SymmetricMatrix symmetric_pattern(const SymmetricMatrix& matrix) {
  if (matrix.rows() != matrix.cols()) return {};
  SymmetricMatrix identity(matrix.rows(), matrix.cols());
  identity.setIdentity();
  const SymmetricMatrix transposed = matrix.transpose();
  SymmetricMatrix pattern = matrix + transposed + identity;
  std::ranges::fill(values_of(pattern), 0);
  return pattern;
}

/// Copies those entries of `given` that lie in the pattern of `matrix`, and zeroes the rest.
template <class Scalar, int Options, class StorageIndex>
void copy_into_pattern(const Eigen::SparseMatrix<Scalar, Options, StorageIndex>& given,
                       SymmetricMatrix& matrix) {
  using Entry = typename Eigen::SparseMatrix<Scalar, Options, StorageIndex>::InnerIterator;
  double* value = matrix.valuePtr();
  for (Index j = 0; j < matrix.cols(); ++j) {
    Entry entry(given, j);
    for (const int i : rows_of(matrix, j)) {
      while (entry && entry.index() < i) ++entry;
      *value++ = entry && entry.index() == i ? static_cast<double>(entry.value()) : 0;
    }
  }
}

/// Gives entries (i, j) and (j, i) their mean. A zero stands for one that is not known.
inline void symmetrise(SymmetricMatrix& matrix) {
  std::vector<int> next(matrix.outerIndexPtr(), matrix.outerIndexPtr() + matrix.cols());
  double* values = matrix.valuePtr();
  for_each_entry(matrix, [&](int i, int j, int position) {
    if (i <= j) return;
    double& a = values[position];
    double& b = values[next[i]++];
    a = b = a == 0 || b == 0 ? a + b : (a + b) / 2;
  });
}

}  // namespace hamopt::detail
