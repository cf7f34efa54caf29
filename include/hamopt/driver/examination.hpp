#pragma once

#include "../execution/algebra.hpp"
#include "monitor.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// A repeatable number of random sign and of size 1/2 to 1.
template <std::floating_point T>
T scatter(Index index, int pattern) {
  auto bits = (static_cast<std::uint64_t>(index) * 8 + pattern + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 32U)) * 0xd6e8feb86659fd93U;
  const T uniform = T(static_cast<std::int32_t>(bits >> 32U)) * T(0x1p-32);
  return uniform + std::copysign(T(0.5), uniform);
}

/// Probes around the position to see whether its gradient can be told from zero. Entry i is
/// resolved if some probe within a relative radius changes g_i by at least |g_i|. No scale, offset
/// or unit enters that test.
template <class Space>
class Examination {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;

 public:
  enum class Finding { pending, minimum, not_yet };

  explicit Examination(const Space& space) : response_(space.new_vector()) {}

  /// A run that is `stuck` is allowed a wider radius.
  void begin(const Record<T>& record, bool stuck) {
    radius_ = record.tolerance;
    widest_ = stuck ? std::max(radius_, std::sqrt(epsilon<T>)) : 0;
    round_ = 0;
  }

  /// How many times too large the gradient was.
  [[nodiscard]] T shortfall() const { return shortfall_; }
  /// Gradients up to this norm cannot be told from zero.
  [[nodiscard]] T resolution() const { return resolution_; }

  void propose(Space& space) {
    const T* x = space.position.data();
    const T* g = space.gradient.data();
    T* probe = space.trial.data();
    visit_each<T>(space.execution, space.position.size(), [&](auto&, Index i) {
      if (round_ < zero_round) {
        probe[i] = x[i] + radius_ * std::abs(x[i]) * scatter<T>(i, round_);
      } else {
        probe[i] = std::abs(g[i]) > response_.data()[i] ? 0 : x[i];
      }
    });
  }

  Finding judge(Space& space, const Record<T>& record) {
    if (!space.inspect_trial()) return give_up(infinity<T>);
    const T* x = space.position.data();
    const T* g = space.gradient.data();
    const T* probe = space.trial.data();
    const T* probed = space.trial_gradient.data();
    T* response = response_.data();
    const auto tally =
        visit_each<T, 2, 2>(space.execution, space.position.size(), [&](auto& t, Index i) {
          const T change = std::abs(probed[i] - g[i]);
          if (round_ < zero_round)
            response[i] = round_ == 0 ? change : std::max(response[i], change);
          const T slope = std::abs(round_ < zero_round ? g[i] : probed[i]);
          t.sum[0] += change * std::abs(probe[i] - x[i]);
          if (slope <= response[i]) return;
          t.sum[1] += slope * std::abs(x[i]);
          t.peak[0] = std::max(t.peak[0], slope / response[i]);
          t.peak[1] = std::max(t.peak[1], std::abs(x[i]));
        });
    const auto [energy, unresolved_work] = tally.sum;
    const auto [shortfall, unresolved_size] = tally.peak;
    const T negligible = record.tolerance * record.drop(space.value) / 1000;

    if (round_ == 0) {
      // Far from the origin, a relative radius can span more of f than the tolerance allows.
      if (widest_ == 0 && energy > negligible && radius_ > 4 * epsilon<T>) {
        radius_ = std::max(radius_ * std::sqrt(negligible / energy) / 2, 4 * epsilon<T>);
        return Finding::pending;
      }
      resolution_ = norm(space.execution, response_);
    }
    if (shortfall == 0) return Finding::minimum;
    if (round_ == zero_round) return give_up(shortfall_);
    shortfall_ = shortfall;
    if (shortfall < 1000 && ++round_ < zero_round) return Finding::pending;
    // No relative test can pass an entry on its way to zero, so zero itself is tried.
    if (unresolved_work <= 1000 * record.tolerance * negligible &&
        unresolved_size <= std::cbrt(record.tolerance) * record.largest_size) {
      round_ = zero_round;
      return Finding::pending;
    }
    return give_up(shortfall);
  }

 private:
  static constexpr int zero_round = 3;

  Finding give_up(T shortfall) {
    shortfall_ = shortfall;
    if (radius_ >= widest_) return Finding::not_yet;
    radius_ = std::min(radius_ * 32, widest_);
    round_ = 0;
    return Finding::pending;
  }

  Vector response_;  // The largest change in each g_i so far.
  T radius_ = 0;
  T widest_ = 0;
  T shortfall_ = 0;
  T resolution_ = 0;
  int round_ = 0;
};

}  // namespace hamopt::detail
