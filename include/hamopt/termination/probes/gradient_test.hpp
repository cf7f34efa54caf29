#pragma once

#include "../history.hpp"
#include "../trigger.hpp"
#include "probe.hpp"

#include <algorithm>
#include <cmath>

namespace hamopt::detail {

/// Whether the gradient can be told from zero. Entry i is resolved if some probe within a relative
/// radius changes g_i by at least |g_i|. No scale, offset or unit enters that. A wider probe must
/// then change the gradient more, or the change was a jump: a kink, or noise.
template <class Space>
class GradientTest {
  using T = typename Space::Scalar;

 public:
  enum class Outcome {
    pending,
    passed,
    failed,
    zero_is_better,  ///< The trial point, with the unresolved entries at zero, resolves them.
  };

  /// A gradient this many times too large will not be mended by a few more steps.
  static constexpr T gross_shortfall = 10000;

  /// A `lenient` test widens its radius as far as the noise in the gradient demands.
  void begin(const Space& space, const History<Space>& history, Trigger trigger, bool lenient,
             bool may_move) {
    *this = {};
    seeks_kink_ = trigger == Trigger::sluggish;
    hasty_ = trigger == Trigger::vanishing;
    found_.size = max_norm(space.execution, space.position);
    found_.radius = maximum(history.tolerance, seeks_kink_ ? std::cbrt(epsilon<T>) / 6 : 0);
    if (found_.size > 0 && !seeks_kink_) {
      const T travel =
          maximum(history.travel, max_distance(space.execution, space.position, history.anchor));
      const T share = std::sqrt(history.tolerance) / 10;
      found_.radius = std::clamp(share * (travel / found_.size), 4 * epsilon<T>, found_.radius);
    }
    // Far from the origin, a relative radius can span more of f than the tolerance allows.
    most_energy_ = history.drop(space) * (history.tolerance / 1000);
    most_bend_ = trigger == Trigger::stuck ? infinity<T> : std::sqrt(history.tolerance) + T(0.002);
    lenient_ = lenient;
    may_move_ = may_move;
    may_narrow_ = !seeks_kink_;
  }

  [[nodiscard]] const Resolution<T>& resolution() const { return found_; }
  /// How many times too large the gradient was.
  [[nodiscard]] T shortfall() const { return shortfall_; }
  /// Gradients of this norm cannot be told from zero.
  [[nodiscard]] T resolved_norm() const { return resolved_norm_; }
  [[nodiscard]] bool met_a_jump() const { return jumped_; }

  /// `history.scale` holds the largest change in each g_i so far.
  void propose(Space& space, const History<Space>& history) const {
    const T* x = space.position.data();
    const T* g = space.gradient.data();
    const T* response = history.scale.data();
    T* probe = space.trial.data();
    const T radius = found_.radius * (round_ == wide ? found_.widening() : 1);
    const T count = T(space.size);
    const T negligible = minimum(found_.energy, radius * radius * history.drop(space)) / count;
    visit_each<T>(space.execution, space.position.size(), [&](auto& /*totals*/, Index i) {
      const T own = radius * std::abs(x[i]);
      T move =
          round_ == zero || round_ == last ? 0 : own * pseudorandom<T>(i, round_ == second ? 1 : 0);
      if (round_ != first && round_ != wide && std::abs(g[i]) > response[i]) {
        // An entry that is tiny beside the others may move as far as makes no difference to f.
        const T room = maximum(own, minimum(radius * found_.size, negligible / std::abs(g[i])));
        move = round_ == zero ? -x[i] : -std::copysign(room, g[i]);
      }
      probe[i] = x[i] + move;
    });
  }

