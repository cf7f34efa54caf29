// Run by mpirun, on 1, 2 and 4 ranks.
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/hard.hpp"

#include <hamopt/checkpoint.hpp>
#include <hamopt/mpi.hpp>
#include <hamopt/observers.hpp>

#include <cstdlib>
#include <filesystem>
#include <numeric>

using namespace hamopt;
using namespace support;

namespace {
int reductions = 0;
}

// MPI's profiling interface lets a program count its calls.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type,
                             MPI_Op operation, MPI_Comm communicator) {
  ++reductions;
  return PMPI_Allreduce(from, to, count, type, operation, communicator);
}

namespace {

/// Uneven shards of 700 variables; with four ranks, the second is empty.
struct Split {
  static constexpr Index total = 700;

  Split() {
    int running = 0;
    MPI_Initialized(&running);
    if (running == 0) {
      MPI_Init(nullptr, nullptr);
      std::atexit([] { MPI_Finalize(); });
    }
    std::tie(rank, ranks) = Sharded().place();
    const std::vector<Index> cuts = ranks == 4
                                        ? std::vector<Index>{0, 13, 13, 450, total}
                                        : std::vector<Index>{0, ranks == 1 ? total : 123, total};
    first = cuts[rank];
    size = cuts[rank + 1] - first;
  }

  [[nodiscard]] Vector part(const Vector& whole) const { return whole.segment(first, size); }
  [[nodiscard]] bool is_last() const { return rank == ranks - 1; }

