#pragma once

#include "../../search/line_search.hpp"
#include "kinetic_hessian.hpp"
#include "particle.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Finds the new momentum q of an implicit step: the root of
///   r(q) = q - d p + e d g(x + e grad k(q)).
/// With K the Hessian of k, K r is the gradient of
///   Psi(q) = <q - d p, grad k(q)> - k(q) + d f(x + e grad k(q)),
/// so conjugate gradients with the preconditioner inverse(K) descend on Psi from gradients alone.
template <class Space>
class ImplicitSolve {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;
  using Outcome = typename LineSearch<T>::Outcome;

 public:
  explicit ImplicitSolve(const Space& space)
      : base_(shaped_like(space.position)),
        direction_(shaped_like(space.position)),
        base_residual_(shaped_like(space.position)),
        q_(shaped_like(space.position)),
        velocity_(shaped_like(space.position)),
        residual_(shaped_like(space.position)),
        curved_(shaped_like(space.position)) {}

  template <class Particle>
  bool propose(Space& space, Particle& particle, const StepParameters<T>& parameters) {
    if (iterations_ == 0) start(space, particle, parameters);
    const T t = closing_ ? 0 : search_.step();
    return space.write_trial(false, [&](auto& next) {
      if constexpr (Particle::is_quadratic) {
        const auto kernel = [t, step = parameters.step, velocity = particle.entry_velocity()](
                                auto& totals, auto& trial, auto& q, auto& v, const auto& x,
                                const auto& base, const auto& direction, const auto&... weight) {
          q = base + t * direction;
          v = velocity(q, weight...);
          trial = x + step * v;
          totals.sum[0] += trial;
          totals.sum[1] += q / 2 * v;
        };
        const auto sum = particle
                             .template sweep_with_weights<2>(
                                 space, kernel, next, q_, velocity_, std::as_const(space.position),
                                 std::as_const(base_), std::as_const(direction_))
                             .sum;
        kinetic_ = sum[1];
        return sum[0];
      } else {
        axpby(space.execution, q_, 1, base_, t, direction_);
        kinetic_ = particle.evaluate(space, q_, velocity_);
        return axpby(space.execution, next, 1, space.position, parameters.step, velocity_);
      }
    });
  }

  template <class Particle>
  Verdict judge(Space& space, Particle& particle, const StepParameters<T>& parameters) {
    const auto& execution = space.execution;
    const T push = parameters.step * parameters.keep;
    const auto kernel = [push, keep = parameters.keep](auto& totals, auto& r, const auto& q,
                                                       const auto& p, const auto& v,
                                                       const auto& g) {
      const auto gained = q - keep * p;
      r = gained + push * g;
      totals.sum[0] += gained * v;
      totals.sum[1] += g * g;
      totals.sum[2] += r * r;
      totals.sum[3] += q * q;
    };
    const auto [pull, g_squares, r_squares, q_squares] =
        sweep<4>(execution, kernel, residual_, std::as_const(q_), std::as_const(particle.momentum),
                 std::as_const(velocity_), std::as_const(space.trial_gradient))
            .sum;
    if (!space.inspect_trial(g_squares)) {
      const bool hopeless = closing_ || search_.tell(not_a_number<T>, 0) != Outcome::retry;
      return hopeless ? end(Verdict::diverged) : Verdict::retry;
    }
    const T size = norm_from(execution, residual_, r_squares);
    const T length = norm_from(execution, q_, q_squares);
    const T terms = length + push * space.trial_gradient_norm;
    // A tuned step is a means to an end, and need not be solved to the last digit.
    const T tolerance = parameters.tuned ? T(1e-3) : 64 * epsilon<T>;
    if (closing_ || size <= tolerance * terms) return accept(particle);

    const T psi = pull - kinetic_ + parameters.keep * space.trial_value;
    const KineticHessian<Space, Particle> hessian{space, particle, q_, length, curved_, velocity_};
    const auto along = hessian.apply(direction_, residual_, residual_);
    const T slope = along.first;
    switch (search_.tell(psi, slope)) {
      case Outcome::retry: return Verdict::retry;
      case Outcome::failed: return recover(space);
      case Outcome::accepted: break;
    }
    // The residual has met the rounding in g once it no longer falls and x no longer moves.
    const auto resolved = [&] {
      return size <= std::sqrt(epsilon<T>) * terms ||
             parameters.step * search_.step() * along.max_norm <=
                 4 * epsilon<T> * max_norm(execution, space.trial);
    };
    if (size < T(0.9) * least_size_) {
      least_size_ = size;
      idle_ = 0;
    } else if (resolved() && ++idle_ > 3 + iterations_ / 8) {
      return accept(particle);
    }
    if (++iterations_ > most_iterations) return end(Verdict::stalled);
    noise_ = 64 * rounding_of(std::abs(pull) + kinetic_ + std::abs(space.trial_value)) +
             std::sqrt(epsilon<T>) * std::abs(start_value_ - space.trial_value);
    next_direction(space, hessian.apply(residual_, residual_, base_residual_), psi, slope);
    return Verdict::retry;
  }

