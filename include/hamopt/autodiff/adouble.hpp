// Lets Eigen hold ADOL-C's numbers, and adds common functions that ADOL-C lacks.
#pragma once

#include <adolc/adouble.h>

#include <Eigen/Core>

#include <cmath>

// NOLINTBEGIN(readability-identifier-naming): the names are Eigen's.
template <>
struct Eigen::NumTraits<adouble> : Eigen::NumTraits<double> {
  using Real = adouble;
  using NonInteger = adouble;
  using Nested = adouble;
  using Literal = double;
  enum { RequireInitialization = 1 };
};
// NOLINTEND(readability-identifier-naming)

template <class Operation>
struct Eigen::ScalarBinaryOpTraits<adouble, double, Operation> {
  using ReturnType = adouble;
};

template <class Operation>
struct Eigen::ScalarBinaryOpTraits<double, adouble, Operation> {
  using ReturnType = adouble;
};

// These are global, as adouble is, so that argument-dependent lookup finds them.

inline adouble abs(const badouble& x) { return fabs(x); }

/// The tape gets the derivative from log(1 + x); the value is replaced, as that form cancels.
inline adouble log1p(const badouble& x) {
  adouble result = log(1 + x);
  result.setValue(std::log1p(x.value()));
  return result;
}

inline adouble expm1(const badouble& x) {
  adouble result = exp(x) - 1;
  result.setValue(std::expm1(x.value()));
  return result;
}
