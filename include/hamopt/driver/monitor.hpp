#pragma once

#include "../execution/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace hamopt::detail {

/// What the convergence test knows of the run so far.
template <std::floating_point T>
struct Record {
  T tolerance = std::pow(epsilon<T>, T(0.75));  ///< The relative precision wanted in x.
  T first_value = 0;
  T largest_size = 0;  ///< The largest |x_i| seen.

  [[nodiscard]] T drop(T value) const { return std::max(first_value - value, T(0)); }
};

/// Watches the steps, at almost no cost, for the moment when probes are worth their evaluations.
template <std::floating_point T>
class Monitor {
 public:
  enum class Sign {
    moving,
    settled,  ///< The last step was negligible.
    stuck,    ///< Neither the value nor the gradient has fallen for a long time.
  };

  /// To be called on each accepted step, while `space.trial` is the position before it.
  template <class Space>
  Sign watch(const Space& space, Record<T>& record, bool tunes_itself) {
    const T change = std::abs(last_value_ - space.value);
    last_value_ = space.value;
    ++steps_;
    if (space.gradient_norm < T(0.999) * best_norm_ || space.value < value_to_beat_) {
      best_norm_ = std::min(best_norm_, space.gradient_norm);
      value_to_beat_ = std::min(value_to_beat_, space.value - rounding_of(space.value));
      last_progress_ = steps_;
    }
    const bool slowing =
        space.gradient_norm <= surveyed_norm_ / 2 &&
        change <= record.tolerance * record.drop(space.value) + rounding_of(space.value);
    if (steps_ < next_survey_ && !slowing) [[likely]] {
      return Sign::moving;
    }
    return survey(space, record, tunes_itself);
  }

  /// After probes that found the gradient `shortfall` times too large, wait until it has fallen.
  void postpone(T gradient_norm, T shortfall) {
    awaited_norm_ = gradient_norm / (shortfall < 1000 ? std::max(shortfall, T(2)) : T(1000));
    awaited_step_ = steps_ + steps_ / 2 + 32;
  }

  void forget_progress() { last_progress_ = steps_; }

 private:
  template <class Space>
  [[gnu::noinline]] Sign survey(const Space& space, Record<T>& record, bool tunes_itself) {
    const auto kernel = [](auto& tally, const auto& x, const auto& before, const auto& g) {
      const auto move = simd::abs(x - before);
      tally.sum[0] += move * simd::abs(g);
      tally.peak[0] = simd::max(tally.peak[0], move);
      tally.peak[1] = simd::max(tally.peak[1], simd::abs(x));
    };
    const auto tally =
        sweep<1, 2>(space.execution, kernel, space.position, space.trial, space.gradient);
    const T work = tally.sum[0];
    const auto [move, size] = tally.peak;
    largest_move_ = std::max(largest_move_, move);
    record.largest_size = std::max({record.largest_size, size, move - size});
    surveyed_norm_ = space.gradient_norm;
    next_survey_ = steps_ + std::min<std::int64_t>(steps_, 128);

    const T tolerance = record.tolerance;
    const T negligible = tolerance * record.drop(space.value);
    const bool at_rounding = move <= 4 * epsilon<T> * size;
    const bool small = move <= tolerance * size && work <= negligible;
    const bool vanishing =
        move <= std::sqrt(tolerance) * largest_move_ && work <= tolerance * negligible;
    // The second explicit scheme does not move in its first step.
    const bool started = steps_ > 1 || space.gradient_norm == 0;
    const bool awaited = space.gradient_norm < awaited_norm_ || steps_ >= awaited_step_;

    const bool idle = steps_ - last_progress_ > std::max<std::int64_t>(100, steps_ / 4);
    if (idle && (tunes_itself || move <= std::sqrt(epsilon<T>) * size)) return Sign::stuck;
    return started && awaited && (at_rounding || small || vanishing) ? Sign::settled : Sign::moving;
  }

  T last_value_ = 0;
  T value_to_beat_ = infinity<T>;
  T best_norm_ = infinity<T>;
  T surveyed_norm_ = infinity<T>;
  T awaited_norm_ = infinity<T>;
  T largest_move_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t next_survey_ = 0;
  std::int64_t last_progress_ = 0;
  std::int64_t awaited_step_ = 0;
};

}  // namespace hamopt::detail
