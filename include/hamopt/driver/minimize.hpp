#pragma once

#include "../core/result.hpp"
#include "../termination/criteria.hpp"
#include "observer.hpp"
#include "optimizer.hpp"
#include "optimizers.hpp"

#include <concepts>
#include <type_traits>
#include <utility>

namespace hamopt {
namespace detail {

/// Whether a run has reached a verdict, rather than been interrupted.
constexpr bool is_final(Status status) {
  return status != Status::running && status != Status::invalid_input &&
         status != Status::out_of_evaluations && status != Status::out_of_steps &&
         status != Status::out_of_time && status != Status::stopped_by_observer;
}

template <class O>
inline constexpr bool has_batches = std::remove_reference_t<O>::Space::template has<Role::batches>;

template <class F, class Optimizer, class Watch>
Diagnosis run(F& loss, Optimizer& optimizer, const StoppingCriteria& criteria, Watch& observer,
              InitialPoint<typename Optimizer::Scalar>& initial) {
  initial.note(optimizer);
  for (auto observed = optimizer.steps();;) {
    const Diagnosis budget = criteria.check_budget(optimizer);
    if (budget.status != Status::running) return budget;
    optimizer.evaluate(loss);
    initial.note(optimizer);
    Diagnosis diagnosis = criteria.check_goals(optimizer);
    if constexpr (has_batches<Optimizer>) {
      if (criteria.wants_whole_loss(optimizer)) {
        diagnosis = criteria.check_whole_loss(optimizer.assess(loss));
      }
    }
    const bool over = diagnosis.status != Status::running;
    if constexpr (!std::is_same_v<Watch, NoObserver>) {
      if (optimizer.steps() > observed && (over || !optimizer.mid_step())) {
        observed = optimizer.steps();
        const auto stops = [&] { return notify(observer, optimizer) == Action::stop; };
        if (optimizer.execution().any_of(stops) && !over) return {Status::stopped_by_observer};
      }
    }
    if (over) return diagnosis;
  }
}

/// `start` is the optimizer's position, held elsewhere. An optimizer or a start that is an rvalue
/// gives its storage to the result.
template <class F, class O, class Start, class Watch, class Vector = std::remove_cvref_t<Start>>
Result<Vector> drive(F& loss, O&& optimizer, Start&& start, const Stop& stop, Watch& observer) {
  const StoppingCriteria criteria(stop, optimizer);
  InitialPoint<typename Vector::Scalar> initial;
  Diagnosis diagnosis = optimizer.diagnosis();
  if (optimizer.execution().any(!criteria.fault().empty())) {
    diagnosis = {Status::invalid_input,
                 criteria.fault().empty() ? fault_elsewhere : criteria.fault()};
  } else if (!optimizer.has_ended()) {
    if (stop.digits > 0) optimizer.set_digits(stop.digits);
    // However a run has stopped, it may be taken up again with another loss.
    if (is_final(optimizer.status()) && !optimizer.is_waiting()) optimizer.recheck();
    diagnosis = run(loss, optimizer, criteria, observer, initial);
    if (is_final(diagnosis.status) && !optimizer.is_waiting()) {
      optimizer.recheck();
    } else if (!criteria.has_only_rechecked(optimizer)) {
      optimizer.interrupt();
    }
  }
  std::pair level(optimizer.value(), optimizer.gradient_norm());
  if constexpr (has_batches<O>) {
    if (optimizer.batches().are_noisy() && diagnosis.status != Status::invalid_input) {
      initial = {};
      if (stop.max_evaluations > 0) level = optimizer.assess(loss);
    }
  }
  const bool is_chosen =
      diagnosis.status == Status::converged || diagnosis.status == Status::stopped_by_observer;
  const Vector* lower = is_chosen ? nullptr : optimizer.lower_position();
  const bool returns_lower = lower != nullptr && optimizer.lower_level().first < initial.value;
  const bool returns_start = !returns_lower && initial.is_better(start, optimizer, diagnosis);
  if (returns_lower) level = optimizer.lower_level();
  if (returns_start) level = {initial.value, initial.gradient_norm};

  Result<Vector> result{diagnosis,
                        {},
                        level.first,
                        level.second,
                        criteria.evaluations(optimizer),
                        criteria.steps(optimizer)};
  if (returns_start || returns_lower || std::is_reference_v<O>) {
    result.x = std::forward<Start>(start);
    if (!returns_start)
      copy(optimizer.execution(), result.x, returns_lower ? *lower : optimizer.position());
  } else {
    optimizer.swap_position(result.x);
  }
  return result;
}

}  // namespace detail

/// Drives an optimizer from where it stands until it converges, fails or meets a limit in `stop`.
template <class O, LossFor<typename std::remove_cvref_t<O>::Space> F,
          Observer<std::remove_cvref_t<O>> Watch = NoObserver>
requires AnyOptimizer<std::remove_reference_t<O>>
auto minimize(F&& loss, O&& optimizer, const Stop& stop = {}, Watch&& observer = {}) {
  return detail::drive(loss, std::forward<O>(optimizer),
                       detail::owned<typename std::remove_cvref_t<O>::Vector>(optimizer.position()),
                       stop, observer);
}

/// Minimises the loss from `start` with the default method, which needs no tuning.
template <Dense Start, LossFor<Workspace<PlainOf<Start>>> F,
          Observer<QuasiNewton<PlainOf<Start>>> Watch = NoObserver>
Result<PlainOf<Start>> minimize(F&& loss, const Start& start, const Stop& stop = {},
                                Watch&& observer = {}) {
  // An expression is evaluated once, since it may be random.
  const PlainOf<Start>& plain = start;
  return detail::drive(loss, QuasiNewton(plain), plain, stop, observer);
}

/// The same over a quadratic kinetic energy: a mass, a Hessian or a preconditioner.
template <Dense Start, LossFor<Workspace<PlainOf<Start>>> F, Kinetic<PlainOf<Start>> K,
          class Watch = NoObserver>
Result<PlainOf<Start>> minimize(F&& loss, const Start& start, const K& kinetic,
                                const Stop& stop = {}, Watch&& observer = {}) {
  return minimize(loss, QuasiNewton(start, kinetic), stop, observer);
}

/// With a Box or an ElasticNet as well.
template <Dense Start, LossFor<Workspace<PlainOf<Start>>> F, Kinetic<PlainOf<Start>> K,
          Constraint<PlainOf<Start>> C, class Watch = NoObserver>
Result<PlainOf<Start>> minimize(F&& loss, const Start& start, const K& kinetic, const C& constraint,
                                const Stop& stop = {}, Watch&& observer = {}) {
  return minimize(loss, QuasiNewton(start, kinetic, constraint), stop, observer);
}

/// The default method under a constraint. For Simplex, Ball and Proximal the method is
/// GradientDescent.
template <Dense Start, LossFor<Workspace<PlainOf<Start>>> F, Constraint<PlainOf<Start>> C,
          class Watch = NoObserver>
Result<PlainOf<Start>> minimize(F&& loss, const Start& start, const C& constraint,
                                const Stop& stop = {}, Watch&& observer = {}) {
  if constexpr (decltype(constraint.constraint_for(PlainOf<Start>()))::is_separable) {
    return minimize(loss, QuasiNewton(start, constraint), stop, observer);
  } else {
    return minimize(loss, GradientDescent(start, {}, constraint), stop, observer);
  }
}

}  // namespace hamopt
