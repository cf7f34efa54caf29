#pragma once

#include "probes/reading.hpp"

namespace hamopt::detail {

/// The point that a run has left for higher ground, which is kept until the run is as low again.
///
/// A run that is about to converge is displaced once, and then makes its own way back. So it cannot
/// end on a saddle to which symmetry had confined it. Meanwhile it is `away`: its steps are not
/// shown, and its home stays the position that users see. A method with momentum also climbs by
/// itself. Those steps are shown, but the run does not end above its home.
template <class Space>
class Excursion {
  using T = typename Space::Scalar;

 public:
  [[nodiscard]] bool is_away() const { return place_ == Place::displaced; }
  [[nodiscard]] bool has_left_home() const { return place_ != Place::home; }
  /// Whether the run is clearly higher than the point that it left.
  [[nodiscard]] bool is_above_home(const Space& space) const {
    return has_left_home() && space.value - value_ > (is_away() ? 1 : margin) * value_noise(space);
  }

  [[nodiscard]] T home_value() const { return value_; }
  [[nodiscard]] T home_gradient_norm() const { return gradient_norm_; }

  /// Whether the run has not been displaced yet, or has since fallen by far more than that cost.
  [[nodiscard]] bool is_due(const Space& space) const {
    return displaced_value_ - space.value > (cost_ + value_noise(space)) / Radius<T>::wide();
  }

  /// The run is at its position, and is about to go to the trial point if it `leaves`.
  void displace(const Space& space, History<Space>& history, bool leaves) {
    settle(space);
    displaced_value_ = space.value;
    cost_ = leaves ? std::abs(space.trial_value - space.value) : 0;
    if (!leaves) return;
    copy(space.execution, history.spare, space.position);
    place_ = Place::displaced;
  }

  /// Whether all but a trace of what the displacement cost has been won back.
  [[nodiscard]] bool is_nearly_home(const Space& space) const {
    return space.value - value_ <= maximum(trace, epsilon<T>) * cost_;
  }

  /// After each accepted step, while `space.trial` is the position before it.
  void watch(const Space& space, History<Space>& history, bool may_climb) {
    if (!(space.value > value_) || !(may_climb || is_away())) return settle(space);
    if (has_left_home()) return;
    copy(space.execution, history.spare, space.trial);
    place_ = Place::climbing;
  }

  /// The position is the home from now on.
  void settle(const Space& space) { settle(space.value, space.gradient_norm); }
  void settle(T value, T gradient_norm) {
    place_ = Place::home;
    value_ = value;
    gradient_norm_ = gradient_norm;
  }

  /// While the run is away its home is the user's position, which every release must restore.
  void serialize_home(auto& archive, const Space& space, History<Space>& history) {
    if (!archive.holds("home", is_away())) return;
    archive.array("home", history.spare);
    archive.state("excursion 0", value_);
    archive.state("excursion 1", gradient_norm_);
    if (!archive.restores()) return;
    place_ = Place::displaced;
    displaced_value_ = value_;
    cost_ = std::abs(space.value - value_);
  }

  void serialize(auto& archive) {
    archive(value_, gradient_norm_, displaced_value_, cost_, place_);
  }

 private:
  /// The way back to a very flat minimum is slow, and by now has covered over four digits.
  static constexpr T trace = T(2e-9);

  enum class Place { home, climbing, displaced };

  T value_ = infinity<T>;
  T gradient_norm_ = 0;
  T displaced_value_ = infinity<T>;  // f before the last displacement,
  T cost_ = 0;                       // and by how much that changed it.
  Place place_ = Place::home;
};

}  // namespace hamopt::detail
