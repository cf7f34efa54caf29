#pragma once

#include "bounds.hpp"
#include "reading.hpp"

namespace hamopt::detail {

/// Finds a pseudorandom move, in the scratch vector, that disturbs every variable about equally. It
/// begins as a relative radius. An entry whose share of the energy then is far off, as for a
/// variable at zero or far from the origin, is rescaled, and the move is tried again.
template <class Space>
class Displacement {
  using T = typename Space::Scalar;

 public:
  /// A move that is to be `taken` also lifts variables off their bounds, and leaves alone those on
  /// which f does not depend.
  void begin(Space& space, const History<Space>& history, T radius, T fine_radius, bool taken) {
    *this = {};
    radius_ = radius;
    least_radius_ = minimum(two_rungs * fine_radius, radius);
    taken_ = taken;
    size_ = max_norm(space.execution, space.position);
    narrow(space, history, radius * radius * history.stiffness);
    write_relative_move(space, history);
  }

  /// x is on its way to zero, so it has no size to go by.
  void note_vanishing() { is_vanishing_ = true; }

  [[nodiscard]] T radius() const { return radius_; }
  /// The radius of an entry that was shortened because x is far from the origin.
  [[nodiscard]] T narrowed_radius() const { return radius_ * narrowing_; }
  /// About <|x|, |H| |x|>, from the plain relative move.
  [[nodiscard]] T stiffness() const { return stiffness_; }
  /// The energy that each variable is meant to have.
  [[nodiscard]] T share() const { return share_; }

  /// Returns whether the probe just read is the move. Its responses are then in `history.scale`.
  bool judge(Space& space, History<Space>& history, const Reading<T>& reading) {
    if (++rounds_ > most_rounds) return true;
    if (!reading.finite) {
      shorten(space);
      return false;
    }
    const bool first = !has_share_;
    if (first && narrow(space, history, reading.energy)) {
      write_relative_move(space, history);
      return false;
    }
    if (first) choose_share(space, history, reading.energy);
    const auto rescale = [&](auto& totals, Index i) {
      T& move = space.scratch.data()[i];
      const T response = std::abs(space.trial_gradient.data()[i] - space.gradient.data()[i]);
      history.scale.data()[i] = response;
      const T fitted = fit(space, history, i, response, first);
      totals.sum[0] += fitted != std::exchange(move, fitted) ? 1 : 0;
    };
    return for_each_variable<1>(space, rescale).sum[0] == 0;
  }

  /// Turns the responses into lengths over which f curves by about 1, as far as the move allows.
  void leave_scales(const Space& space, History<Space>& history) const {
    const T longest = misfit / std::sqrt(share_);
    for_each_variable(space, [&](auto& /*totals*/, Index i) {
      T& entry = history.scale.data()[i];
      const T move = std::abs(space.scratch.data()[i]);

      entry =
          entry > 0 && move > 0 ? minimum(std::sqrt(move) / std::sqrt(entry), longest * move) : 0;
    });
  }

  void serialize(auto& archive) {
    archive(radius_, least_radius_, narrowing_, size_, moved_, stiffness_, share_, rounds_, taken_,
            has_share_, is_vanishing_);
  }

 private:
  static constexpr int pattern = 3;
  /// A length within this factor of the right one is left: responses vary that much by chance.
  static constexpr T misfit = 100;
  /// Enough for shortening to cross the range of a double.
  static constexpr int most_rounds = 40;

  void write_relative_move(Space& space, const History<Space>& history) {
    const auto write = [&](auto& totals, Index i) {
      const T x = size_ > 0 ? std::abs(space.position.data()[i]) : or_unit(history.largest_size);
      const bool free = x > 0 && !space.geometry.is_active(space.position, i);
      space.scratch.data()[i] =
          free ? turned_inwards(space, i, narrowed_radius() * x * pseudorandom<T>(i, pattern)) : 0;
      totals.sum[0] += free ? 1 : 0;
    };
    moved_ = maximum(for_each_variable<1>(space, write).sum[0], T(1));
  }

