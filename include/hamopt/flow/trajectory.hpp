#pragma once

#include "../core/csv.hpp"
#include "../core/sample.hpp"
#include "../execution/algebra.hpp"
#include "solution.hpp"

#include <functional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>

namespace hamopt {

/// A flow at one time.
template <Parameters Vector>
struct FlowPoint {
  using Scalar = typename Vector::Scalar;

  Scalar time;
  Vector position;
  Vector momentum;
  Scalar value;       ///< f(position).
  Scalar kinetic;     ///< k(momentum).
  Scalar energy;      ///< value + kinetic.
  Scalar dissipated;  ///< The energy lost so far: added to `energy`, it is constant.
  Scalar gradient_norm;
};

namespace detail {

/// How a flow packs its state for Odeint: the energy dissipated, then x, p if there is one, and
/// other vectors.
template <Parameters Vector>
struct Packing {
  using T = typename Vector::Scalar;

  [[nodiscard]] auto part(std::vector<T>& state, Index slot) const {
    return Eigen::Map<Vector>(state.data() + 1 + slot * rows * columns, rows, columns);
  }
  [[nodiscard]] auto part(const std::vector<T>& state, Index slot) const {
    return Eigen::Map<const Vector>(state.data() + 1 + slot * rows * columns, rows, columns);
  }
  [[nodiscard]] std::vector<T> zeros() const { return std::vector<T>(1 + slots * rows * columns); }

  Index rows;
  Index columns;
  Index slots;
};

}  // namespace detail

/// An integrated flow. It keeps copies of the loss and the kinetic energy, and calls them in `at`.
template <Parameters Vector>
class Trajectory {
 public:
  using Scalar = typename Vector::Scalar;
  using Function = std::function<Scalar(const Vector&, Vector&)>;

  /// `kinetic` is empty for a flow that has none.
  Trajectory(detail::Solution<Scalar> solution, detail::Packing<Vector> packing, Function loss,
             Function kinetic)
      : solution_(std::move(solution)),
        packing_(packing),
        loss_(std::move(loss)),
        kinetic_(std::move(kinetic)) {}

  /// `completed` if the flow lasted its whole duration.
  [[nodiscard]] Status status() const { return solution_.diagnosis().status; }
  [[nodiscard]] std::string message() const { return solution_.diagnosis().message(); }
  /// The time that it reached.
  [[nodiscard]] Scalar end_time() const {
    return solution_.times().empty() ? 0 : solution_.times().back();
  }

  /// Throws std::out_of_range outside [0, end_time()].
  [[nodiscard]] FlowPoint<Vector> at(long double time) const {
    const auto t = static_cast<Scalar>(time);
    if (solution_.times().empty()) throw std::out_of_range(message());
    // A sum of steps may overshoot the duration by rounding.
    if (!(t >= 0 && t <= end_time() * (1 + 64 * detail::epsilon<Scalar>))) {
      throw std::out_of_range("Time " + std::to_string(t) + " is outside the flow, which ends at " +
                              std::to_string(end_time()) + ". " + message());
    }
    const auto state = solution_.at(t);
    const Vector x = packing_.part(state, 0);
    Vector p = Vector::Zero(x.rows(), x.cols());
    if (packing_.slots > 1) p = packing_.part(state, 1);
    const auto f = detail::sample(loss_, x);
    const Scalar k = kinetic_ ? detail::sample(kinetic_, p).value : 0;
    return {t, x, p, f.value, k, f.value + k, state[0], detail::length_of(f.gradient)};
  }

  /// A header, then `intervals` + 1 rows at even times. Vectors are in storage order.
  void write_csv(std::ostream& out, int intervals = 1000) const {
    if (intervals < 1) {
      throw std::invalid_argument("A trajectory's CSV needs at least one interval.");
    }
    const Index size = at(0).position.size();
    out << "time,value,kinetic,energy,dissipated,gradient_norm";
    for (Index i = 0; i < 2 * size; ++i) {
      out << (i < size ? ",x" : ",p") << std::to_string(i % size);
    }
    out << '\n';
    for (int row = 0; row <= intervals; ++row) {
      const auto z = at(end_time() * (Scalar(row) / Scalar(intervals)));
      for (const Scalar cell :
           {z.time, z.value, z.kinetic, z.energy, z.dissipated, z.gradient_norm}) {
        detail::write_cell(out, cell);
      }
      for (Index i = 0; i < size; ++i) detail::write_cell(out, z.position.data()[i]);
      for (Index i = 0; i < size; ++i) {
        detail::write_cell(out, z.momentum.data()[i], i + 1 < size ? ',' : '\n');
      }
    }
  }

 private:
  detail::Solution<Scalar> solution_;
  detail::Packing<Vector> packing_;
  Function loss_;
  Function kinetic_;
};

}  // namespace hamopt
