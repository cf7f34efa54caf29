#pragma once

#include "../core/result.hpp"
#include "optimizer.hpp"
#include "optimizers.hpp"
#include "stop.hpp"

#include <concepts>
#include <type_traits>
#include <utility>

namespace hamopt {

/// An observer's answer.
enum class Action { proceed, stop };

/// `observer(optimizer)` is called after each step. It returns nothing, or an Action.
template <class F, class Optimizer>
concept Observer = std::is_void_v<std::invoke_result_t<F&, const Optimizer&>> ||
    std::same_as<std::invoke_result_t<F&, const Optimizer&>, Action>;

struct NoObserver {
  void operator()(const auto& /*optimizer*/) const {}
};

namespace detail {

template <class Watch, class Optimizer>
Action notify(Watch& observer, const Optimizer& optimizer) {
  if constexpr (std::is_void_v<decltype(observer(optimizer))>) {
    observer(optimizer);
    return Action::proceed;
  } else {
    return observer(optimizer);
  }
}

/// Keeps the point from which a call of `minimize` set out, in case it ends somewhere worse.
template <Parameters Vector>
struct Outset {
  using T = typename Vector::Scalar;

  void note(const auto& optimizer) {
    if (!std::isnan(value)) return;
    value = optimizer.value();
    if (optimizer.steps() == 0 && optimizer.start_was_moved()) value = infinity<T>;
    gradient_norm = optimizer.gradient_norm();
  }

  template <class Execution>
  void restore_if_better(Result<Vector>& result, const Vector& start,
                         const Execution& execution) const {
    if (!(value < result.value)) return;
    if (result.converged()) {
      // The start is either the same minimum, or level with it within rounding, or a better basin.
      const auto kernel = [](auto& tally, const auto& a, const auto& b) {
        tally.peak[0] =
            simd::max(tally.peak[0], simd::abs(a - b) - std::sqrt(epsilon<T>) * simd::abs(a));
      };
      if (sweep<0, 1>(execution, kernel, std::as_const(result.x), start).peak[0] > 0) {
        if (result.value - value <= 64 * rounding_of(value)) return;
        static_cast<Diagnosis&>(result) = {Status::stalled,
                                           "The run settled above its start, which is returned "
                                           "instead: give a shorter step, or none."};
      }
    }
    copy(execution, result.x, start);
    result.value = value;
    result.gradient_norm = gradient_norm;
  }

  T value = not_a_number<T>;
  T gradient_norm = not_a_number<T>;
};

template <class F, class Optimizer, class Watch>
Diagnosis run(F& loss, Optimizer& optimizer, const Referee& referee, Watch& observer,
              Outset<typename Optimizer::Vector>& outset) {
  outset.note(optimizer);
  for (auto observed = optimizer.steps();;) {
    if (const Status spent = referee.check_budget(optimizer); spent != Status::running)
      return {spent};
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
          optimizer.execution().any(notify(observer, optimizer) == Action::stop) && !over)
        return {Status::stopped_by_observer};
    }
    if (over) return diagnosis;
  }
}

/// `start` is the optimizer's position, held elsewhere.
template <class F, class O, class Watch, class Vector = typename std::remove_reference_t<O>::Vector>
Result<Vector> drive(F& loss, O&& optimizer, const Vector& start, const Stop& stop,
                     Watch& observer) {
  const Referee referee(stop, optimizer);
  Outset<Vector> outset;
  Diagnosis diagnosis = optimizer.diagnosis();
  if (optimizer.execution().any(!referee.fault().empty())) {
    diagnosis = {Status::invalid_input,
                 referee.fault().empty() ? fault_elsewhere : referee.fault()};
  } else if (!optimizer.has_ended()) {
    if (stop.digits > 0) optimizer.set_digits(stop.digits);
    diagnosis = run(loss, optimizer, referee, observer, outset);
  }
  std::pair level(optimizer.value(), optimizer.gradient_norm());
  if constexpr (std::remove_reference_t<O>::Space::template has<Role::batches>) {
    if (optimizer.training().is_noisy() && diagnosis.status != Status::invalid_input) {
      outset = {};
      if (stop.max_evaluations > 0) level = optimizer.assess(loss);
    }
  }
  Result<Vector> result{diagnosis,
                        {},
                        level.first,
                        level.second,
                        referee.evaluations(optimizer),
                        referee.steps(optimizer)};
  if constexpr (std::is_reference_v<O>) {
    result.x = owned<Vector>(optimizer.position());
  } else {
    optimizer.swap_position(result.x);
  }
  outset.restore_if_better(result, start, optimizer.execution());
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
