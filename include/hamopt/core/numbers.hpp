#pragma once

#include <cmath>
#include <concepts>
#include <limits>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "hamopt must see NaN and infinity: add -fno-finite-math-only after -ffast-math or -Ofast"
#endif

namespace hamopt::detail {

template <std::floating_point T>
inline constexpr T epsilon = std::numeric_limits<T>::epsilon();
template <std::floating_point T>
inline constexpr T smallest = (std::numeric_limits<T>::min)();
template <std::floating_point T>
inline constexpr T largest = (std::numeric_limits<T>::max)();
template <std::floating_point T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <std::floating_point T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// std::max and std::min, under names that <windows.h> does not define as macros.
template <class T>
constexpr T maximum(T a, T b) {
  return a < b ? b : a;
}
template <class T>
constexpr T minimum(T a, T b) {
  return b < a ? b : a;
}

/// Whether an option is above zero and finite, also once it is rounded to T.
template <std::floating_point T = double>
bool is_positive(double option) {
  return option <= largest<T> && static_cast<T>(option) > 0;
}

template <std::floating_point T = double>
bool is_non_negative(double option) {
  return option >= 0 && option <= largest<T>;
}

/// How far rounding alone may move a computed loss of this size.
template <std::floating_point T>
T rounding_of(T value) {
  return 16 * epsilon<T> * std::abs(value);
}

/// Factors 4, 16, 256, ...: they cross the whole range of T in about ten uses.
template <std::floating_point T>
class SquaringFactor {
 public:
  T next() {
    const T factor = factor_;
    if (factor_ < 1 / epsilon<T>) factor_ *= factor_;
    return factor;
  }
  void reset() { factor_ = 4; }

  void serialize(auto& archive) { archive(factor_); }
  void serialize(auto& archive, const char* name) { archive.state(name, factor_); }

 private:
  T factor_ = 4;
};

}  // namespace hamopt::detail
