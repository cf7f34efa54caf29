#pragma once

#include "../core/concepts.hpp"

#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

namespace hamopt {

/// The Eigen type of the kind and shape of `Vector`, with entries of type `Number`.
template <Parameters Vector, class Number>
using WithScalar =
    typename std::decay_t<decltype(std::declval<Vector>().template cast<Number>())>::PlainObject;

/// `loss(x, rest...)` takes an x made of `Number`s, and returns one.
template <class F, class Vector, class Number, class... Rest>
concept LossOver = requires(const F& loss, const WithScalar<Vector, Number>& x, Rest... rest) {
  static_cast<Number>(loss(x, rest...));
};

/// A loss that takes its gradient from `Mode`, which runs `F` on a number type of its own.
template <class Mode, std::move_constructible F>
class Differentiated {
  template <class Vector>
  using Number = typename Mode::template Number<typename Vector::Scalar>;
  using Batch = std::span<const Index>;

 public:
  Differentiated(Mode mode, F loss) : mode_(mode), loss_(std::move(loss)) {}

  template <Parameters Vector>
  requires LossOver<F, Vector, Number<Vector>>
  typename Vector::Scalar operator()(const Vector& x, Vector& gradient) const {
    return mode_.differentiate(loss_, x, gradient);
  }

  template <Parameters Vector>
  requires LossOver<F, Vector, Number<Vector>, Batch>
  typename Vector::Scalar operator()(const Vector& x, Batch batch, Vector& gradient) const {
    return mode_.differentiate([&](const auto& at) { return loss_(at, batch); }, x, gradient);
  }

 private:
  Mode mode_;
  F loss_;
};

}  // namespace hamopt
