// Every optimizer, integrator, kinetic energy and extra.
#include "floor.hpp"
#include "interfaces.hpp"
#include "peers.hpp"
#include "springs.hpp"
#include "tables.hpp"

#include <span>

namespace width {
namespace {

constexpr const char* dense_mass = "dense mass, for each entry of M";

/// Each term of a batch is the whole chain.
struct BatchedSprings : Springs {
  auto operator()(const auto& x, std::span<const Index> /*batch*/, auto& g) const {
    return Springs::operator()(x, g);
  }
};

/// A stretch of a run that is already under way.
template <class Make>
bench::Job stretch(const Make& make, Interface interface, long evaluations) {
  return [&make, interface, evaluations](long times) {
    using Optimizer = decltype(make());
    using Loss = std::conditional_t<takes_batches<Optimizer>, BatchedSprings, Springs>;
    double total = 0;
    for (long i = 0; i < times; ++i) {
      Optimizer optimizer = make();
      Springs::Meter unused;
      const long lead = optimizer.position().size() > 3 ? 10 : 1;
      advance(optimizer, Loss{Springs{&unused}}, Interface::ask_tell, lead);
      total += seconds_between_calls(
          [&](Springs loss) { advance(optimizer, Loss{loss}, interface, evaluations); });
    }
    return total;
  };
}

template <class Vector>
struct Table {
  using T = typename Vector::Scalar;

  template <class Make>
  void add(const std::string& name, const Needs& needs, Peer peer, const Make& make) {
    if (name.find(only) == std::string::npos) return;
    const Effort effort(x.size());
    std::vector<bench::Job> jobs;
    jobs.reserve(interfaces.size() + 1);
    for (const Interface interface : interfaces) {
      jobs.push_back(stretch(make, interface, effort.evaluations));
    }
    jobs.emplace_back([&](long times) {
      if (peer == Peer::none) return double(NAN);
      double total = 0;
      for (long i = 0; i < times; ++i) {
        total += time_peer<T>(peer, x, std::min(effort.evaluations, 20L));
      }
      return total;
    });
    const auto seconds = bench::time_in_turn(jobs, effort.times, effort.rounds);
    timings.push_back({name, seconds[0] - in_loss, seconds[1] - in_loss, seconds[2] - in_loss,
                       floor.seconds(needs), name_of(peer), seconds[3] - in_loss});
  }

  const Vector& x;
  const std::string& only;
  Floor<Vector> floor{x};
  double in_loss = untimed_seconds(x);
  Timings timings = {};
};

}  // namespace

template <class Vector>
Timings time_updates(Index size, const std::string& only) {
  using namespace hamopt;
  using T = typename Vector::Scalar;
  const auto x = start_of<Vector>(size);
  Table<Vector> table{x, only};
  const auto row = [&](const char* name, const Needs& needs, const auto& make,
                       Peer peer = Peer::none) { table.add(name, needs, peer, make); };

  // Above 256 variables the default streams 44 floats and 7 numbers of the scalar type.
  const double learned = 7 + 44.0 * sizeof(float) / sizeof(T);
  row(
      "QuasiNewton", {learned}, [&] { return QuasiNewton(x); }, Peer::lbfgs);
  row(
      "QuasiNewton, Box", {learned * 1.15 + 21},
      [&] {
        return QuasiNewton(x, Box{-9, 2.5});
      },
      Peer::bounded_lbfgs);
  row(
      "GradientDescent", {4}, [&] { return GradientDescent(x, {0.01}); }, Peer::descent);
  row("GradientDescent, tuned", {7}, [&] { return GradientDescent(x); });
  row("GradientDescent, ElasticNet", {16},
      [&] { return GradientDescent(x, {0.01}, ElasticNet{0.01}); });
  row("GradientDescent, Ball", {12}, [&] { return GradientDescent(x, {0.01}, Ball{}); });
  row("GradientDescent, Simplex", {12},
      [&] { return GradientDescent(x, {0.01}, Simplex{double(size)}); });
  row(
      "HeavyBall", {6},
      [&] {
        return HeavyBall(x, {0.1, 0.1});
      },
      Peer::momentum);
  row("HeavyBall, tuned", {10}, [&] { return HeavyBall(x); });
  row("HeavyBall, MaxMove", {8}, [&] { return HeavyBall(x, {0.1, 0.1}, MaxMove{1}); });
  row("HeavyBall, batches, schedule, Clip", {9}, [&] {
    return HeavyBall(x, {0.1, 0.1}, Minibatches{1000, 2}, StepSchedule{cosine(1000)}, Clip{1e9});
  });
  row(
      "Nesterov", {8}, [&] { return Nesterov(x, {0.1}); }, Peer::nesterov);
  row("RelativisticDescent", {8}, [&] { return RelativisticDescent(x, {0.1}); });
  row(
      "Adam", {8, 1}, [&] { return Adam(x); }, Peer::adam);
  row("Fire", {8}, [&] { return Fire(x, {0.02}); });
  row("DualDescent", {4}, [&] { return DualDescent(x, {0.01}, RelativisticKinetic{}); });

  const auto descent = [&](const char* name, const Needs& needs, const auto& kinetic,
                           Integrator integrator = Integrator::first_explicit) {
    row(name, needs, [&] { return HamiltonianDescent(x, {0.1, 0.1, integrator}, kinetic); });
  };
  descent("first explicit", {6}, QuadraticKinetic{});
  descent("second explicit", {7}, QuadraticKinetic{}, Integrator::second_explicit);
  descent("leapfrog", {9}, QuadraticKinetic{}, Integrator::leapfrog);
  descent("implicit", {16}, QuadraticKinetic{}, Integrator::implicit);
  descent("implicit, relativistic", {16}, RelativisticKinetic{}, Integrator::implicit);
  descent("relativistic", {7}, RelativisticKinetic{});
  descent("Euclidean power", {7}, PowerKinetic{2, 1.5});
  descent("separable power", {6, 0, 1}, SeparablePowerKinetic{2.5, 2.5});
  descent("dual norm", {9, 0, 1}, DualNormKinetic{2, 2, 2.5});
  descent("diagonal mass", {7}, DiagonalMassKinetic(x));
  descent("learned diagonal", {21, 2}, LearnedDiagonalKinetic{});
  if (std::string_view(dense_mass).find(only) != std::string::npos) {
    using Matrix = Eigen::Matrix<T, Vector::SizeAtCompileTime, Vector::SizeAtCompileTime>;
    const auto few = start_of<Vector>(size > 3 ? std::lround(std::sqrt(size)) : size);
    const DenseMassKinetic mass(Matrix(few.asDiagonal()));
    Table<Vector> inner{few, only};
    inner.add(dense_mass, {}, Peer::none, [&] {
      return HamiltonianDescent(few, {0.1, 0.1}, mass);
    });
    table.timings.emplace_back(inner.timings.back()).floor = table.floor.seconds({0.5});
  }
  return table.timings;
}

template Timings time_updates<WIDTH_VECTOR>(Index, const std::string&);

}  // namespace width
