#pragma once

#include "../core/numbers.hpp"
#include "../core/pseudorandom.hpp"
#include "../core/storage.hpp"
#include "sweep.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// The largest |a_i|; NaN if an entry is not finite.
template <class Execution, class Vector>
HAMOPT_NOINLINE auto max_norm(const Execution& execution, const Vector& a) {
  const auto kernel = [](auto& totals, const auto& entry) {
    totals.sum[0] += entry * 0;
    totals.max[0] = maximum(totals.max[0], simd::abs(entry));
  };
  const auto totals = sweep<1, 1>(execution, kernel, a);
  return totals.max[0] + totals.sum[0];
}

/// |a| / largest_entry, where largest_entry is the largest |a_i|.
template <class Execution, class Vector, class T>
HAMOPT_NOINLINE T scaled_norm(const Execution& execution, const Vector& a, T largest_entry) {
  const auto add = [&](auto& totals, Index i) {
    const T ratio = a.data()[i] / largest_entry;
    totals.sum[0] += ratio * ratio;
  };
  return std::sqrt(visit_each<T, 1>(execution, a.size(), add).sum[0]);
}

/// Whether a sum of squares has lost nothing to overflow or underflow.
template <class T>
bool is_well_scaled(T squares) {
  return squares > smallest<T> / epsilon<T> && squares < largest<T>;
}

/// |a|, given the plain sum of its squares, which is redone with scaling where it left the range.
/// The result is finite exactly when all entries are.
template <class Execution, class Vector, class T>
T norm_from(const Execution& execution, const Vector& a, T squares) {
  if (is_well_scaled(squares)) [[likely]] {
    return std::sqrt(squares);
  }
  const T largest_entry = max_norm(execution, a);
  if (!(largest_entry > 0)) return largest_entry;
  return minimum(largest_entry * scaled_norm(execution, a, largest_entry), largest<T>);
}

template <class Execution, class Vector>
auto norm(const Execution& execution, const Vector& a) {
  const auto kernel = [](auto& totals, const auto& entry) { totals.sum[0] += entry * entry; };
  return norm_from(execution, a, sweep<1>(execution, kernel, a).sum[0]);
}

/// The norm of any expression, for code that may allocate.
template <Dense Expression>
auto length_of(const Expression& a) {
  return norm(Serial{}, a.eval());
}

template <class Execution, class Vector>
auto dot(const Execution& execution, const Vector& a, const Vector& b) {
  const auto kernel = [](auto& totals, const auto& u, const auto& v) { totals.sum[0] += u * v; };
  return sweep<1>(execution, kernel, a, b).sum[0];
}

/// The largest |a_i - b_i|.
template <class Execution, class Vector>
HAMOPT_NOINLINE auto max_distance(const Execution& execution, const Vector& a, const Vector& b) {
  const auto kernel = [](auto& totals, const auto& u, const auto& v) {
    totals.max[0] = maximum(totals.max[0], simd::abs(u - v));
  };
  return sweep<0, 1>(execution, kernel, a, b).max[0];
}

/// out = s a + t b, where `out` may be `a` or `b`. Returns the sum of its squares.
template <class Execution, class Vector, class T = typename Vector::Scalar>
T axpby(const Execution& execution, Vector& out, std::type_identity_t<T> s, const Vector& a,
        std::type_identity_t<T> t, const Vector& b) {
  const auto kernel = [=](auto& totals, auto& result, const auto& u, const auto& v) {
    result = s * u + t * v;
    totals.sum[0] += result * result;
  };
  return sweep<1>(execution, kernel, out, a, b).sum[0];
}

/// out = factor a, where `out` may be `a`.
template <class Execution, class Vector>
void scale(const Execution& execution, Vector& out, typename Vector::Scalar factor,
           const Vector& a) {
  const auto kernel = [=](auto& result, const auto& entry) { result = factor * entry; };
  sweep(execution, kernel, out, a);
}

template <class Execution, class Vector>
void fill(const Execution& execution, Vector& out, typename Vector::Scalar value) {
  const auto kernel = [=](auto& entry) { entry = value; };
  sweep(execution, kernel, out);
}

template <class Execution, class Vector>
void copy(const Execution& execution, Vector& out, const Vector& a) {
  const auto kernel = [](auto& result, const auto& entry) { result = entry; };
  sweep(execution, kernel, out, a);
}

/// A whole number below 2^52 that tells arrays apart, as far as doubles do.
template <class Vector>
double fingerprint(const Vector& a) {
  std::uint64_t hash = mixed(a.size());
  for (Index i = 0; i < a.size(); ++i) {
    // Adding zero gives both zeros the same sign.
    hash += mixed(std::bit_cast<std::uint64_t>(static_cast<double>(a.data()[i]) + 0.0) ^ mixed(i));
  }
  return static_cast<double>(hash >> 12U);
}

/// The first entry that is not finite, or -1.
template <class Vector>
Index first_non_finite(const Vector& a) {
  for (Index i = 0; i < a.size(); ++i) {
    if (!std::isfinite(a.data()[i])) return i;
  }
  return -1;
}

}  // namespace hamopt::detail