  /// Each rank gathers x, and keeps its own part of the gradient. The last owns the value.
  [[nodiscard]] Function share_of(const Function& f) const {
    return [*this, f](const Vector& x, Vector& g) {
      Vector whole = Vector::Zero(total);
      whole.segment(first, size) = x;
      PMPI_Allreduce(MPI_IN_PLACE, whole.data(), total, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      g = part(gradient_of(f, whole));
      return is_last() ? value_of(f, whole) : 0;
    };
  }

  int rank = 0;
  int ranks = 1;
  Index first = 0;
  Index size = 0;
};

const Vector centre = some_centre(Split::total);
const Vector zeros = Vector::Zero(Split::total);
const Function whole_loss = chain(exponential_wall, centre);

void check_agreed(const Result<Vector>& result, Status status) {
  CAPTURE(result);
  CHECK(result.status == status);
  CHECK(Sharded().same(static_cast<double>(result.evaluations)));
}

}  // namespace

TEST_CASE("sharded parameters give the serial answer") {
  const Split split;
  const auto check = [&](const auto& make) {
    const auto serial = minimize(whole_loss, make(zeros, Serial()));
    const auto sharded = minimize(split.share_of(whole_loss), make(split.part(zeros), Sharded()));
    check_agreed(sharded, Status::converged);
    CHECK((sharded.x - split.part(serial.x)).norm() < 1e-4);
    CHECK_THAT(sharded.value, WithinRel(serial.value, 1e-12));
  };
  check([](const Vector& x, auto policy) { return QuasiNewton(x, policy); });
  check([](const Vector& x, auto policy) { return QuasiNewton(x, Box{-3, 3}, policy); });
  check([](const Vector& x, auto policy) {
    return HamiltonianDescent(x, {}, RelativisticKinetic{}, policy);
  });
}

TEST_CASE("the default makes at most four reductions an iteration") {
  const Split split;
  const Function f = split.share_of(whole_loss);
  auto optimizer = after_steps(QuasiNewton(split.part(zeros), Sharded()), f, 2);
  reductions = 0;
  for (int n = 0; n < 15; ++n) REQUIRE(optimizer.step(f) == Status::running);
  CHECK(reductions <= 4 * 15);
  CHECK(reductions >= 15);
}

TEST_CASE("a fault on one rank alone ends all ranks alike") {
  const Split split;
  const Vector start = split.part(zeros);
  const Function f = split.share_of(whole_loss);
  const auto run = [&](const Function& loss, const Vector& x, const Stop& stop = {}) {
    return minimize(loss, QuasiNewton(x, Sharded()), stop);
  };
  const auto spoiling = [&](int from_call, int to_call, void (*spoil)(Vector&)) -> Function {
    return [=, calls = 0](const Vector& x, Vector& g) mutable {
      const double value = f(x, g);
      if (++calls >= from_call && calls <= to_call && split.is_last()) spoil(g);
      return value;
    };
  };
  const auto poison = [](Vector& g) { g[0] = support::nan; };
  const auto resize = [](Vector& g) { g.setZero(1); };
  check_agreed(run(spoiling(1, 1, poison), start), Status::bad_start);
  check_agreed(run(spoiling(1, 1, resize), start), Status::invalid_input);
  check_agreed(run(spoiling(4, 5, poison), start), Status::converged);
  check_agreed(run(spoiling(4, 5, resize), start), Status::converged);
  check_agreed(run(f, start.array() + (split.is_last() ? support::nan : 0)), Status::invalid_input);
  check_agreed(run(f, start, {.max_steps = split.is_last() ? -1 : 5}), Status::invalid_input);
  check_agreed(run(f, start, {.max_seconds = split.is_last() ? 0 : 1e3}), Status::out_of_time);
  check_agreed(
      minimize(f, QuasiNewton(start, Sharded()), {},
               [&](const auto&) { return split.is_last() ? Action::stop : Action::proceed; }),
      Status::stopped_by_observer);
  check_agreed(minimize(spoiling(4, 4, poison),
                        HamiltonianDescent(start, {0.01}, RelativisticKinetic{}, Sharded())),
               Status::diverged);
}

TEST_CASE("data sharded over ranks gives the fit to all of it") {
  const Split split;
  const auto squares = [data = split.part(centre)](const Vector& x, Vector& g) {
    if (x[0] > 1e3 && data.size() > 400) throw std::domain_error("too far");
    g[0] = (x[0] - data.array()).sum();
    return (x[0] - data.array()).square().sum() / 2;
  };
  const auto result = minimize(summed_over_ranks(squares), QuasiNewton(vec({0}), Replicated()));
  check_agreed(result, Status::converged);
  CHECK_THAT(result.x[0], WithinRel(centre.mean(), 1e-10));
  CHECK_THROWS(minimize(summed_over_ranks(squares), QuasiNewton(vec({1e4}), Replicated())));
}

TEST_CASE("checkpoints go a shard at a time, and shards of different steps are refused") {
  const Split split;
  const Function f = split.share_of(whole_loss);
  const std::string stem = "ranks-" + std::to_string(split.ranks);
  const QuasiNewton fresh(split.part(zeros), Sharded());
  save(after_steps(fresh, f, 4), stem + ".early");
  save(after_steps(fresh, f, 5), stem + ".late");
  auto resumed = fresh;
  load(resumed, stem + ".late");
  CHECK(after_steps(resumed, f, 5).position() == after_steps(fresh, f, 10).position());
  if (split.ranks == 1) return;
  if (split.rank == 0) std::filesystem::rename(stem + ".early.0", stem + ".late.0");
  auto untouched = fresh;
  CHECK_THROWS_WITH(load(untouched, stem + ".late"), ContainsSubstring("different steps"));
  CHECK_THROWS_AS(load(untouched, stem + ".early"), CheckpointError);
  CHECK(untouched.evaluations() == 0);
}

TEST_CASE("a crash at any point of a save leaves a set that loads, and so does the next") {
  namespace fs = std::filesystem;
  const Split split;
  if (split.ranks == 1) return;
  const Function f = split.share_of(whole_loss);
  const QuasiNewton fresh(split.part(zeros), Sharded());
  const Folder folder;  // Each rank has its own, as on a cluster with local disks.
  const fs::path own = folder.file.string() + "." + std::to_string(split.rank);
  const fs::path interim = own.string() + ".next";
  const auto shard_after = [&](int steps) {
    save(after_steps(fresh, f, steps), folder.file);
    return contents(own);
  };
  const std::string early = shard_after(2);
  const std::string late = shard_after(3);
  const auto steps_loaded = [&] {
    auto resumed = fresh;
    load(resumed, folder.file);
    return resumed.steps();
  };
  for (int done = 0; done < 1 << split.ranks; ++done) {
    const bool is_done = (done >> split.rank & 1) != 0;
    CAPTURE(done);
    // In the first round some ranks have their interim file.
    std::ofstream(own, std::ios::binary) << early;
    fs::remove(interim);
    if (is_done) std::ofstream(interim, std::ios::binary) << late;
    CHECK(steps_loaded() == 2);
    // In the second all have, and some have renamed it.
    std::ofstream(interim, std::ios::binary) << late;
    if (is_done) fs::rename(interim, own);
    CHECK(steps_loaded() == (done == 0 ? 2 : 3));
    // The next save fails on one rank, after the others have used their interim names.
    const fs::path obstacle = own.string() + ".part";
    if (split.is_last()) fs::create_directory(obstacle);
    CHECK_THROWS_AS(shard_after(4), CheckpointError);
    fs::remove(obstacle);
    CHECK(steps_loaded() == (done == 0 ? 2 : 3));
  }
  shard_after(4);
  CHECK(steps_loaded() == 4);
  CHECK(folder.entries() == 1);
}

TEST_CASE("an exception on one rank is thrown on all, and the run then goes on unchanged") {
  const Split split;
  const Function f = split.share_of(whole_loss);
  const auto check = [&](const auto& fresh) {
    for (const int failing_call : {1, 2, 5}) {
      const Function flaky = [&, calls = 0](const Vector& x, Vector& g) mutable {
        const double value = f(x, g);
        if (++calls == failing_call && split.is_last()) throw std::domain_error("no licence");
        return value;
      };
      auto optimizer = fresh;
      CHECK_THROWS_WITH(minimize(flaky, optimizer),
                        ContainsSubstring(split.is_last() ? "no licence" : "another rank"));
      while (optimizer.steps() < 8) optimizer.step(flaky);
      CHECK(optimizer.position() == after_steps(fresh, f, 8).position());
    }
  };
  check(QuasiNewton(split.part(zeros), Sharded()));
  check(QuasiNewton(split.part(zeros), Box{-3, 3}, Sharded()));
  check(HamiltonianDescent(split.part(zeros), {0.01}, RelativisticKinetic{}, Sharded()));

  const Folder folder;
  const auto failing = [&](const auto& /*optimizer*/) {
    if (split.is_last()) throw std::domain_error("disk full");
  };
  CHECK_THROWS(minimize(f, QuasiNewton(split.part(zeros), Sharded()), {},
                        observe_all(failing, Checkpoints(folder.file))));
  CHECK(Sharded().sum(1) == split.ranks);
}

TEST_CASE("a group of ranks fits its own data") {
  const Split split;
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, split.rank % 2, 0, &group);
  const double goal = 10 * (split.rank % 2) + 1;
  const Function own = quadratic(Matrix::Identity(2, 2), vec({goal, goal}));
  {
    const QuasiNewton fresh(vec({0, 0}), Replicated(group));
    // Wrapped, as in a loss that counts its calls.
    const Function summed = summed_over_ranks(own);
    CHECK_THAT(minimize(summed, QuasiNewton(fresh)).x[0], WithinRel(goal, 1e-10));
    CHECK_THROWS_WITH(value_of(summed, vec({0, 0})), ContainsSubstring("communicator"));
    if (split.ranks > 1) {
      CHECK_THROWS_WITH(minimize(summed_over_ranks(own, MPI_COMM_WORLD), QuasiNewton(fresh)),
                        ContainsSubstring("different ranks"));
    }
  }
  MPI_Comm_free(&group);
  CHECK(value_of(summed_over_ranks(power_sum(2)), vec({2})) == 2 * split.ranks);
}

