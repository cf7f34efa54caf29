#pragma once

#include "../core/pseudorandom.hpp"
#include "../kinetic/lbfgs.hpp"
#include "../rule/rule.hpp"
#include "../search/backtracking.hpp"
#include "../search/line_search.hpp"
#include "../search/power_law.hpp"

#include <bit>
#include <cmath>
#include <string_view>

namespace hamopt::detail {

/// x+ = x - t grad k(g), with k from a metric and t from a line search.
template <class SpaceType, Metric<SpaceType> M = Lbfgs<SpaceType>>
class QuasiNewtonRule {
 public:
  using Space = SpaceType;
  using T = typename Space::Scalar;
  static constexpr std::string_view method_name = "QuasiNewton";
  static constexpr bool projects_itself = true;
  static constexpr bool keeps_scratch = false;
  static_assert(Space::Vector::SizeAtCompileTime == Eigen::Dynamic ||
                    !IsSharded<typename Space::Execution>,
                "Shards must be of dynamic size.");

  static constexpr bool takes_kinetic = Space::template has<Role::kinetic>;

  explicit QuasiNewtonRule(const Space& space) : metric_(space) {}
  template <class K>
  QuasiNewtonRule(const Space& space, K kinetic) : metric_(space, {space, std::move(kinetic)}) {}

  auto& kinetic() { return metric_.base().kinetic(); }
  /// The kinetic energy is now the Hessian's.
  void trust_kinetic() { metric_.base().reset_factor(); }

  [[nodiscard]] std::string_view fault([[maybe_unused]] const Space& space) const {
    if constexpr (takes_kinetic) return metric_.base().fault(space);
    return {};
  }
  [[nodiscard]] bool tunes_itself() const { return true; }
  [[nodiscard]] bool is_searching() const { return true; }
  [[nodiscard]] T step_size() const { return next_ == Next::resume ? first_step_ : search_.step(); }

  void begin(Space& space) {
    next_ = Next::restart;
    if (has_moved_) return;
    first_value_ = space.value;
    metric_.begin(space);
  }

  bool resume() {
    if (next_ == Next::restart || !metric_.has_learned()) return false;
    next_ = Next::resume;
    first_step_ = 1;
    unexplained_ = 0;
    return true;
  }

  /// Takes the scaling from probes: `scale` is, for each variable, a length over which f curves by
  /// about 1, or 0 if that is unknown. `fall` is a fall in f that would not be absurd, or 0 near a
  /// stationary point.
  void rescale(const Space& space, const typename Space::Vector& scale, T fall) requires
      requires(M& metric) {
    metric.scaling();
  }
  {
    walls_met_ += met_a_wall_ ? 1 : 0;
    T* scaling = metric_.scaling().data();
    visit_each<T>(space.execution, scale.size(), [&](auto& /*totals*/, Index i) {
      const T x = std::abs(space.position.data()[i]);
      const T g = std::abs(space.gradient.data()[i]);
      const T probed = scale.data()[i];
      // A variable far from its goal may be far from its natural size too, and then only g is a
      // guide.
      const bool is_close = probed > 0 && (fall == 0 || g * probed * probed < x / 1000);
      T chosen = is_close ? probed : std::sqrt(fall) / g;
      // Against the edge of the domain, one variable can block all: try without a random half.
      if (met_a_wall_ && pseudorandom<T>(i, walls_met_) > 0) chosen *= epsilon<T>;
      if (std::isnormal(chosen)) scaling[i] = chosen;
    });
  }

  bool propose(Space& space) {
    if (next_ != Next::search) [[unlikely]] {
      const bool restarts = next_ == Next::restart;
      restarts ? metric_.restart(space) : metric_.resume(space);
      begin_search(space, space.value, restarts ? 1 : first_step_);
    }
    if (has_failed()) return false;
    const bool finite = metric_.form_trial(space, search_.step());
    if constexpr (Space::projects) {
      if (finite) project(space);
    }
    return finite;
  }

  void inspect(Space& space) { trial_slope_ = metric_.trial_slope(space); }

