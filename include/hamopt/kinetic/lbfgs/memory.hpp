#pragma once

#include "../../execution/algebra.hpp"
#include "../../execution/columns.hpp"
#include "../diagonal_learning.hpp"
#include "base.hpp"
#include "store.hpp"
#include "table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>

namespace hamopt::detail {

/// The inverse Hessian of L-BFGS: a few pairs over a learned diagonal or a base, stored in type H.
/// They are kept for the scaled variables x / scaling, in which the curvature is near 1, so that
/// `float` has the range for them.
template <class Space, std::floating_point H, int Capacity>
class LbfgsMemory {
  using Vector = typename Space::Vector;
  using T = typename Space::Scalar;
  using Store = PairStore<H, Vector::SizeAtCompileTime, Capacity>;
  using Table = PairTable<T, Capacity>;

 public:
  /// The diagonal is not used until it has seen `probation` pairs.
  LbfgsMemory(const Space& space, int pairs, int probation = 0)
      : scaling_(shaped_like(space.position)),
        store_(space.position.size(), pairs),
        learning_(probation) {}

  [[nodiscard]] int pairs() const { return table_.size(); }
  /// How many pairs have had s and y almost at right angles, with the diagonal and without.
  [[nodiscard]] int narrow_pairs() const { return narrow_pairs_; }
  /// The size of each variable in which f curves by about 1. Call `restart` after changing it.
  Vector& scaling() { return scaling_; }
  [[nodiscard]] T slope() const { return slope_; }
  [[nodiscard]] T in_slope_units(T change) const {
    return change / gradient_scale_ / gradient_scale_;
  }

  void restart(const Space& space, auto& base) {
    table_.clear();
    learning_.reset();
    initial_scale_ = 1;
    const auto reset = [](auto& a, auto& b, auto& d) {
      a = b = 0;
      d = 1;
    };
    auto [a, b, d] = diagonal_columns();
    sweep(space.execution, reset, a, b, d);
    resume(space, base);
  }

  /// Takes the gradient, and the products of the pairs, anew from the vectors.
  void resume(const Space& space, auto& base) {
    const auto measure = [](auto& totals, const auto& g, const auto& scaling) {
      totals.max[0] = maximum(totals.max[0], simd::abs(g * scaling));
    };
    const Vector& scaling = scaling_;
    gradient_scale_ =
        std::clamp(sweep<0, 1>(space.execution, measure, space.gradient, scaling).max[0],
                   smallest<T>, largest<T>);
    const auto convert = [inverse = 1 / gradient_scale_](const auto& g, const auto& factor,
                                                         auto& work) {
      work = g * factor * inverse;
    };
    auto work = span(store_.work());
    sweep(space.execution, convert, space.gradient, scaling, work);
    work_gain_ = 1;
    table_.recompute([&](int i, int j) {
      const H* s = store_.s(i);
      const H* other = j < pairs() ? store_.y(j) : store_.work();
      const auto add = [&](auto& totals, Index k) { totals.sum[0] += T(s[k]) * T(other[k]); };
      return visit_each<T, 1>(space.execution, scaling.size(), add).sum[0];
    });
    compute_direction(space, base);
  }

  /// The direction's last pass is made by the first call after each step.
  HAMOPT_FLATTEN bool form_trial(Space& space, T t) {
    const auto move = [length = t * gradient_scale_](auto& totals, auto& next, const auto& x,
                                                     const auto& scaling, const auto& d) {
      next = x + length * d * scaling;
      totals.sum[0] += next;
    };
    H* direction = store_.s(pairs());
    const auto columns = store_.all(Store::steps, pairs());
    const bool formed = std::exchange(is_formed_, true);
    return space.write_trial_by_tiles([&](Reduction<T, 1>& totals, Index begin, Index end) {
      if (!formed) {
        add_columns<H>(direction, H(-initial_scale_), store_.work(), weights_.data(),
                       columns.data(), pairs(), begin, Store::padded(end),
                       [](Index, auto sum) { return sum; });
      }
      totals.merge(sweep_block<T, 1, 0, capacity_of<Vector>>(
          begin, end, move, space.trial.data(), std::as_const(space.position).data(),
          std::as_const(scaling_).data(), static_cast<const H*>(direction)));
    });
  }