TEST_CASE("replicas that start apart are refused") {
  const Split split;
  if (split.ranks == 1) return;
  const Vector start = vec({1, split.is_last() ? std::nextafter(1.0, 2.0) : 1});
  const Function summed = summed_over_ranks(power_sum(2));
  const auto result = minimize(summed, QuasiNewton(start, Replicated()));
  check_agreed(result, Status::invalid_input);
  CHECK_THAT(result.message(), ContainsSubstring("different starts"));
  CHECK_THROWS_WITH(minimize(summed, start), ContainsSubstring("different points"));
}

TEST_CASE("a kinetic energy acts on all of x, or is refused") {
  const Split split;
  const Function f = split.share_of(whole_loss);
  const auto sharded = [&](const auto& kinetic) {
    return HamiltonianDescent(split.part(zeros), {0.05}, kinetic, Sharded());
  };
  const auto matches = [&](const Function& kinetic, const Function& whole) {
    const Vector serial =
        after_steps(HamiltonianDescent(zeros, {0.05}, whole), whole_loss, 10).position();
    return (after_steps(sharded(kinetic), f, 10).position() - split.part(serial)).norm() < 1e-10;
  };
  const Function separable = SeparablePowerKinetic{2, 1.5};
  const Function radial = RelativisticKinetic{};
  CHECK(matches(separable, separable));
  CHECK(matches(split.share_of(radial), radial));
  if (split.ranks == 1) return;

  // One link between neighbours, on one rank, is enough.
  const Function linked = [&](const Vector& p, Vector& velocity) {
    velocity = p;
    if (split.is_last()) velocity.segment(40, 2) += p.segment(40, 2).reverse() / 2;
    return p.dot(velocity) / 2;
  };
  for (const Function& kinetic : {radial, linked}) {
    CHECK(sharded(kinetic).status() == Status::invalid_input);
    CHECK_THAT(sharded(kinetic).message(), ContainsSubstring("PerShard"));
  }
  check_agreed(minimize(f, sharded(PerShard{linked})), Status::converged);
}

TEST_CASE("the default takes a distributed preconditioner, and steps as it does on one rank") {
  const Split split;
  // Running sums from both ends make a mass that couples all shards.
  const Function whole = [](const Vector& p, Vector& velocity) {
    Vector sums(p.size());
    std::partial_sum(p.begin(), p.end(), sums.begin());
    velocity = sums.reverse();
    std::partial_sum(velocity.begin(), velocity.end(), velocity.begin());
    velocity = p + velocity.reverse().eval() / 1e5;
    return p.dot(velocity) / 2;
  };
  const Function f = split.share_of(whole_loss);
  QuasiNewton sharded(split.part(zeros), split.share_of(whole), Sharded());
  const Vector serial = after_steps(QuasiNewton(zeros, whole), whole_loss, 5).position();
  CHECK((after_steps(sharded, f, 5).position() - split.part(serial)).norm() < 1e-9);
  check_agreed(minimize(f, sharded), Status::converged);
}
