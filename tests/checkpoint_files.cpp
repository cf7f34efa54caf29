// What `save` does to the file system.
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/runs.hpp"

#include <hamopt/checkpoint.hpp>

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>

using namespace hamopt;
using namespace support;
namespace fs = std::filesystem;

const GradientDescent<Vector> fresh(Vector::Ones(3000), {1e-6});

std::int64_t steps_in(const fs::path& file) {
  auto optimizer = fresh;
  load(optimizer, file);
  return optimizer.steps();
}

/// Runs `work` in a child process, which exits with 0 if that returns true.
pid_t in_child(const auto& work) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child > 0) return child;
  try {
    _exit(work() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}

bool succeeds(pid_t child) {
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_CASE("a replaced file keeps its mode") {
  const Folder folder;
  const auto mode = static_cast<fs::perms>(GENERATE(0600, 0640, 0666, 0400));
  save(fresh, folder.file);
  fs::permissions(folder.file, mode);
  save(after_steps(fresh, power_sum(2), 1), folder.file);
  CHECK(fs::status(folder.file).permissions() == mode);
  CHECK(steps_in(folder.file) == 1);
}

TEST_CASE("a link is followed, even to a file that does not exist yet") {
  const Folder folder;
  fs::create_directory(folder.path / "scratch");
  fs::create_symlink("scratch/state", folder.path / "inner");
  fs::create_symlink("inner", folder.file);
  for (const int steps : {1, 2}) {
    save(after_steps(fresh, power_sum(2), steps), folder.file);
    CHECK((fs::is_symlink(folder.file) && fs::is_symlink(folder.path / "inner")));
    CHECK(steps_in(folder.path / "scratch/state") == steps);
  }
  fs::create_symlink("loop", folder.path / "loop");
  CHECK_THROWS_WITH(save(fresh, folder.path / "loop"), ContainsSubstring("symbolic link"));
}

TEST_CASE("a pipe or a folder is refused, and left as it is") {
  const Folder folder;
  REQUIRE(mkfifo(folder.file.c_str(), 0600) == 0);
  for (const fs::path& name : {folder.file, folder.path}) {
    CHECK_THROWS_WITH(save(fresh, name), ContainsSubstring("not a regular file"));
    CHECK_THROWS_WITH(steps_in(name), ContainsSubstring("not a regular file"));
  }
  CHECK(fs::is_fifo(folder.file));
  CHECK(folder.entries() == 1);
}

TEST_CASE("a write that fails names its cause, and leaves only the old file") {
  const Folder folder;
  save(after_steps(fresh, power_sum(2), 1), folder.file);
  // The first limit is met while writing, and the second only when the buffer is flushed.
  const rlim_t bytes = GENERATE_REF(as<rlim_t>(), 5000, fs::file_size(folder.file) - 2);
  CHECK(succeeds(in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      save(after_steps(fresh, power_sum(2), 2), folder.file);
    } catch (const CheckpointError& error) {
      return std::string(error.what()).find("File too large") != std::string::npos;
    }
    return false;
  })));
  CHECK(steps_in(folder.file) == 1);
  CHECK(folder.entries() == 1);
  CHECK_THROWS_WITH(save(fresh, folder.path / "missing/run.ckpt"),
                    ContainsSubstring("No such file"));
}

TEST_CASE("a process killed while it saves leaves a file that loads, and the next save tidies up") {
  const Folder folder;
  for (const int delay : {100, 700, 1300, 2500}) {
    std::array<int, 2> saved{};
    REQUIRE(pipe(saved.data()) == 0);
    const pid_t child = in_child([&] {
      Checkpoints checkpoints(folder.file, 0);
      const auto observer = [&](const auto& optimizer) {
        checkpoints(optimizer);
        if (optimizer.steps() == 2 && write(saved[1], "!", 1) != 1) _exit(1);
      };
      return minimize(power_sum(2), GradientDescent(fresh), {.max_steps = 5000}, observer).steps >
             0;
    });
    close(saved[1]);
    char sign = 0;
    CHECK(read(saved[0], &sign, 1) == 1);
    usleep(delay);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    close(saved[0]);

    auto resumed = fresh;
    load(resumed, folder.file);
    CHECK(resumed.steps() >= 2);
    CHECK_THAT(resumed.position()[2999], WithinRel(std::pow(1 - 1e-6, resumed.steps()), 1e-12));
    CHECK(folder.entries() <= 2);
  }
  std::ofstream(fs::path(folder.file) += ".part") << "left by a crash";
  save(fresh, folder.file);
  CHECK(folder.entries() == 1);
}

TEST_CASE("processes that save one file at once take turns") {
  const Folder folder;
  save(fresh, folder.file);
  const auto keep_saving = [&](int steps) {
    return in_child([&] {
      const auto optimizer = after_steps(fresh, power_sum(2), steps);
      for (int round = 0; round < 30; ++round) {
        save(optimizer, folder.file);
        if (steps_in(folder.file) == 0) return false;
      }
      return true;
    });
  };
  for (const pid_t child : {keep_saving(1), keep_saving(2), keep_saving(3)}) CHECK(succeeds(child));
  CHECK(folder.entries() == 1);
}
