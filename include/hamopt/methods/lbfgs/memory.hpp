#pragma once

#include "../../execution/columns.hpp"
#include "../../kinetic/diagonal_learning.hpp"
#include "../../rule/workspace.hpp"
#include "store.hpp"
#include "table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hamopt::detail {

/// The learned kinetic energy: a few pairs over a learned diagonal, stored in type H. They are kept
/// for the variables x / unit, in which the curvature is near 1, so that `float` has the range for
/// them.
template <class Space, std::floating_point H, int Capacity>
class SecantMemory {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;
  using Store = SecantStore<H, Vector::SizeAtCompileTime, Capacity>;
  using Table = SecantTable<T, Capacity>;

 public:
  SecantMemory(const Space& space, int pairs, int probation = 0)
      : unit_(space.new_vector()), store_(space.position.size(), pairs), learning_(probation) {}

  [[nodiscard]] bool is_empty() const { return table_.size() == 0; }

  /// How many pairs have had s and y almost at right angles, with the diagonal and without.
  [[nodiscard]] int narrow_pairs() const { return narrow_pairs_; }

  /// The size of each variable in which f curves by about 1. Call `restart` after changing it.
  Vector& unit() { return unit_; }

  /// Forgets everything, and aims down the gradient.
  void restart(const Space& space) {
    table_.clear();
    learning_.reset();
    scale_ = 1;
    const auto measure = [](auto& totals, const auto& g, const auto& unit) {
      totals.max[0] = maximum(totals.max[0], simd::abs(g * unit));
    };
    gauge_ = std::clamp(
        sweep<0, 1>(space.execution, measure, space.gradient, std::as_const(unit_)).max[0],
        smallest<T>, largest<T>);
    const auto reset = [inverse = 1 / gauge_](const auto& g, const auto& unit, auto& work, auto& a,
                                              auto& b, auto& d) {
      work = g * unit * inverse;
      a = b = simd::zero_like(a);
      d = a + 1;
    };
    auto work = store_.span(store_.work());
    auto [a, b, d] = diagonal_columns();
    sweep(space.execution, reset, space.gradient, std::as_const(unit_), work, a, b, d);
    const Index size = space.position.size();
    std::fill(d.at + size, d.at + store_.rows(), H(1));
    work_gain_ = 1;
    aim(space);
  }

  /// The slope at the position along the direction, in units of energy().
  [[nodiscard]] T slope() const { return slope_; }
  /// The square root of the energy in which slopes are given.
  [[nodiscard]] T gauge() const { return gauge_; }

  /// trial = x + t d, where d = -grad k(g) is formed on the first call after each step.
  HAMOPT_FLATTEN T reach(Space& space, Vector& trial, T t) {
    const auto move = [length = t * gauge_](auto& totals, auto& next, const auto& x,
                                            const auto& unit, const auto& d) {
      next = x + length * d * unit;
      totals.sum[0] += next;
    };
    H* direction = store_.s(table_.size());
    const auto columns = store_.all(Store::steps, table_.size());
    const auto work = [&](Index first, Index last) {
      Reduction<T, 1> totals;
      for_each_tile(first, last, [&](Index begin, Index end) {
        if (!formed_) {
          add_columns<H>(direction, H(-scale_), store_.work(), weights_.data(), columns.data(),
                         table_.size(), begin, Store::padded(end),
                         [](Index, auto sum) { return sum; });
        }
        totals.merge(sweep_block<T, 1, 0, capacity_of<Vector>>(
            begin, end, move, trial.data(), std::as_const(space.position).data(),
            std::as_const(unit_).data(), static_cast<const H*>(direction)));
      });
      return totals;
    };
    const T checksum = local_part(space.execution).run(trial.size(), work).sum[0];
    formed_ = true;
    if constexpr (sharded) {
      // A shard that overflows stays put and spoils its share of the value, which saves a
      // reduction.
      spoilt_ = !std::isfinite(checksum) && !trial.allFinite();
      if (spoilt_) trial = space.position;
      return 0;
    }
    return checksum;
  }

