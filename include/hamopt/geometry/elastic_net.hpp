#pragma once

#include "separable.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace hamopt {
namespace detail {

struct ElasticNetTerm {
  static constexpr std::string_view name = "ElasticNet";
  static constexpr std::array array_names = {"l1 weights", "l2 weights"};

  template <std::floating_point T>
  static auto bounds(T /*l1*/, T /*l2*/) {
    return std::pair(-infinity<T>, infinity<T>);
  }
  static auto penalty(auto x, auto l1, auto l2) { return l1 * simd::abs(x) + l2 * x * x / 2; }
  static auto smooth(auto x, auto g, auto /*l1*/, auto l2) { return g + l2 * x; }
  static auto reduce(auto x, auto g, auto l1, auto /*l2*/) {
    return g + simd::select(x == 0, minimum(l1, maximum(-l1, -g)), simd::with_sign(l1, x));
  }
  /// A variable keeps its sign or stops at zero; from zero it may only go downhill.
  static auto interval(auto x, auto g, auto l1, auto l2) {
    const decltype(x) unbounded = infinity<float>;
    const auto side = simd::select(x == 0, -reduce(x, g, l1, l2), x);
    return std::pair(simd::select(side < 0 || l1 == 0, -unbounded, 0),
                     simd::select(side > 0 || l1 == 0, unbounded, 0));
  }
};

}  // namespace detail

/// Adds l1 |x|_1 + l2 |x|^2 / 2 to the loss, and finds exact zeros. With l2 = 0 it is the lasso.
struct ElasticNet {
  double l1 = 0;
  double l2 = 0;
  Index unpenalised = 0;  ///< How many entries at the end, such as intercepts, are left free.

  template <Parameters Vector>
  [[nodiscard]] detail::Separable<Vector, detail::ElasticNetTerm> constraint_for(
      const Vector& start) const {
    using T = typename Vector::Scalar;
    Vector ones = Vector::Zero(start.rows(), start.cols());
    Diagnosis fault;
    if (!detail::is_non_negative<T>(l1) || !detail::is_non_negative<T>(l2)) {
      fault = {Status::invalid_input,
               "The penalties l1 and l2 must be zero or positive, and finite."};
    } else if (unpenalised < 0 || unpenalised > start.size()) {
      fault = {Status::invalid_input,
               "ElasticNet::unpenalised must lie between 0 and the number of variables."};
    } else {
      std::fill_n(ones.data(), start.size() - unpenalised, T(1));
    }
    return {T(l1) * ones, T(l2) * ones, fault};
  }
};

}  // namespace hamopt
