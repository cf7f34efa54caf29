#pragma once

#include "separable.hpp"

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hamopt {
namespace detail {

struct BoxTerm {
  static constexpr std::string_view name = "Box";
  static constexpr std::array array_names = {"lower bounds", "upper bounds"};

  static auto bounds(auto lower, auto upper) { return std::pair(lower, upper); }
  static auto penalty(auto x, auto /*lower*/, auto /*upper*/) { return simd::zero_like(x); }
  static auto smooth(auto /*x*/, auto g, auto /*lower*/, auto /*upper*/) { return g; }
  static auto is_active(auto x, auto g, auto lower, auto upper) {
    return (x <= lower && g > 0) || (x >= upper && g < 0) || lower == upper;
  }
  static auto reduce(auto x, auto g, auto lower, auto upper) {
    return simd::select(is_active(x, g, lower, upper), 0, g);
  }
  static auto interval(auto x, auto g, auto lower, auto upper) {
    const auto active = is_active(x, g, lower, upper);
    return std::pair(simd::select(active, x, lower), simd::select(active, x, upper));
  }
};

/// A number for all variables, or one for each.
template <class B>
concept Bound = std::is_arithmetic_v<B> || requires(const B& bound) {
  takes_dense(bound);
};

template <class B>
struct Kept {
  using Type = B;
};
template <class B>
requires(!std::is_arithmetic_v<B>) struct Kept<B> {
  using Type = typename B::PlainObject;
};

/// Returns false if `given` has another shape.
template <Parameters Vector, Bound B>
bool spread_over(Vector& out, const B& given) {
  using T = typename Vector::Scalar;
  if constexpr (std::is_arithmetic_v<B>) {
    out.setConstant(static_cast<T>(given));
  } else {
    if (!same_shape(given, out)) return false;
    out = given.template cast<T>();
  }
  return true;
}

}  // namespace detail

/// lower <= x <= upper, entry by entry. Bounds may be infinite or equal. Where `frozen` is true, a
/// variable stays at its start.
template <detail::Bound Lower, detail::Bound Upper, detail::Bound Mask = bool>
struct Box {
  Lower lower;
  Upper upper;
  Mask frozen = {};

  template <Parameters Vector>
  [[nodiscard]] detail::Separable<Vector, detail::BoxTerm> constraint_for(
      const Vector& start) const {
    using T = typename Vector::Scalar;
    Vector low = Vector::Zero(start.rows(), start.cols());
    Vector high = low;
    Vector mask = low;
    Diagnosis fault;
    if (!detail::spread_over(low, lower) || !detail::spread_over(high, upper) ||
        !detail::spread_over(mask, frozen)) {
      fault = {Status::invalid_input,
               "The bounds and the mask must be numbers, or have the shape of the start."};
    }
    for (Index i = 0; i < start.size() && fault.status == Status::running; ++i) {
      T& a = low.data()[i];
      T& b = high.data()[i];
      if (!(a <= b && a < detail::infinity<T> && b > -detail::infinity<T>)) {
        fault = {Status::invalid_input,
                 "A lower bound is above its upper bound, or a bound is NaN or leaves no room.", i};
      } else if (mask.data()[i] != 0) {
        a = b = std::clamp(start.data()[i], a, b);
      }
    }
    return {std::move(low), std::move(high), fault};
  }
};

template <class Lower, class Upper>
Box(const Lower&, const Upper&)
    -> Box<typename detail::Kept<Lower>::Type, typename detail::Kept<Upper>::Type>;

template <class Lower, class Upper, class Mask>
Box(const Lower&, const Upper&, const Mask&)
    -> Box<typename detail::Kept<Lower>::Type, typename detail::Kept<Upper>::Type,
           typename detail::Kept<Mask>::Type>;

}  // namespace hamopt