  /// Aims at the trial point, which a constraint has moved, if the way there leads downhill. It
  /// then lies at the step t.
  bool bend_towards_trial(Space& space, T t) {
    const auto measure = [inverse = 1 / gauge_](auto& totals, const auto& next, const auto& x,
                                                const auto& g) {
      totals.sum[0] += inverse * g * (next - x);
    };
    const T slope = sweep<1>(space.execution, measure, std::as_const(space.trial),
                             std::as_const(space.position), std::as_const(space.gradient))
                        .sum[0] /
                    (t * gauge_);
    if (!(slope < 0)) return false;
    const auto redirect = [inverse = 1 / (t * gauge_)](const auto& next, const auto& x,
                                                       const auto& unit, auto& d) {
      d = (next - x) / unit * inverse;
    };
    auto direction = store_.span(store_.s(table_.size()));
    sweep(space.execution, redirect, std::as_const(space.trial), std::as_const(space.position),
          std::as_const(unit_), direction);
    slope_ = slope;
    return true;
  }

  /// Inspects the trial, and returns the change in the slope. In the same pass it finds all that
  /// `learn` needs, since most trials are accepted.
  HAMOPT_FLATTEN T survey(Space& space) {
    const auto convert = [inverse = 1 / gauge_](auto& totals, const auto& g, const auto& before,
                                                const auto& unit, auto& work, auto& change,
                                                const auto&... bounded) {
      const auto factor = unit * inverse;
      totals.sum[0] += g * g;
      work = g * factor;
      change = change_of(g, before, bounded...) * factor;
    };
    const auto compare = [](auto& totals, const auto& g, const auto& d, const auto& change) {
      totals.sum[0] += g * g;
      totals.sum[1] += d * change;
      totals.sum[2] += d * d;
      totals.sum[3] += change * change;
    };
    const int count = table_.size();
    const auto columns = store_.all(Store::steps, table_.size());
    const auto work = [&](Survey& totals, Index begin, Index end) {
      const auto convert_with = [&](const Vector& before, const auto&... bounded) {
        return sweep_block<T, 1, 0, capacity_of<Vector>>(
                   begin, end, convert, std::as_const(space.trial_gradient).data(), before.data(),
                   std::as_const(unit_).data(), store_.work(), store_.y(count), bounded.data()...)
            .sum[0];
      };
      if constexpr (constrained) {
        totals.sum[squares] +=
            convert_with(space.constraint.smooth_gradient(),
                         space.constraint.trial_smooth_gradient(), space.position, space.trial);
        const H* change = store_.y(count);
        const H* last = store_.y(maximum(count - 1, 0));
        add_products(&totals.sum[across], columns.data(), count, change, begin, Store::padded(end));
        add_products(&totals.sum[across + count], &last, 1, columns[count], begin,
                     Store::padded(end));
      } else {
        totals.sum[squares] += convert_with(space.gradient);
      }
      const H* g = store_.work();
      const auto part = sweep_block<H, 4, 0>(begin, Store::padded(end), compare, g, columns[count],
                                             static_cast<const H*>(store_.y(count)));
      for (int k = 0; k < 4; ++k) totals.sum[scaled_squares + k] += part.sum[k];
      add_products(&totals.sum[along], columns.data(), count + 1, g, begin, Store::padded(end));
    };
    gather(survey_, local_part(space.execution), space.position.size(), work);
    if constexpr (sharded) {
      const bool summed = constrained && space.execution.place().first > 0;
      survey_.sum.back() = spoilt_ ? not_a_number<T> : (summed ? 0 : space.trial_value);
      space.execution.all_reduce(survey_);
      space.trial_value = survey_.sum.back();
    }
    return space.inspect_trial(survey_.sum[squares]) ? survey_.sum[bend] : not_a_number<T>;
  }

