// One method on one function: what it is given, and the record of its iterates and its flow.
#pragma once

#include <cstdint>
#include <hamopt/flow.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "explore/catalogue.hpp"

namespace examples::explore {

struct Setup {
  std::string label;
  Function loss;
  Function kinetic;
  Vector start;
  double step;
  double damping;
  hamopt::Integrator integrator;
  std::int64_t steps;
  bool has_momentum;
  bool with_flow;

  [[nodiscard]] double duration() const { return step * double(steps); }
};

struct State {
  double step;  ///< time / step size: a whole number for an iterate.
  double time;
  double value;
  double energy;
  double gradient_norm;
  Vector position;
  Vector momentum;  ///< Zero for a method that has none.
};

struct Trace {
  std::vector<State> states;
  std::string failure;  ///< Why it ended early; empty if it did not.
};

struct Run {
  Setup setup;
  Trace iterates;
  Trace flow;
};

template <hamopt::AnyOptimizer Optimizer>
Trace record_iterates(const Setup& setup, Optimizer& optimizer) {
  optimizer.evaluate(setup.loss);
  if (optimizer.has_ended()) throw std::invalid_argument(setup.label + ": " + optimizer.message());
  Trace trace;
  for (std::int64_t n = 0; n <= setup.steps; ++n) {
    if (n > 0) optimizer.step(setup.loss);
    if (optimizer.steps() < n) {
      trace.failure = std::string(name(optimizer.status())) + " in step " + std::to_string(n);
      break;
    }
    Vector momentum = Vector::Zero(setup.start.size());
    if constexpr (requires { optimizer.momentum(); }) momentum = optimizer.momentum();
    trace.states.push_back({double(n), double(n) * setup.step, optimizer.value(),
                            optimizer.energy(), optimizer.gradient_norm(), optimizer.position(),
                            momentum});
  }
  return trace;
}

inline Trace record_flow(const Setup& setup, const hamopt::Trajectory<Vector>& flow) {
  constexpr int intervals = 1000;
  if (flow.status() == hamopt::Status::invalid_input) {
    throw std::invalid_argument(setup.label + ": " + flow.message());
  }
  Trace trace;
  for (int i = 0; i <= intervals; ++i) {
    auto point = flow.at(flow.end_time() * i / intervals);
    if (!setup.has_momentum) point.momentum.setZero();
    trace.states.push_back({point.time / setup.step, point.time, point.value, point.energy,
                            point.gradient_norm, point.position, point.momentum});
  }
  if (flow.status() != hamopt::Status::completed) {
    trace.failure =
        std::string(name(flow.status())) + " at time " + std::to_string(flow.end_time());
  }
  return trace;
}

/// `flow(setup)` is integrated only if it is wanted.
template <hamopt::AnyOptimizer Optimizer>
Run record(const Setup& setup, Optimizer optimizer,
           hamopt::Trajectory<Vector> (*flow)(const Setup&)) {
  return {setup, record_iterates(setup, optimizer),
          setup.with_flow ? record_flow(setup, flow(setup)) : Trace{}};
}

}  // namespace examples::explore
