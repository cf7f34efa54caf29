// The default method at both ends of the range: fixed-size fits, and tens of millions of variables.
#include "race/course.hpp"
#include "race/curves.hpp"

#include <hamopt/hamopt.hpp>

#include <sys/resource.h>

#include <cstdio>

namespace {

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

void time_small_fits() {
  std::puts("| Fit | Size | Evaluations | LBFGS++'s | Speed over LBFGS++ |\n|---|---|---|---|---|");
  bench::GeometricMean mean;
  race::for_each_curve_fit([&]<class Fit>(const Fit& fit) {
    const double least = hamopt::minimize(fit, fit.start).value;
    const double target = least + 1e-8 * std::max(1.0, least);
    const race::Problem problem = fit.as_problem();
    long evaluations = 0;
    race::Finish peer;
    const auto ours = [&] {
      evaluations = hamopt::minimize(fit, fit.start, {.target_value = target}).evaluations;
    };
    const auto theirs = [&](long times) {
      double seconds = 0;
      for (long i = 0; i < times; ++i) {
        seconds += (peer = race::run(bench::solvers()[1], problem, target)).seconds;
      }
      return seconds;
    };
    const auto seconds = bench::time_in_turn({bench::repeated(ours), theirs}, 300);
    mean.add(seconds[1] / seconds[0]);
    std::printf("| %s | %td | %ld | %ld | %.2f |\n", fit.name.c_str(), fit.start.size(),
                evaluations, peer.evaluations, seconds[1] / seconds[0]);
  });
  std::printf("| Geometric mean | | | | %.2f |\n\n", mean.value());
}

/// Whole runs, so that the probes' memory counts. Sizes must rise, since the peak never falls.
void time_large_runs() {
  std::puts("| Size | Peak bytes a variable | Milliseconds a step, loss excluded |\n|---|---|---|");
  const double baseline = peak_bytes();
  for (const Eigen::Index size : {3'000'000, 30'000'000}) {
    const Eigen::VectorXd start = Eigen::VectorXd::LinSpaced(size, -1, 1);
    double in_loss = 0;
    const auto loss = [&](const Eigen::VectorXd& x, Eigen::VectorXd& g) {
      const auto began = bench::Clock::now();
      g = x.array().cube() + x.array() - 3;
      const double value =
          (x.array().square() * (x.array().square() / 4 + 0.5) - 3 * x.array()).sum();
      in_loss += bench::seconds_since(began);
      return value;
    };
    double least = HUGE_VAL;
    auto last = bench::Clock::now();
    const auto result = hamopt::minimize(loss, start, {}, [&](const auto& optimizer) {
      // From the eighth step on, the history is full.
      if (optimizer.steps() >= 8) least = std::min(least, bench::seconds_since(last) - in_loss);
      in_loss = 0;
      last = bench::Clock::now();
    });
    if (!result.converged()) throw std::runtime_error(result.message());
    std::printf("| %td | %.1f | %.1f |\n", size, (peak_bytes() - baseline) / size - sizeof(double),
                1000 * least);
  }
}

}  // namespace

int main() {
  time_small_fits();
  time_large_runs();
}
