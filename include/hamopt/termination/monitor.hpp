#pragma once

#include "history.hpp"
#include "trigger.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Watches the steps, at almost no cost, for the moment when probes are worth their evaluations.
template <class Space>
class Monitor {
  using T = typename Space::Scalar;

 public:
  /// To be called on each accepted step, while `space.trial` is the position before it.
  Trigger watch(const Space& space, History<Space>& history, bool tunes_itself) {
    const T change = std::abs(last_value_ - space.value);
    last_value_ = space.value;
    ++steps_;
    if (space.gradient_norm < T(0.999) * best_norm_ || space.value < value_to_beat_) {
      best_norm_ = minimum(best_norm_, space.gradient_norm);
      value_to_beat_ = minimum(value_to_beat_, space.value - rounding_of(space.value));
      last_progress_ = steps_;
    }
    const bool quiet = change <= history.tolerance * history.drop(space) + rounding_of(space.value);
    const bool due = steps_ >= next_survey_ || (quiet && space.gradient_norm <= surveyed_norm_ / 2);
    if (!due && !(space.gradient_norm < anchor_norm_ / 10)) [[likely]] {
      return Trigger::none;
    }
    return look_closer(space, history, due, tunes_itself);
  }

  void drop_anchor(const Space& space, History<Space>& history, bool at_trial = false) {
    copy(space.execution, history.anchor, at_trial ? space.trial : space.position);
    anchor_norm_ = at_trial ? space.trial_gradient_norm : space.gradient_norm;
    anchor_step_ = steps_;
  }

  /// After probes that found the gradient `shortfall` times too large, wait until it has fallen.
  void postpone(T gradient_norm, T shortfall) {
    awaited_norm_ = gradient_norm / (shortfall < 100 ? maximum(shortfall, T(2)) : T(100));
    awaited_step_ = steps_ + steps_ / 2 + 32;
  }

  /// The run has been given a fresh start.
  void renew() {
    last_progress_ = next_survey_ = steps_;
    awaited_norm_ = surveyed_norm_ = infinity<T>;
  }

  void serialize(auto& archive) {
    archive(last_value_, value_to_beat_, best_norm_, surveyed_norm_, awaited_norm_, anchor_norm_,
            largest_move_, steps_, next_survey_, last_progress_, awaited_step_, anchor_step_);
  }

 private:
  struct Move {
    T work;    ///< The sum of |g_i| |change in x_i|.
    T length;  ///< The largest |change in x_i|.
    T size;    ///< The largest |x_i|.
  };

  static Move measure_step(const Space& space) {
    const auto kernel = [](auto& totals, const auto& x, const auto& before, const auto& g) {
      const auto move = simd::abs(x - before);
      totals.sum[0] += move * simd::abs(g);
      totals.max[0] = maximum(totals.max[0], move);
      totals.max[1] = maximum(totals.max[1], simd::abs(x));
    };
    const auto totals =
        sweep<1, 2>(space.execution, kernel, space.position, space.trial, space.gradient);
    return {totals.sum[0], totals.max[0], totals.max[1]};
  }

  HAMOPT_NOINLINE Trigger look_closer(const Space& space, History<Space>& history, bool due,
                                      bool tunes_itself) {
    const Trigger trigger = due ? survey(space, history, tunes_itself) : Trigger::none;
    if (trigger != Trigger::none || !(space.gradient_norm < anchor_norm_ / 10)) return trigger;
    history.travel =
        maximum(history.travel, max_distance(space.execution, space.position, history.anchor));
    drop_anchor(space, history);
    return Trigger::none;
  }

  Trigger survey(const Space& space, History<Space>& history, bool tunes_itself) {
    const auto [work, move, size] = measure_step(space);
    largest_move_ = maximum(largest_move_, move);
    history.largest_size = maximum(history.largest_size, size);
    surveyed_norm_ = space.gradient_norm;
    next_survey_ = steps_ + minimum<std::int64_t>(4 * steps_, 128);

    const bool idle = steps_ - last_progress_ > maximum<std::int64_t>(100, steps_ / 4);
    if (idle && (tunes_itself || move <= std::sqrt(epsilon<T>) * size)) return Trigger::stuck;
    if (tunes_itself && steps_ - anchor_step_ > maximum<std::int64_t>(128, steps_ / 4) &&
        move <= 10 * std::cbrt(epsilon<T>) * size) {
      anchor_step_ = steps_;
      return Trigger::sluggish;
    }
    // The second explicit scheme does not move in its first step.
    if (steps_ == 1 && space.gradient_norm > 0) return Trigger::none;
    if (!(space.gradient_norm < awaited_norm_ || steps_ >= awaited_step_)) return Trigger::none;

    const T tolerance = history.tolerance;
    const T negligible = tolerance * history.drop(space);
    const bool settled_move =
        move <= 4 * epsilon<T> * size || (move <= tolerance * size && work <= negligible);
    // Entries on their way to zero never make a small relative move. A method that may be moved
    // there can try zero sooner.
    const bool vanishing =
        (move <= std::sqrt(tolerance) * largest_move_ && work <= tolerance * negligible) ||
        (tunes_itself && size < history.largest_size / 8 && move > size / 1000 &&
         work <= negligible / 100);
    if (settled_move) return Trigger::settled;
    return vanishing ? Trigger::vanishing : Trigger::none;
  }

  T last_value_ = 0;
  T value_to_beat_ = infinity<T>;
  T best_norm_ = infinity<T>;
  T surveyed_norm_ = infinity<T>;
  T awaited_norm_ = infinity<T>;
  T anchor_norm_ = infinity<T>;
  T largest_move_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t next_survey_ = 0;
  std::int64_t last_progress_ = 0;
  std::int64_t awaited_step_ = 0;
  std::int64_t anchor_step_ = 0;
};

}  // namespace hamopt::detail
