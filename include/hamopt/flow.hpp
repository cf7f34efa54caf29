#pragma once

// The differential equations behind the optimizers. Needs Boost.Odeint, and may throw.

#include "flow/fields.hpp"
#include "flow/trajectory.hpp"
#include "hamopt.hpp"

#include <cmath>
#include <cstdint>
#include <functional>

namespace hamopt {

struct ConformalFlowOptions {
  double damping = 1;
  double duration = 10;
  double tolerance = 1e-10;  ///< For each step's error.
  std::int64_t max_steps = 200'000;
};

struct FlowOptions {
  double duration = 10;
  double tolerance = 1e-10;
  std::int64_t max_steps = 200'000;
};

/// Adam with step h has beta = exp(-rate h). The defaults are close to its own.
struct AdamFlowOptions {
  double rate1 = 100;
  double rate2 = 1;
  double epsilon = 1e-8;
  double weight_decay = 0;
  double duration = 10;
  double tolerance = 1e-10;
  std::int64_t max_steps = 200'000;
};

namespace detail {

/// Integrates `field(packing, state, rate, time)` from `start`, unless there is a `fault`.
template <Parameters Vector, class F, class Field, class T = typename Vector::Scalar>
Trajectory<Vector> flow(F& loss, typename Trajectory<Vector>::Function kinetic,
                        std::initializer_list<Vector> start, std::string_view fault,
                        const auto& options, const Field& field) {
  const Packing<Vector> packing{start.begin()->rows(), start.begin()->cols()};
  if (start.begin()->size() == 0) fault = "The start is empty.";
  auto state = packing.zeros(std::ssize(start));
  for (Index slot = 0; const Vector& part : start) {
    if (fault.empty()) packing.part(state, slot++) = part;
  }
  const auto packed = [&](const auto& y, auto& rate, T time) { field(packing, y, rate, time); };
  return {fault.empty() ? Solution<T>(packed, std::move(state), options.duration, options.tolerance,
                                      options.max_steps)
                        : Solution<T>({Status::invalid_input, fault}),
          packing, loss, std::move(kinetic)};
}

/// A second-order flow, whose `field(phase, time)` adds friction(time) to the Hamiltonian field.
template <Parameters Vector, class F, class K, class Field, class T = typename Vector::Scalar>
Trajectory<Vector> damped_flow(F& loss, const K& kinetic, const Phase<Vector>& start,
                               std::string_view fault, const auto& options, const Field& field) {
  return flow<Vector>(loss, kinetic, {start.position, start.momentum}, fault, options,
                      [&](const auto& packing, const auto& y, auto& rate, T time) {
                        const Phase<Vector> at{packing.part(y, 0), packing.part(y, 1)};
                        const auto [change, damping] = field(at, time);
                        packing.part(rate, 0) = change.position;
                        packing.part(rate, 1) = change.momentum;
                        rate[0] = damping * inner(at.momentum, change.position);
                      });
}

}  // namespace detail

/// x' = grad k(p), p' = -g - damping(t) p.
template <Dense X, Dense P, Loss<PlainOf<X>> F, Kinetic<PlainOf<X>> K,
          std::invocable<double> Damping>
Trajectory<PlainOf<X>> conformal_flow(F&& loss, K kinetic, const X& x0, const P& p0,
                                      Damping damping, const FlowOptions& options = {}) {
  using Vector = PlainOf<X>;
  using T = typename Vector::Scalar;
  Phase<Vector> start{x0, x0};
  auto k = detail::adapted(std::move(kinetic), start.position);
  std::string_view fault = detail::fault_of(k, start.position);
  if (detail::same_shape(p0, start.position)) {
    start.momentum = p0.template cast<T>();
  } else {
    fault = "The momentum must have the shape of the start.";
  }
  if (!detail::is_non_negative(damping(0.0))) {
    fault = "The damping must be zero or positive, and finite.";
  }
  return detail::damped_flow(loss, k, start, fault, options, [&](const Phase<Vector>& at, T time) {
    const double gamma = damping(static_cast<double>(time));
    return std::pair(conformal_field(loss, k, gamma, at), static_cast<T>(gamma));
  });
}

/// The same with a constant damping.
template <Dense X, Dense P, Loss<PlainOf<X>> F, Kinetic<PlainOf<X>> K>
Trajectory<PlainOf<X>> conformal_flow(F&& loss, K kinetic, const X& x0, const P& p0,
                                      const ConformalFlowOptions& options = {}) {
  return conformal_flow(loss, std::move(kinetic), x0, p0, [&](double) { return options.damping; },
                        {options.duration, options.tolerance, options.max_steps});
}

/// x'' + (3 / t) x' + g = 0, from rest.
template <Dense X, Loss<PlainOf<X>> F>
Trajectory<PlainOf<X>> nesterov_flow(F&& loss, const X& x0, const FlowOptions& options = {}) {
  using Vector = PlainOf<X>;
  using T = typename Vector::Scalar;
  const Phase<Vector> start{x0, Vector::Zero(x0.rows(), x0.cols())};
  const QuadraticKinetic k;
  return detail::damped_flow(loss, k, start, {}, options, [&](const Phase<Vector>& at, T time) {
    const T gamma = time > 0 ? 3 / time : 0;
    auto change = conformal_field(loss, k, gamma, at);
    // As t goes to 0, 3 p / t goes to 3 p', so that 4 p' = -g.
    if (time == 0) change.momentum /= 4;
    return std::pair(std::move(change), gamma);
  });
}

/// x' = -grad k(g): the flow of dual-space preconditioned descent. Its momentum is zero.
template <Dense X, Loss<PlainOf<X>> F, Kinetic<PlainOf<X>> K>
Trajectory<PlainOf<X>> dual_flow(F&& loss, K kinetic, const X& x0,
                                 const FlowOptions& options = {}) {
  using Vector = PlainOf<X>;
  const Vector zero = Vector::Zero(x0.rows(), x0.cols());
  auto k = detail::adapted(std::move(kinetic), zero);
  return detail::flow<Vector>(loss, {}, {x0, zero}, detail::fault_of(k, zero), options,
                              [&](const auto& packing, const auto& y, auto& rate, auto /*time*/) {
                                const Vector g =
                                    detail::sample(loss, Vector(packing.part(y, 0))).gradient;
                                const Vector velocity = detail::sample(k, g).gradient;
                                packing.part(rate, 0) = -velocity;
                                packing.part(rate, 1) = zero;
                                rate[0] = detail::inner(g, velocity);
                              });
}

/// x' = -g.
template <Dense X, Loss<PlainOf<X>> F>
Trajectory<PlainOf<X>> gradient_flow(F&& loss, const X& x0, const FlowOptions& options = {}) {
  return dual_flow(loss, QuadraticKinetic{}, x0, options);
}

/// x' = -m / (sqrt(v) + epsilon) - weight_decay x, where m and v are the running means of g and
/// g^2, corrected for their start at zero. Its momentum is m, and it has no kinetic energy.
template <Dense X, Loss<PlainOf<X>> F>
Trajectory<PlainOf<X>> adam_flow(F&& loss, const X& x0, const AdamFlowOptions& options = {}) {
  using Vector = PlainOf<X>;
  using T = typename Vector::Scalar;
  const Vector& start = x0;
  std::string_view fault;
  if (!detail::is_positive(options.rate1) || !detail::is_positive(options.rate2) ||
      !detail::is_positive(options.epsilon) || !detail::is_non_negative(options.weight_decay)) {
    fault =
        "The rates and epsilon must be positive, the weight decay not negative, and all finite.";
  }
  Vector first = Vector::Zero(start.rows(), start.cols());
  if (start.size() > 0 && start.allFinite()) first = detail::sample(loss, start).gradient;
  if (!first.allFinite()) first.setZero();  // The field then reports the bad start.
  return detail::flow<Vector>(loss, {}, {start, first, first.cwiseAbs2()}, fault, options,
                              [&](const auto& packing, const auto& y, auto& rate, T time) {
                                // A corrected mean forgets at rate / (1 - exp(-rate t)).
                                const auto pull = [=](double r) {
                                  return time > 0 ? T(-r / std::expm1(-r * time)) : T(0);
                                };
                                const Vector x = packing.part(y, 0);
                                const Vector g = detail::sample(loss, x).gradient;
                                const auto m = packing.part(y, 1);
                                const auto v = packing.part(y, 2);
                                packing.part(rate, 0).array() =
                                    -m.array() / (v.array().max(0).sqrt() + T(options.epsilon)) -
                                    T(options.weight_decay) * x.array();
                                packing.part(rate, 1) = pull(options.rate1) * (g - m);
                                packing.part(rate, 2) = pull(options.rate2) * (g.cwiseAbs2() - v);
                                rate[0] = -detail::inner(g, packing.part(rate, 0));
                              });
}

}  // namespace hamopt
