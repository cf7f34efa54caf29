#pragma once

#include "../core/pseudorandom.hpp"
#include "../rule/rule.hpp"
#include "../search/line_search.hpp"
#include "../search/power_law.hpp"
#include "lbfgs/memory.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace hamopt::detail {

inline constexpr Index most_precise = 256;  ///< Above this size, pairs are stored in float.
inline constexpr int most_pairs = 40;
inline constexpr int compact_pairs = 6;

/// How many pairs are kept: more where they are cheap.
constexpr int pairs_for(Index size) {
  if (size <= 64) return static_cast<int>(std::clamp<Index>(2 * size, 4, most_pairs));
  return size <= most_precise ? 12 : compact_pairs;
}

/// x+ = x - t grad k(g), with k learned from the run and t from a line search.
template <class SpaceType>
class QuasiNewtonRule {
 public:
  using Space = SpaceType;
  using T = typename Space::Scalar;
  static constexpr bool learns_curvature = true;
  static constexpr bool confines_itself = true;
  static constexpr bool sums_shares = true;

  explicit QuasiNewtonRule(const Space& space) {
    const Index size = space.size;
    const int pairs = pairs_for(size);
    if constexpr (may_be_large) {
      if (size > most_precise) compact_.emplace(space, pairs);
    }
    if constexpr (may_be_small) {
      if (size <= most_with_reserve) {
        precise_.emplace(space, size <= most_precise ? pairs : 2 * pairs,
                         size <= most_precise ? 0 : 2 * pairs);
      }
    }
    is_precise_ = size <= most_precise;
  }

  [[nodiscard]] std::string_view fault(const Space& /*space*/) const { return {}; }
  [[nodiscard]] bool tunes_itself() const { return true; }
  [[nodiscard]] T step_size() const { return search_.step(); }

  void begin(Space& space) {
    restart_ = true;
    if (has_moved_) return;
    first_value_ = space.value;
    // The first step has length 1, unless x is of quite another size.
    const T size = norm(space.execution, space.position);
    const T length = size > 0 ? std::clamp(T(1), size / 1000, size * 10) : 1;
    const T unit = std::sqrt(length) / std::sqrt(maximum(space.gradient_norm, smallest<T>));
    with_memory([&](auto& memory) { fill(space.execution, memory.unit(), unit); });
  }

  /// Takes the units from probes: `scale` is, for each variable, a length over which f curves by
  /// about 1, or 0 if that is unknown. `energy` is a fall in f that would not be absurd, or 0 near
  /// a stationary point.
  void rescale(const Space& space, const typename Space::Vector& scale, T energy) {
    walls_met_ += met_a_wall_ ? 1 : 0;
    T* unit = with_memory([](auto& memory) { return memory.unit().data(); });
    visit_each<T>(space.execution, scale.size(), [&](auto& /*totals*/, Index i) {
      const T x = std::abs(space.position.data()[i]);
      const T g = std::abs(space.gradient.data()[i]);
      const T probed = scale.data()[i];
      // A variable far from its goal may be far from its natural size too, and then only g is a
      // guide.
      const bool is_close = probed > 0 && (energy == 0 || g * probed * probed < x / 1000);
      T chosen = is_close ? probed : std::sqrt(energy) / g;
      // Against the edge of the domain, one variable can block all: try without a pseudorandom
      // half.
      if (met_a_wall_ && pseudorandom<T>(i, walls_met_) > 0) chosen *= epsilon<T>;
      if (std::isnormal(chosen)) unit[i] = chosen;
    });
  }

  bool propose(Space& space) {
    return with_memory([&](auto& memory) {
      if (std::exchange(restart_, false)) {
        space.trial_value = space.value;
        memory.restart(space);
        search(space, memory, 1);
      }
      const auto reach = [&] {
        return space.write_trial(
            false, [&](auto& next) { return memory.reach(space, next, search_.step()); });
      };
      if constexpr (Space::confines) return reach() && follow_constraint(space, memory, reach);
      return reach();
    });
  }

  void serialize(auto& archive) {
    archive.expect(std::string_view("QuasiNewton"));
    if constexpr (may_be_small) {
      if (precise_ && archive.holds(is_precise_)) archive(*precise_);
    }
    if constexpr (may_be_large) {
      if (compact_) archive(*compact_);
    }
    archive(search_, noise_, first_value_, power_law_, restart_, has_moved_, met_a_wall_,
            walls_met_, is_precise_, unconfined_, cut_short_);
  }

  Verdict judge(Space& space) {
    return with_memory([&](auto& memory) { return judge(space, memory); });
  }

 private:
  using Outcome = typename LineSearch<T>::Outcome;

