// The default method's own work on two threads and on two ranks, beside the memory's own gain.
// It starts as two ranks; the second sleeps while the first times its threads.
#include "width/springs.hpp"

#include <hamopt/mpi.hpp>

#include <thread>

namespace {

constexpr Eigen::Index size = 4'000'000;

Eigen::VectorXd numbers(Eigen::Index count) {
  return Eigen::VectorXd::NullaryExpr(count, [](Eigen::Index i) { return std::sin(0.37 * i * i); });
}

/// The least seconds for a step with a full history, loss excluded.
double time_step(Eigen::Index count, const auto& policy) {
  hamopt::QuasiNewton optimizer(numbers(count), policy);
  double least = HUGE_VAL;
  for (int round = 0; round < 8; ++round) {
    width::Springs::Meter meter;
    const auto began = bench::Clock::now();
    for (int n = 0; n < 8; ++n) optimizer.step(width::Springs{&meter});
    if (round > 0) least = std::min(least, (bench::seconds_since(began) - meter.seconds) / 8);
  }
  return least;
}

double time_streaming(const hamopt::Threads& threads) {
  auto pass = [threads, a = numbers(4 * size), b = numbers(4 * size),
               c = numbers(4 * size)]() mutable {
    hamopt::sweep(
        threads, [](auto& u, const auto& v, const auto& w) { u += v + w; }, a, std::as_const(b),
        std::as_const(c));
  };
  return bench::time_in_turn({bench::repeated(pass)}, 4)[0];
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const auto [rank, ranks] = hamopt::Sharded().place();
  double one = 0;
  if (rank == 0) {
    one = time_step(size, hamopt::Serial());
    std::printf("| At 4e6 variables | Speed over one core |\n|---|---|\n");
    std::printf("| Streaming memory, two threads | %.2f |\n",
                time_streaming(hamopt::Threads(1)) / time_streaming(hamopt::Threads(2)));
    std::printf("| Two threads | %.2f |\n", one / time_step(size, hamopt::Threads(2)));
  }
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  for (int done = 0; done == 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  const double sharded = time_step(size / ranks, hamopt::Sharded());
  if (rank == 0) {
    std::printf("| %d ranks | %.2f |\n\nOne core takes %.1f ms a step.\n", ranks, one / sharded,
                1000 * one);
  }
  MPI_Finalize();
}
