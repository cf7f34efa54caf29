#pragma once

#include "../core/numbers.hpp"

#include <algorithm>

namespace hamopt::detail {

/// Shortens a step that was rejected. Each rejection in a row cuts harder, so that about ten of
/// them cross the whole range of T.
template <std::floating_point T>
class Backtracking {
 public:
  /// The factor for the next try. It is `estimate`, from a model of the loss, if there is one below
  /// 1, but at most `mildest`.
  T shrink(T estimate = not_a_number<T>, T mildest = T(0.5)) {
    const T blind = 1 / factor_.next();
    // On a very steep or flat loss a model makes the step creep, so it gets two tries.
    constexpr T after_two_tries = T(0.01);
    if (!(estimate < 1) || (blind < after_two_tries && estimate > blind)) return blind;
    return std::clamp(estimate, blind * blind * blind, mildest);
  }

  /// A step was accepted.
  void reset() { factor_.reset(); }

  void serialize(auto& archive, const auto&... name) { factor_.serialize(archive, name...); }

 private:
  SquaringFactor<T> factor_;
};

}  // namespace hamopt::detail
