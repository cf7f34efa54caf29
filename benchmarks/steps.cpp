// The time of one update, loss excluded, beside ensmallen, plain Eigen and the memory's bandwidth.
#include "support/timing.hpp"

#include <hamopt/hamopt.hpp>

#include <ensmallen.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

using bench::Job;
using bench::repeated;
using bench::touch;
using Eigen::Index;
using Eigen::VectorXd;

constexpr double step = 1e-5;
constexpr double keep = 0.9;
constexpr double damping = (1 - keep) / step;

VectorXd numbers(Index size) { return VectorXd::LinSpaced(size, 1, 2); }

/// Whole steps, with their guards. After the first calls the loss does nothing: the gradient is
/// whatever its buffer holds, which is an earlier position.
template <class Optimizer>
Job ours(Optimizer optimizer) {
  return repeated([optimizer, value = 0.0]() mutable {
    const auto loss = [&](const VectorXd& x, VectorXd& gradient) {
      if (value > -3) gradient = x;
      touch(gradient.data());
      return value -= 1;
    };
    if (optimizer.step(loss) != hamopt::Status::running) std::abort();
  });
}

/// ensmallen's update alone, without the loop that its optimizers put around it.
template <class Update>
Job ensmallen(Update update, Index size) {
  using Policy = typename Update::template Policy<arma::mat, arma::mat>;
  const auto parent = std::make_shared<Update>(update);
  const arma::mat start(numbers(size).eval().data(), size, 1);
  return repeated([parent, policy = Policy(*parent, size, 1), x = start, g = start]() mutable {
    touch(g.memptr());
    policy.Update(x, step, g);
  });
}

/// ensmallen's whole loop, like ours, on a loss that does nothing.
template <class Optimizer>
Job ensmallen_loop(Optimizer optimizer, Index size) {
  struct Idle {
    // NOLINTBEGIN(readability-identifier-naming): ensmallen calls these names.
    [[nodiscard]] static std::size_t NumFunctions() { return 1; }
    void Shuffle() {}
    double EvaluateWithGradient(const arma::mat& x, std::size_t /*first*/, arma::mat& gradient,
                                std::size_t /*count*/) {
      if (value > -3) gradient = x;
      touch(gradient.memptr());
      // Only the iterations are timed, not the set-up before the third of them.
      if (value == -2) *began = bench::Clock::now();
      return value -= 1;
    }
    // NOLINTEND(readability-identifier-naming)
    bench::Clock::time_point* began;
    double value = 0;
  };
  return [optimizer, x = arma::mat(numbers(size).eval().data(), size, 1)](long times) mutable {
    bench::Clock::time_point began;
    Idle idle{&began};
    optimizer.MaxIterations() = times + 2;
    optimizer.Optimize(idle, x);
    return bench::seconds_since(began);
  };
}

template <class Update>
Job by_hand(Index size, Update update) {
  return repeated([update, x = numbers(size), p = numbers(size), g = numbers(size)]() mutable {
    touch(g.data());
    update(x, p, g);
    touch(x.data());
  });
}

struct Row {
  std::string name;
  Job job;
  std::string yardstick = {};  // The row whose time is divided by this one's.
};

std::vector<Row> rows(Index size) {
  const VectorXd x = numbers(size);
  const hamopt::HamiltonianOptions options{.step = step, .damping = damping};
  const auto descent = [&](auto k) { return ours(hamopt::HamiltonianDescent(x, options, k)); };
  return {
      {"memory: read 3, write 2", by_hand(size,
                                          [](auto& a, auto& b, const auto& c) {
                                            const auto add = [](auto& u, auto& v, const auto& w) {
                                              u += w;
                                              v -= w;
                                            };
                                            hamopt::sweep(hamopt::Serial{}, add, a, b, c);
                                          })},
      {"Eigen expressions", by_hand(size,
                                    [](auto& position, auto& p, const auto& g) {
                                      p = keep * p - step * g;
                                      position += step * p;
                                    })},
      {"ensmallen MomentumSGD",
       ensmallen_loop(ens::MomentumSGD(step * step, 1, 0, -1, false, ens::MomentumUpdate(keep)),
                      size)},
      {"its bare update", ensmallen(ens::MomentumUpdate(keep), size), "heavy ball"},
      {"heavy ball", ours(hamopt::HeavyBall(x, {step, damping})), "ensmallen MomentumSGD"},
      {"relativistic", descent(hamopt::RelativisticKinetic{}), "heavy ball"},
      {"Euclidean power", descent(hamopt::matching_kinetic(4, 8)), "heavy ball"},
      {"std::pow loop", by_hand(size,
                                [](auto& position, auto& p, const auto& g) {
                                  for (Index i = 0; i < p.size(); ++i) {
                                    p[i] = keep * p[i] - step * g[i];
                                    const double speed = std::pow(std::abs(p[i]), 1.0 / 3);
                                    position[i] += step * std::copysign(speed, p[i]);
                                  }
                                })},
      {"separable power", descent(hamopt::SeparablePowerKinetic{4.0 / 3, 4.0 / 3}),
       "std::pow loop"},
      {"ensmallen Adam",
       ensmallen_loop(ens::Adam(step * step, 1, 0.9, 0.999, 1e-8, 0, -1, false), size)},
      {"Adam", ours(hamopt::Adam(x, {.step = step / 100})), "ensmallen Adam"},
  };
}

}  // namespace

int main() {
  const std::vector<Index> sizes = {10, 1000, 100'000, 8'000'000};
  std::vector<std::vector<double>> seconds;
  for (const Index size : sizes) {
    std::vector<Job> jobs;
    for (Row& row : rows(size)) jobs.push_back(std::move(row.job));
    seconds.push_back(bench::time_in_turn(jobs, std::max<Index>(6, 4'000'000 / (size + 40))));
  }

  std::puts("Nanoseconds a variable; in brackets, speed over that of the last column's row.\n");
  std::puts(
      "| Update | 10 | 1e3 | 1e5 | 8e6 | Mean from 1e3 | Against |\n|---|---|---|---|---|---|---|");
  const std::vector<Row> names = rows(1);
  for (std::size_t r = 0; r < names.size(); ++r) {
    const std::size_t other =
        std::ranges::find(names, names[r].yardstick, &Row::name) - names.begin();
    bench::GeometricMean mean;
    std::printf("| %s |", names[r].name.c_str());
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      std::printf(" %.2f", seconds[s][r] * 1e9 / static_cast<double>(sizes[s]));
      if (other < names.size()) {
        std::printf(" (%.2f)", seconds[s][other] / seconds[s][r]);
        if (s > 0) mean.add(seconds[s][other] / seconds[s][r]);
      }
      std::printf(" |");
    }
    if (other < names.size()) std::printf(" %.2f", mean.value());
    std::printf(" | %s |\n", names[r].yardstick.c_str());
  }
}
