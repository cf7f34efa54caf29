#pragma once

#include "concepts.hpp"
#include "numbers.hpp"

#include <cmath>

namespace hamopt::detail {

template <Parameters Vector>
struct Sample {
  typename Vector::Scalar value;
  Vector gradient;
};

/// One call of a loss, for code that may allocate. The gradient is NaN where it was left unwritten,
/// and throughout if it was resized or the value is not finite.
template <Parameters Vector, Loss<Vector> F>
Sample<Vector> sample(F& loss, const Vector& x) {
  using T = typename Vector::Scalar;
  Sample<Vector> result{0, Vector::Constant(x.rows(), x.cols(), not_a_number<T>)};
  result.value = static_cast<T>(loss(x, result.gradient));
  if (!std::isfinite(result.value) || !same_shape(result.gradient, x)) {
    result.gradient.setConstant(x.rows(), x.cols(), not_a_number<T>);
  }
  return result;
}

/// The sum of a_i b_i, for any shape.
template <Dense A, Dense B>
auto inner(const A& a, const B& b) {
  return (a.array() * b.array()).sum();
}

}  // namespace hamopt::detail
