#pragma once

#include "../execution/algebra.hpp"

#include <string_view>

namespace hamopt {

/// Shortens any gradient that is longer than `norm`.
struct Clip {
  double norm = 1;
};

namespace detail {

struct NoClipping {
  [[nodiscard]] static std::string_view fault() { return {}; }
  static void adapt(auto& /*space*/) {}
  static void serialize(auto& /*archive*/) {}
};

class Clipping {
 public:
  explicit Clipping(const Clip& clip) : longest_(clip.norm) {}

  [[nodiscard]] std::string_view fault() const {
    return is_positive(longest_) ? "" : "Clip's norm must be positive and finite.";
  }

  template <class Space, class T = typename Space::Scalar>
  void adapt(Space& space) const {
    const T length = norm(space.execution, space.trial_gradient);
    space.trial_clip_factor = length > T(longest_) ? T(longest_) / length : 1;
    if (space.trial_clip_factor == 1) return;
    scale(space.execution, space.trial_gradient, space.trial_clip_factor, space.trial_gradient);
  }

  void serialize(auto& archive) const { archive.setting("clip norm", longest_); }

 private:
  double longest_;
};

}  // namespace detail
}  // namespace hamopt
