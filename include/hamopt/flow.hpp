#pragma once

// The differential equations behind the optimizers. Needs Boost.Odeint, and may throw.

#include "flow/fields.hpp"
#include "flow/integrate.hpp"
#include "flow/options.hpp"
#include "hamopt.hpp"

#include <cmath>
#include <utility>

namespace hamopt {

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
  return detail::damped_flow(loss, k, start.position, start.momentum, fault, options, [&](T time) {
    return std::pair<T, T>(1, damping(static_cast<double>(time)));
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
  const Vector rest = Vector::Zero(x0.rows(), x0.cols());
  const QuadraticKinetic k;
  return detail::damped_flow<Vector>(loss, k, x0, rest, {}, options, [](T time) {
    // As t goes to 0, 3 p / t goes to 3 p', so that 4 p' = -g.
    return time > 0 ? std::pair<T, T>(1, 3 / time) : std::pair<T, T>(0.25, 0);
  });
}

/// x' = -grad k(g): the flow of dual-space preconditioned descent. Its momentum is zero.
template <Dense X, Loss<PlainOf<X>> F, Kinetic<PlainOf<X>> K>
Trajectory<PlainOf<X>> dual_flow(F&& loss, K kinetic, const X& x0,
                                 const FlowOptions& options = {}) {
  using Vector = PlainOf<X>;
  const Vector& start = x0;
  auto k = detail::adapted(std::move(kinetic), start);
  detail::Gradients gradient_at(loss, start);
  detail::Gradients velocity_at(k, start);
  const auto field = [&](const auto& packing, const auto& y, auto& rate, auto /*time*/) {
    const Vector& g = gradient_at(packing.part(y, 0));
    const Vector& velocity = velocity_at(g);
    packing.part(rate, 0) = -velocity;
    rate[0] = detail::inner(g, velocity);
  };
  return detail::flow<Vector>(loss, {}, {&start}, detail::fault_of(k, start), options, field);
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
  const Vector squares = first.cwiseAbs2();
  detail::Gradients gradient_at(loss, start);
  const auto field = [&](const auto& packing, const auto& y, auto& rate, T time) {
    // A corrected mean forgets at rate / (1 - exp(-rate t)).
    const auto pull = [=](double r) { return time > 0 ? T(-r / std::expm1(-r * time)) : T(0); };
    const auto x = packing.part(y, 0);
    const auto m = packing.part(y, 1);
    const auto v = packing.part(y, 2);
    const Vector& g = gradient_at(x);
    packing.part(rate, 0).array() =
        -m.array() / (v.array().cwiseMax(0).sqrt() + T(options.epsilon)) -
        T(options.weight_decay) * x.array();
    packing.part(rate, 1) = pull(options.rate1) * (g - m);
    packing.part(rate, 2) = pull(options.rate2) * (g.cwiseAbs2() - v);
    rate[0] = -detail::inner(g, packing.part(rate, 0));
  };
  return detail::flow<Vector>(loss, {}, {&start, &first, &squares}, fault, options, field);
}

}  // namespace hamopt