  /// Takes in the surveyed step t d. Returns false if the numbers have outgrown H; the units are
  /// then changed, and `restart` must follow.
  bool learn(const Space& space, T t) {
    const auto& sum = survey_.sum;
    const T shrink = std::sqrt(sum[scaled_squares]);
    const bool curved = sum[bend] > epsilon<T> * -slope_;
    const T room = std::sqrt(T(minimum<long double>(largest<H>, largest<T>)));
    const T s_squares = t * sum[direction_squares] / sum[bend];
    const T y_squares = sum[change_squares] / (t * sum[bend]);
    if (!(shrink * shrink * room > 1 && shrink * shrink < room) ||
        (curved && !(s_squares < room && y_squares < room))) {
      change_units(space, curved ? 1 / y_squares : t * scale_);
      return false;
    }
    if (curved) {
      const int count = table_.size();
      store_pair(space,
                 table_.add(&sum[along], shrink, t, sum[bend], store_.limit(),
                            constrained ? sum.data() + across : nullptr),
                 count);
    } else {
      table_.move(&sum[along], shrink);
      scale_ *= t;
    }
    gauge_ *= shrink;
    work_gain_ = 1 / shrink;
    aim(space);
    return true;
  }

  void serialize(auto& archive) {
    archive(unit_);
    archive.padded(store_.columns, unit_.size());
    archive(table_, learning_, survey_.sum, weights_, gauge_, work_gain_, scale_, slope_,
            store_.oldest, narrow_pairs_, formed_, spoilt_);
  }

 private:
  enum Sum { squares, scaled_squares, bend, direction_squares, change_squares, along };
  static constexpr bool constrained = Space::template has<Role::constraint>;
  static constexpr bool sharded = IsSharded<typename Space::Execution>;
  static constexpr int across = along + Capacity + 1;
  using Survey = Reduction<T, across + (constrained ? Capacity + 1 : 0) + (sharded ? 1 : 0)>;

  static auto change_of(auto g, auto before) { return g - before; }
  /// The reduced gradient g jumps at a bound, so the change is that of the smooth one, and is left
  /// out for variables that stay held.
  static auto change_of(auto g, auto before, auto smooth, auto x, auto next) {
    return simd::select(x == next && g == 0, 0, smooth - before);
  }

  /// Sets `total` to what `work(totals, begin, end)` adds up over all tiles.
  template <class Sums, class Work>
  HAMOPT_INLINE static void gather(Sums& total, const auto& execution, Index size,
                                   const Work& work) {
    const auto add = [&](Sums& totals, Index first, Index last) {
      for_each_tile(first, last, [&](Index begin, Index end) { work(totals, begin, end); });
    };
    if constexpr (Capacity > 8 && !sharded) {
      // Many pairs mean few variables: merging the tallies of blocks would cost more than the sums.
      total = {};
      add(total, 0, size);
    } else {
      total = execution.run(size, [&](Index first, Index last) {
        Sums totals;
        add(totals, first, last);
        return totals;
      });
    }
  }

  std::array<typename Store::Span, 3> diagonal_columns() {
    return {store_.span(store_.a()), store_.span(store_.b()), store_.span(store_.diagonal())};
  }

