#pragma once

#include "lbfgs/memory.hpp"
#include "metric.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>

namespace hamopt::detail {

/// The Metric of L-BFGS. It chooses how many pairs to keep, and in which precision. Pairs over a
/// base are precise, since a base is for a narrow valley.
template <class Space, class Base = NoBase>
class Lbfgs {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;

 public:
  explicit Lbfgs(const Space& space, Base base = {})
      : base_(std::move(base)), is_precise_(space.size <= most_precise || base_.is_ready()) {
    const int pairs = pairs_for(space.size);
    if constexpr (may_be_large) {
      if (!is_precise_) compact_.emplace(space, pairs);
    }
    if constexpr (may_be_small) {
      if (is_precise_) {
        precise_.emplace(space, maximum(pairs, Base::exists && !is_fixed ? base_pairs : 0));
      } else if (space.size <= most_with_reserve) {
        // A diagonal did not help in the narrow valley that calls for the reserve, and would spread
        // its few curvatures into many. So the pairs get the first chance.
        precise_.emplace(space, 2 * pairs, 8 * pairs);
      } else if (Base::exists) {
        precise_.emplace(space, base_pairs);
      }
    }
  }

  Base& base() { return base_; }
  [[nodiscard]] const Base& base() const { return base_; }

  /// The first step has length 1, unless x is of quite another size.
  void begin(const Space& space) {
    const T size = norm(space.execution, space.position);
    const T length = size > 0 ? std::clamp(T(1), size / 1000, size * 10) : 1;
    fill(space.execution, scaling(),
         std::sqrt(length) / std::sqrt(maximum(space.gradient_norm, smallest<T>)));
  }

  /// The size of each variable in which f curves by about 1. Call `restart` after changing it.
  Vector& scaling() {
    return in_use([](auto& memory) -> Vector& { return memory.scaling(); });
  }

  void restart(const Space& space) {
    if constexpr (may_be_large && Base::exists) {
      if (base_.is_ready() && !is_precise_) use_precise_pairs();
    }
    with_base([&](auto& memory, auto& base) { memory.restart(space, base); });
  }
  void resume(const Space& space) {
    with_base([&](auto& memory, auto& base) { memory.resume(space, base); });
  }
  bool has_learned() {
    return in_use([](auto& memory) { return memory.pairs() > 0; });
  }
  T slope() {
    return in_use([](auto& memory) { return memory.slope(); });
  }
  T in_slope_units(T change) {
    return in_use([&](auto& memory) { return memory.in_slope_units(change); });
  }
  bool form_trial(Space& space, T t) {
    return in_use([&](auto& memory) { return memory.form_trial(space, t); });
  }
  bool follow_chord(const Space& space, T t) {
    return in_use([&](auto& memory) { return memory.follow_chord(space, t); });
  }
  T trial_slope(Space& space) {
    return in_use([&](auto& memory) { return memory.trial_slope(space); });
  }

  bool update(const Space& space, T t) {
    const bool updated =
        with_base([&](auto& memory, auto& base) { return memory.update(space, t, base); });
    if constexpr (may_be_small && may_be_large) {
      // In so narrow a valley, rounding a step to float throws it up the walls.
      if (!is_precise_ && space.size <= most_with_reserve && compact_->narrow_pairs() >= 2) {
        use_precise_pairs();
        return false;
      }
    }
    return updated;
  }

  void serialize(auto& archive, bool has_scaling, bool has_pairs, bool has_direction) {
    if constexpr (Base::exists) base_.serialize(archive);
    const bool saved_precise = archive.state("full precision", is_precise_);
    const bool precise = precise_ && (saved_precise || !compact_);
    if (archive.restores()) is_precise_ = precise;
    with_memory(precise, [&](auto& memory) {
      memory.serialize(archive, has_scaling, has_pairs, has_direction);
    });
  }

 private:
  static constexpr Index most_precise = 256;  // Above this size, pairs are stored in float.
  static constexpr Index most_with_reserve = 20000;
  static constexpr int most_pairs = 40;
  static constexpr int compact_pairs = 6;
  static constexpr int base_pairs = 8;

  /// More pairs where they are cheap.
  static constexpr int pairs_for(Index size) {
    if (size <= 64) return static_cast<int>(std::clamp<Index>(2 * size, 4, most_pairs));
    return size <= most_precise ? 12 : compact_pairs;
  }

  static constexpr int fixed_size = Vector::SizeAtCompileTime;
  static constexpr bool is_fixed = fixed_size != Eigen::Dynamic;
  static constexpr bool may_be_small = fixed_size <= most_precise || Base::exists;
  static constexpr bool may_be_large = fixed_size == Eigen::Dynamic || fixed_size > most_precise;
  /// A large fixed size has precise pairs only over a base, and then as many as the reserve.
  static constexpr int fixed_pairs = (may_be_large ? 2 : 1) * pairs_for(fixed_size);
  using Precise = LbfgsMemory<Space, T, is_fixed ? fixed_pairs : most_pairs>;
  using Compact = LbfgsMemory<Space, float, compact_pairs>;
  struct Absent {};

  template <class Visit>
  decltype(auto) with_memory([[maybe_unused]] bool precise, const Visit& visit) {
    if constexpr (!may_be_large) {
      return visit(*precise_);
    } else if constexpr (!may_be_small) {
      return visit(*compact_);
    } else {
      return precise ? visit(*precise_) : visit(*compact_);
    }
  }
  template <class Visit>
  decltype(auto) in_use(const Visit& visit) {
    return with_memory(is_precise_, visit);
  }

  /// Calls `visit(memory, base)`.
  decltype(auto) with_base(const auto& visit) {
    return in_use([&]<class Memory>(Memory& memory) {
      NoBase none;
      if constexpr (Base::exists && std::is_same_v<Memory, Precise>) {
        return visit(memory, base_);
      } else {
        return visit(memory, none);
      }
    });
  }

  void use_precise_pairs() {
    precise_->scaling().swap(compact_->scaling());
    is_precise_ = true;
  }

  [[no_unique_address]] Base base_;
  std::optional<std::conditional_t<may_be_small, Precise, Absent>> precise_;
  std::optional<std::conditional_t<may_be_large, Compact, Absent>> compact_;
  bool is_precise_;
};

}  // namespace hamopt::detail
