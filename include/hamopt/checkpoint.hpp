#pragma once

// Saves and restores an optimizer at any moment. Needs cereal and Boost.CRC, and throws.
// A file is the 8 bytes of `magic`, then a cereal portable archive: the format version, a stamp,
// the rank and the number of ranks, the optimizer, and the CRC-32 of all that comes before it.

#include "checkpoint/archive.hpp"
#include "checkpoint/file.hpp"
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

inline constexpr std::string_view magic = "hamopt\r\n";
inline constexpr std::uint32_t format_version = 1;

template <class O>
void write_checkpoint(const std::filesystem::path& file, const O& optimizer) {
  std::fstream out(file, std::ios::in | std::ios::out | std::ios::binary | std::ios::trunc);
  if (!out) throw std::system_error(errno, std::generic_category());
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << magic;
  cereal::PortableBinaryOutputArchive cereal(out);
  cereal(format_version, optimizer.evaluations(), static_cast<double>(optimizer.value()));
  Archive archive(cereal);
  archive.expect(optimizer.execution().place().first, optimizer.execution().place().second);
  // One `serialize` serves both ways, and saving changes nothing.
  const_cast<O&>(optimizer).serialize(archive);
  const std::streamoff size = out.tellp();
  const std::uint32_t crc = checksum(out, size);
  out.seekp(size);
  cereal(crc);
  out.close();
  sync(file);
}

/// The moment of a run, by which shards are matched.
struct Stamp {
  std::int64_t evaluations = 0;
  double value = 0;
};

/// A rehearsal also checks that the file is whole.
template <class O>
Stamp read_checkpoint(std::istream& in, O& optimizer, bool rehearsal) {
  const std::streamoff size = in.seekg(0, std::ios::end).tellg();
  std::string head(magic.size(), ' ');
  in.seekg(0).read(head.data(), std::ssize(head));
  if (head != magic || size < 20) {
    throw std::runtime_error("it is not a hamopt checkpoint, or is cut short");
  }
  cereal::PortableBinaryInputArchive cereal(in);
  const auto body = in.tellg();
  std::uint32_t number = 0;
  if (rehearsal) {
    const std::uint32_t crc = checksum(in, size - 4);
    cereal(number);
    if (number != crc) {
      throw std::runtime_error("it is cut short or damaged: its checksum is wrong");
    }
  }
  in.seekg(body);
  cereal(number);
  if (number != format_version) {
    throw std::runtime_error("it has format version " + std::to_string(number) +
                             ", which needs a later hamopt");
  }
  Stamp stamp;
  cereal(stamp.evaluations, stamp.value);
  Archive archive(cereal, rehearsal);
  archive.expect(optimizer.execution().place().first, optimizer.execution().place().second);
  optimizer.serialize(archive);
  if (in.tellg() != size - 4) throw std::runtime_error("it was saved by another kind of optimizer");
  return stamp;
}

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
