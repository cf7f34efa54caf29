// Exact gradients by reverse mode. Needs ADOL-C: link with -ladolc.
#pragma once

#include "autodiff/adouble.hpp"
#include "autodiff/differentiated.hpp"
#include "autodiff/tape.hpp"

#include <algorithm>
#include <concepts>
#include <utility>

namespace hamopt {

struct ReverseOptions {
  /// The length of each buffer of the tape. A longer tape spills to files, which is slower.
  unsigned tape_entries = 1U << 24;
};

namespace detail {

struct ReverseMode {
  template <std::same_as<double> Scalar>
  using Number = adouble;

  /// Records the loss afresh at each x, since a tape holds only the branches that were taken.
  template <class F, Parameters Vector>
  double differentiate(const F& loss, const Vector& x, Vector& gradient) const {
    constexpr unsigned least_entries = 1024;  // Room for ADOL-C's header and any one operation.
    double value = 0;
    const auto record = [&] {
      WithScalar<Vector, adouble> active;
      active.resize(x.rows(), x.cols());
      for (Index i = 0; i < x.size(); ++i) active(i) <<= x(i);
      auto result = static_cast<adouble>(loss(std::as_const(active)));
      result >>= value;
    };
    for (unsigned entries = std::max<unsigned>(options.tape_entries, least_entries);; ++entries) {
      Tape tape(entries);
      if (tape.differentiate(record, gradient.data(), static_cast<int>(x.size()))) return value;
    }
  }

  ReverseOptions options;
};

}  // namespace detail

/// Makes a loss with an exact gradient from `loss(x)` or `loss(x, batch)`, which is templated on
/// the scalar of x. One evaluation runs it once, however many variables there are. For double only.
template <std::move_constructible F>
auto reverse_autodiff(F loss, const ReverseOptions& options = {}) {
  return Differentiated(detail::ReverseMode{options}, std::move(loss));
}

}  // namespace hamopt
