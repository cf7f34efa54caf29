#pragma once

#include "../core/concepts.hpp"
#include "../execution/algebra.hpp"
#include "extras.hpp"

#include <cstdint>
#include <utility>

namespace hamopt {

/// The vectors that a rule and the driver share, and the extras that act on them.
template <Parameters VectorType, class... Extras>
struct Workspace {
  using Vector = VectorType;
  using Scalar = typename Vector::Scalar;
  using Role = detail::Role;

  template <Role Wanted>
  static constexpr bool has = detail::count_of<Wanted, Vector, Extras...> > 0;
  template <Role Wanted, class Fallback = detail::Absent<Wanted>>
  using Extra = detail::Picked<Wanted, Vector, Fallback, Extras...>;
  using Execution = Extra<Role::execution, Serial>;
  /// Whether a trial point may be moved after the rule has proposed it.
  static constexpr bool confines = has<Role::constraint> || has<Role::max_move>;

  using Confinement = decltype(detail::constraint_for(std::declval<Extra<Role::constraint>>(),
                                                      std::declval<const Vector&>()));
  static constexpr bool has_proximal_term = requires { requires !Confinement::is_separable; };

  template <Role Wanted, class Fallback = detail::Absent<Wanted>>
  static auto pick(const Extras&... extras) {
    return detail::pick<Wanted, Vector>(Fallback(), extras...);
  }

  template <Dense Start>
  explicit Workspace(const Start& start, const Extras&... extras)
      : execution(pick<Role::execution, Serial>(extras...)),
        position(detail::owned<Vector>(start)),
        constraint(detail::constraint_for(pick<Role::constraint>(extras...), position)),
        max_move(pick<Role::max_move>(extras...)) {}

  [[nodiscard]] Vector new_vector() const { return detail::shaped_like(position); }
  [[nodiscard]] Vector new_zeros() const {
    return detail::owned<Vector>(Vector::Zero(position.rows(), position.cols()));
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
    value = trial_value;
    gradient_norm = trial_gradient_norm;
    if constexpr (has<Role::constraint>) constraint.accept();
  }

  /// Applies the constraint and the cap to the trial point, and to the momentum if one is given.
  /// `rate` and `step` are the factors on the gradient and on the momentum in the move. Returns
  /// whether the move was cut short.
  bool confine([[maybe_unused]] Scalar rate, [[maybe_unused]] Scalar step,
               [[maybe_unused]] auto&... momentum) {
    bool cut = false;
    if constexpr (has<Role::constraint>) cut = constraint.confine(*this, rate, step, momentum...);
    if constexpr (has<Role::max_move>) cut = max_move.confine(*this, momentum...) || cut;
    return cut;
  }

  /// Where the loss may be called, for entry i.
  [[nodiscard]] std::pair<Scalar, Scalar> domain([[maybe_unused]] Index i) const {
    if constexpr (has<Role::constraint>) return constraint.domain(i);
    return {-detail::infinity<Scalar>, detail::infinity<Scalar>};
  }

  /// Whether the constraint holds entry i where it is.
  [[nodiscard]] bool is_active([[maybe_unused]] Index i) const {
    if constexpr (has<Role::constraint>) return constraint.holds(position, i);
    return false;
  }

  void serialize(auto& archive) {
    archive.expect(std::int32_t{sizeof(Scalar)}, bool{Vector::IsRowMajor}, has<Role::constraint>,
                   has<Role::max_move>);
    archive(position, gradient, trial, trial_gradient, scratch, value, trial_value, gradient_norm,
            trial_gradient_norm, gradient_noise);
    if constexpr (has<Role::constraint>) archive(constraint);
    if constexpr (has<Role::max_move>) archive.expect(max_move.length);
  }

  /// Runs `write(out)` to make the next trial point. Written over a gradient that is no longer
  /// needed, it costs no more memory traffic than an update in place, yet the position is kept.
  template <class Write>
  bool write_trial(bool spend_gradient, const Write& write) {
    spend_gradient = spend_gradient && !confines && Vector::MaxSizeAtCompileTime == Eigen::Dynamic;
    const Scalar checksum = write(spend_gradient ? gradient : trial);
    if (spend_gradient) {
      trial.swap(gradient);
      gradient.swap(trial_gradient);
    }
    return std::isfinite(checksum) || std::isfinite(detail::max_norm(execution, trial));
  }

  [[no_unique_address]] Execution execution;
  Vector position;
  [[no_unique_address]] Confinement constraint;
  [[no_unique_address]] Extra<Role::max_move> max_move;
  /// The number of variables, in all shards together.
  Index size =
      static_cast<Index>(detail::sum_of_shards(execution, static_cast<double>(position.size())));
  Vector gradient = new_vector();
  Vector trial = new_vector();
  Vector trial_gradient = new_vector();
  Vector scratch = new_vector();  ///< The rule's within a step, the driver's between steps.
  Scalar value = detail::not_a_number<Scalar>;
  Scalar trial_value = value;
  Scalar gradient_norm = value;
  Scalar trial_gradient_norm = value;
  /// For a gradient from differences: the change in f that its error could hide.
  Scalar gradient_noise = 0;

 private:
  bool inspect_trial_norm(Scalar norm) {
    trial_gradient_norm = norm;
    return std::isfinite(trial_value) && std::isfinite(norm);
  }
};

}  // namespace hamopt