  Verdict judge(Space& space) {
    if (has_failed()) return Verdict::diverged;
    if (space.gradient_norm == 0) return Verdict::stalled;
    const T t = search_.step();
    const T first_slope = metric_.slope();
    const T slope = std::isnan(space.trial_value) ? not_a_number<T> : trial_slope_;
    const T rise = space.trial_value - space.value;
    const bool rises = rise > noise_allowance(space, space.value);
    // Beside an absurd slope, a rise could underflow.
    const T scaled_rise = maximum(metric_.in_slope_units(rise), rises ? smallest<T> : -infinity<T>);

    // Two rises that the slopes cannot explain suggest noise, which Termination can measure. If it
    // finds none, twice as many are needed the next time.
    constexpr T margin = 8;
    const bool unexplained = scaled_rise > margin * t * (std::abs(slope) - first_slope) && rises;
    if (unexplained && ++unexplained_ > 1 && std::has_single_bit(unexplained_)) {
      next_ = Next::resume;
      return Verdict::stalled;
    }
    switch (search_.tell(scaled_rise, slope)) {
      case Outcome::retry: return Verdict::retry;
      case Outcome::failed:
        met_a_wall_ = search_.met_a_wall();
        // Pairs that lead only to values that are not finite are of no use.
        next_ = met_a_wall_ ? Next::restart : Next::resume;
        return met_a_wall_ && metric_.has_learned() ? Verdict::retry : Verdict::stalled;
      case Outcome::accepted: break;
    }
    unexplained_ = 0;
    const T ratio = slope / first_slope;
    const T next_step = cut_short_ && ratio > curvature_condition
                            ? 4
                            : power_law_.next_step(t, ratio, scaled_rise / (t * first_slope));
    has_moved_ = true;
    next_ = Next::restart;
    if (metric_.update(space, t)) begin_search(space, space.trial_value, next_step);
    return Verdict::accepted;
  }

  void serialize(auto& archive) {
    metric_.serialize(archive, !std::isnan(first_value_), next_ != Next::restart,
                      next_ == Next::search);
    bool restarts = next_ == Next::restart;
    archive.state("restart due", restarts);
    if (archive.restores()) next_ = restarts ? Next::restart : Next::resume;
    archive.state("first step length", first_step_);

    archive.state("first searched value", first_value_);
    archive.state("has moved", has_moved_);
    archive.state("met a wall", met_a_wall_);
    archive.state("walls met", walls_met_);
    power_law_.serialize(archive);
    archive.continuation("line search", next_, search_, unprojected_, cut_short_, unexplained_);
  }

 private:
  using Outcome = typename LineSearch<T>::Outcome;
  enum class Next { restart, resume, search };
  static constexpr T curvature_condition = T(0.9);

  /// Projects the trial point. If that changes the way there, the search goes on along the chord,
  /// and takes a point that was cut short as soon as it is low enough.
  void project(Space& space) {
    const T wanted = search_.step();
    Backtracking<T> backtracking;
    for (T t = wanted;;) {
      const bool cut = space.project_trial({});
      if (!cut && !unprojected_) return;
      if (metric_.follow_chord(space, t)) {
        begin_search(space, space.value, t, cut || t < wanted);
        unprojected_ = false;
        return;
      }
      // With nothing cut, the trial is the position itself, and the search will lengthen the step.
      if (!cut) return;
      t *= backtracking.shrink();
      begin_search(space, space.value, t, true);
      metric_.form_trial(space, t);
    }
  }

  [[nodiscard]] bool has_failed() const {
    if constexpr (takes_kinetic) return metric_.base().has_failed();
    return false;
  }

  static T noise_allowance(const Space& space, T value) {
    return 4 * rounding_of(value) + space.value_noise;
  }

  /// Values go to the search as rises from `value`.
  void begin_search(const Space& space, T value, T first_step, bool cut = false) {
    next_ = Next::search;
    first_step_ = first_step;
    unprojected_ = true;
    cut_short_ = cut;
    search_.begin({.value = 0,
                   .slope = metric_.slope(),
                   .first_step = first_step,
                   .curvature_condition = curvature_condition,
                   .longest = cut ? first_step : infinity<T>,
                   .noise = metric_.in_slope_units(noise_allowance(space, value))});
  }

  M metric_;
  LineSearch<T> search_;
  PowerLaw<T> power_law_;
  T first_step_ = 1;
  T trial_slope_ = 0;

  T first_value_ = not_a_number<T>;
  Next next_ = Next::restart;
  int walls_met_ = 0;
  unsigned unexplained_ = 0;  // Such values since the last step.
  bool has_moved_ = false;
  bool met_a_wall_ = false;   // The last search that failed met a value that is not finite.
  bool unprojected_ = false;  // The direction has yet to meet the constraint.
  bool cut_short_ = false;    // The constraint has cut the step short.
};

}  // namespace hamopt::detail
