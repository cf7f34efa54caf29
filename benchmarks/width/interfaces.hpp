#pragma once

#include <hamopt/hamopt.hpp>

#include <array>

namespace width {

enum class Interface { step, ask_tell, minimize };

inline constexpr std::array interfaces = {Interface::step, Interface::ask_tell,
                                          Interface::minimize};

template <class Optimizer>
inline constexpr bool takes_batches = requires(Optimizer& optimizer) {
  optimizer.batch();
};

/// Goes on with a run, through one interface, for about so many evaluations.
template <class Optimizer, class F>
void advance(Optimizer& optimizer, const F& loss, Interface interface, long evaluations) {
  if (interface == Interface::minimize) {
    hamopt::minimize(loss, optimizer, {.max_evaluations = evaluations});
    return;
  }
  const auto until = optimizer.evaluations() + evaluations;
  while (optimizer.evaluations() < until && !optimizer.has_ended()) {
    if (interface == Interface::step) {
      optimizer.step(loss);
    } else if constexpr (takes_batches<Optimizer>) {
      const auto& x = optimizer.ask();
      optimizer.tell(loss(x, optimizer.batch(), optimizer.gradient_buffer()));
    } else if constexpr (hamopt::Loss<F, typename Optimizer::Vector>) {
      const auto& x = optimizer.ask();
      optimizer.tell(loss(x, optimizer.gradient_buffer()));
    } else {
      optimizer.tell_value(loss(optimizer.ask()));
    }
  }
}

}  // namespace width