  /// The energy of a move that is as small beside the changes in f as the radius is beside x.
  [[nodiscard]] T most_energy(const Space& space, const History<Space>& history) const {
    return radius_ * radius_ * maximum(history.drop(space), std::abs(space.value));
  }

  /// Far from the origin, a relative move is too long. Returns whether it was shortened for that.
  bool narrow(const Space& space, const History<Space>& history, T energy) {
    const T most = most_energy(space, history);
    if (!(most > 0 && energy > most)) return false;
    const T least = size_ > 0 ? least_radius_ / radius_ : 0;
    const T narrowing = maximum(narrowing_ * std::sqrt(most) / std::sqrt(energy), least);
    if (!(narrowing < narrowing_ / ladder_ratio)) return false;
    narrowing_ = narrowing;
    return true;
  }

  /// The mean energy, unless x is too close to zero to have a size.
  void choose_share(const Space& space, const History<Space>& history, T energy) {
    has_share_ = true;
    stiffness_ = size_ > 0 ? energy / narrowed_radius() / narrowed_radius() : 0;
    T total = maximum(energy, radius_ * radius_ * history.sure_energy(space));
    if (total == 0 || size_ == 0 || is_vanishing_) total = most_energy(space, history);
    share_ = (total > 0 ? total : energy) / moved_;
  }

  [[nodiscard]] T fit(const Space& space, const History<Space>& history, Index i, T response,
                      bool may_grow) const {
    const T x = space.position.data()[i];
    const T move = space.scratch.data()[i];
    const T length = std::abs(move);
    const T spread = pseudorandom<T>(i, pattern);
    const bool has_size = size_ > 0 && !history.is_still_at_zero(space);
    const T longest = response > 0
                          ? radius_ * or_unit(history.largest_size)
                          : narrowed_radius() * or_unit(has_size ? size_ : history.largest_size);
    if (move == 0) {
      if (!may_grow) return 0;
      if (!space.geometry.is_active(space.position, i))
        return turned_inwards(space, i, longest * spread);
      return taken_ ? move_off_bound(space, i, longest * std::abs(spread), share_) : 0;
    }
    const T factor = std::sqrt(share_) / std::sqrt(length) / std::sqrt(response);
    if (may_grow && factor > misfit &&
        (longest > misfit * length || (history.largest_size == 0 && response > 0))) {
      const T grown = history.largest_size > 0
                          ? minimum(length * factor, longest * std::abs(spread))
                          : length * factor;
      // Away from zero, which may be the edge of the domain.
      return turned_inwards(space, i, std::copysign(grown, x != 0 ? x : move));
    }
    if (response == 0) return taken_ ? 0 : move;
    const T shortened = maximum(length * factor, least_radius_ * std::abs(x * spread));
    return shortened < length / misfit && shortened > 0 ? std::copysign(shortened, move) : move;
  }

  /// The edge of the domain is near. Entries that have grown are the likely cause.
  void shorten(Space& space) {
    const auto has_grown = [&](Index i) {
      return std::abs(space.scratch.data()[i]) >
             narrowed_radius() * std::abs(space.position.data()[i]);
    };
    const bool any = for_each_variable<1>(space, [&](auto& totals, Index i) {
                       totals.sum[0] += has_grown(i) ? 1 : 0;
                     }).sum[0] > 0;
    for_each_variable(space, [&](auto& /*totals*/, Index i) {
      if (any == has_grown(i)) space.scratch.data()[i] *= any ? std::sqrt(epsilon<T>) : 1 / misfit;
    });
    if (!any) narrowing_ /= misfit;
  }

  T radius_ = 0;
  T least_radius_ = 0;  // Well clear of the precision to which x is known.
  T narrowing_ = 1;
  T size_ = 0;   // The largest |x_i|.
  T moved_ = 0;  // How many entries the relative move has.
  T stiffness_ = 0;
  T share_ = 0;
  int rounds_ = 0;
  bool taken_ = false;
  bool has_share_ = false;
  bool is_vanishing_ = false;
};

}  // namespace hamopt::detail