  Outcome judge(Space& space, History<Space>& history, const Reading<T>& reading) {
    if (round_ == wide) {
      return seeks_kink_ ? judge_kink(space, history, reading)
                         : judge_growth(space, history, reading);
    }
    if (!reading.finite) {
      if (round_ != first) return fall_short();
      fill(space.execution, history.scale, 0);
      // The edge of the domain may be closer than the radius.
      return narrow(found_.radius / 256) ? Outcome::pending : Outcome::failed;
    }
    const Count count = count_unresolved(space, history);
    if (round_ == zero) {
      if (count.shortfall > 0 || reading.slope0 > 0 || reading.rise > rounding_of(space.value)) {
        return fall_short();
      }
      if (may_move_) return Outcome::zero_is_better;
    } else if (round_ == first) {
      found_.energy = count.energy;
      curvature_ = reading.curvature();
      // Differences cannot resolve less than their own error.
      if (count.energy < 4 * space.gradient_noise && found_.radius < std::cbrt(epsilon<T>)) {
        return widen(minimum(std::sqrt(8 * space.gradient_noise / count.energy), T(256)));
      }
      most_energy_ = maximum(most_energy_, 64 * space.gradient_noise);
      if (count.energy > most_energy_ &&
          narrow(found_.radius * std::sqrt(most_energy_ / count.energy) / 2)) {
        return Outcome::pending;
      }
      resolved_norm_ = norm(space.execution, history.scale);
    }
    shortfall_ = count.shortfall;
    if (shortfall_ == 0 || seeks_kink_) return next(wide);

    // Further probes cannot help a gradient that is too large as a whole.
    const bool hopeless = !lenient_ && (hasty_ || shortfall_ < gross_shortfall) &&
                          count.unresolved_work * found_.radius > 2 * found_.energy;
    // Coupled variables can cancel in (H v)_i. Probe again with only the unresolved ones, for as
    // long as that halves their number.
    const bool thinning = count.unresolved < std::exchange(unresolved_, count.unresolved) / 2;
    if (!hopeless && (round_ != last || thinning)) return next(round_ == first ? second : last);
    // No relative test can pass an entry on its way to zero, so zero itself is tried.
    const T allowance = may_move_ ? T(1) : history.tolerance;
    const bool shrunk =
        count.unresolved_size <=
        history.largest_size * (may_move_ ? T(0.125) : std::cbrt(history.tolerance));
    if (shrunk && count.unresolved_size > 0 &&
        count.unresolved_work <= allowance * history.tolerance * history.drop(space)) {
      // If zero passes, what is left of the way there counts as no descent.
      if (!may_move_) found_.energy = maximum(found_.energy, count.unresolved_work);
      return next(zero);
    }
    return fall_short();
  }

  void serialize(auto& archive) {
    archive(found_, most_energy_, unresolved_, most_bend_, curvature_, growth_before_, shortfall_,
            resolved_norm_, round_, credit_, lenient_, may_move_, may_narrow_, jumped_, seeks_kink_,
            hasty_);
  }

 private:
  enum Round { first, second, last, zero, wide };

  struct Count {
    T energy;
    T unresolved_work;  ///< The sum of |g_i x_i| over the unresolved entries.
    T shortfall;
    T unresolved_size;
    T unresolved;
  };

  Count count_unresolved(const Space& space, History<Space>& history) const {
    const auto kernel = [reach = 4 * found_.radius, fresh = round_ == first,
                         at_zero = round_ == zero](auto& totals, auto& response, const auto& x,
                                                   const auto& g, const auto& probe,
                                                   const auto& probed) {
      // A move beyond an entry's own radius counts only if it turns the gradient back.
      const auto counts =
          simd::abs(probe - x) <= reach * simd::abs(x) || (probed > g) == (probe > x);
      const auto change = simd::select(counts, simd::abs(probed - g), 0);
      if (!at_zero) response = fresh ? change : maximum(response, change);
      const auto slope = simd::abs(at_zero ? probed : g);
      const auto size = simd::select(slope > response, simd::abs(x), 0);
      totals.sum[0] += change * simd::abs(probe - x);
      totals.sum[1] += slope * size;
      totals.sum[2] += simd::select(slope > response, 1, 0);
      totals.max[0] = maximum(totals.max[0], simd::select(slope > response, slope / response, 0));
      totals.max[1] = maximum(totals.max[1], size);
    };
    const auto t = sweep<3, 2>(space.execution, kernel, history.scale, space.position,
                               space.gradient, space.trial, space.trial_gradient);
    return {t.sum[0], t.sum[1], t.max[0], t.max[1], t.sum[2]};
  }

