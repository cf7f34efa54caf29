#pragma once

#include "../history.hpp"
#include "descent_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hamopt::detail {

/// Explores the variables of which the fine probes saw nothing: those at zero, and those on which f
/// does not seem to depend. It moves them ever further, towards zero and then away, until f
/// changes.
template <class Space>
class FlatSearch {
  using T = typename Space::Scalar;

 public:
  /// Returns whether there is anything to explore.
  bool begin(Space& space, const History<Space>& history, const Resolution<T>& resolution) {
    *this = {};
    resolution_ = resolution;
    const auto totals = write_direction(space, history);
    const auto [unseen, zeros, seen] = totals.sum;
    featureless_ = seen == 0 && history.drop(space) == 0;
    fades_ = totals.max[0] * epsilon<T> > size_of(history.first_size, T(0));
    shrinks_left_ = zeros > 0 ? 8 : 0;
    return unseen > 0;
  }

  void propose(Space& space) const {
    probe_along(space, halvings_left_ > 0 ? (flat_ + sloped_) / 2 : side_ * distances[rung_]);
  }

  /// With `size` as fitted to the variables at zero.
  [[nodiscard]] const Resolution<T>& resolution() const { return resolution_; }
  /// Whether f was the same at every probe, or is flat only because its slope has underflowed.
  [[nodiscard]] bool is_plateau() const { return featureless_ || fades_; }

  Search judge(Space& space, History<Space>& history, const Reading<T>& reading) {
    if (overshoots(space, history, reading)) return Search::pending;
    const bool sloped = !reading.finite || reading.slope1 != 0;
    if (reading.finite) {
      const bool falls = reading.slope1 < 0 && reading.rise <= rounding_of(space.value) &&
                         reading.gain() > 4 * resolution_.energy;
      if (falls ||
          reading.rise < -maximum(64 * rounding_of(space.value), T(1e-6) * history.drop(space))) {
        return Search::found;
      }
      note_scales(space, history);
      fades_ =
          fades_ || (sloped && flat_ > 0 &&
                     std::abs(reading.slope1) < std::pow(epsilon<T>, T(4)) * history.drop(space));
    }
    if (halvings_left_ > 0) {
      (sloped ? sloped_ : flat_) = (flat_ + sloped_) / 2;
      return --halvings_left_ > 0 && !fades_ ? Search::pending : Search::nothing;
    }
    if (side_ > 0 && sloped_ == 0) (sloped ? sloped_ : flat_) = distances[rung_];

    const bool rises = !reading.finite || reading.slope1 > 4 * resolution_.energy;
    featureless_ = featureless_ && !(reading.finite && (rises || reading.rise > 0));
    if (!rises && ++rung_ < distances.size()) return Search::pending;
    rung_ = 0;
    side_ = -side_;
    if (side_ < 0) return Search::pending;
    // At the rim of a true flat minimum the slope sets in abruptly; on a plateau it fades in.
    if (flat_ > 0 && sloped_ > 0) halvings_left_ = 6;
    return halvings_left_ > 0 ? Search::pending : Search::nothing;
  }

  void serialize(auto& archive) {
    archive(resolution_, rung_, side_, flat_, sloped_, shrinks_left_, halvings_left_, featureless_,
            fades_);
  }

 private:
  static constexpr std::array<T, 9> distances = {T(1e-7), T(1e-3), T(0.1), T(0.5), T(0.9),
                                                 T(0.99), 1,       8,      1000};

  /// Puts the direction in the scratch vector.
  auto write_direction(Space& space, const History<Space>& history) const {
    return visit_each<T, 3, 1>(space.execution, space.position.size(), [&](auto& totals, Index i) {
      const T x = space.position.data()[i];
      const bool unseen =
          history.scale.data()[i] == 0 && !space.geometry.is_active(space.position, i);
      space.scratch.data()[i] =
          !unseen ? 0 : (x != 0 ? -x : size_of(x, resolution_.size) * pseudorandom<T>(i, 2));
      totals.sum[unseen ? 0 : 2] += 1;
      totals.sum[1] += unseen && x == 0 ? 1 : 0;
      if (unseen) totals.max[0] = maximum(totals.max[0], std::abs(x));
    });
  }

  /// A variable at zero has no size of its own, so the first probe shrinks until it barely changes
  /// f.
  bool overshoots(Space& space, const History<Space>& history, const Reading<T>& reading) {
    const T negligible = 1000 * epsilon<T> * maximum(std::abs(space.value), history.drop(space));
    const T change = maximum(std::abs(reading.slope1), std::abs(reading.rise));
    if (shrinks_left_ == 0 || (reading.finite && (negligible == 0 || change <= negligible))) {
      shrinks_left_ = 0;
      return false;
    }
    --shrinks_left_;
    const T factor = reading.finite ? std::cbrt(negligible / change) / 10 : 0;
    resolution_.size = size_of(T(0), resolution_.size) * maximum(factor, epsilon<T>);
    write_direction(space, history);
    return true;
  }

  static void note_scales(const Space& space, History<Space>& history) {
    visit_each<T>(space.execution, space.position.size(), [&](auto& /*totals*/, Index i) {
      const T change = std::abs(space.trial_gradient.data()[i] - space.gradient.data()[i]);
      const T move = std::abs(space.trial.data()[i] - space.position.data()[i]);
      if (history.scale.data()[i] == 0 && change > 0) {
        history.scale.data()[i] = std::sqrt(move) / std::sqrt(change);
      }
    });
  }

  Resolution<T> resolution_;
  std::size_t rung_ = 0;
  T side_ = 1;
  T flat_ = 0;    // Towards zero: the furthest distance at which f is flat,
  T sloped_ = 0;  // and the nearest at which it is not.
  int shrinks_left_ = 0;
  int halvings_left_ = 0;
  bool featureless_ = false;
  bool fades_ = false;
};

}  // namespace hamopt::detail
