// Exact gradients by reverse mode. Needs ADOL-C: link with -ladolc.
#pragma once

#include "autodiff/adouble.hpp"
#include "autodiff/differentiated.hpp"

#include <adolc/interfaces.h>
#include <adolc/taping.h>

#include <algorithm>
#include <concepts>
#include <mutex>
#include <utility>

namespace hamopt {

struct ReverseOptions {
  /// The length of each buffer of the tape. ADOL-C spills more to files in the working directory.
  unsigned tape_entries = 1U << 24;
};

namespace detail {

/// One recording, which is ended and erased even if the loss throws.
class Tape {
 public:
  explicit Tape(unsigned entries) {
    constexpr int keep_values = 1;  // Saves a forward sweep before the reverse one.
    trace_on(tag, keep_values, entries, entries, entries, entries);
  }
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() {
    end_recording();
    removeTape(tag, ADOLC_REMOVE_COMPLETELY);
  }

  void sweep_back(double* gradient, Index size) {
    end_recording();
    double weight = 1;
    fos_reverse(tag, 1, static_cast<int>(size), &weight, gradient);
  }

 private:
  static constexpr short tag = 18497;  // Far from the small tags that programs use.
  static inline std::mutex turn;       // ADOL-C's state is global.

  void end_recording() {
    if (std::exchange(recording_, false)) trace_off();
  }

  std::lock_guard<std::mutex> lock_{turn};
  bool recording_ = true;
};

struct ReverseMode {
  template <std::same_as<double> Scalar>
  using Number = adouble;

  /// Records the loss afresh at each x, since a tape holds only the branches that were taken.
  template <class F, Parameters Vector>
  double differentiate(const F& loss, const Vector& x, Vector& gradient) const {
    constexpr unsigned least_entries = 1024;
    Tape tape(std::max(options.tape_entries, least_entries));
    WithScalar<Vector, adouble> active;
    active.resize(x.rows(), x.cols());
    for (Index i = 0; i < x.size(); ++i) active(i) <<= x(i);
    auto result = static_cast<adouble>(loss(std::as_const(active)));
    double value = 0;
    result >>= value;
    tape.sweep_back(gradient.data(), x.size());
    return value;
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
