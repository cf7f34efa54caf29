#pragma once

#include "support/timing.hpp"

#include <hamopt/hamopt.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace width {

using Eigen::Index;

/// A chain of springs, which no method finishes within a timing. It times itself, to be left out.
struct Springs {
  template <class Vector>
  auto operator()(const Vector& x, Vector& g) const {
    const bool timed = x.size() > 1000;
    const auto began = timed ? bench::Clock::now() : bench::Clock::time_point();
    const Index n = x.size() - 1;
    g = 2 * x;
    g.head(n) -= x.tail(n);
    g.tail(n) -= x.head(n);
    const auto value = x.dot(g) / 2;
    if (timed) *seconds += bench::seconds_since(began);
    return value;
  }
  double* seconds;
};

enum class Interface { step, ask_tell, minimize };

/// Seconds for each evaluation, over a stretch of a run that is already under way.
template <class Optimizer>
bench::Job stretch(const Optimizer& warm, Interface interface, long evaluations) {
  return [&warm, interface, evaluations](long times) {
    double total = 0;
    for (long i = 0; i < times; ++i) {
      Optimizer optimizer = warm;
      double in_loss = 0;
      const Springs loss{&in_loss};
      const auto until = optimizer.evaluations() + evaluations;
      auto began = bench::Clock::now();
      if (interface == Interface::minimize) {
        hamopt::minimize(loss, optimizer, {.max_evaluations = evaluations});
      }
      while (optimizer.evaluations() < until && !optimizer.has_ended() &&
             interface != Interface::minimize) {
        if (interface == Interface::step) {
          optimizer.step(loss);
        } else {
          const auto& x = optimizer.ask();
          optimizer.tell(loss(x, optimizer.gradient_buffer()));
        }
      }
      total += (bench::seconds_since(began) - in_loss) /
               static_cast<double>(optimizer.evaluations() - warm.evaluations());
    }
    return total;
  };
}

/// Seconds to stream one array of this size, from a pass that reads three and writes two.
template <class Vector>
double seconds_per_array(const Vector& model) {
  const auto pass = [a = model, b = model, c = model]() mutable {
    const auto add = [](auto& u, auto& v, const auto& w) { u += w, v -= w; };
    hamopt::sweep(hamopt::Serial{}, add, a, b, std::as_const(c));
    bench::touch(a.data());
  };
  return bench::time_in_turn({bench::repeated(pass)}, 1 + 1'000'000 / model.size(), 3)[0] / 5;
}

