#pragma once

#include "probes/reading.hpp"

#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Why a position is worth probing.
enum class Trigger {
  none,
  closing,    ///< The last step was no longer than a displacement would be.
  vanishing,  ///< It was negligible beside the earlier ones, so x may be heading for zero.
  settled,    ///< It was negligible beside x.
  sluggish,   ///< The steps are short, yet the gradient has long stopped falling.
  stuck,      ///< Nothing improves any more.
};

/// Watches the steps, at almost no cost, for the moment when probes are worth their evaluations.
/// Nothing here decides an outcome: a trigger that comes early or late only costs evaluations.
template <class Space>
class Monitor {
  using T = typename Space::Scalar;

 public:
  /// To be called on each accepted step, while `space.trial` is the position before it.
  Trigger watch(const Space& space, History<Space>& history, bool tunes_itself, bool is_away) {
    const T change = std::abs(last_value_ - space.value);
    last_value_ = space.value;
    ++steps_;
    const T noise = maximum(rounding_of(space.value), space.value_noise);
    if (space.gradient_norm < progress * best_norm_ || space.value < value_to_beat_) {
      best_norm_ = minimum(best_norm_, space.gradient_norm);
      value_to_beat_ = minimum(value_to_beat_, space.value - noise);
      last_progress_ = steps_;
    }
    // The step is measured now and then, and more often once f has all but stopped falling.
    const bool quiet = change <= history.tolerance * history.drop(space) + noise;
    const bool blurred = change <= space.value_noise ||
                         (change <= noise && steps_ > last_survey_ + steps_ / level_spacing);
    const bool due =
        steps_ >= next_survey_ || (quiet && space.gradient_norm <= surveyed_norm_ / 2) || blurred;
    const Trigger trigger = due ? survey(space, history, tunes_itself, quiet) : Trigger::none;
    if (space.gradient_norm < anchor_norm_ / decade && trigger <= Trigger::closing) [[unlikely]] {
      pass_milestone(space, history, is_away);
    }
    return trigger;
  }

  /// After probes that found the gradient `shortfall` times too large, wait until it has fallen.
  void postpone(T gradient_norm, T shortfall) {
    awaited_norm_ = gradient_norm / (shortfall < slack ? maximum(shortfall, T(2)) : slack);
    awaited_step_ = steps_ + steps_ / 2 + least_wait;
  }

  /// The run goes on from a point, or in a way, that is new.
  void renew() {
    last_progress_ = next_survey_ = milestone_step_ = steps_;
    awaited_norm_ = anchor_norm_ = surveyed_norm_ = best_norm_ = value_to_beat_ = infinity<T>;
  }

  void serialize(auto& archive) {
    archive(last_value_, value_to_beat_, best_norm_, surveyed_norm_, awaited_norm_, anchor_norm_,
            anchor_value_, steps_, last_survey_, next_survey_, last_progress_, awaited_step_,
            milestone_step_);
  }

 private:
  /// How many steps a method may go without progress. A long run gets a share of its length.
  static constexpr std::int64_t patience = 128;
  static constexpr std::int64_t patience_share = 4;
  static constexpr std::int64_t few_steps = 4;
  /// Probes that failed are not repeated for this many steps, so that they cost less than those.
  static constexpr std::int64_t least_wait = 32;
  /// Early surveys are this many times further apart than the run is long, to cost next to nothing.
  static constexpr std::int64_t survey_spacing = 4;
  /// Once f is level, the run overshoots its end by at most this share of its length.
  static constexpr std::int64_t level_spacing = 16;
  /// A gradient below this share of the least so far is progress, and not a fluctuation.
  static constexpr T progress = T(0.999);
  /// A fall of the gradient by this factor is a milestone.
  static constexpr T decade = 10;
  /// How far the estimates of one step can be from the truth about the next few.
  static constexpr T slack = 100;
  /// This share of the run's travel is what remains as it closes in on a minimum, however flat.
  static constexpr T short_way = T(1e-3);

