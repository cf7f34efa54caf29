#pragma once

#include "probes/reading.hpp"

namespace hamopt::detail {

/// A run that is about to converge is displaced once, and then makes its own way back. So it cannot
/// end on a saddle to which symmetry had confined it. Until it is as low again, it is `away`: its
/// steps are not shown, and the point that it left stays the position that users see.
template <class Space>
class Excursion {
  using T = typename Space::Scalar;

 public:
  void reset() { has_left_ = is_away_ = false; }

  [[nodiscard]] bool is_away() const { return is_away_; }

  [[nodiscard]] T home_value() const { return value_; }
  [[nodiscard]] T home_gradient_norm() const { return gradient_norm_; }

  /// Whether the run has not been displaced yet, or has since fallen by far more than that cost.
  [[nodiscard]] bool is_due(const Space& space) const {
    return !has_left_ || value_ - space.value > (cost_ + value_noise(space)) / Radius<T>::wide();
  }

  /// The run is at its position, and is about to go to the trial point if it `leaves`.
  void begin(const Space& space, History<Space>& history, bool leaves) {
    if (leaves) copy(space.execution, history.spare, space.position);
    value_ = space.value;
    gradient_norm_ = space.gradient_norm;
    cost_ = leaves ? std::abs(space.trial_value - space.value) : 0;
    has_left_ = true;
    is_away_ = leaves;
  }

  /// Whether all but a trace of what the displacement cost has been won back.
  [[nodiscard]] bool is_nearly_home(const Space& space) const {
    return space.value - value_ <= Radius<T>::fine() * cost_;
  }

  /// After each step.
  void watch(const Space& space) { is_away_ = is_away_ && space.value > value_; }
  void end() { is_away_ = false; }

  void serialize(auto& archive) {
    if (archive.restores()) reset();
    archive.continuation("excursion", value_, gradient_norm_, cost_, has_left_, is_away_);
  }

 private:
  T value_ = 0;
  T gradient_norm_ = 0;
  T cost_ = 0;  // By how much the displacement changed f.
  bool has_left_ = false;
  bool is_away_ = false;
};

}  // namespace hamopt::detail
