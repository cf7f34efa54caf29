#pragma once

#include "concepts.hpp"
#include "numbers.hpp"
#include "storage.hpp"

#include <cmath>

namespace hamopt::detail {

template <Parameters Vector>
struct Sample {
  typename Vector::Scalar value;
  Vector gradient;
};

/// One call of a loss. The gradient is NaN throughout if it was resized or the value is not finite.
template <Parameters Vector, Loss<Vector> F>
void sample_into(Sample<Vector>& result, F& loss, const Vector& x) {
  using T = typename Vector::Scalar;
  result.value = static_cast<T>(loss(x, result.gradient));
  if (!std::isfinite(result.value) || !same_shape(result.gradient, x)) {
    result.gradient.setConstant(x.rows(), x.cols(), not_a_number<T>);
  }
}

/// A sample whose gradient is NaN, so that an entry left unwritten shows.
template <Parameters Vector>
Sample<Vector> blank_sample(const Vector& x) {
  return {0, owned<Vector>(
                 Vector::Constant(x.rows(), x.cols(), not_a_number<typename Vector::Scalar>))};
}

/// For code that may allocate.
template <Parameters Vector, Loss<Vector> F>
Sample<Vector> sample(F& loss, const Vector& x) {
  Sample<Vector> result = blank_sample(x);
  sample_into(result, loss, x);
  return result;
}

/// Gives the gradient of a function at any expression, in storage that it reuses.
template <Parameters Vector, Loss<Vector> F>
class Gradients {
 public:
  Gradients(F& function, const Vector& model)
      : function_(function), point_(shaped_like(model)), sample_(blank_sample(model)) {}

  const Vector& operator()(const Dense auto& at) {
    point_ = at;
    sample_into(sample_, function_, point_);
    return sample_.gradient;
  }

 private:
  F& function_;
  Vector point_;
  Sample<Vector> sample_;
};

/// The sum of a_i b_i, for any shape.
template <Dense A, Dense B>
auto inner(const A& a, const B& b) {
  return (a.array() * b.array()).sum();
}

}  // namespace hamopt::detail