  /// The power of the radius with which the gradient's change has grown, from the fine probes to
  /// the wide one: 1 if f is smooth, 0 across a jump.
  [[nodiscard]] T growth_of_response(const Space& space, const History<Space>& history) const {
    const auto kernel = [](auto& totals, const auto& x, const auto& g, const auto& probed,
                           const auto& response) {
      totals.sum[0] += simd::abs(x * (probed - g));
      totals.sum[1] += simd::abs(x * response);
    };
    const auto sum = sweep<2>(space.execution, kernel, space.position, space.gradient,
                              space.trial_gradient, history.scale)
                         .sum;
    return std::log(sum[0] / sum[1]) / std::log(found_.widening());
  }

  Outcome next(Round round) {
    round_ = round;
    return Outcome::pending;
  }

  Outcome widen(T factor) {
    found_.radius *= factor;
    may_narrow_ = false;
    return next(first);
  }

  bool narrow(T radius) {
    if (!may_narrow_ || found_.radius <= 4 * epsilon<T>) return false;
    found_.radius = maximum(radius, 4 * epsilon<T>);
    return true;
  }

  /// A lenient test asks the wide probe whether noise is to blame.
  Outcome fall_short() { return lenient_ ? next(wide) : Outcome::failed; }

  Outcome judge_kink(const Space& space, const History<Space>& history, const Reading<T>& reading) {
    const T growth = growth_of_response(space, history);
    jumped_ = reading.finite && growth < T(0.4);
    return Outcome::failed;
  }

  Outcome judge_growth(const Space& space, const History<Space>& history,
                       const Reading<T>& reading) {
    const T factor = found_.widening();
    // Like the growth, but along the probe alone.
    const T power =
        std::log(std::abs(reading.curvature()) / factor / std::abs(curvature_)) / std::log(factor);
    const bool flat = found_.energy == 0 && shortfall_ == 0;
    const T growth = growth_of_response(space, history);
    const bool grows = growth > T(0.06);
    // If f is far from quadratic even this close, its features are finer than the size of x
    // suggests.
    const bool bent =
        !reading.finite || (grows && std::abs(power - 1) > most_bend_ + epsilon<T> / found_.radius);
    if (shortfall_ == 0 && !flat && bent && narrow(found_.radius / 256)) return next(first);
    if (!reading.finite) return shortfall_ == 0 ? Outcome::passed : Outcome::failed;
    const bool cusp = grows && (may_narrow_ || std::abs(growth - growth_before_) < growth / 4);
    const bool smooth = growth > T(0.55) && found_.energy > 0;
    if (shortfall_ == 0 && (flat || smooth || cusp)) return Outcome::passed;
    jumped_ = shortfall_ == 0;
    growth_before_ = growth;
    return allow_for_noise(space, history, smooth);
  }

  /// Rounding alone can stop a method some way short; more than that needs noise to be seen.
  Outcome allow_for_noise(const Space& space, const History<Space>& history, bool smooth) {
    credit_ = smooth ? credit_ - 1 : 4;
    // An entry that does not respond at all may be computed in float.
    const bool coarse = shortfall_ == infinity<T> && found_.radius < epsilon<float>;
    const bool harmless = most_energy_ == 0 || found_.energy < most_energy_;
    const bool at_rounding = (may_move_ && found_.radius < 8 * epsilon<T>) ||
                             (harmless && found_.radius < 2 * history.tolerance);
    const bool justified = credit_ > 0 || coarse || at_rounding;
    const bool affordable = found_.energy <= std::sqrt(epsilon<T>) * history.drop(space) ||
                            found_.radius < history.tolerance || history.drop(space) == 0;
    if (!lenient_ || !justified || !affordable || found_.radius * 16 > 2 * std::cbrt(epsilon<T>)) {
      return Outcome::failed;
    }
    return widen(credit_ > 0 || coarse ? 16 : 4);
  }

  Resolution<T> found_;
  T most_energy_ = 0;
  T unresolved_ = 0;
  T most_bend_ = 0;
  T curvature_ = 0;  // That of the first probe.
  T growth_before_ = 0;
  T shortfall_ = infinity<T>;
  T resolved_norm_ = 0;
  Round round_ = first;
  int credit_ = 0;  // How many more widenings the noise seen so far justifies.
  bool lenient_ = false;
  bool may_move_ = false;
  bool may_narrow_ = false;
  bool jumped_ = false;
  bool seeks_kink_ = false;
  bool hasty_ = false;
};

}  // namespace hamopt::detail
