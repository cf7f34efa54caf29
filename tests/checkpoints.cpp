#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/runs.hpp"

#include <hamopt/checkpoint.hpp>

#include <filesystem>
#include <fstream>

using namespace hamopt;
using namespace support;
namespace fs = std::filesystem;

TEST_CASE("ten steps, a save, a load and ten more give the bits of twenty") {
  const Folder folder;
  const HeavyBall fresh(vec({0, 0}), {.learning_rate = 0.01, .momentum = 0.9});
  save(after_steps(fresh, bowl, 10), folder.file);
  auto resumed = fresh;
  load(resumed, folder.file);
  const Vector x = after_steps(resumed, bowl, 10).position();
  CHECK(x == after_steps(fresh, bowl, 20).position());
  CHECK(distance(x, vec({3.81201401448, -1.34925261659})) < 1e-10);
}

TEST_CASE("a cut, damaged or mismatched file throws, and changes nothing") {
  const Folder folder;
  const HeavyBall fresh(vec({0, 0}), {0.1, 1});
  save(after_steps(fresh, bowl, 5), folder.file);
  const std::string whole = contents(folder.file);

  const auto refuses = [&](auto optimizer, const std::string& cause) {
    const Vector before = optimizer.position();
    CHECK_THROWS_WITH(load(optimizer, folder.file),
                      ContainsSubstring(cause) && ContainsSubstring("run.ckpt"));
    CHECK((optimizer.position() == before && optimizer.evaluations() == 0));
  };
  refuses(HeavyBall(vec({0, 0, 0}), {0.1, 1}), "another size");
  refuses(HeavyBall(vec({0, 0}), {0.2, 1}), "options");
  refuses(Nesterov(vec({0, 0}), {0.1, 1}), "another kind");
  for (std::size_t at = 0; at < whole.size(); at += 13) {
    std::ofstream(folder.file, std::ios::binary) << whole.substr(0, at);
    refuses(fresh, "cut short");
    std::string damaged = whole;
    damaged[at] ^= 0x40;
    std::ofstream(folder.file, std::ios::binary) << damaged;
    refuses(fresh, "cut short");
  }
  fs::remove(folder.file);
  refuses(fresh, "No such file");
}

TEST_CASE("a file saved with another schedule is refused") {
  const Folder folder;
  const auto with = [](auto schedule) {
    return HeavyBall(vec({0, 0}), {0.1}, StepSchedule{schedule});
  };
  const auto refuses = [&](const auto& saved, auto other) {
    save(after_steps(saved, bowl, 10), folder.file);
    CHECK_THROWS_WITH(load(other, folder.file), ContainsSubstring("another schedule"));
    CHECK(other.evaluations() == 0);
  };
  refuses(with(cosine(1000)), with(cosine(1001)));
  // These have agreed so far.
  refuses(with(warm_up(20, cosine(100))), with(warm_up(20, cosine(100, 0.1))));

  // A user's schedule is never called beyond the steps that were made.
  const auto table = [](double last) {
    std::vector<double> factors(10, 1);
    factors.back() = last;
    return [=](std::int64_t step) { return factors.at(step); };
  };
  refuses(with(table(0.5)), with(table(0.25)));
  auto same = with(table(0.5));
  load(same, folder.file);
  CHECK(same.steps() == 10);
}

TEST_CASE("a file saved with another kinetic energy or proximal term is refused") {
  const Folder folder;
  const auto refuses = [&](const auto& saved, auto other) {
    save(after_steps(saved, bowl, 3), folder.file);
    CHECK_THROWS_WITH(load(other, folder.file), ContainsSubstring("another kinetic energy"));
    CHECK(other.evaluations() == 0);
  };
  const Vector start = vec({0, 0});
  refuses(HamiltonianDescent(start, {0.1}, RelativisticKinetic{}),
          HamiltonianDescent(start, {0.1}));
  refuses(HamiltonianDescent(start, {0.1}, RelativisticKinetic{}),
          HamiltonianDescent(start, {0.1}, RelativisticKinetic{.mass = 1.01}));
  refuses(GradientDescent(start), DualDescent(start, {}, RelativisticKinetic{}));
  refuses(HeavyBall(start, {}, Ball{1}), HeavyBall(start, {}, Ball{2}));

  save(HeavyBall(start, {}, Ball{100}), folder.file);
  HeavyBall wider(start, {}, Ball{200});
  CHECK_THROWS_WITH(load(wider, folder.file), ContainsSubstring("radius"));
}

TEST_CASE("runs saved by earlier releases go on to the answer") {
  const fs::path fixtures = fs::path(HAMOPT_DATA_DIR) / "../../tests/fixtures";
  const int version = GENERATE(1, 2);
  const auto resume = [&](auto optimizer, const std::string& name) {
    CAPTURE(name, version);
    load(optimizer, fixtures / (name + "-" + std::to_string(version) + ".ckpt"));
    CHECK(optimizer.evaluations() == 12);
    CHECK_THAT(optimizer.value(), WithinRel(value_of(rosenbrock, optimizer.position()), 1e-12));
    const Vector x = minimize(rosenbrock, optimizer).x;
    CHECK(distance(x, Vector::Ones(x.size())) < 1e-8);
  };
  const Vector start = vec({-1.2, 1});
  resume(QuasiNewton(start, Box{-2, 2}), "quasi-newton");
  resume(QuasiNewton(Vector::Constant(257, 0.9)), "compact");
  // Saved by a build with AVX, whose packs are twice as long.
  resume(QuasiNewton(Vector::Constant(5, 0.5)), "wide-packs");
  resume(HeavyBall(start), "heavy-ball");
  resume(HeavyBall(start, {}, Ball{3}), "proximal");
  resume(HamiltonianDescent(start, {0.5, 1, Integrator::implicit}, RelativisticKinetic{}),
         "implicit");
}
