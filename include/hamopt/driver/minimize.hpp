#pragma once

#include "../core/result.hpp"
#include "observer.hpp"
#include "optimizer.hpp"
#include "optimizers.hpp"
#include "outset.hpp"
#include "referee.hpp"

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

template <class F, class Optimizer, class Watch>
Diagnosis run(F& loss, Optimizer& optimizer, const Referee& referee, Watch& observer,
              Outset<typename Optimizer::Scalar>& outset) {
  outset.note(optimizer);
  for (auto observed = optimizer.steps();;) {
    if (const Status spent = referee.check_budget(optimizer); spent != Status::running) {
      return {spent};
    }
    optimizer.evaluate(loss);
    outset.note(optimizer);
    const Diagnosis diagnosis = [&] {
      if constexpr (Optimizer::Space::template has<Role::batches>) {
        if (optimizer.training().is_noisy()) return referee.check_epoch(optimizer, loss);
      }
      return referee.check_goals(optimizer);
    }();
    const bool over = diagnosis.status != Status::running;
    if (optimizer.steps() > observed && (over || !optimizer.mid_step())) {
      observed = optimizer.steps();
      if (!std::is_same_v<Watch, NoObserver> &&
          optimizer.execution().any(notify(observer, optimizer) == Action::stop) && !over) {
        return {Status::stopped_by_observer};
      }
    }
    if (over) return diagnosis;
  }
}

/// `start` is the optimizer's position, held elsewhere. An optimizer or a start that is an rvalue
/// gives its storage to the result.
template <class F, class O, class Start, class Watch, class Vector = std::remove_cvref_t<Start>>
Result<Vector> drive(F& loss, O&& optimizer, Start&& start, const Stop& stop, Watch& observer) {
  const Referee referee(stop, optimizer);
  Outset<typename Vector::Scalar> outset;
  Diagnosis diagnosis = optimizer.diagnosis();
  if (optimizer.execution().any(!referee.fault().empty())) {
    diagnosis = {Status::invalid_input,
                 referee.fault().empty() ? fault_elsewhere : referee.fault()};
  } else if (!optimizer.has_ended()) {
    if (stop.digits > 0) optimizer.set_digits(stop.digits);
    // A run that has come to an end is often taken up again with another loss.
    const auto recheck_after = [&](Status status) {
      if (is_final(status) && !optimizer.is_waiting()) optimizer.recheck();
    };
    recheck_after(optimizer.status());
    diagnosis = run(loss, optimizer, referee, observer, outset);
    recheck_after(diagnosis.status);
  }
  std::pair level(optimizer.value(), optimizer.gradient_norm());
  if constexpr (std::remove_reference_t<O>::Space::template has<Role::batches>) {
    if (optimizer.training().is_noisy() && diagnosis.status != Status::invalid_input) {
      outset = {};
      if (stop.max_evaluations > 0) level = optimizer.assess(loss);
    }
  }
  using Standing = typename decltype(outset)::Standing;
  const Standing standing = outset.compare(start, optimizer, diagnosis.status == Status::converged);
  if (standing == Standing::better_basin) {
    diagnosis = {Status::stalled,
                 "The run settled above its start, which is returned instead: give a shorter step, "
                 "or none."};
  }
  const bool returns_start = standing != Standing::not_better;
  if (returns_start) level = {outset.value, outset.gradient_norm};

  Result<Vector> result{diagnosis,
                        {},
                        level.first,
                        level.second,
                        referee.evaluations(optimizer),
                        referee.steps(optimizer)};
  if (returns_start || std::is_reference_v<O>) {
    result.x = std::forward<Start>(start);
    if (!returns_start) copy(optimizer.execution(), result.x, optimizer.position());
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

/// The same under a constraint. For Simplex, Ball and Proximal the method is GradientDescent.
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
