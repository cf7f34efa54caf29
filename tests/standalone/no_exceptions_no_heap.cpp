// Built with -fno-exceptions. Eigen aborts on an allocation while those are forbidden, and the
// global operator new counts the rest.
#define EIGEN_RUNTIME_NO_MALLOC

#include <hamopt/hamopt.hpp>

#include <cstdio>
#include <cstdlib>

namespace {

int allocations = 0;

const auto loss = [](const auto& x, auto& g) {
  g = x.array().cube() + x.array() - 1;
  return (x.array().pow(4) / 4 + x.array().square() / 2 - x.array()).sum();
};

/// Whether `work` succeeds without touching the heap.
bool stays_off_the_heap(const auto& work) {
  const int before = allocations;
  Eigen::internal::set_is_malloc_allowed(false);
  const bool succeeded = work();
  Eigen::internal::set_is_malloc_allowed(true);
  return succeeded && allocations == before;
}

bool steps_off_the_heap(auto optimizer) {
  return stays_off_the_heap([&] {
    while (optimizer.step(loss) == hamopt::Status::running) {
    }
    return optimizer.status() == hamopt::Status::converged && optimizer.energy() < 0;
  });
}

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

int main() {
  using namespace hamopt;
  const Eigen::VectorXd start = Eigen::VectorXd::LinSpaced(300, -2, 2);
  const DenseMassKinetic mass(Eigen::MatrixXd::Identity(300, 300));
  const bool passed[] = {
      steps_off_the_heap(GradientDescent(start)),
      steps_off_the_heap(QuasiNewton(start)),
      steps_off_the_heap(HeavyBall(start, {.step = 0.2, .damping = 2})),
      steps_off_the_heap(HamiltonianDescent(start, {0.5, 2, Integrator::implicit}, PowerKinetic{})),
      steps_off_the_heap(HamiltonianDescent(start, {}, mass)),
      stays_off_the_heap([] { return minimize(loss, Eigen::Vector3f(1, 2, 3)).converged(); }),
      stays_off_the_heap([] {
        return minimize(loss,
                        HamiltonianDescent(Eigen::Vector3d(1, 2, 3), {}, RelativisticKinetic{}))
            .converged();
      }),
  };
  int failures = 0;
  for (const bool& one : passed) {
    if (!one) failures += std::printf("Run %td failed or allocated.\n", &one - passed) > 0 ? 1 : 0;
  }
  return failures == 0 ? 0 : 1;
}
