#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace hamopt {
namespace detail {

/// A convex term h, given by its proximal map. Rules and probes see the gradient mapping
/// G = (x - prox(x - t g, t)) / t, which is zero exactly where f + h is stationary.
template <Parameters Vector, class Term>
class ProximalMap {
 public:
  using T = typename Vector::Scalar;
  static constexpr bool is_separable = false;

  ProximalMap(Term term, const Vector& start, std::string_view fault)
      : term_(std::move(term)),
        raw_(shaped_like(start)),
        trial_raw_(shaped_like(start)),
        before_(shaped_like(start)),
        fault_{fault.empty() ? Status::running : Status::invalid_input, fault} {}

  [[nodiscard]] const Diagnosis& fault() const { return fault_; }
  [[nodiscard]] std::pair<T, T> domain(Index /*i*/) const { return {-infinity<T>, infinity<T>}; }
  [[nodiscard]] bool holds(const Vector& /*x*/, Index /*i*/) const { return false; }
  void enter(auto& space) { term_.prox(space.position, T(0)); }
  bool step_inside(auto& /*space*/) const { return false; }
  [[nodiscard]] T penalty(const auto& space) { return term_.penalty(space.position); }
  void accept() { raw_.swap(trial_raw_); }

  /// `rate` is the rule's learning rate, or NaN before it has one.
  void reduce(auto& space, T rate) {
    const auto& execution = space.execution;
    const T length = norm(execution, space.trial_gradient);
    if (!std::isfinite(length)) return;
    // t follows the rate only loosely, so that G is one function over many steps.
    if (std::isnan(rate)) {
      rate = std::max(norm(execution, space.trial), T(1)) / 100 / (length > 0 ? length : 1);
    }
    if (!(rate < 64 * t_ && rate > t_ / 4)) t_ = std::min(rate, 1 / smallest<T>) / 4;
    trial_raw_.swap(space.trial_gradient);
    combine(execution, space.trial_gradient, 1, space.trial, -t_, trial_raw_);
    term_.prox(space.trial_gradient, t_);
    const auto mapping = [inverse = 1 / t_](auto& g, const auto& x) { g = (x - g) * inverse; };
    sweep(execution, mapping, space.trial_gradient, std::as_const(space.trial));
    space.trial_value += term_.penalty(std::as_const(space.trial));
  }

  /// Turns the rule's step along G, at the learning rate `rate`, into the proximal step along g.
  bool confine(auto& space, T rate, T step, auto&... momentum) {
    const auto& execution = space.execution;
    // The momentum takes the change in the move: that after the prox, less that before it.
    const T gain = step > 0 ? 1 / step : 0;
    const auto correct = [=](auto& next, const auto& mapped, const auto& g, auto&... before) {
      ((before = next), ...);
      next += rate * (mapped - g);
    };
    [[maybe_unused]] const auto follow = [=](auto& p, const auto& next, const auto& before) {
      p += gain * (next - before);
    };
    sweep(execution, correct, space.trial, std::as_const(space.gradient), std::as_const(raw_),
          (static_cast<void>(momentum), before_)...);
    term_.prox(space.trial, rate);
    (sweep(execution, follow, momentum, std::as_const(space.trial), std::as_const(before_)), ...);
    return false;
  }

  void serialize(auto& archive) {
    archive.expect(std::string_view("Proximal"));
    archive(raw_, trial_raw_, t_);
  }

 private:
  Term term_;
  Vector raw_;
  Vector trial_raw_;
  Vector before_;
  Diagnosis fault_;
  T t_ = 0;
};

struct NoPenalty {
  template <Parameters Vector>
  typename Vector::Scalar operator()(const Vector& /*x*/) const {
    return 0;
  }
};

}  // namespace detail

/// Adds a convex h to the loss. `prox(x, t)` replaces x by the z that minimises
/// t h(z) + |z - x|^2 / 2, and `penalty(x)` returns h(x). For a set, give just its projection.
template <class Prox, class Penalty = detail::NoPenalty>
struct Proximal {
  Prox prox;
  Penalty penalty = {};

  template <Parameters Vector>
  requires std::invocable<Prox&, Vector&, typename Vector::Scalar> &&
      std::invocable<Penalty&, const Vector&>
  [[nodiscard]] auto constraint_for(const Vector& start, std::string_view fault = {}) const {
    return detail::ProximalMap<Vector, Proximal>(*this, start, fault);
  }
};

template <class Prox>
Proximal(Prox) -> Proximal<Prox>;
template <class Prox, class Penalty>
Proximal(Prox, Penalty) -> Proximal<Prox, Penalty>;

}  // namespace hamopt
