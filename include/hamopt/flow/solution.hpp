#pragma once

#include "../core/status.hpp"
#include "../execution/algebra.hpp"

#include <boost/numeric/odeint/algebra/range_algebra.hpp>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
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
      ends_.push_back(std::move(start));
      diagnosis_ = integrate(field, T(duration), maximum(T(tolerance), 4 * epsilon<T>), max_steps);
    }
  }

  [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
  /// The ends of the steps; empty if the input was refused.
  [[nodiscard]] const std::vector<T>& times() const { return times_; }

  /// For 0 <= time <= times().back(): the quartic that has the values and rates at the ends of the
  /// step, and Odeint's dense output at its middle.
  [[nodiscard]] State at(T time) const {
    if (time >= times_.back()) return ends_.back();
    const auto step = std::upper_bound(times_.begin(), times_.end(), time) - times_.begin() - 1;
    const T length = times_[step + 1] - times_[step];
    const T u = (time - times_[step]) / length;
    const T w = 1 - u;
    const T bump = 16 * u * u * w * w;
    State state = ends_[step];
    const auto first = view(ends_[step]);
    Eigen::Map<Array>(state.data(), std::ssize(state)) +=
        (u * u * (3 - 2 * u) - bump / 2) * (view(ends_[step + 1]) - first) +
        bump * (view(middles_[step]) - first) +
        length * (u * w * w - bump / 8) * view(rates_[step]) -
        length * (u * u * w - bump / 8) * view(rates_[step + 1]);
    return state;
  }

 private:
  using Array = Eigen::ArrayX<T>;

  static auto view(const State& state) {
    return Eigen::Map<const Array>(state.data(), std::ssize(state));
  }
  static T peak(const State& state) { return max_norm(Serial{}, view(state)); }
  static bool is_finite(const State& state) { return std::isfinite(peak(state)); }

  /// A state of zeros, of the size of the first.
  [[nodiscard]] State new_state() const {
    State state;
    state.reserve(ends_[0].size());
    prefer_huge_pages(state.data(), sizeof(T) * state.capacity());
    state.resize(ends_[0].size());
    return state;
  }

  Diagnosis integrate(const Field& field, T duration, T tolerance, std::int64_t max_steps) {
    namespace odeint = boost::numeric::odeint;
    using Stepper = odeint::runge_kutta_dopri5<State, T, State, T, odeint::range_algebra>;
    using Controller = odeint::controlled_runge_kutta<Stepper>;

    field(ends_[0], rates_.emplace_back(new_state()), 0);
    if (!is_finite(rates_[0])) return {Status::bad_start};

    // The absolute tolerance follows a start that is smaller than 1.
    const T size = peak(ends_[0]);
    const T absolute = tolerance * (size > 0 ? minimum(size, T(1)) : 1);
    Controller controller(typename Controller::error_checker_type(absolute, tolerance, 1, 0));

    // Odeint would accept a step that met a NaN. One in a rate shows in the next state.
    bool finite = true;
    const auto guarded = [&](const State& state, State& slope, T time) {
      finite = finite && is_finite(state);
      if (finite) field(state, slope, time);
    };
    State next = new_state();
    State next_rate = new_state();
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
      const State& now = ends_.back();
      const State& rate = rates_.back();
      const auto outcome = controller.try_step(guarded, now, rate, time, next, next_rate, step);
      finite = finite && is_finite(next_rate);
      if (!finite) step = tried / 4;
      if (!finite || outcome != odeint::success) continue;
      controller.stepper().calc_state(tried / 2, middles_.emplace_back(new_state()), now, rate,
                                      T(0), next, next_rate, tried);
      ends_.push_back(std::exchange(next, last ? State() : new_state()));
      rates_.push_back(std::exchange(next_rate, last ? State() : new_state()));
      times_.push_back(last ? duration : time);
    }
    return {Status::completed};
  }

  Diagnosis diagnosis_;
  std::vector<T> times_;
  std::vector<State> ends_;  // At those times.
  std::vector<State> rates_;
  std::vector<State> middles_;
};

}  // namespace hamopt::detail