  bool follow_chord(const Space& space, T t) {
    const auto measure = [inverse = 1 / gradient_scale_](auto& totals, const auto& next,
                                                         const auto& x, const auto& g) {
      totals.sum[0] += inverse * g * (next - x);
    };
    const T length = t * gradient_scale_;
    const T slope =
        sweep<1>(space.execution, measure, space.trial, space.position, space.gradient).sum[0] /
        length;
    if (!(slope < 0)) return false;
    const auto redirect = [inverse = 1 / length](const auto& next, const auto& x,
                                                 const auto& scaling,
                                                 auto& d) { d = (next - x) / scaling * inverse; };
    auto direction = span(store_.s(pairs()));
    sweep(space.execution, redirect, space.trial, space.position, std::as_const(scaling_),
          direction);
    slope_ = slope;
    return true;
  }

  /// The same pass finds all that `update` needs, since most trials are accepted.
  HAMOPT_FLATTEN T trial_slope(Space& space) {
    const int count = pairs();
    const auto columns = store_.all(Store::steps, count);
    const H* g = store_.work();
    const H* y = store_.y(count);
    const auto compare = [](auto& totals, const auto& gradient, const auto& d, const auto& change) {
      totals.sum[0] += gradient * gradient;
      totals.sum[1] += d * change;
      totals.sum[2] += d * d;
      totals.sum[3] += change * change;
    };
    space.read_trial(sums_, [&](Sums& totals, Index begin, Index end) {
      totals.sum[squares] += scale_trial_gradient(space, begin, end);
      end = Store::padded(end);
      const auto part = sweep_block<H, 4, 0>(begin, end, compare, g, columns[count], y);
      for (int k = 0; k < 4; ++k) totals.sum[scaled_squares + k] += part.sum[k];
      add_products(&totals.sum[along], columns.data(), count + 1, g, begin, end);
      if constexpr (!plain_secants) {
        const H* last_y = store_.y(maximum(count - 1, 0));
        add_products(&totals.sum[across], columns.data(), count, y, begin, end);
        add_products(&totals.sum[across + count], &last_y, 1, columns[count], begin, end);
      }
    });
    const bool finite = space.inspect_trial(sums_.sum[squares]);
    return finite ? slope_ + sums_.sum[curvature] : not_a_number<T>;
  }

  /// Returns false if the numbers have outgrown H; the scaling is then changed.
  template <class Base>
  bool update(const Space& space, T t, Base& base) {
    const auto& sum = sums_.sum;
    const T shrink = std::sqrt(sum[scaled_squares]);
    const bool curved = sum[curvature] > epsilon<T> * -slope_;
    const T room = std::sqrt(T(minimum<long double>(largest<H>, largest<T>)));
    const T s_squares = t * sum[direction_squares] / sum[curvature];
    const T y_squares = sum[change_squares] / (t * sum[curvature]);
    if (!(shrink * shrink * room > 1 && shrink * shrink < room) ||
        (curved && !(s_squares < room && y_squares < room))) {
      absorb_into_scaling(space, curved ? 1 / y_squares : t * initial_scale_);
      return false;
    }
    if (curved) {
      const int slot = pairs();
      store_pair(space,
                 table_.add(&sum[along], shrink, t, sum[curvature], store_.limit(),
                            plain_secants ? nullptr : sum.data() + across),
                 slot, !base.is_ready());
    } else {
      table_.move(&sum[along], shrink);
      initial_scale_ *= t;
    }
    if constexpr (Base::exists) {
      if (base.is_ready()) base.note_best_step(curved ? t * -slope_ / sum[curvature] : t);
    }
    gradient_scale_ *= shrink;
    work_gain_ = 1 / shrink;
    compute_direction(space, base);
    return true;
  }

