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

template <class Optimizer, class F>
hamopt::Status ask_and_tell(Optimizer& optimizer, const F& loss) {
  const auto& x = optimizer.ask();
  if constexpr (takes_batches<Optimizer>) {
    return optimizer.tell(loss(x, optimizer.batch(), optimizer.gradient_buffer()));
  }
  if constexpr (hamopt::Loss<F, typename Optimizer::Vector>) {
    return optimizer.tell(loss(x, optimizer.gradient_buffer()));
  }
  if constexpr (hamopt::ValueLoss<F, typename Optimizer::Vector>) {
    return optimizer.tell_value(loss(x));
  }
}

/// Goes on with a run, through one interface, for about so many evaluations.
template <class Optimizer, class F>
void advance(Optimizer& optimizer, const F& loss, Interface interface, long evaluations) {
  if (interface == Interface::minimize) {
    hamopt::minimize(loss, optimizer, {.max_evaluations = evaluations});
    return;
  }
  const auto until = optimizer.evaluations() + evaluations;
  while (optimizer.evaluations() < until && !optimizer.has_ended()) {
    interface == Interface::step ? optimizer.step(loss) : ask_and_tell(optimizer, loss);
  }
}

}  // namespace width
