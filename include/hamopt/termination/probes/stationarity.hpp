#pragma once

#include "reading.hpp"

namespace hamopt::detail {

/// Whether the gradient can be told from zero. Entry i is resolved if moving x by a relative radius
/// changes g_i by at least |g_i|. That is a componentwise backward error, so no scale, offset or
/// unit enters. `history.scale` holds the largest change in each g_i so far.
template <class Space>
class Stationarity {
  using T = typename Space::Scalar;

 public:
  enum class Outcome {
    pending,
    passed,
    failed,
    zero_is_better,  ///< The trial point, with the unresolved entries at zero, resolves them.
  };

  /// The radius is the tolerance, narrowed as far as `may_narrow` allows, but at least `least`.
  void begin(const Space& space, const History<Space>& history, T least, bool may_narrow,
             bool may_move, bool is_stuck) {
    *this = {};
    is_stuck_ = is_stuck;
    may_move_ = may_move;
    least_radius_ =
        maximum(least, may_narrow ? Radius<T>::least
                                  : maximum(history.tolerance, ladder_ratio * Radius<T>::fine()));
    size_ = max_norm(space.execution, space.position);
    radius_ = radius_for(space, history);
  }

  [[nodiscard]] T radius() const { return radius_; }
  /// Whether the probe just judged was one at the radius that was meant.
  [[nodiscard]] bool was_local() const { return was_local_; }
  /// That of the first probe.
  [[nodiscard]] T energy() const { return energy_; }
  /// How many times too large the gradient was.
  [[nodiscard]] T shortfall() const { return shortfall_; }
  /// Whether the unresolved entries may be on their way to zero.
  [[nodiscard]] bool is_vanishing() const { return is_vanishing_; }
  /// Gradients of this norm cannot be told from zero.
  [[nodiscard]] T resolved_norm() const { return resolved_norm_; }

  void propose(Space& space, const History<Space>& history) const {
    // An entry near zero has no size of its own. It may move as far as the others do, or did,
    // provided that this changes f by no more than their moves do.
    const T count = T(space.size);
    const T rounding = is_stuck_ ? energy_ * std::pow(Radius<T>::least / radius_, T(2)) : 0;
    const T beside_others =
        std::clamp(radius_ * radius_ * history.drop(space), rounding, energy_) / count;
    const T beside_value = radius_ * radius_ * history.sure_energy(space) / count;
    for_each_variable(space, [&](auto& /*totals*/, Index i) {
      const T x = space.position.data()[i];
      const T g = space.gradient.data()[i];
      const T own = radius_ * std::abs(x);
      T move = round_ <= second ? own * pseudorandom<T>(i, round_) : 0;
      if (round_ != first && std::abs(g) > history.scale.data()[i]) {
        const T room =
            maximum(minimum(radius_ * size_, beside_others / std::abs(g)),
                    minimum(radius_ * or_unit(history.largest_size), beside_value / std::abs(g)));
        move = round_ == zero ? -x : -std::copysign(maximum(own, room), g);
      }
      space.trial.data()[i] = x + move;
    });
  }

  Outcome judge(Space& space, History<Space>& history, const Reading<T>& reading) {
    was_local_ = false;
    if (!reading.finite) {
      // The edge of the domain may be closer than the radius.
      if (round_ != first || radius_ <= Radius<T>::least) return Outcome::failed;
      least_radius_ = radius_ = maximum(radius_ / two_rungs, Radius<T>::least);
      return Outcome::pending;
    }
    was_local_ = round_ != zero;
    const Unresolved left = take_response(space, history);
    if (round_ == zero) {
      if (left.count > 0 || reading.slope0 > 0 || reading.rise > value_noise(space)) {
        return Outcome::failed;
      }
      return may_move_ ? Outcome::zero_is_better : Outcome::passed;
    }
    if (round_ == first) {
      energy_ = reading.energy;
      history.stiffness = energy_ / (radius_ * radius_);
      resolved_norm_ = norm(space.execution, history.scale);
    }
    shortfall_ = left.shortfall;
    if (left.count == 0) return Outcome::passed;

    // Coupled variables can cancel in (H d)_i. Probe again with only the unresolved ones, for as
    // long as that halves their number; but nothing helps a gradient that is too large as a whole.
    const T sure = radius_ * radius_ * history.sure_energy(space);
    const bool hopeless = left.work * radius_ > 2 * (energy_ + sure);
    const bool thinning = left.count < std::exchange(unresolved_, left.count) / 2;
    if (!hopeless && (round_ != further || thinning))
      return next(round_ == first ? second : further);

    // No relative test can pass an entry on its way to zero, so zero itself is tried. A method
    // that cannot be moved there must be as good as there.
    const T tolerance = history.tolerance;
    const T shrinkage = may_move_ ? History<Space>::shrunk : std::cbrt(tolerance);

    is_vanishing_ = left.size > 0 && left.size <= shrinkage * history.largest_size;
    const bool vanishing =
        is_vanishing_ && left.work <= (may_move_ ? 1 : tolerance) * tolerance * history.drop(space);
    if (!vanishing) return Outcome::failed;
    if (!may_move_) energy_ = maximum(energy_, left.work);
    return next(zero);
  }