  /// The next `propose` begins the step anew.
  void abandon() { iterations_ = 0; }

  void serialize(auto& archive) {
    if (archive.restores()) abandon();
    archive.state("first inner step", first_step_);
    archive.state("first implicit value", start_value_);
    archive.continuation("implicit solve", search_, kinetic_, psi_, weight_, least_size_, noise_,
                         iterations_, idle_, steepest_, closing_);
    const bool under_way = iterations_ > 0;
    archive.continuation_array("inner base", base_, under_way);
    archive.continuation_array("inner direction", direction_, under_way);
    archive.continuation_array("inner residual", base_residual_, under_way);
    archive.continuation_array("inner momentum", q_, under_way);
    archive.continuation_array("inner velocity", velocity_, under_way);
  }

 private:
  static constexpr std::int64_t most_iterations = 20000;

  /// Starts from q = 0, where the loss is known. The first trial is the first explicit step.
  template <class Particle>
  void start(Space& space, Particle& particle, const StepParameters<T>& parameters) {
    const auto& execution = space.execution;
    if (std::isnan(start_value_)) start_value_ = space.value;
    fill(execution, base_, 0);
    const T squares = axpby(execution, base_residual_, -parameters.keep, particle.momentum,
                            parameters.step * parameters.keep, space.gradient);
    scale(execution, direction_, -1, base_residual_);
    // K may be zero or infinite at q = 0, so the slope is that of the chord to the first trial.
    scale(execution, q_, first_step_, direction_);
    particle.evaluate(space, q_, velocity_);
    weight_ = dot(execution, direction_, velocity_) / first_step_;
    noise_ = 64 * rounding_of(space.value) +
             std::sqrt(epsilon<T>) * std::abs(start_value_ - space.value);
    least_size_ = norm_from(execution, base_residual_, squares);
    iterations_ = 1;
    idle_ = 0;
    closing_ = false;
    steepest_ = true;
    begin_search(parameters.keep * space.value, -weight_, first_step_);
  }

  /// Polak and Ribiere's next direction, in the inner product of K.
  void next_direction(Space& space, const HessianProducts<T>& products, T psi, T old_slope) {
    const T weight = products.first;
    const T overlap = products.second;
    T beta = maximum((weight - overlap) / weight_, T(0));
    if (!(beta * old_slope < weight / 2) || !std::isfinite(beta)) beta = 0;
    if (iterations_ == 2) first_step_ = minimum(search_.step(), T(1));
    const T slope = beta * old_slope - weight;
    const T step = minimum(search_.step(), T(1));
    axpby(space.execution, direction_, beta, direction_, -1, residual_);
    base_.swap(q_);
    base_residual_.swap(residual_);
    weight_ = weight;
    steepest_ = beta == 0;
    begin_search(psi, slope, step);
  }

  void begin_search(T psi, T slope, T step) {
    psi_ = psi;
    search_.begin({.value = psi,
                   .slope = slope,
                   .first_step = step,
                   .curvature_condition = T(0.01),
                   .noise = noise_,
                   .trusts_slopes = true});
  }

  /// A failed search is tried again down the residual. If that fails too, Psi is least at the base.
  Verdict recover(Space& space) {
    closing_ = steepest_;
    steepest_ = true;
    scale(space.execution, direction_, -1, base_residual_);
    begin_search(psi_, -weight_, first_step_);
    return Verdict::retry;
  }

  template <class Particle>
  Verdict accept(Particle& particle) {
    particle.momentum.swap(q_);
    return end(Verdict::accepted);
  }

  Verdict end(Verdict verdict) {
    iterations_ = 0;
    return verdict;
  }

  Vector base_;  // The q from which the line search runs.
  Vector direction_;
  Vector base_residual_;
  Vector q_;
  Vector velocity_;
  Vector residual_;
  Vector curved_;
  LineSearch<T> search_;
  T kinetic_ = 0;     // k(q).
  T psi_ = 0;         // Psi(base).
  T weight_ = 0;      // <r, K r> at the base.
  T least_size_ = 0;  // The least |r| so far.
  T noise_ = 0;
  T first_step_ = 1;
  T start_value_ = not_a_number<T>;
  std::int64_t iterations_ = 0;
  std::int64_t idle_ = 0;
  bool steepest_ = true;
  bool closing_ = false;
};

}  // namespace hamopt::detail
