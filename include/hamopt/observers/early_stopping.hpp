#pragma once

#include "../driver/minimize.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace hamopt {

/// `validation(x)` returns a loss on data that the run does not fit.
template <class F, class Vector>
concept Validation = std::is_invocable_r_v<typename Vector::Scalar, F&, const Vector&>;

struct EarlyStoppingOptions {
  std::int64_t patience = 10;  ///< Stops after this many checks in a row without improvement.
  std::int64_t every = 1;      ///< Checks the steps that are multiples of this.
  double min_improvement = 0;  ///< A fall of at most this since the last improvement is not one.
};

/// Stops a run once a validation loss no longer falls, and keeps the position where it was least.
template <Parameters Vector, Validation<Vector> F>
class EarlyStopping {
 public:
  using Scalar = typename Vector::Scalar;

  /// Checks `start`, so that it is kept if no step does better.
  template <Dense Start>
  EarlyStopping(const Start& start, F validation, const EarlyStoppingOptions& options = {})
      : validation_(std::move(validation)),
        options_(options),
        best_position_(detail::owned<Vector>(start)) {
    check(best_position_, 0);
  }

  template <AnyOptimizer O>
  Action operator()(const O& optimizer) {
    if (optimizer.steps() % detail::maximum<std::int64_t>(options_.every, 1) != 0)
      return Action::proceed;
    if (check(optimizer.position(), optimizer.steps())) return Action::proceed;
    return ++idle_checks_ >= options_.patience ? Action::stop : Action::proceed;
  }

  [[nodiscard]] const Vector& best_position() const { return best_position_; }
  /// The validation loss there; infinite while every check has given NaN.
  [[nodiscard]] Scalar best_value() const { return best_value_; }
  [[nodiscard]] std::int64_t best_step() const { return best_step_; }

 private:
  /// Whether x is an improvement.
  bool check(const Vector& x, std::int64_t step) {
    const auto value = static_cast<Scalar>(validation_(x));
    if (value < best_value_) {
      best_position_ = x;
      best_value_ = value;
      best_step_ = step;
    }
    if (!(value < value_to_beat_)) return false;
    value_to_beat_ = value - static_cast<Scalar>(options_.min_improvement);
    idle_checks_ = 0;
    return true;
  }

  F validation_;
  EarlyStoppingOptions options_;
  Vector best_position_;
  Scalar best_value_ = std::numeric_limits<Scalar>::infinity();
  Scalar value_to_beat_ = best_value_;
  std::int64_t best_step_ = 0;
  std::int64_t idle_checks_ = 0;
};

template <Dense Start, class F>
EarlyStopping(const Start&, F, const EarlyStoppingOptions& = {})
    -> EarlyStopping<PlainOf<Start>, F>;

}  // namespace hamopt
