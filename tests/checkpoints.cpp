#include "support/catch.hpp"
#include "support/puzzles.hpp"

#include <hamopt/checkpoint.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>

using namespace hamopt;
using namespace support;
namespace fs = std::filesystem;

struct Folder {
  Folder() { fs::create_directories(path); }
  ~Folder() { fs::remove_all(path); }
  fs::path path = fs::temp_directory_path() / ("hamopt-test-" + std::to_string(getpid()));
  fs::path file = path / "run.ckpt";
};

std::string contents(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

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

/// Moves the run to a fresh optimizer at seeded moments, some between ask and tell.
template <class Optimizer, class F>
void check_resumes(const Optimizer& fresh, const F& loss, int mean_gap = 6) {
  CAPTURE(typeid(Optimizer).name());
  const Folder folder;
  Random random(1);
  Optimizer unbroken = fresh;
  std::optional<Optimizer> broken(fresh);
  while (unbroken.evaluations() < 200 && unbroken.status() == Status::running) {
    if (random.integer(1, mean_gap) == 1) {
      if (random.integer(0, 1) == 0) broken->ask();
      save(*broken, folder.file);
      load(broken.emplace(fresh), folder.file);
    }
    REQUIRE(unbroken.evaluate(loss) == broken->evaluate(loss));
    REQUIRE(unbroken.position() == broken->position());
  }
  CHECK(unbroken.energy() == broken->energy());
}

TEST_CASE("a run resumed within a search, a probe, a difference or an epoch has the same bits") {
  const Vector start = vec({-1.2, 1, 0.5});
  check_resumes(QuasiNewton(start), rosenbrock, 1);
  check_resumes(QuasiNewton(Vector::Zero(300)), chain(hyperbola, some_centre(300)));
  check_resumes(
      QuasiNewton(vec({0, 0})), [](const Vector& x) { return value_of(bowl, x); }, 2);
  check_resumes(QuasiNewton(start, Box{-2, 0.8}), rosenbrock, 2);
  check_resumes(GradientDescent(start), rosenbrock);
  check_resumes(Nesterov(start, {.step = 0.02}), rosenbrock);
  check_resumes(RelativisticDescent(start), rosenbrock);
  check_resumes(Fire(start), rosenbrock);
  check_resumes(HamiltonianDescent(start, {}, LearnedDiagonalKinetic{}), rosenbrock);
  for (const Integrator integrator : integrators) {
    check_resumes(HamiltonianDescent(start, {0.02, 1, integrator}, RelativisticKinetic{}),
                  rosenbrock, 12);
  }
  const auto batched = [](const Vector& x, std::span<const Index> batch, Vector& g) {
    return (g = x.array() - static_cast<double>(batch[0])).squaredNorm() / 2;
  };
  check_resumes(Adam(start, {}, Minibatches{.count = 50, .size = 7, .seed = 3}), batched);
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
  CHECK_THROWS_AS(save(fresh, folder.path / "missing" / "run.ckpt"), CheckpointError);
}

TEST_CASE("a process killed while it saves leaves a file that loads") {
  const Folder folder;
  const GradientDescent fresh(Vector::Ones(3000), {1e-6});
  std::array<int, 2> saved{};
  REQUIRE(pipe(saved.data()) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    Checkpoints checkpoints(folder.file, 0);
    minimize(power_sum(2), GradientDescent(fresh), {.max_steps = 5000}, [&](const auto& optimizer) {
      checkpoints(optimizer);
      if (optimizer.steps() == 2 && write(saved[1], "!", 1) != 1) _exit(1);
    });
    _exit(0);
  }
  close(saved[1]);
  char sign = 0;
  CHECK(read(saved[0], &sign, 1) == 1);
  usleep(GENERATE(100, 700, 2500));
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  close(saved[0]);

  auto resumed = fresh;
  load(resumed, folder.file);
  CHECK(resumed.steps() >= 2);
  CHECK_THAT(resumed.position()[2999], WithinRel(std::pow(1 - 1e-6, resumed.steps()), 1e-12));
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
}

TEST_CASE("files of every format version load, and their runs go on to the answer") {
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
