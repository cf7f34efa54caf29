#pragma once

#include <concepts>
#include <type_traits>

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

}  // namespace detail

}  // namespace hamopt
