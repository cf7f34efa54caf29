#pragma once

#include "../rule/abilities.hpp"
#include "column_differences.hpp"
#include "factor.hpp"
#include "refresh.hpp"

#include <cmath>
#include <type_traits>

namespace hamopt::detail {

/// A rule whose kinetic energy is a HessianKinetic. Between its steps it measures the Hessian, by
/// trial points that are never accepted, and then starts the rule anew under the new mass.
template <class R>
class HessianRule : public R {
 public:
  using Space = typename R::Space;
  using T = typename Space::Scalar;
  static_assert(!IsSharded<typename Space::Execution>,
                "HessianKinetic needs all of x on one rank: give a distributed preconditioner.");
  static_assert(!Space::template has_any<Role::batches, Role::clip>,
                "HessianKinetic needs exact gradients: it takes neither Minibatches nor Clip.");

  using R::R;

  void begin(Space& space) {
    differences_.abandon();
    is_between_steps_ = true;
    if (std::isnan(first_value_)) first_value_ = space.value;
    R::begin(space);
  }

  [[nodiscard]] bool is_searching() const {
    return is_measuring_ || detail::is_searching(static_cast<const R&>(*this));
  }

  bool propose(Space& space) {
    if (std::exchange(is_between_steps_, false) && is_due()) {
      if constexpr (has_function()) {
        if (!hessian().call_function(space.position)) return false;
        adopt(space);
      } else {
        differences_.begin(matrix());
      }
    }
    is_measuring_ = differences_.is_under_way();
    if (!is_measuring_) return R::propose(space);
    differences_.propose(space);
    if constexpr (ProjectsItself<R> && Space::projects) space.project_trial({});
    return true;
  }

  void inspect(Space& space) requires InspectsTrial<R> {
    if (!is_measuring_) R::inspect(space);
  }

  Verdict judge(Space& space) {
    if (!hessian().fault(space.position).empty()) return Verdict::diverged;
    if (std::exchange(is_measuring_, false)) {
      if (differences_.absorb(space, matrix())) adopt(space);
      return Verdict::retry;
    }
    const Verdict verdict = R::judge(space);
    is_between_steps_ = verdict != Verdict::retry;
    if (verdict == Verdict::accepted) {
      policy_.note_step(step_work(), double(space.value - space.trial_value),
                        double(first_value_ - space.trial_value),
                        double(rounding_of(space.value) + space.value_noise));
    }
    return verdict;
  }

  void serialize(auto& archive) {
    R::serialize(archive);
    policy_.serialize(archive);
    differences_.serialize(archive, matrix());
    archive.state("value before any Hessian", first_value_);
    archive.state("sample of the Hessian", sample_);
    archive.state("has given up the Hessian", has_given_up_);
    archive.state("between steps", is_between_steps_);
    if (archive.restores()) is_measuring_ = false;
    archive.continuation("measuring", is_measuring_);
  }

 private:
  // Work is counted in the time of one multiplication and addition with indirect addressing.
  static constexpr double evaluation_work = 1;  // For each entry of the Hessian.
  static constexpr double update_work = 8;      // For each variable.
  static constexpr double ordering_work = 120;  // For each entry.
  static constexpr double assembly_work = 20;   // For each entry.
  /// The share of a Hessian's cost that the run must have spent before the first, and the next. A
  /// run that was about to end then takes about four times as long.
  static constexpr double first_share = 0.3;
  static constexpr double later_share = 0.5;
  /// Hessians that differ by less than this share are alike.
  static constexpr double alike = 1e-3;

  auto& hessian() { return R::kinetic().hessian(); }
  SymmetricMatrix& matrix() { return hessian().factored().matrix(); }
  static constexpr bool has_function() {
    return std::remove_reference_t<decltype(std::declval<R&>().kinetic().hessian())>::has_function;
  }

  double step_work() {
    const SymmetricMatrix& pattern = hessian().factored().given();
    const double solve = hessian().is_ready() ? 2 * hessian().factored().analyse()->entries : 0;
    return evaluation_work * entries_ + update_work * static_cast<double>(pattern.cols()) + solve;
  }

  /// What a Hessian costs is known only once the pattern is analysed, which must be worth it too.
  bool is_due() {
    if (has_given_up_) return false;
    const bool is_ready = hessian().is_ready();
    const auto is_worth = [&](double work) {
      // A given step is meant for the Hessian's mass.
      if (!is_ready && !R::tunes_itself()) return true;
      return policy_.is_worth(work, is_ready ? later_share : first_share, !is_ready);
    };
    if (!is_ready && !is_worth(ordering_work * entries_)) return false;
    const Elimination* elimination = hessian().factored().analyse();
    has_given_up_ = elimination == nullptr;
    if (has_given_up_) return false;
    const double factor_work = assembly_work * entries_ + elimination->operations / 2;
    if (!is_worth(factor_work)) return false;
    const int evaluations = has_function() ? 1 : differences_.colours(matrix());
    return is_worth(factor_work + evaluations * evaluation_work * entries_);
  }

  /// The matrix holds new entries.
  void adopt(Space& space) {
    SymmetricMatrix& hessian_matrix = matrix();
    symmetrise(hessian_matrix);
    double sample = 0;
    double total = 0;
    for_each_entry(hessian_matrix, [&](int i, int j, int position) {
      double& entry = hessian_matrix.valuePtr()[position];
      // A variable that is pressed against a bound stays there, so it pulls on no other.
      if (i != j && (space.geometry.is_active(space.position, i) ||
                     space.geometry.is_active(space.position, j)))
        entry = 0;
      sample += entry * pseudorandom<double>(position, 0);
      total += entry * entry;
    });
    policy_.note_refresh(std::abs(sample - std::exchange(sample_, sample)) <
                         alike * std::sqrt(total));
    hessian().factored().factorize();
    has_given_up_ = !hessian().is_ready();
    if constexpr (HasMomentum<R>) fill(space.execution, R::momentum(), 0);
    if constexpr (requires(R & rule) { rule.trust_kinetic(); }) R::trust_kinetic();
    R::begin(space);
  }

  ColumnDifferences<Space> differences_;
  RefreshPolicy policy_;
  double entries_ = static_cast<double>(hessian().factored().given().nonZeros());
  T first_value_ = not_a_number<T>;
  double sample_ = 0;          // A pseudorandom sum of the last Hessian's entries.
  bool has_given_up_ = false;  // The factor is too large.
  bool is_between_steps_ = true;
  bool is_measuring_ = false;  // Whether the trial point is one for the Hessian.
};

}  // namespace hamopt::detail
