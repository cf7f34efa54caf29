#pragma once

#include "concepts.hpp"

#include <cstddef>
#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace hamopt::detail {

/// The first touch of a small page costs as much as streaming it several times, so long arrays ask
/// for huge ones. A refusal does no harm.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t page = std::size_t{2} << 20U;
  if (bytes < 2 * page) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % page;
  madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

/// Sizes an array without initialising it, so that it costs no memory until it is used.
template <Parameters Vector>
void allocate(Vector& array, Index rows, Index columns) {
  array.resize(rows, columns);
  if constexpr (Vector::MaxSizeAtCompileTime == Eigen::Dynamic) {
    prefer_huge_pages(array.data(), sizeof(typename Vector::Scalar) * array.size());
  }
}

/// Storage of the shape of `model`. Only if it is of fixed size is it set, to zero.
template <Parameters Vector>
Vector shaped_like(const Vector& model) {
  Vector result;
  allocate(result, model.rows(), model.cols());
  if constexpr (Vector::MaxSizeAtCompileTime != Eigen::Dynamic) result.setZero();
  return result;
}

template <Parameters Vector>
Vector zeros_like(const Vector& model) {
  Vector result = shaped_like(model);
  result.setZero();
  return result;
}

/// A copy by assignment: Eigen's copy constructor draws a false -Wmaybe-uninitialized from g++ 12.
template <Parameters Vector, Dense Source>
Vector owned(const Source& source) {
  Vector copy;
  // Otherwise the assignment may turn a row into a column.
  if constexpr (bool{Vector::IsRowMajor} == bool{Source::IsRowMajor}) {
    allocate(copy, source.rows(), source.cols());
  }
  copy = source;
  return copy;
}

}  // namespace hamopt::detail
