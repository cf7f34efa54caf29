#pragma once

#include "../core/numbers.hpp"
#include "../core/status.hpp"

#include <boost/numeric/odeint/algebra/range_algebra.hpp>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

namespace hamopt::detail {

/// The solution of y' = field(y, t) from t = 0, by Dormand and Prince's adaptive 5(4) pair.
template <std::floating_point T>
class Solution {
 public:
  using State = std::vector<T>;
  using Field = std::function<void(const State&, State&, T)>;

  explicit Solution(const Diagnosis& refusal) : diagnosis_(refusal) {}

  Solution(const Field& field, State start, double duration, double tolerance,
           std::int64_t max_steps) {
    if (!is_non_negative<T>(duration)) {
      diagnosis_ = {Status::invalid_input, "The duration must be zero or positive, and finite."};
    } else if (!is_positive(tolerance)) {
      diagnosis_ = {Status::invalid_input, "The tolerance must be positive and finite."};
    } else if (!is_finite(start)) {
      diagnosis_ = {Status::invalid_input, "The start holds a NaN or an infinity."};
    } else {
      times_.push_back(0);
      nodes_.push_back(std::move(start));
      diagnosis_ = integrate(field, T(duration), std::max(T(tolerance), 4 * epsilon<T>), max_steps);
    }
  }

  [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
  /// The ends of the steps; empty if the input was refused.
  [[nodiscard]] const std::vector<T>& times() const { return times_; }

  /// For 0 <= time <= times().back().
  [[nodiscard]] State at(T time) const {
    if (time >= times_.back()) return nodes_.back();
    const auto step = std::upper_bound(times_.begin(), times_.end(), time) - times_.begin() - 1;
    const T where = degree * (time - times_[step]) / (times_[step + 1] - times_[step]);
    const State& first = nodes_[step * degree];
    State state = first;
    for (int j = 1; j <= degree; ++j) {
      T weight = 1;  // Lagrange's.
      for (int m = 0; m <= degree; ++m) weight *= m == j ? 1 : (where - m) / (j - m);
      const State& node = nodes_[step * degree + j];
      for (std::size_t i = 0; i < state.size(); ++i) state[i] += weight * (node[i] - first[i]);
    }
    return state;
  }

 private:
  // Odeint's dense output is a quintic that lasts for one step, so six of its points keep it whole.
  static constexpr int degree = 5;

  static bool is_finite(const State& state) {
    return std::all_of(state.begin(), state.end(), [](T entry) { return std::isfinite(entry); });
  }

  Diagnosis integrate(const Field& field, T duration, T tolerance, std::int64_t max_steps) {
    namespace odeint = boost::numeric::odeint;
    using Stepper = odeint::runge_kutta_dopri5<State, T, State, T, odeint::range_algebra>;
    using Controller = odeint::controlled_runge_kutta<Stepper>;

    State now = nodes_.back();
    State rate(now.size());
    field(now, rate, 0);
    if (!is_finite(rate)) return {Status::bad_start};

    // The absolute tolerance follows a start that is smaller than 1.
    T size = 0;
    for (const T entry : now) size = std::max(size, std::abs(entry));
    const T absolute = tolerance * (size > 0 ? std::min(size, T(1)) : 1);
    Controller controller(typename Controller::error_checker_type(absolute, tolerance, 1, 0));

    // Odeint would accept a step that met a NaN.
    bool finite = true;
    const auto guarded = [&](const State& state, State& slope, T time) {
      finite = finite && is_finite(state);
      if (finite) field(state, slope, time);
      finite = finite && is_finite(slope);
    };
    State next = now;
    State next_rate = now;
    for (T step = duration / 1000; times_.back() < duration;) {
      if (std::ssize(times_) > max_steps) {
        return {Status::out_of_steps,
                "The flow needs more than max_steps: it may be stiff or not smooth."};
      }
      const T from = times_.back();
      const bool last = step >= duration - from;
      const T tried = last ? duration - from : step;
      if (!last && tried <= 4 * epsilon<T> * from + smallest<T>) {
        return {Status::diverged,
                "The flow blows up, or leaves the domain of the loss, at end_time()."};
      }
      T time = from;
      step = tried;
      finite = true;
      const auto outcome = controller.try_step(guarded, now, rate, time, next, next_rate, step);
      if (!finite) step = tried / 4;
      if (!finite || outcome != odeint::success) continue;
      for (int j = 1; j < degree; ++j) {
        controller.stepper().calc_state(tried * j / degree, nodes_.emplace_back(now.size()), now,
                                        rate, T(0), next, next_rate, tried);
      }
      nodes_.push_back(next);
      times_.push_back(last ? duration : time);
      now.swap(next);
      rate.swap(next_rate);
    }
    return {Status::completed};
  }

  Diagnosis diagnosis_;
  std::vector<T> times_;
  std::vector<State> nodes_;
};

}  // namespace hamopt::detail
