#pragma once

// Saves and restores an optimizer at any moment. Needs cereal and Boost.CRC, and throws.

#include "checkpoint/set.hpp"
#include "hamopt.hpp"

#include <chrono>
#include <filesystem>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace hamopt {

struct CheckpointError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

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
  const auto& execution = optimizer.execution();
  const bool alone = execution.place().second == 1;
  const auto own = detail::own_file(file, execution);
  const auto together = [&](const auto& work) {
    detail::together(execution, "save " + own.string(), work);
  };
  std::filesystem::path target;
  together([&] { target = detail::regular_file_behind(own); });
  if (!alone) {
    // The interim names are needed again, so a save that a crash cut short is finished first.
    const auto whole = detail::file_of_whole_set(target, execution).value_or(target);
    together([&] {
      if (whole != target) detail::move_into_place(whole, target);
    });
  }
  std::optional<detail::CheckpointWriter> writer;
  together([&] { writer.emplace(target); });
  together([&] { writer->write(optimizer); });
  const double stamp = execution.sum(writer->checksum());
  together([&] { writer->finish(stamp, alone ? target : detail::interim_name(target)); });
  if (!alone) together([&] { detail::move_into_place(detail::interim_name(target), target); });
}

/// Restores an optimizer that was constructed like the saved one. If it throws, nothing has
/// changed.
template <AnyOptimizer O>
void load(O& optimizer, const std::filesystem::path& file) {
  const auto& execution = optimizer.execution();
  const auto own = detail::own_file(file, execution);
  const auto together = [&](const auto& work) {
    detail::together(execution, "load " + own.string(), work);
  };
  std::filesystem::path source;
  together([&] { source = detail::regular_file_behind(own); });
  if (execution.place().second > 1) {
    source = detail::file_of_whole_set(source, execution).value_or(source);
  }
  std::optional<detail::CheckpointReader> reader;
  together([&] { reader.emplace(source).index(optimizer); });
  together([&] { reader->rehearse(optimizer); });
  const bool one_set = execution.same(reader->stamp());
  together([&] {
    if (!one_set) throw std::runtime_error("its shards are from different steps");
    reader->restore(optimizer);
  });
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
