#pragma once

#include "../core/noise.hpp"
#include "../core/sample.hpp"

#include <algorithm>

#include <cmath>
#include <ostream>
#include <string_view>
#include <utility>
#include <vector>

namespace hamopt {

template <std::floating_point T>
struct GradientReport {
  struct Entry {
    Index index;  ///< In storage order.
    T given;
    T measured;
  };

  std::string_view fault;  ///< Why nothing could be checked; empty otherwise.
  std::vector<Entry> wrong;
  Index unchecked = 0;  ///< How many entries the values were too coarse or rough to judge.

  [[nodiscard]] bool passed() const { return fault.empty() && wrong.empty() && unchecked == 0; }

  friend std::ostream& operator<<(std::ostream& out, const GradientReport& report) {
    if (!report.fault.empty()) return out << "Nothing was checked. " << report.fault;
    out << report.wrong.size() << " wrong in the gradient";
    if (report.unchecked > 0) out << "; " << report.unchecked << " could not be judged";
    for (std::size_t k = 0; k < detail::minimum<std::size_t>(report.wrong.size(), 20); ++k) {
      const auto [index, given, measured] = report.wrong[k];
      out << "\n  entry " << index << " is " << given << ", but the values say " << measured;
    }
    return out;
  }
};

namespace detail {

/// Judges one entry of a gradient by central differences over a ladder of steps.
template <Parameters Vector, class F>
class EntryCheck {
  using T = typename Vector::Scalar;

 public:
  enum class Answer { right, wrong, unknown };

  EntryCheck(F& loss, Vector& x, Index index, const Sample<Vector>& centre)
      : loss_(loss),
        x_(x),
        index_(index),
        value_(centre.value),
        given_(centre.gradient.data()[index]) {}

  /// A right entry agrees with a difference at some step. A wrong one disagrees with differences
  /// that agree with each other over a wide range of steps.
  Answer judge() {
    const T size = std::abs(x_.data()[index_]);
    const T first = std::cbrt(epsilon<T>) * (size > 0 ? size : 1);
    if (ladder(first, 8)) return Answer::right;
    if (ladder(first, T(0.125))) return Answer::right;
    if (!changed_ && given_ == 0) return Answer::right;
    return confirmed_ || (ignored_ && !changed_) || !std::isfinite(given_) ? Answer::wrong
                                                                           : Answer::unknown;
  }

  [[nodiscard]] T measured() const { return measured_; }

 private:
  /// An entry is not passed unless it is known to this share of its size, or of its change over x.
  static constexpr T coarsest = T(0.01);

  /// The noise well within the step, on its side, so that a kink at x is not taken for it.
  T measure_noise(T step) {
    const T centre = x_.data()[index_] + step / 8;
    if (std::abs(step) / 64 < rounding_of(centre)) return infinity<T>;
    const T value = at(centre);
    NoiseTable<T> offsets = noise_offsets(step / 64);
    NoiseTable<T> rises{};
    for (std::size_t j = 0; j < offsets.size(); ++j) {
      offsets[j] = (centre + offsets[j]) - centre;
      rises[j] = at(centre + offsets[j]) - value;
    }
    return noise_in(offsets, rises);
  }

  /// Returns whether the entry has been found right.
  bool ladder(T step, T ratio) {
    const T tolerance = std::pow(epsilon<T>, T(0.3));
    const T x = x_.data()[index_];
    T before = not_a_number<T>;
    int agreements = 0;
    for (int rung = 0; rung < 130 && x + step != x && std::isfinite(x + step);
         ++rung, step *= ratio) {
      const T up = at(x + step);
      const T down = at(x - step);
      const T width = (x + step) - (x - step);
      const T slope = (up - down) / width;
      const T blur = rounding_of(maximum(std::abs(up), std::abs(down))) / width;
      // Half the difference of the one-sided slopes: what curvature or a kink leaves open.
      const T spread = std::abs(up + down - 2 * value_) / width;
      if (!std::isfinite(slope)) {
        if (ratio > 1) break;
        continue;
      }
      const T error = std::abs(slope - given_);
      if (error + blur <= tolerance * std::abs(given_)) return true;

      // A loss that rounds x, say to float, shows nothing at fine steps.
      if (up == value_ && down == value_) {
        ignored_ = ignored_ || error > 4 * blur;
        if (ratio < 1) break;
        continue;
      }
      changed_ = true;
      const T drift = std::abs(slope - before);
      const bool steady = drift <= minimum(error / 16, std::abs(slope) / 64);
      agreements = steady && error > 4 * blur + spread * (1 + 256 * epsilon<T> * std::abs(x) / step)
                       ? agreements + 1
                       : 0;
      before = slope;
      // The finest steps at which the differences agree are the ones to believe.
      if (agreements >= 2 && step < best_step_) {
        confirmed_ = true;
        best_step_ = step;
      }
      if (agreements >= 2 && drift + blur < best_drift_) {
        measured_ = slope;
        best_drift_ = drift + blur;
      }
      // A slope of about zero is right if it is lost in the curvature at the finest useful step.
      if (error <= spread + blur && spread > 16 * blur && step < best_step_ &&
          spread * width > 64 * maximum(measure_noise(step), measure_noise(-step))) {
        confirmed_ = false;
        best_step_ = step;
        near_zero_ =
            std::abs(given_) <= coarsest * spread || step < coarsest * maximum(std::abs(x), T(1));
      }
      if (error + blur <= coarsest * std::abs(given_)) ++rough_matches_;
      const bool drowned = blur > 4 * (std::abs(slope) + spread + std::abs(given_));
      if (ratio > 1 ? (agreements >= 2 || spread > 1000 * blur + std::abs(slope)) : drowned) break;
    }
    return ratio < 1 && (near_zero_ || rough_matches_ >= 2) && !confirmed_;
  }

  T at(T entry) {
    const T original = std::exchange(x_.data()[index_], entry);
    const T value = sample(loss_, x_).value;
    x_.data()[index_] = original;
    return value;
  }

  F& loss_;
  Vector& x_;
  Index index_;
  T value_;
  T given_;
  T measured_ = 0;

  T best_drift_ = infinity<T>;
  T best_step_ = infinity<T>;
  int rough_matches_ = 0;  // Noise can make one by chance.
  bool confirmed_ = false;
  bool near_zero_ = false;
  bool changed_ = false;  // Some step changed f.
  bool ignored_ = false;  // Some step should have, and did not.
};

}  // namespace detail

/// Compares each entry of the gradient at x with differences of the values. A right entry mostly
/// costs two evaluations, a wrong one some dozens.
template <Dense Point, Loss<PlainOf<Point>> F>
auto check_gradient(F&& loss, const Point& point) {
  using Vector = PlainOf<Point>;
  using Check = detail::EntryCheck<Vector, std::remove_reference_t<F>>;
  auto x = detail::owned<Vector>(point);
  GradientReport<typename Vector::Scalar> report;
  if (x.size() == 0 || !x.allFinite()) {
    return report.fault = "x must be finite and not empty.", report;
  }
  const auto centre = detail::sample(loss, x);
  if (!std::isfinite(centre.value)) return report.fault = "The loss is not finite at x.", report;
  for (Index i = 0; i < x.size(); ++i) {
    Check check(loss, x, i, centre);
    const auto answer = check.judge();
    if (answer == Check::Answer::wrong) {
      report.wrong.push_back({i, centre.gradient.data()[i], check.measured()});
    }
    if (answer == Check::Answer::unknown) ++report.unchecked;
  }
  return report;
}

}  // namespace hamopt
