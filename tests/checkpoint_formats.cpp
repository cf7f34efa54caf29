#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/runs.hpp"
#include "support/saved_runs.hpp"

#include <boost/crc.hpp>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

using namespace hamopt;
using namespace support;
namespace fs = std::filesystem;

const SavedRun& run_named(std::string_view name) {
  static const std::vector<SavedRun> runs = saved_runs();
  return *std::ranges::find(runs, name, &SavedRun::name);
}

/// Overwrites the 32-bit record with this name, as the manual describes the format.
void overwrite(const fs::path& file, const std::string& name, std::int32_t value) {
  std::string bytes = contents(file);
  const std::string head = std::string{static_cast<char>(name.size()), '\0'} + name + '\3';
  const std::size_t at = bytes.find(head);
  REQUIRE(at != std::string::npos);
  std::memcpy(&bytes[at + head.size() + sizeof(std::int64_t)], &value, sizeof value);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size() - 4);
  const std::uint32_t checksum = crc.checksum();
  std::memcpy(&bytes[bytes.size() - 4], &checksum, 4);
  std::ofstream(file, std::ios::binary) << bytes;
}

/// How far the run ends from `expected`, as a share of the way there, beyond rounding.
double miss_after(Run& run, std::int64_t steps, const Vector& expected) {
  const double way = distance(run.progress().position, expected);
  run.run_to(steps);
  return distance(run.progress().position, expected) / (way + 1e-4);
}

TEST_CASE("a file of any format goes on as the release that wrote it did") {
  const std::string format = "format-" + std::to_string(GENERATE(1, 2, 3));
  const fs::path folder = fs::path(HAMOPT_DATA_DIR) / "../../tests/fixtures" / format;
  std::ifstream index(folder / "index.txt");
  int lines = 0;
  for (std::string line; std::getline(index, line); ++lines) {
    std::istringstream cells(line);
    std::string name;
    std::string moment;
    Progress saved{};
    std::int64_t later_steps = 0;
    cells >> name >> moment >> saved.steps >> saved.evaluations >> saved.energy >> later_steps;
    CAPTURE(format, name, moment);
    // 0.1.0 updated its pairs by other rules, so only its next step is that of later releases.
    if (format == "format-1" && name.starts_with("quasi-newton") && later_steps > saved.steps + 1)
      continue;
    const SavedRun& saved_run = run_named(name);
    const auto run = saved_run.make();
    Vector later = run->progress().position;
    for (double& entry : later) cells >> entry;

    run->load(folder / name.append(".").append(moment).append(".ckpt"));
    CHECK(run->progress().steps == saved.steps);
    CHECK(run->progress().evaluations == saved.evaluations);
    CHECK_THAT(run->progress().energy, WithinRel(saved.energy, 1e-12));
    if (moment == "probing") {
      run->run_to(saved.steps + 1000);
      CHECK(run->progress().status == Status::converged);
      CHECK(distance(run->progress().position, later) < 1e-9);
    } else {
      CHECK(miss_after(*run, later_steps, later) < saved_run.tolerance);
    }
  }
  CHECK(lines >= 120);
}

TEST_CASE("those tolerances notice a loss of the pairs") {
  const Folder folder;
  const SavedRun& saved =
      run_named(GENERATE("quasi-newton", "quasi-newton-long", "quasi-newton-box"));
  const auto unbroken = saved.make();
  unbroken->run_to(9);
  unbroken->save(folder.file);
  unbroken->run_to(12);
  overwrite(folder.file, "layout", -1);
  overwrite(folder.file, "pairs", 0);
  const auto forgetful = saved.make();
  forgetful->load(folder.file);
  CHECK(miss_after(*forgetful, 12, unbroken->progress().position) > 10 * saved.tolerance);
}

TEST_CASE("without its continuation a file takes the same steps, and accepts the tell it awaited") {
  const Folder folder;
  Random random(5);
  for (const SavedRun& saved : saved_runs()) {
    for (int round = 0; round < 4; ++round) {
      const auto unbroken = saved.make();
      unbroken->run_to(round);
      for (int more = random.integer(0, 3); more > 0; --more) unbroken->evaluate();
      if (random.integer(0, 1) == 0) unbroken->ask();
      const std::int64_t steps = unbroken->progress().steps + 2;
      CAPTURE(saved.name, unbroken->progress().evaluations);
      unbroken->save(folder.file);
      overwrite(folder.file, "layout", -1);
      const auto resumed = saved.make();
      resumed->load(folder.file);
      resumed->save(folder.file);
      resumed->load(folder.file);
      unbroken->run_to(steps);
      CHECK(miss_after(*resumed, steps, unbroken->progress().position) < saved.tolerance);
    }
  }

  QuasiNewton optimizer = after_steps(QuasiNewton(vec({-1.2, 1})), rosenbrock, 5);
  const Vector asked = optimizer.ask();
  save(optimizer, folder.file);
  overwrite(folder.file, "layout", -1);
  load(optimizer, folder.file);
  CHECK(optimizer.tell(value_of(rosenbrock, asked), gradient_of(rosenbrock, asked)) ==
        Status::running);
  CHECK(minimize(rosenbrock, optimizer).converged());
}

