#pragma once

#include "../driver/minimize.hpp"

#include <concepts>
#include <tuple>
#include <utility>

namespace hamopt {

/// One observer that calls all of these in order, and stops the run if any asks to. It refers to
/// those that are lvalues, and owns the rest.
template <std::move_constructible... Watches>
auto observe_all(Watches&&... observers) {
  return [held = std::tuple<Watches...>(std::forward<Watches>(observers)...)]<AnyOptimizer O>(
             const O& optimizer) mutable -> Action {
    Action action = Action::proceed;
    const auto call = [&]<Observer<O> Watch>(Watch& observer) {
      if (detail::notify(observer, optimizer) == Action::stop) action = Action::stop;
    };
    std::apply([&](auto&... each) { (call(each), ...); }, held);
    return action;
  };
}

}  // namespace hamopt