  /// The gradient has fallen tenfold. The anchor follows, unless the run has gone a long way from
  /// it for nothing: that may be a plateau, and the way there is kept.
  HAMOPT_NOINLINE void pass_milestone(const Space& space, History<Space>& history, bool is_away) {
    milestone_step_ = steps_;
    anchor_norm_ = space.gradient_norm;
    if (is_away) return;
    const bool in_vain = anchor_value_ - space.value <=
                         slack * (history.tolerance * history.drop(space) + value_noise(space));
    const T distance = max_distance(space.execution, space.position, history.anchor);
    history.travel = maximum(history.travel, distance);
    if (!in_vain) history.longest_descent = maximum(history.longest_descent, distance);
    if (in_vain && distance > short_way * history.travel) return;
    copy(space.execution, history.anchor, space.trial);
    anchor_value_ = space.value;
  }

  HAMOPT_NOINLINE Trigger survey(const Space& space, History<Space>& history, bool tunes_itself,
                                 bool quiet) {
    const auto kernel = [](auto& totals, const auto& x, const auto& before, const auto& g) {
      const auto move = simd::abs(x - before);
      totals.sum[0] += move * simd::abs(g);
      totals.max[0] = maximum(totals.max[0], move);
      totals.max[1] = maximum(totals.max[1], simd::abs(x));
    };
    const auto totals =
        sweep<1, 2>(space.execution, kernel, space.position, space.trial, space.gradient);
    const T work = totals.sum[0];
    const auto [move, size] = totals.max;
    history.travel = maximum(history.travel, move);
    history.largest_size = maximum(history.largest_size, size);
    surveyed_norm_ = space.gradient_norm;
    last_survey_ = steps_;
    next_survey_ = steps_ + minimum(survey_spacing * steps_, patience);

    const std::int64_t long_wait = maximum(patience, steps_ / patience_share);
    if (steps_ - last_progress_ > long_wait &&
        (tunes_itself || move <= std::sqrt(epsilon<T>) * size)) {
      return Trigger::stuck;
    }
    if (tunes_itself && steps_ - milestone_step_ > long_wait &&
        move <= Radius<T>::noisiest() * size) {
      milestone_step_ = steps_;
      return Trigger::sluggish;
    }
    // The second explicit scheme does not move in its first step.
    if (steps_ == 1 && space.gradient_norm > 0) return Trigger::none;
    if (!(space.gradient_norm < awaited_norm_ || steps_ >= awaited_step_)) return Trigger::none;

    const T tolerance = history.tolerance;
    const T negligible = tolerance * history.drop(space);
    const bool settled = move <= Radius<T>::least * size ||
                         (move <= history.wanted_radius(size) * size && work <= negligible) ||
                         work < space.gradient_noise;
    // Entries on their way to zero never make a small relative move. A method that may be moved
    // there can try zero sooner.
    const bool vanishing =
        (move <= std::sqrt(tolerance) * history.travel && work <= tolerance * negligible) ||
        (tunes_itself && size < history.shrunk * history.largest_size &&
         move > size / (decade * slack) && work <= negligible / slack);

    if (settled || vanishing) return settled ? Trigger::settled : Trigger::vanishing;
    // Under a mass each step is a good guess at the answer, so a few without progress are rounding.
    const bool wanders = Space::template has<Space::Role::kinetic> && tunes_itself && quiet &&
                         steps_ - milestone_step_ > few_steps + steps_ / patience_share;
    if (wanders || move <= history.noise_radius * size) return Trigger::sluggish;
    return move <= history.displacement_radius() * size && work <= decade * slack * negligible
               ? Trigger::closing
               : Trigger::none;
  }

  T last_value_ = 0;
  T value_to_beat_ = infinity<T>;
  T best_norm_ = infinity<T>;
  T surveyed_norm_ = infinity<T>;
  T awaited_norm_ = infinity<T>;
  T anchor_norm_ = infinity<T>;
  T anchor_value_ = infinity<T>;

  std::int64_t steps_ = 0;
  std::int64_t last_survey_ = 0;
  std::int64_t next_survey_ = 0;
  std::int64_t last_progress_ = 0;
  std::int64_t awaited_step_ = 0;
  std::int64_t milestone_step_ = 0;
};

}  // namespace hamopt::detail