  /// Turns the responses into lengths over which f curves by about 1.
  void leave_scales(const Space& space, History<Space>& history) const {
    for_each_variable(space, [&](auto& /*totals*/, Index i) {
      T& entry = history.scale.data()[i];
      if (entry > 0)
        entry = std::sqrt(radius_ * std::abs(space.position.data()[i])) / std::sqrt(entry);
    });
  }

  void serialize(auto& archive) {
    archive(radius_, least_radius_, size_, energy_, unresolved_, shortfall_, resolved_norm_, round_,
            may_move_, is_stuck_, is_vanishing_);
  }

 private:
  enum Round { first, second, further, zero };

  struct Unresolved {
    T count;
    T work;       ///< The sum of their |g_i x_i|.
    T shortfall;  ///< The largest |g_i| over its response.
    T size;       ///< The largest |x_i|.
  };

  /// Far from the origin, a relative radius can span all of the run. So the probe must also change
  /// f by no more than the rounding of its drop. Differences cannot resolve less than their error.
  [[nodiscard]] T radius_for(const Space& space, const History<Space>& history) const {
    const T wanted = history.wanted_radius(size_);
    if (!(history.stiffness > 0)) return maximum(wanted, least_radius_);
    const T share = history.tolerance / two_rungs;
    const T narrowed = std::sqrt(share * history.drop(space) / history.stiffness);
    const T blurred = std::sqrt(clear_margin * space.gradient_noise / history.stiffness);
    return maximum(maximum(minimum(wanted, narrowed), least_radius_),
                   minimum(blurred, Radius<T>::noisiest()));
  }

  Unresolved take_response(const Space& space, History<Space>& history) const {
    const auto totals = for_each_variable<2, 2>(space, [&](auto& sums, Index i) {
      const T x = space.position.data()[i];
      const T g = space.gradient.data()[i];
      const T move = space.trial.data()[i] - x;
      const T probed = space.trial_gradient.data()[i];
      T& response = history.scale.data()[i];
      // A move beyond an entry's own radius counts only if it turns the gradient back.
      const bool counts =
          std::abs(move) <= margin * radius_ * std::abs(x) || (probed > g) == (move > 0);
      const T change = counts && round_ != zero ? std::abs(probed - g) : 0;
      response = round_ == first ? change : maximum(response, change);
      const T slope = std::abs(round_ == zero ? probed : g);
      if (slope <= response) return;
      sums.sum[0] += 1;
      sums.sum[1] += slope * std::abs(x);
      sums.max[0] = maximum(sums.max[0], slope / response);
      sums.max[1] = maximum(sums.max[1], std::abs(x));
    });
    return {totals.sum[0], totals.sum[1], totals.max[0], totals.max[1]};
  }

  Outcome next(Round round) {
    round_ = round;
    return Outcome::pending;
  }

  T radius_ = 0;
  T least_radius_ = 0;
  T size_ = 0;  // The largest |x_i|.
  T energy_ = 0;

  T unresolved_ = 0;
  T shortfall_ = infinity<T>;
  T resolved_norm_ = 0;
  Round round_ = first;
  bool may_move_ = false;
  bool is_stuck_ = false;

  bool was_local_ = false;
  bool is_vanishing_ = false;
};

}  // namespace hamopt::detail
