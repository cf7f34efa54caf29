#pragma once

#include "concepts.hpp"
#include "numbers.hpp"
#include "status.hpp"

#include <algorithm>
#include <cstdint>
#include <ostream>

namespace hamopt {

namespace detail {

/// Writes the first few entries, each after a space.
template <Parameters Vector>
void write_head(std::ostream& out, const Vector& x) {
  constexpr Index most_shown = 8;
  for (Index i = 0; i < minimum(x.size(), most_shown); ++i) out << ' ' << x.data()[i];
  if (x.size() > most_shown) out << " ... (" << x.size() << " in all)";
}

}  // namespace detail

/// What `minimize` returns. `status` and `message()` say how the run ended.
template <Parameters Vector>
struct Result : Diagnosis {
  using Scalar = typename Vector::Scalar;

  Vector x;
  Scalar value;  ///< Exactly f(x).
  Scalar gradient_norm;
  std::int64_t evaluations;
  std::int64_t steps;

  [[nodiscard]] bool converged() const { return status == Status::converged; }

  friend std::ostream& operator<<(std::ostream& out, const Result& result) {
    const auto precision = out.precision(detail::maximum<std::streamsize>(out.precision(), 10));
    out << result.status << " after " << result.steps << " steps and " << result.evaluations
        << " evaluations\n  " << result.message() << "\n  f = " << result.value << "\n  x =";
    detail::write_head(out, result.x);
    out.precision(precision);
    return out;
  }
};

}  // namespace hamopt
