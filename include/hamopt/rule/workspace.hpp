#pragma once

#include "../core/concepts.hpp"
#include "../execution/algebra.hpp"
#include "../execution/columns.hpp"
#include "../problem/shard_sum.hpp"
#include "extras.hpp"

#include <cstdint>
#include <utility>

namespace hamopt {

/// The position and the trial point, which a rule and the driver share, and the geometry and
/// execution policy under which they are touched.
template <Parameters VectorType, class... Extras>
struct Workspace {
  using Vector = VectorType;
  using Scalar = typename Vector::Scalar;
  using Role = detail::Role;

  template <Role Wanted>
  static constexpr bool has = detail::count_of<Wanted, Vector, Extras...> > 0;
  template <Role... Wanted>
  static constexpr bool has_any = (0 + ... + detail::count_of<Wanted, Vector, Extras...>) > 0;
  template <Role Wanted, class Fallback = detail::Absent<Wanted>>
  using Extra = detail::Picked<Wanted, Vector, Fallback, Extras...>;
  using Execution = Extra<Role::execution, Serial>;
  using FeasibleSet = decltype(detail::geometry_of(std::declval<Extra<Role::constraint>>(),
                                                   std::declval<const Vector&>()));
  /// Whether a trial point may be moved after the rule has proposed it.
  static constexpr bool projects = has_any<Role::constraint, Role::max_move>;

  template <Role Wanted, class Fallback = detail::Absent<Wanted>>
  static auto pick(const Extras&... extras) {
    return detail::pick<Wanted, Vector>(Fallback(), extras...);
  }

  template <Dense Start>
  explicit Workspace(const Start& start, const Extras&... extras)
      : execution(pick<Role::execution, Serial>(extras...)),
        position(detail::owned<Vector>(start)),
        geometry(detail::geometry_of(pick<Role::constraint>(extras...), position)),
        max_move(pick<Role::max_move>(extras...)) {}

  [[nodiscard]] Vector new_zeros() const { return detail::zeros_like(position); }
  /// For a rule that will overwrite it. Until then it holds zeros, since it may be saved.
  [[nodiscard]] Vector new_vector() const { return new_zeros(); }

  /// Runs `write(out)`, which returns a sum that is finite only if `out` is, to make the next trial
  /// point. Written over a gradient that is no longer needed, it costs no more memory traffic than
  /// an update in place, yet the position is kept.
  template <class Write>
  bool write_trial(bool spend_gradient, const Write& write) {
    spend_gradient = spend_gradient && !projects && Vector::MaxSizeAtCompileTime == Eigen::Dynamic;
    const Scalar checksum = write(spend_gradient ? gradient : trial);
    if (spend_gradient) {
      trial.swap(gradient);
      gradient.swap(trial_gradient);
    }
    return std::isfinite(checksum) || std::isfinite(detail::max_norm(execution, trial));
  }

  /// The same by `write(totals, begin, end)` on each tile, with no message between shards.
  template <class Write>
  HAMOPT_INLINE bool write_trial_by_tiles(const Write& write) {
    const auto& local = detail::local_part(execution);
    Reduction<Scalar, 1> checksum;
    detail::reduce_tiles(local, checksum, trial.size(), write);
    const bool finite =
        std::isfinite(checksum.sum[0]) || std::isfinite(detail::max_norm(local, trial));
    if constexpr (detail::IsSharded<Execution>) {
      // A shard that overflows stays put, and the others learn of it from the value.
      if (!finite) trial = position;
      shard_sum.report_overflow(!finite);
      return true;
    }
    return finite;
  }

  /// Applies the geometry and the cap to the trial point, and to the momentum if one is given.
  /// Returns whether the move was cut short.
  bool project_trial(detail::Move<Scalar> move, auto&... momentum) {
    bool cut = geometry.project(*this, move, momentum...);
    if constexpr (has<Role::max_move>) cut = max_move.shorten(*this, momentum...) || cut;
    return cut;
  }

  /// Sets `totals` to what `read(totals, begin, end)` adds up over all tiles of all shards.
  template <class Totals, class Read>
  HAMOPT_INLINE void read_trial(Totals& totals, const Read& read) {
    detail::reduce_tiles(detail::local_part(execution), totals, trial.size(), read);
    shard_sum.all_reduce(*this, totals);
  }

  /// Sets `trial_gradient_norm`, and returns whether the trial's value and gradient are finite.
  bool inspect_trial() { return inspect_trial_norm(detail::norm(execution, trial_gradient)); }

  /// The same, for a rule that has summed the gradient's squares in a pass of its own.
  bool inspect_trial(Scalar squares) {
    return inspect_trial_norm(detail::norm_from(execution, trial_gradient, squares));
  }

  /// Makes the trial point the position; `trial` is then the position before.
  void accept_trial() {
    position.swap(trial);
    gradient.swap(trial_gradient);
    // Noise often falls with f, and too small an estimate is only measured again.
    if (value_noise > 0 && std::abs(trial_value) < std::abs(value))
      value_noise *= std::abs(trial_value / value);
    value = trial_value;
    gradient_norm = trial_gradient_norm;
    if constexpr (has<Role::clip>) clip_factor = trial_clip_factor;
    geometry.accept();
  }

  /// A clipped gradient hides how far off the minimum is.
  [[nodiscard]] bool is_clipped() const { return has<Role::clip> && clip_factor < 1; }

  void serialize(auto& archive) {
    archive.setting("scalar bits", std::numeric_limits<Scalar>::digits);
    archive.setting("row-major", bool{Vector::IsRowMajor});
    archive.setting("rows", position.rows());
    archive.setting("columns", position.cols());
    if constexpr (has<Role::max_move>) archive.setting("longest move", max_move.length);
    archive.array("position", position);
    archive.state("value", value);
    archive.array("gradient", gradient, true);
    archive.state("gradient norm", gradient_norm);
    archive.state("clip factor", clip_factor);
    archive.state("gradient noise", gradient_noise);
    archive.state("uses differences", uses_differences);
    geometry.serialize(archive);
    shard_sum.serialize(archive);
  }

  [[no_unique_address]] Execution execution;
  Vector position;
  [[no_unique_address]] FeasibleSet geometry;
  [[no_unique_address]] Extra<Role::max_move> max_move;
  detail::ShardSum<Execution, Scalar> shard_sum;
  /// The number of variables, in all shards together.
  Index size =
      static_cast<Index>(detail::sum_of_shards(execution, static_cast<double>(position.size())));
  Vector gradient = new_zeros();
  Vector trial = detail::shaped_like(position);
  Vector trial_gradient = detail::shaped_like(position);
  /// The rule's within a step, the probes' between steps.
  Vector scratch = detail::shaped_like(position);
  Scalar value = detail::not_a_number<Scalar>;
  Scalar trial_value = value;
  Scalar gradient_norm = value;
  Scalar trial_gradient_norm = value;

  // What the adaptors found.
  Scalar clip_factor = 1;
  Scalar trial_clip_factor = 1;
  Scalar gradient_noise = 0;  ///< The change in f that the error of differences could hide.
  Scalar value_noise = 0;  ///< What has been measured in f beyond rounding; it is scaled with |f|.
  bool uses_differences = false;
  bool is_kinked = false;

 private:
  bool inspect_trial_norm(Scalar norm) {
    trial_gradient_norm = norm;
    return std::isfinite(trial_value) && std::isfinite(norm);
  }
};

}  // namespace hamopt
