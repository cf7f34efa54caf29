#include "support/catch.hpp"
#include "support/hard.hpp"

#include <hamopt/sparse.hpp>

#include <atomic>
#include <thread>

using namespace hamopt;
using namespace support;

TEST_CASE("one, two and three threads give the same bits") {
  const Index size = 40'003;
  const Function f = chain(parabola, some_centre(size));
  const Vector start = Vector::Zero(size);
  const auto check = [&](const auto& make) {
    const auto one = minimize(f, make(Threads(1)), {.max_evaluations = 45});
    CHECK(one.value < value_of(f, start) / 2);
    for (const int count : {2, 3}) {
      const auto many = minimize(f, make(Threads(count)), {.max_evaluations = 45});
      CHECK((many.x == one.x && many.value == one.value && many.status == one.status));
    }
  };
  check([&](Threads threads) { return QuasiNewton(start, threads, Box{-3, 3}); });
  check([&](Threads threads) { return QuasiNewton(start, threads); });
  check([&](Threads threads) {
    return HamiltonianDescent(start, {}, RelativisticKinetic{}, threads);
  });
  Eigen::SparseMatrix<double> pattern(size, size);
  pattern.reserve(Eigen::VectorXi::Constant(size, 1));
  for (Index i = 1; i < size; ++i) pattern.insert(i - 1, i) = 1;
  check([&](Threads threads) { return QuasiNewton(start, threads, HessianKinetic(pattern)); });
  check([&](Threads threads) { return Adam(start, {.step = 0.1}, threads); });
}

TEST_CASE("long passes use other threads, and short ones do not") {
  const auto uses_others = [](Index size) {
    std::atomic<bool> others = false;
    visit_each<double>(Threads(2), size, [&, caller = std::this_thread::get_id()](auto&, Index) {
      if (std::this_thread::get_id() != caller) others = true;
    });
    return others.load();
  };
  CHECK(uses_others(100'000));
  CHECK_FALSE(uses_others(10'000));
}
