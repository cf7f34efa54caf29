#pragma once

#include "concepts.hpp"
#include "status.hpp"

#include <algorithm>
#include <cstdint>
#include <ostream>

namespace hamopt {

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
    constexpr Index most_shown = 8;
    const auto precision = out.precision(std::max<std::streamsize>(out.precision(), 10));
    out << result.status << " after " << result.steps << " steps and " << result.evaluations
        << " evaluations\n  " << result.message() << "\n  f = " << result.value << "\n  x =";
    for (Index i = 0; i < std::min(result.x.size(), most_shown); ++i) {
      out << ' ' << result.x.data()[i];
    }
    if (result.x.size() > most_shown) out << " ... (" << result.x.size() << " in all)";
    out.precision(precision);
    return out;
  }
};

}  // namespace hamopt