  static constexpr Index most_with_reserve = 20000;
  static constexpr int fixed_size = Space::Vector::SizeAtCompileTime;
  static_assert(fixed_size == Eigen::Dynamic || !IsSharded<typename Space::Execution>,
                "Shards must be of dynamic size.");
  static constexpr bool may_be_small = fixed_size <= most_precise;
  static constexpr bool may_be_large = fixed_size == Eigen::Dynamic || fixed_size > most_precise;
  using Precise =
      SecantMemory<Space, T, fixed_size == Eigen::Dynamic ? most_pairs : pairs_for(fixed_size)>;
  using Compact = SecantMemory<Space, float, compact_pairs>;
  struct Absent {};

  template <class Visit>
  decltype(auto) with_memory(const Visit& visit) {
    if constexpr (!may_be_large) {
      return visit(*precise_);
    } else if constexpr (!may_be_small) {
      return visit(*compact_);
    } else {
      return is_precise_ ? visit(*precise_) : visit(*compact_);
    }
  }

  /// Confines the trial point. If that changes the way there, the search goes on along the chord,
  /// and takes a point that was cut short as soon as it is low enough.
  bool follow_constraint(Space& space, auto& memory, const auto& reach) {
    const T wanted = search_.step();
    for (T t = wanted;; t /= 16) {
      const bool cut = space.confine(0, 0);
      if (!cut && !unconfined_) return true;
      space.trial_value = space.value;
      if (memory.bend_towards_trial(space, t)) {
        search(space, memory, t, cut || t < wanted);
        unconfined_ = false;
        return true;
      }
      // With nothing cut, the trial is the position itself, and the search will lengthen the step.
      if (!cut) return true;
      search(space, memory, t / 16, true);
      reach();
    }
  }

  void search(const Space& space, const auto& memory, T first_step, bool cut = false) {
    unconfined_ = true;
    cut_short_ = cut;
    // Values go to the search as rises, in the memory's unit of energy.
    const T noise = (4 * rounding_of(space.trial_value) + noise_) / memory.gauge() / memory.gauge();
    search_.begin({.value = 0,
                   .slope = memory.slope(),
                   .first_step = first_step,
                   .curvature_condition = T(0.9),
                   .longest = cut ? first_step : infinity<T>,
                   .noise = noise});
  }

  template <class Memory>
  Verdict judge(Space& space, Memory& memory) {
    if (space.gradient_norm == 0) return Verdict::stalled;
    const T t = search_.step();
    const T slope = memory.slope() + memory.survey(space);
    const T rise = space.trial_value - space.value;
    const T scaled_rise = rise / memory.gauge() / memory.gauge();

    // A rise that no slope explains, and that is small beside the run's progress, is noise.
    if (scaled_rise > 100 * t * (std::abs(slope) - memory.slope()) &&
        rise > noise_ + 4 * rounding_of(space.value) &&
        rise < T(1e-4) * (first_value_ - space.value) +
                   std::sqrt(epsilon<T>) * std::abs(space.value)) {
      noise_ = 4 * rise;
      search(space, memory, maximum(t, T(1)), cut_short_ && t >= 1);
      if (t < 1) return Verdict::retry;
    }
    switch (search_.tell(scaled_rise, slope)) {
      case Outcome::retry: return Verdict::retry;
      case Outcome::failed:
        met_a_wall_ = search_.met_a_wall();
        restart_ = true;
        return memory.is_empty() ? Verdict::stalled : Verdict::retry;
      case Outcome::accepted: break;
    }
    if (std::abs(space.trial_value) < std::abs(space.value)) {
      noise_ *= std::abs(space.trial_value / space.value);
    }
    const T ratio = slope / memory.slope();
    const T next_step = cut_short_ && ratio > T(0.9)
                            ? 4
                            : power_law_.next_step(t, ratio, scaled_rise / (t * memory.slope()));
    has_moved_ = true;
    restart_ = !memory.learn(space, t);
    if (!restart_) search(space, memory, next_step);
    if constexpr (may_be_small && may_be_large) {
      // In so narrow a valley, rounding a step to float throws it up the walls.
      if (!is_precise_ && precise_ && memory.narrow_pairs() >= 2) {
        precise_->unit().swap(memory.unit());
        is_precise_ = restart_ = true;
      }
    }
    return Verdict::accepted;
  }

  std::optional<std::conditional_t<may_be_small, Precise, Absent>> precise_;
  std::optional<std::conditional_t<may_be_large, Compact, Absent>> compact_;
  LineSearch<T> search_;
  T noise_ = 0;  // In the values of the loss, beyond rounding.
  T first_value_ = 0;
  PowerLaw<T> power_law_;
  bool restart_ = true;
  bool has_moved_ = false;
  bool met_a_wall_ = false;  // The last search that failed met a value that is not finite.
  int walls_met_ = 0;
  bool is_precise_;
  bool unconfined_ = false;  // The direction has yet to meet the constraint.
  bool cut_short_ = false;   // The constraint has cut the step short.
};

}  // namespace hamopt::detail
