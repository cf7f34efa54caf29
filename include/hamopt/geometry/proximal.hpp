#pragma once

#include "geometry.hpp"

#include <cmath>
#include <string_view>
#include <utility>

namespace hamopt {
namespace detail {

/// A convex term h, given by its proximal map. The reduced gradient is the gradient mapping
/// G = (x - prox(x - t g, t)) / t, which is zero exactly where f + h is stationary.
template <Parameters Vector, class Term>
class ProximalMap : public Unconstrained<typename Vector::Scalar> {
 public:
  using T = typename Vector::Scalar;
  static constexpr bool is_separable = false;

  ProximalMap(Term term, const Vector& start, std::string_view fault)
      : term_(std::move(term)),
        at_position_{zeros_like(start)},
        at_trial_{zeros_like(start)},
        unprojected_(shaped_like(start)),
        fault_{fault.empty() ? Status::running : Status::invalid_input, fault} {}

  [[nodiscard]] const Diagnosis& fault() const { return fault_; }
  void project_start(auto& space) { prox(space.execution, space.position, T(0)); }
  [[nodiscard]] T penalty(const auto& space) const { return term_.penalty(space.position); }
  [[nodiscard]] T longest_rate() const { return minimum(at_position_.longest_rate, largest<T>); }

  void accept() {
    at_position_.gradient.swap(at_trial_.gradient);
    at_position_.t = at_trial_.t;
    at_position_.longest_rate = at_trial_.longest_rate;
  }

  void reduce(auto& space, Move<T> move) {
    const auto& execution = space.execution;
    Vector& gradient = at_trial_.gradient;
    const T t = at_trial_.t = parameter_for(space, move.rate);
    const auto descend = [=](auto& totals, auto& next, const auto& x, const auto& g) {
      next = saturated(x - t * g);
      totals.sum[0] += g * 0;
    };
    const auto not_finite = sweep<1>(execution, descend, gradient, std::as_const(space.trial),
                                     std::as_const(space.trial_gradient));
    if (not_finite.sum[0] != 0) return;
    gradient.swap(space.trial_gradient);
    prox(execution, space.trial_gradient, t);
    const auto map = [t, inverse = 1 / t](auto& totals, auto& image, const auto& x, const auto& g) {
      // Where the prox did nothing G is g, which may be too small to have shown in x - t g.
      image = simd::select(image == x - t * g, g, (x - image) * inverse);
      totals.max[0] = maximum(totals.max[0], simd::abs(x));
      totals.max[1] = maximum(totals.max[1], simd::abs(g - image));
    };
    const auto [size, undone] = sweep<0, 2>(execution, map, space.trial_gradient,
                                            std::as_const(space.trial), std::as_const(gradient))
                                    .max;
    // The prox takes rate (g - G) off each move. Once that dwarfs x, a longer step gets no further.
    const T longest = size / undone / std::sqrt(epsilon<T>);
    at_trial_.longest_rate = std::isnormal(longest) ? longest : largest<T>;
    space.trial_value += term_.penalty(std::as_const(space.trial));
  }

  /// The rule has moved by -rate G. A proximal step moves by -rate g, clipped as G was, and then
  /// applies the prox. The momentum takes the change in the move.
  bool project(auto& space, Move<T> move, auto&... momentum) {
    const auto& execution = space.execution;
    const auto correct = [rate = move.rate, clip = space.clip_factor](
                             auto& next, const auto& reduced, const auto& g, auto&... before) {
      ((before = next), ...);
      next = saturated(next + rate * (reduced - clip * g));
    };
    const auto correct_trial = [&](auto&... before) {
      sweep(execution, correct, space.trial, std::as_const(space.gradient),
            std::as_const(at_position_.gradient), before...);
    };
    if constexpr (sizeof...(momentum) > 0) {
      correct_trial(unprojected_);
    } else if (move.rate > 0) {
      correct_trial();
    }
    prox(execution, space.trial, space.clip_factor * move.rate);
    if constexpr (sizeof...(momentum) > 0) {
      const auto follow = [gain = move.step > 0 ? 1 / move.step : 0](auto& p, const auto& next,
                                                                     const auto& before) {
        p += gain * (next - before);
      };
      sweep(execution, follow, momentum..., std::as_const(space.trial),
            std::as_const(unprojected_));
    }
    return false;
  }

  void serialize(auto& archive) {
    archive.setting("constraint", std::string_view("Proximal"));
    archive.map_setting("proximal map", unprojected_, [&](const Vector& x, Vector& image) {
      image = x;
      Term(term_).prox(image, T(0.5));
    });
    // The map alone does not show a radius that is larger than the point it is tried on.
    if constexpr (requires { term_.prox.radius; }) archive.setting("radius", term_.prox.radius);
    archive.array("unreduced gradient", at_position_.gradient, true);
    archive.state("proximal parameter", at_position_.t);
    archive.state("longest rate", at_position_.longest_rate);
  }

 private:
  struct Point {
    Vector gradient;  // That of f alone.
    T t = 0;
    T longest_rate = largest<T>;
  };

  /// The prox is never shown an infinity.
  template <class Pack>
  static Pack saturated(Pack x) {
    return minimum(maximum(x, Pack(-largest<T>)), Pack(largest<T>));
  }

  /// t follows the learning rate only loosely, so that G is one function over many steps.
  [[nodiscard]] T parameter_for(const auto& space, T rate) const {
    constexpr T slack = 4;
    const T t = at_position_.t;
    if (rate == 0) {
      if (t > 0) return t;
      // At the start: a move of a hundredth of x.
      const T length = norm(space.execution, space.trial_gradient);
      rate = maximum(norm(space.execution, space.trial), T(1)) / 100 / (length > 0 ? length : 1);
    }
    rate = minimum(rate, minimum(longest_rate(), 1 / smallest<T>));
    return rate < slack * slack * slack * t && rate > t / slack ? t : rate / slack;
  }

  void prox([[maybe_unused]] const auto& execution, Vector& x, T t) {
    if constexpr (requires { term_.prox.project(execution, x); }) {
      term_.prox.project(execution, x);
    } else {
      term_.prox(x, t);
    }
  }

  mutable Term term_;  // A user's functions may have non-const call operators.
  Point at_position_;
  Point at_trial_;
  Vector unprojected_;
  Diagnosis fault_;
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
