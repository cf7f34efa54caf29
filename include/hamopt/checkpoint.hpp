#pragma once

// Saves and restores an optimizer at any moment. Needs cereal and Boost.CRC, and throws.

#include "checkpoint/format.hpp"
#include "hamopt.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace hamopt {

struct CheckpointError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

/// With several ranks, each has a file of its own: FILE.0, FILE.1 and so on.
std::filesystem::path own_file(std::filesystem::path file, const auto& execution) {
  const auto [rank, ranks] = execution.place();
  return ranks > 1 ? file += "." + std::to_string(rank) : file;
}

/// Does `work`, and throws on every rank if it fails on one.
void together(const auto& execution, const std::string& task, const auto& work) {
  std::string cause;
  try {
    work();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  if (!execution.any(!cause.empty())) return;
  throw CheckpointError("Cannot " + task + ": " + (cause.empty() ? "another rank failed" : cause) +
                        ".");
}

}  // namespace detail

/// Replaces `file` atomically, and returns once it is on the disk.
template <AnyOptimizer O>
void save(const O& optimizer, const std::filesystem::path& file) {
  const auto own = detail::own_file(file, optimizer.execution());
  const std::string task = "save " + own.string();
  std::optional<detail::Replacement> replacement;
  detail::together(optimizer.execution(), task, [&] {
    detail::write_checkpoint(replacement.emplace(own).temporary(), optimizer);
  });
  detail::together(optimizer.execution(), task, [&] { replacement->commit(); });
}

/// Restores an optimizer that was constructed like the saved one. If it throws, nothing has
/// changed.
template <AnyOptimizer O>
void load(O& optimizer, const std::filesystem::path& file) {
  const auto& execution = optimizer.execution();
  const auto own = detail::own_file(file, execution);
  const std::string task = "load " + own.string();
  std::ifstream in;
  detail::Stamp stamp;
  detail::together(execution, task, [&] {
    in.open(own, std::ios::binary);
    if (!in) throw std::system_error(errno, std::generic_category());
    stamp = detail::read_checkpoint(in, optimizer, true);
  });
  if (!execution.same(static_cast<double>(stamp.evaluations)) ||
      !execution.same(std::isnan(stamp.value) ? 0 : stamp.value)) {
    throw CheckpointError("Cannot " + task + ": its shards are from different steps.");
  }
  detail::together(execution, task, [&] { detail::read_checkpoint(in, optimizer, false); });
}

/// An observer that saves after the first step, and then whenever `seconds` have passed.
class Checkpoints {
 public:
  explicit Checkpoints(std::filesystem::path file, double seconds = 60)
      : file_(std::move(file)), interval_(seconds) {}

  template <AnyOptimizer O>
  void operator()(const O& optimizer) {
    using Clock = std::chrono::steady_clock;
    const bool due = last_ == Clock::time_point() || Clock::now() - last_ >= interval_;
    if (!optimizer.execution().any(due)) return;
    save(optimizer, file_);
    last_ = Clock::now();
  }

 private:
  std::filesystem::path file_;
  std::chrono::duration<double> interval_;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace hamopt
