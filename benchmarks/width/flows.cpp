// The flows, beside Odeint on the same equations written by hand.
#include "springs.hpp"
#include "tables.hpp"

#include <hamopt/flow.hpp>

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>

namespace width {
namespace {

/// The same method and tolerance, keeping the end of each step. `field(loss, y, rate, time)` takes
/// matrices with a column for each of the `parts`.
template <class T, class Field>
void integrate_by_hand(const Eigen::VectorX<T>& x, Index parts, const hamopt::FlowOptions& options,
                       const Field& field) {
  namespace odeint = boost::numeric::odeint;
  using State = std::vector<T>;
  State state(parts * x.size());
  std::copy(x.begin(), x.end(), state.begin());
  std::vector<State> path;
  const auto packed = [&](const State& y, State& rate, T time) {
    Eigen::Map<Eigen::MatrixX<T>> out(rate.data(), x.size(), parts);
    field(Eigen::Map<const Eigen::MatrixX<T>>(y.data(), x.size(), parts), out, time);
  };
  const T tolerance = T(options.tolerance);
  odeint::integrate_adaptive(
      odeint::make_controlled(tolerance, tolerance, odeint::runge_kutta_dopri5<State, T>()), packed,
      state, T(0), T(options.duration), T(options.duration / 1000),
      [&](const State& y, T /*time*/) { path.push_back(y); });
}

}  // namespace

template <class Vector>
Timings time_flows(Index size, const std::string& only) {
  using T = typename Vector::Scalar;
  const auto x = start_of<Vector>(size);
  const Eigen::VectorX<T> plain = x;
  const hamopt::FlowOptions options{.duration = size > 100'000 ? 0.05 : 5, .tolerance = 1e-5};
  const double in_loss = untimed_seconds(x);
  Timings timings;
  const auto row = [&](const char* name, const auto& ours, Index parts, const auto& field) {
    if (std::string_view(name).find(only) == std::string::npos) return;
    const auto theirs = [&](Springs loss) {
      integrate_by_hand(plain, parts, options, [&](const auto& y, auto& rate, T time) {
        auto g = rate.col(parts - 1);
        loss(y.col(0), g);
        field(y, rate, time);
      });
    };
    const auto job = [](const auto& work) {
      return [&work](long /*times*/) { return seconds_between_calls(work); };
    };
    const auto seconds = bench::time_in_turn({job(ours), job(theirs)}, 1, size > 100'000 ? 1 : 15);
    timings.push_back({.name = name,
                       .step = seconds[0] - in_loss,
                       .peer_name = "Odeint",
                       .peer = seconds[1] - in_loss});
  };
  // Each field finds the gradient in the last column of its rate.
  const hamopt::RelativisticKinetic k;
  const Vector rest = 0 * x;
  row(
      "gradient flow", [&](Springs loss) { return hamopt::gradient_flow(loss, x, options); }, 1,
      [](const auto& /*y*/, auto& rate, T /*time*/) { rate = -rate; });
  row(
      "dual flow", [&](Springs loss) { return hamopt::dual_flow(loss, k, x, options); }, 1,
      [](const auto& /*y*/, auto& rate, T /*time*/) {
        rate *= -1 / std::sqrt(1 + rate.squaredNorm());
      });
  row(
      "conformal flow",
      [&](Springs loss) {
        return hamopt::conformal_flow(loss, k, x, rest, {1, options.duration, options.tolerance});
      },
      2,
      [](const auto& y, auto& rate, T /*time*/) {
        rate.col(0) = y.col(1) * (1 / std::sqrt(1 + y.col(1).squaredNorm()));
        rate.col(1) = -rate.col(1) - y.col(1);
      });
  row(
      "Nesterov's flow", [&](Springs loss) { return hamopt::nesterov_flow(loss, x, options); }, 2,
      [](const auto& y, auto& rate, T time) {
        rate.col(0) = y.col(1);
        rate.col(1) =
            -(time > 0 ? 1 : T(0.25)) * rate.col(1) - (time > 0 ? 3 / time : 0) * y.col(1);
      });
  row(
      "Adam's flow",
      [&](Springs loss) {
        return hamopt::adam_flow(loss, x,
                                 {.rate1 = 10,
                                  .epsilon = 0.1,
                                  .duration = options.duration,
                                  .tolerance = options.tolerance});
      },
      3,
      [](const auto& y, auto& rate, T /*time*/) {
        rate.col(0) = -y.col(1).array() / (y.col(2).array().abs().sqrt() + T(0.1));
        rate.col(1) = 10 * (rate.col(2) - y.col(1));
        rate.col(2) = rate.col(2).cwiseAbs2() - y.col(2);
      });
  return timings;
}

template Timings time_flows<WIDTH_VECTOR>(Index, const std::string&);

}  // namespace width