  void store_pair(const Space& space, const typename Table::Recipe& recipe, int slot) {
    const auto kernel = [s_scale = H(recipe.s_scale), y_scale = H(recipe.y_scale),
                         s_overlap = H(recipe.s_overlap), y_overlap = H(recipe.y_overlap),
                         update = learning_.template kernel<H>()](
                            auto& totals, auto& step, auto& change, const auto& last_s,
                            const auto& last_y, auto&... diagonal) {
      step = s_scale * step - s_overlap * last_s;
      change = y_scale * change - y_overlap * last_y;
      if constexpr (sizeof...(diagonal) > 0) {
        update(totals, diagonal..., step, change);
      } else {
        totals.sum[0] += change * change;
      }
    };
    const int last = maximum(slot - 1, 0);
    auto step = store_.span(store_.s(slot));
    auto change = store_.span(store_.y(slot));
    const auto last_s = store_.span(store_.s(last));
    const auto last_y = store_.span(store_.y(last));
    for (int i = 0; i < recipe.dropped; ++i) store_.drop_oldest();
    if (!learning_.wants_pair()) {
      scale_ = 1 / T(sweep<1>(space.execution, kernel, step, change, last_s, last_y).sum[0]);
      return;
    }
    auto [a, b, d] = diagonal_columns();
    const auto sum = sweep<DiagonalLearning<T>::sums>(space.execution, kernel, step, change, last_s,
                                                      last_y, a, b, d)
                         .sum;
    learning_.score(sum);
    if (minimum(T(sum[0]) * T(sum[1]), T(sum[2]) * T(sum[3])) > T(1e5)) ++narrow_pairs_;
    scale_ = 1 / T(sum[learning_.is_trusted() ? 4 : 1]);
  }

  /// The two-loop recursion, up to its last pass, which `reach` makes.
  HAMOPT_FLATTEN void aim(const Space& space) {
    const int count = table_.size();
    typename Table::Row alpha;
    table_.first_loop(alpha);
    slope_ = 0;
    for (int i = 0; i < count; ++i) {
      weights_[i] = H(-alpha[i]);
      slope_ -= alpha[i] * alpha[i];
    }
    const auto columns = store_.all(Store::changes, count);
    const H* diagonal = learning_.is_trusted() ? store_.diagonal() : nullptr;
    const auto work = [&](auto& totals, Index begin, Index end) {
      H* r = store_.work();
      simd::Pack<H> energy{};
      add_columns<H>(r, H(work_gain_), r, weights_.data(), columns.data(), count, begin, end,
                     [&](Index i, auto q) {
                       const auto weighted =
                           diagonal != nullptr ? q * simd::load<H>(diagonal + i) : q;
                       energy += q * weighted;
                       return weighted;
                     });
      totals.sum[0] += simd::sum_of_lanes(energy);
      add_products(&totals.sum[1], columns.data(), count, static_cast<const H*>(r), begin, end);
    };
    Reduction<T, Capacity + 1> total;
    gather(total, space.execution, store_.rows(), work);
    const auto& sum = total.sum;
    slope_ -= scale_ * sum[0];
    table_.second_loop(alpha, &sum[1], scale_);
    for (int i = 0; i < count; ++i) weights_[i] = H(-alpha[i]);
    formed_ = false;
  }

  /// Moves what has been learned of the curvature into the units.
  HAMOPT_NOINLINE void change_units(const Space& space, T scalar) {
    const bool trusted = learning_.is_trusted() && std::isnormal(scale_);
    const T bounded = std::isnan(scalar) ? 1
                                         : std::clamp<T>(scalar, epsilon<T> * epsilon<T>,
                                                         1 / (epsilon<T> * epsilon<T>));
    visit_each<T>(space.execution, unit_.size(), [&](auto& /*totals*/, Index i) {
      const T factor = trusted ? scale_ * T(store_.diagonal()[i]) : bounded;
      const T unit = unit_.data()[i] * std::sqrt(factor);
      if (std::isnormal(unit)) unit_.data()[i] = unit;
    });
  }

  Vector unit_;
  Store store_;
  Table table_;
  DiagonalLearning<T> learning_;
  Survey survey_;
  std::array<H, Capacity> weights_{};
  T gauge_ = 1;      // The gradient is stored as g unit / gauge, and the direction alike.
  T work_gain_ = 1;  // What takes the stored gradient to the present gauge.
  T scale_ = 1;      // H0 is this times the diagonal, if that is trusted.
  T slope_ = 0;
  int narrow_pairs_ = 0;
  bool formed_ = false;
  bool spoilt_ = false;
};

}  // namespace hamopt::detail