  /// A pair in the user's units is (scaling s, y / scaling), entry by entry, and the initial matrix
  /// is a multiple of scaling^2, or of that times the diagonal.
  void serialize(auto& archive, bool has_scaling, bool has_pairs, bool has_direction) {
    const auto column = [&](H* start) { return std::span(start, scaling_.size()); };
    archive.array("scaling", scaling_, has_scaling);
    learning_.serialize(archive, column(store_.a()), column(store_.b()), column(store_.diagonal()),
                        has_pairs);
    archive.state("initial scale", initial_scale_);
    archive.state("narrow pairs", narrow_pairs_);
    int count = has_pairs ? pairs() : 0;
    const int saved = archive.state("pairs", count);
    count = minimum(saved, store_.limit());
    for (int i = 0; i < count; ++i) {
      const std::string number = std::to_string(saved - count + i);
      archive.array("s " + number, column(store_.s(i)));
      archive.array("y " + number, column(store_.y(i)));
    }
    if (archive.restores()) table_.resize(count);
    archive.continuation("L-BFGS", table_, weights_, gradient_scale_, work_gain_, slope_,
                         is_formed_);
    archive.continuation_array("L-BFGS work", column(store_.work()), has_direction);
    archive.continuation_array("direction", column(store_.s(count)), has_direction && is_formed_);
  }

 private:
  /// With plain secants, each <s_i, y> is a difference of products with the gradient.
  static constexpr bool plain_secants = Space::FeasibleSet::has_plain_secants;
  enum Sum { squares, scaled_squares, curvature, direction_squares, change_squares, along };
  static constexpr int across = along + Capacity + 1;
  using Sums = Reduction<T, across + (plain_secants ? 0 : Capacity + 1)>;

  /// <q, r>, and each <y_i, r>.
  using Products = Reduction<T, Capacity + 1>;

  typename Store::Span span(H* start) const { return {start, Store::padded(scaling_.size())}; }
  std::array<typename Store::Span, 3> diagonal_columns() {
    return {span(store_.a()), span(store_.b()), span(store_.diagonal())};
  }

  /// Stores the trial gradient and its change, both scaled. Returns the sum of its plain squares.
  HAMOPT_INLINE T scale_trial_gradient(const Space& space, Index begin, Index end) {
    return space.geometry.with_gradient_change(space, [&](auto change_of, const auto&... arrays) {
      const auto kernel = [change_of, inverse = 1 / gradient_scale_](
                              auto& totals, const auto& g, const auto& scaling, auto& work,
                              auto& change, const auto&... sources) {
        const auto factor = scaling * inverse;
        totals.sum[0] += g * g;
        work = g * factor;
        change = change_of(g, sources...) * factor;
      };
      return sweep_block<T, 1, 0, capacity_of<Vector>>(
                 begin, end, kernel, space.trial_gradient.data(), std::as_const(scaling_).data(),
                 store_.work(), store_.y(pairs()), arrays.data()...)
          .sum[0];
    });
  }

  void store_pair(const Space& space, const typename Table::Recipe& recipe, int slot,
                  bool learns_diagonal) {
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
    auto step = span(store_.s(slot));
    auto change = span(store_.y(slot));
    const auto last_s = span(store_.s(last));
    const auto last_y = span(store_.y(last));
    for (int i = 0; i < recipe.dropped; ++i) store_.drop_oldest();
    if (!learns_diagonal || !learning_.wants_pair()) {
      initial_scale_ =
          1 / T(sweep<1>(space.execution, kernel, step, change, last_s, last_y).sum[0]);
      return;
    }
    auto [a, b, d] = diagonal_columns();
    const auto sum = sweep<DiagonalLearning<T>::sums>(space.execution, kernel, step, change, last_s,
                                                      last_y, a, b, d)
                         .sum;
    learning_.score(sum);
    // 1 / cos^2 of the angle between s and y, from which float's seven digits no longer do.
    constexpr T narrow = T(1e5);
    if (minimum(T(sum[0]) * T(sum[1]), T(sum[2]) * T(sum[3])) > narrow) ++narrow_pairs_;
    initial_scale_ = 1 / T(sum[learning_.is_trusted() ? 4 : 1]);
  }

