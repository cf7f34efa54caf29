#pragma once

#include <Eigen/Core>

#include <concepts>
#include <type_traits>

namespace hamopt {

using Eigen::Index;

namespace detail {
template <class Derived>
void takes_dense(const Eigen::DenseBase<Derived>&);
}

/// Any dense Eigen expression of float, double or long double.
template <class T>
concept Dense = std::floating_point<typename T::Scalar> && requires(const T& expression) {
  detail::takes_dense(expression);
};

/// A dense Eigen type that owns its coefficients.
template <class T>
concept Parameters = Dense<T> && std::derived_from<T, Eigen::PlainObjectBase<T>>;

/// `loss(x, gradient)` returns f(x) and writes its gradient, which arrives sized.
template <class F, class Vector>
concept Loss = std::is_invocable_r_v<typename Vector::Scalar, F&, const Vector&, Vector&>;

/// `k(p, velocity)` returns k(p) and writes its gradient: the shape of a loss.
template <class K, class Vector>
concept Kinetic = Loss<K, Vector> && std::copy_constructible<K>;

namespace detail {

template <class Start>
struct Plain {
  // A block of a fixed-size matrix carries that size as a maximum, which no loss expects.
  template <template <class, int, int, int, int, int> class Kind>
  using Like = Kind<typename Start::Scalar, Start::RowsAtCompileTime, Start::ColsAtCompileTime,
                    Start::PlainObject::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor,
                    Start::RowsAtCompileTime, Start::ColsAtCompileTime>;
  using Type = std::conditional_t<
      std::is_same_v<typename Eigen::internal::traits<Start>::XprKind, Eigen::ArrayXpr>,
      Like<Eigen::Array>, Like<Eigen::Matrix>>;
};

template <Parameters Start>
struct Plain<Start> {
  using Type = Start;
};

template <class A, class B>
bool same_shape(const A& a, const B& b) {
  // Eigen assigns a row to a column only where both are vectors by type.
  if constexpr (A::IsVectorAtCompileTime && B::IsVectorAtCompileTime) return a.size() == b.size();
  return a.rows() == b.rows() && a.cols() == b.cols();
}

}  // namespace detail

/// The type in which an optimizer keeps a start of type `Start`.
template <Dense Start>
using PlainOf = typename detail::Plain<Start>::Type;

}  // namespace hamopt