TEST_CASE(
    "without its continuation a file has the same position, even while the run is displaced") {
  const Folder folder;
  QuasiNewton optimizer(vec({-1.2, 1}));
  while (optimizer.evaluate(rosenbrock) == Status::running) {
    save(optimizer, folder.file);
    overwrite(folder.file, "layout", -1);
    QuasiNewton resumed(vec({0, 0}));
    load(resumed, folder.file);
    CAPTURE(optimizer.evaluations());
    CHECK(resumed.position() == optimizer.position());
    CHECK(resumed.value() == optimizer.value());
    CHECK(minimize(rosenbrock, resumed).converged());
  }
}

TEST_CASE("a run resumed within a search, a probe, a difference or an epoch has the same bits") {
  const Folder folder;
  for (const SavedRun& saved : saved_runs()) {
    CAPTURE(saved.name);
    Random random(1);
    const auto unbroken = saved.make();
    auto broken = saved.make();
    const int mean_gap = saved.name.starts_with("quasi-newton") ? 2 : 12;
    while (unbroken->progress().evaluations < 400 &&
           unbroken->progress().status == Status::running) {
      if (random.integer(1, mean_gap) == 1) {
        if (random.integer(0, 1) == 0) broken->ask();
        broken->save(folder.file);
        broken = saved.make();
        broken->load(folder.file);
      }
      REQUIRE(unbroken->evaluate() == broken->evaluate());
      REQUIRE(unbroken->progress().position == broken->progress().position);
    }
    CHECK(unbroken->progress().energy == broken->progress().energy);
  }
}

// Under valgrind, this also shows that no byte of a file is uninitialised.
TEST_CASE("identical runs write identical files, whatever was on the heap", "[memcheck]") {
  const Folder folder;
  const auto files_of = [&](const SavedRun& saved, char litter) {
    std::vector<std::string> freed;
    for (std::size_t size = 16; size < 100'000; size += size / 4)
      freed.resize(freed.size() + 8, std::string(size, litter));
    freed.clear();
    const auto run = saved.make();
    std::string files;
    const auto note = [&] {
      run->save(folder.file);
      files += contents(folder.file);
    };
    for (int evaluations = 0; evaluations < 3; ++evaluations) {
      note();
      run->ask();
      note();
      run->evaluate();
    }
    // The end of a run is its probes.
    const auto whole = saved.make();
    whole->run_to(200);
    while (run->progress().evaluations < whole->progress().evaluations) {
      if (run->progress().evaluations + 12 > whole->progress().evaluations) note();
      run->evaluate();
    }
    return files;
  };
  for (const SavedRun& saved : saved_runs()) {
    CAPTURE(saved.name);
    CHECK((files_of(saved, 'a') == files_of(saved, 'b')));
  }
}

TEST_CASE("a file of a later format is refused") {
  const Folder folder;
  QuasiNewton optimizer(vec({1, 2}));
  save(optimizer, folder.file);
  std::string bytes = contents(folder.file);
  bytes[9] = 99;
  std::ofstream(folder.file, std::ios::binary) << bytes;
  overwrite(folder.file, "layout", 1);
  CHECK_THROWS_WITH(load(optimizer, folder.file), ContainsSubstring("needs a later hamopt"));
}

TEST_CASE("a file of any format is refused by every other run") {
  const std::string format = "format-" + std::to_string(GENERATE(2, 3));
  const fs::path folder = fs::path(HAMOPT_DATA_DIR) / "../../tests/fixtures" / format;
  // These differ in their loss alone, which a file does not hold.
  const auto kind = [](const std::string& name) { return name.substr(0, name.find("-values")); };
  const std::vector<SavedRun> runs = saved_runs();
  for (const SavedRun& writer : runs) {
    for (const SavedRun& reader : runs) {
      if (kind(writer.name) == kind(reader.name)) continue;
      CAPTURE(format, writer.name, reader.name);
      const auto run = reader.make();
      CHECK_THROWS_WITH(run->load(folder / (writer.name + ".within.ckpt")),
                        ContainsSubstring("another"));
      CHECK(run->progress().evaluations == 0);
    }
  }
}