  /// The two-loop recursion, up to its last pass, which `form_trial` makes.
  template <class Base>
  void compute_direction(const Space& space, Base& base) {
    const int count = pairs();
    typename Table::Row alpha;
    table_.first_loop(alpha);
    slope_ = 0;
    for (int i = 0; i < count; ++i) {
      weights_[i] = H(-alpha[i]);
      slope_ -= alpha[i] * alpha[i];
    }
    Products totals;
    if constexpr (Base::exists) {
      if (base.is_ready()) apply_base(space, base, totals);
    }
    if (!base.is_ready()) apply_diagonal(space, totals);
    slope_ -= initial_scale_ * totals.sum[0];
    if constexpr (Base::exists) base.note_share(initial_scale_ * totals.sum[0] / -slope_);
    table_.second_loop(alpha, &totals.sum[1], initial_scale_);
    for (int i = 0; i < count; ++i) weights_[i] = H(-alpha[i]);
    is_formed_ = false;
  }

  /// The middle of the recursion, in one pass: the work vector becomes q, and then r = H0 q.
  HAMOPT_FLATTEN void apply_diagonal(const Space& space, Products& products) {
    const int count = pairs();
    const auto columns = store_.all(Store::changes, count);
    const H* diagonal = learning_.is_trusted() ? store_.diagonal() : nullptr;
    const auto work = [&](auto& totals, Index begin, Index end) {
      H* r = store_.work();
      simd::Pack<H> energy = 0;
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
    reduce_tiles(space.execution, products, Store::padded(scaling_.size()), work);
  }

  /// The same with a base, which needs all of q at once.
  void apply_base(const Space& space, auto& base, Products& products) {
    const int count = pairs();
    const auto columns = store_.all(Store::changes, count);
    const Index size = Store::padded(scaling_.size());
    H* r = store_.work();
    Reduction<T, 1> unused;
    reduce_tiles(local_part(space.execution), unused, size,
                 [&](auto& /*totals*/, Index begin, Index end) {
                   add_columns<H>(r, H(work_gain_), r, weights_.data(), columns.data(), count,
                                  begin, end, [](Index, auto q) { return q; });
                 });
    const T energy = base.apply(space, span(r), scaling_);
    reduce_tiles(space.execution, products, size, [&](auto& totals, Index begin, Index end) {
      add_products(&totals.sum[1], columns.data(), count, static_cast<const H*>(r), begin, end);
    });
    products.sum[0] = energy;
    initial_scale_ = base.factor();
  }

  /// Moves what has been learned of the curvature into the scaling.
  HAMOPT_NOINLINE void absorb_into_scaling(const Space& space, T scalar) {
    const bool trusted = learning_.is_trusted() && std::isnormal(initial_scale_);
    constexpr T least = epsilon<T> * epsilon<T>;
    const T bounded = std::isnan(scalar) ? 1 : std::clamp<T>(scalar, least, 1 / least);
    visit_each<T>(space.execution, scaling_.size(), [&](auto& /*totals*/, Index i) {
      const T factor = trusted ? initial_scale_ * T(store_.diagonal()[i]) : bounded;
      const T scaling = scaling_.data()[i] * std::sqrt(factor);
      if (std::isnormal(scaling)) scaling_.data()[i] = scaling;
    });
  }

  Vector scaling_;
  Store store_;
  Table table_;
  DiagonalLearning<T> learning_;
  Sums sums_;  // Those of the last trial.
  std::array<H, Capacity> weights_{};
  T gradient_scale_ = 1;  // The gradient is stored as g scaling / this, and the direction alike.
  T work_gain_ = 1;       // What takes the stored gradient to the present scale.
  T initial_scale_ = 1;   // H0 is this times the diagonal, if that is trusted.
  T slope_ = 0;
  int narrow_pairs_ = 0;
  bool is_formed_ = false;
};

}  // namespace hamopt::detail
