#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace hamopt {
namespace detail {

/// A convex term h, given by its proximal map. Steps are judged, and probed, by the gradient
/// mapping G = (x - prox(x - t g, t)) / t, which is zero exactly where f + h is stationary.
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
  void enter(auto& space) { prox(space.execution, space.position, T(0)); }
  bool step_inside(auto& /*space*/) const { return false; }
  [[nodiscard]] T penalty(const auto& space) { return term_.penalty(space.position); }
  void accept() {
    raw_.swap(trial_raw_);
    share_ = trial_share_;
  }

  /// G has been clipped to this share, and so must the step be, in f and in h alike.
  void clip(const auto& space, T share) {
    scale(space.execution, trial_raw_, share, trial_raw_);
    trial_share_ = share;
  }

  /// Exchanges G and g at the position: a rule proposes its move from g, and the prox then bends
  /// it.
  void swap_gradients(auto& space) { raw_.swap(space.gradient); }

  /// `rate` is the rule's learning rate, or NaN before it has one.
  void reduce(auto& space, T rate) {
    const auto& execution = space.execution;
    if (std::isnan(rate)) {
      const T length = norm(execution, space.trial_gradient);
      if (!std::isfinite(length)) return;
      rate = maximum(norm(execution, space.trial), T(1)) / 100 / (length > 0 ? length : 1);
    }
    // t follows the rate only loosely, so that G is one function over many steps.
    const T t = rate < 64 * t_ && rate > t_ / 4 ? t_ : minimum(rate, 1 / smallest<T>) / 4;
    const T squares = axpby(execution, trial_raw_, 1, space.trial, -t, space.trial_gradient);
    if (!std::isfinite(squares) && !std::isfinite(max_norm(execution, space.trial_gradient)))
      return;
    t_ = t;
    trial_raw_.swap(space.trial_gradient);
    prox(execution, space.trial_gradient, t_);
    // Where the prox did nothing G is g, which may be too small to have shown in x - t g.
    const auto mapping = [t, inverse = 1 / t](auto& image, const auto& x, const auto& g) {
      image = simd::select(image == x - t * g, g, (x - image) * inverse);
    };
    sweep(execution, mapping, space.trial_gradient, std::as_const(space.trial),
          std::as_const(trial_raw_));
    trial_share_ = 1;
    space.trial_value += term_.penalty(std::as_const(space.trial));
  }

  /// Applies the prox, at the learning rate `rate`, to the trial point. The momentum, if one is
  /// given, takes the change in the move.
  bool confine(auto& space, T rate, [[maybe_unused]] T step, auto&... momentum) {
    const auto& execution = space.execution;
    if constexpr (sizeof...(momentum) > 0) copy(execution, before_, space.trial);
    prox(execution, space.trial, share_ * rate);
    if constexpr (sizeof...(momentum) > 0) {
      const auto follow = [gain = step > 0 ? 1 / step : 0](auto& p, const auto& next,
                                                           const auto& before) {
        p += gain * (next - before);
      };
      sweep(execution, follow, momentum..., std::as_const(space.trial), std::as_const(before_));
    }
    return false;
  }

  void serialize(auto& archive) {
    archive.expect(std::string_view("Proximal"));
    archive.expect_map(raw_, [&](const Vector& x, Vector& image) {
      image = x;
      Term(term_).prox(image, T(0.5));
    });
    archive(raw_, trial_raw_, t_);
    archive.since(2, share_, T(1));
  }

 private:
  void prox([[maybe_unused]] const auto& execution, Vector& x, T t) {
    if constexpr (requires { term_.prox.project(execution, x); }) {
      term_.prox.project(execution, x);
    } else {
      term_.prox(x, t);
    }
  }

  Term term_;
  Vector raw_;
  Vector trial_raw_;
  Vector before_;
  Diagnosis fault_;
  T t_ = 0;
  T share_ = 1;
  T trial_share_ = 1;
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
