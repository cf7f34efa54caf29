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

template <class F, class Optimizer, class Watch>
Diagnosis run(F& loss, Optimizer& optimizer, const Referee& referee, Watch& observer) {
  if (optimizer.has_ended()) return optimizer.diagnosis();
  if (!referee.fault().empty()) return {Status::invalid_input, referee.fault()};
  for (auto observed = optimizer.steps();;) {
    if (const Status spent = referee.check_budget(optimizer); spent != Status::running)
      return {spent};
    optimizer.evaluate(loss);
    const Diagnosis diagnosis = referee.check_goals(optimizer);
    const bool over = diagnosis.status != Status::running;
    if (optimizer.steps() > observed && (over || !optimizer.mid_step())) {
      observed = optimizer.steps();
      if (notify(observer, optimizer) == Action::stop && !over)
        return {Status::stopped_by_observer};
    }
    if (over) return diagnosis;
  }
}

}  // namespace detail

/// Drives an optimizer from where it stands until it converges, fails or meets a limit in `stop`.
template <class O, Loss<typename std::remove_cvref_t<O>::Vector> F,
          Observer<std::remove_cvref_t<O>> Watch = NoObserver>
requires AnyOptimizer<std::remove_reference_t<O>>
auto minimize(F&& loss, O&& optimizer, const Stop& stop = {}, Watch&& observer = {}) {
  const detail::Referee referee(stop, optimizer);
  const Diagnosis diagnosis = detail::run(loss, optimizer, referee, observer);
  return Result<typename std::remove_cvref_t<O>::Vector>{diagnosis,
                                                         optimizer.position(),
                                                         optimizer.value(),
                                                         optimizer.gradient_norm(),
                                                         referee.evaluations(optimizer),
                                                         referee.steps(optimizer)};
}

/// Minimises the loss from `start` with the default method, which needs no tuning.
template <Dense Start, Loss<PlainOf<Start>> F,
          Observer<HamiltonianDescent<PlainOf<Start>>> Watch = NoObserver>
Result<PlainOf<Start>> minimize(F&& loss, const Start& start, const Stop& stop = {},
                                Watch&& observer = {}) {
  return minimize(loss, HamiltonianDescent(start), stop, observer);
}

}  // namespace hamopt