/// `arrays` is how many arrays of the scalar type one evaluation's work must read or write.
template <class T, class Make>
void print_row(const char* name, double arrays, const Make& make) {
  std::printf("| %s |", name);
  bench::GeometricMean ask_tell;
  bench::GeometricMean whole;
  const auto cell = [&]<class Vector>(Vector start) {
    const Index size = start.size();
    for (Index i = 0; i < size; ++i) start[i] = T(std::sin(0.37 * i * i) + 2);
    double unused = 0;
    auto warm = make(start);
    while (warm.evaluations() < (size > 3 ? 10 : 1)) warm.step(Springs{&unused});
    const long evaluations = size > 3 ? (size > 100'000 ? 16 : 60) : 4;
    const long times = 1 + 2000 / size;
    const auto bare = [&, g = start]() mutable {
      Springs{&unused}(start, g);
      bench::touch(g.data());
    };
    const auto seconds = bench::time_in_turn(
        {stretch(warm, Interface::step, evaluations),
         stretch(warm, Interface::ask_tell, evaluations),
         stretch(warm, Interface::minimize, evaluations), bench::repeated(bare)},
        times, size > 100'000 ? 1 : 5);
    const double own = seconds[0] - (size > 1000 ? 0 : seconds[3]);
    std::printf(" %.2f", own * 1e9 / static_cast<double>(size));
    if (size > 1000) {
      std::printf(" (%.1f)", own / (arrays * seconds_per_array(start)));
      ask_tell.add(seconds[1] / seconds[0]);
      whole.add(seconds[2] / seconds[0]);
    }
    std::printf(" |");
  };
#if !defined(__clang_analyzer__)
  cell(Eigen::Vector<T, 3>());
#endif
  for (const Index size : {100, 10'000, 4'000'000}) cell(Eigen::VectorX<T>(size));
  std::printf(" %.2f | %.2f |\n", ask_tell.value(), whole.value());
}

template <class T>
void print_table(const char* type) {
  using namespace hamopt;
  std::printf(
      "\n| %s | 3, fixed | 100 | 1e4 | 4e6 | ask/tell | minimize "
      "|\n|---|---|---|---|---|---|---|\n",
      type);
  const auto descent = [](const char* name, double arrays, Integrator integrator, auto kinetic) {
    print_row<T>(name, arrays, [=](const auto& x) {
      return HamiltonianDescent(x, {0.1, 0.1, integrator}, kinetic);
    });
  };
  // Above 256 variables the default streams 44 floats and 7 numbers of the scalar type.
  const double learned = 7 + 44.0 * sizeof(float) / sizeof(T);
  print_row<T>("QuasiNewton", learned, [](const auto& x) { return QuasiNewton(x); });
  print_row<T>("QuasiNewton, Box", learned * 1.15 + 21, [](const auto& x) {
    return QuasiNewton(x, Box{-9, 2.5});
  });
  print_row<T>("GradientDescent", 4, [](const auto& x) { return GradientDescent(x, {0.01}); });
  print_row<T>("GradientDescent, tuned", 7, [](const auto& x) { return GradientDescent(x); });
  print_row<T>("GradientDescent, ElasticNet", 16,
               [](const auto& x) { return GradientDescent(x, {0.01}, ElasticNet{0.1}); });
  print_row<T>("GradientDescent, Ball", 12,
               [](const auto& x) { return GradientDescent(x, {0.01}, Ball{}); });
  print_row<T>("GradientDescent, Simplex", 12,
               [](const auto& x) { return GradientDescent(x, {0.01}, Simplex{1e7}); });
  print_row<T>("HeavyBall", 6, [](const auto& x) { return HeavyBall(x, {0.1, 0.1}); });
  print_row<T>("HeavyBall, tuned", 10, [](const auto& x) { return HeavyBall(x); });
  print_row<T>("HeavyBall, MaxMove", 8, [](const auto& x) {
    return HeavyBall(x, {0.1, 0.1}, MaxMove{1});
  });
  print_row<T>("Nesterov", 8, [](const auto& x) { return Nesterov(x, {0.1}); });
  print_row<T>("RelativisticDescent", 8,
               [](const auto& x) { return RelativisticDescent(x, {0.1}); });
  print_row<T>("Adam", 8, [](const auto& x) { return Adam(x); });
  print_row<T>("Fire", 8, [](const auto& x) { return Fire(x, {0.02}); });
  print_row<T>("DualDescent", 5,
               [](const auto& x) { return DualDescent(x, {0.01}, RelativisticKinetic{}); });
  descent("first explicit", 6, Integrator::first_explicit, QuadraticKinetic{});
  descent("second explicit", 7, Integrator::second_explicit, QuadraticKinetic{});
  descent("leapfrog", 9, Integrator::leapfrog, QuadraticKinetic{});
  descent("implicit", 16, Integrator::implicit, QuadraticKinetic{});
  descent("relativistic", 7, Integrator::first_explicit, RelativisticKinetic{});
  descent("Euclidean power", 7, Integrator::first_explicit, PowerKinetic{2, 1.5});
  descent("separable power", 6, Integrator::first_explicit, SeparablePowerKinetic{2.5, 2.5});
  descent("dual norm", 9, Integrator::first_explicit, DualNormKinetic{2, 2, 2.5});
  descent("learned diagonal", 21, Integrator::first_explicit, LearnedDiagonalKinetic{});
}

}  // namespace width
