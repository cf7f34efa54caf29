#pragma once

#include "support/timing.hpp"

#include <hamopt/execution/algebra.hpp>

#include <algorithm>
#include <cmath>

namespace width {

/// What one evaluation's work needs for each variable.
struct Needs {
  double arrays;      ///< Numbers read, plus numbers written, with the check of the gradient.
  double roots = 0;   ///< Square roots, each with a division.
  double powers = 0;  ///< Powers with any exponent.
};

/// The least time in which this machine meets such needs.
template <class Vector>
class Floor {
  using T = typename Vector::Scalar;

 public:
  explicit Floor(const Vector& model) {
    const auto fresh = [&] { return hamopt::detail::owned<Vector>(model); };
    Vector a = fresh();
    Vector b = fresh();
    const Vector c = fresh();
    const auto least_time = [&](const auto& pass) {
      const auto job = [&] { pass(), bench::touch(a.data()); };
      return bench::time_in_turn({bench::repeated(job)}, 1 + 1'000'000 / model.size())[0];
    };
    const auto add = [](auto& u, auto& v, const auto& w) { u += w, v -= w; };
    array_ = least_time([&] { hamopt::sweep(hamopt::Serial{}, add, a, b, c); }) / 5;
    const auto root = [](auto& u, const auto& w) { u = w / hamopt::simd::sqrt(w); };
    root_ = least_time([&] { hamopt::sweep(hamopt::Serial{}, root, a, c); });
    // Eigen's fastest way to a power.
    power_ = least_time([&] { a = (T(1.5) * c.array().log()).exp(); });
  }

  [[nodiscard]] double seconds(const Needs& needs) const {
    return std::max(needs.arrays * array_, needs.roots * root_ + needs.powers * power_);
  }

 private:
  double array_;
  double root_;
  double power_;
};

}  // namespace width
