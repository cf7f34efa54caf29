#pragma once

#include "../rule/abilities.hpp"

#include <cstdint>

namespace hamopt::detail {

/// Holds a rule's step and damping to their schedules, if it has any.
template <class Space>
class Scheduler {
  using T = typename Space::Scalar;
  static constexpr bool has_step = Space::template has<Role::step_schedule>;
  static constexpr bool has_damping = Space::template has<Role::damping_schedule>;

 public:
  explicit Scheduler(const auto&... extras)
      : step_(Space::template pick<Role::step_schedule>(extras...)),
        damping_(Space::template pick<Role::damping_schedule>(extras...)) {}

  /// Returns false if a factor is out of range.
  template <class R>
  bool apply([[maybe_unused]] R& rule, [[maybe_unused]] std::int64_t steps) const {
    if constexpr (has_step || has_damping) {
      double step = 1;
      double damping = 1;
      if constexpr (has_step) step = step_.step_factor(steps);
      if constexpr (has_damping) damping = damping_.damping_factor(steps);
      if (!is_non_negative<T>(step) || !is_non_negative<T>(damping)) return false;
      if constexpr (ScalesDamping<R>) {
        rule.scale_step(T(step), T(damping));
      } else {
        rule.scale_step(T(step));
      }
    }
    return true;
  }

  void serialize([[maybe_unused]] auto& archive, [[maybe_unused]] std::int64_t steps) const {
    [[maybe_unused]] const auto compare = [&](const char* name, const auto& schedule) {
      archive.schedule_setting(name, schedule, maximum(steps, horizon_of(schedule)));
    };
    if constexpr (has_step) compare("step schedule", step_.step_factor);
    if constexpr (has_damping) compare("damping schedule", damping_.damping_factor);
  }

 private:
  [[no_unique_address]] typename Space::template Extra<Role::step_schedule> step_;
  [[no_unique_address]] typename Space::template Extra<Role::damping_schedule> damping_;
};

}  // namespace hamopt::detail
