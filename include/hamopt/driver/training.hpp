#pragma once

#include "../rule/abilities.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hamopt::detail {

/// The extras for training on data: minibatches, schedules and clipping. Those not given cost
/// nothing.
template <class Space>
class Training {
  using T = typename Space::Scalar;
  template <Role Wanted>
  static constexpr bool has = Space::template has<Wanted>;
  template <Role Wanted>
  using Extra = typename Space::template Extra<Wanted>;

 public:
  explicit Training(const auto&... extras)
      : batches(Space::template pick<Role::batches>(extras...)),
        step_(Space::template pick<Role::step_schedule>(extras...)),
        damping_(Space::template pick<Role::damping_schedule>(extras...)),
        clip_(Space::template pick<Role::clip>(extras...)) {}

  [[nodiscard]] std::string_view fault(bool tunes_itself) const {
    if (tunes_itself && (is_noisy() || has<Role::step_schedule> || has<Role::damping_schedule> ||
                         has<Role::clip>)) {
      return "Minibatches, schedules and Clip need a given step.";
    }
    if constexpr (has<Role::clip>) {
      if (!is_positive(clip_.norm)) return "Clip's norm must be positive and finite.";
    }
    if constexpr (has<Role::batches>) return batches.fault();
    return {};
  }

  [[nodiscard]] bool is_noisy() const {
    if constexpr (has<Role::batches>) return batches.are_noisy();
    return false;
  }

  [[nodiscard]] std::int64_t steps_per_epoch() const {
    if constexpr (has<Role::batches>) return batches.per_epoch();
    return 1;
  }

  /// Returns false if a factor is out of range.
  template <class R>
  bool follow_schedules([[maybe_unused]] R& rule, [[maybe_unused]] std::int64_t steps) const {
    if constexpr (has<Role::step_schedule> || has<Role::damping_schedule>) {
      double step = 1;
      double damping = 1;
      if constexpr (has<Role::step_schedule>) step = step_.step_factor(steps);
      if constexpr (has<Role::damping_schedule>) damping = damping_.damping_factor(steps);
      if (!is_non_negative<T>(step) || !is_non_negative<T>(damping)) return false;
      if constexpr (ScalesDamping<R>) {
        rule.scale_step(T(step), T(damping));
      } else {
        rule.scale_step(T(step));
      }
    }
    return true;
  }

  static void take_mean(Space& space, std::span<const Index> batch) {
    space.trial_value /= T(batch.size());
    scale_gradient(space, 1 / T(batch.size()));
  }

  void clip([[maybe_unused]] Space& space) const {
    if constexpr (has<Role::clip>) {
      const T length = norm(space.execution, space.trial_gradient);
      if (!(length > T(clip_.norm))) return;
      scale_gradient(space, T(clip_.norm) / length);
      if constexpr (Space::has_proximal_term) space.constraint.clip(space, T(clip_.norm) / length);
    }
  }

  /// A clipped gradient hides how far off the minimum is.
  [[nodiscard]] bool has_clipped([[maybe_unused]] T gradient_norm) const {
    if constexpr (has<Role::clip>) return gradient_norm > T(0.999 * clip_.norm);
    return false;
  }

  /// Under a constraint the norm is NaN, as that of the plain gradient would mean nothing.
  std::pair<T, T> assess(Space& space, auto& loss) const {
    const T count = T(batches.all().size());
    const auto sum =
        static_cast<T>(loss(std::as_const(space.position), batches.all(), space.scratch));
    const T mean = sum_of_shards(space.execution, sum) / count;
    if constexpr (has<Role::constraint>) {
      return {mean + space.constraint.penalty(space), not_a_number<T>};
    }
    return {mean, norm(space.execution, space.scratch) / count};
  }

  void serialize(auto& archive) {
    archive.expect(has<Role::batches>, has<Role::step_schedule>, has<Role::damping_schedule>,
                   has<Role::clip>);
    if constexpr (has<Role::batches>) archive(batches);
    if constexpr (has<Role::clip>) archive.expect(clip_.norm);
  }

  [[no_unique_address]] std::conditional_t<has<Role::batches>, Batches, Absent<Role::batches>>
      batches;

 private:
  static void scale_gradient(Space& space, T factor) {
    scale(space.execution, space.trial_gradient, factor, space.trial_gradient);
  }

  [[no_unique_address]] Extra<Role::step_schedule> step_;
  [[no_unique_address]] Extra<Role::damping_schedule> damping_;
  [[no_unique_address]] Extra<Role::clip> clip_;
};

}  // namespace hamopt::detail
