#pragma once

// Saves and restores an optimizer at any moment. Needs cereal and Boost.CRC, and throws.
// A file is the 8 bytes of `magic`, then a cereal portable archive: the format version, the
// optimizer, and the CRC-32 of all that comes before it.

#include "checkpoint/archive.hpp"
#include "checkpoint/file.hpp"
#include "hamopt.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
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

/// Reads the optimizer's part of the file, and the checksum that must follow it at once.
template <class O>
void read_checkpoint(std::istream& in, O& optimizer, std::streamoff size, std::uint32_t crc,
                     bool rehearsal) {
  in.seekg(std::ssize(magic));
  cereal::PortableBinaryInputArchive cereal(in);
  std::uint32_t number = 0;
  cereal(number);
  const auto body = in.tellg();
  const std::uint32_t version = number;
  in.seekg(size - 4);
  cereal(number);
  if (number != crc) throw std::runtime_error("it is cut short or damaged: its checksum is wrong");
  if (version != format_version) {
    throw std::runtime_error("it has format version " + std::to_string(version) +
                             ", which needs a later hamopt");
  }
  in.seekg(body);
  Archive archive(cereal, rehearsal);
  optimizer.serialize(archive);
  if (in.tellg() != size - 4) throw std::runtime_error("it was saved by another kind of optimizer");
}

}  // namespace detail

/// Replaces `file` atomically, and returns once it is on the disk.
template <AnyOptimizer O>
void save(const O& optimizer, const std::filesystem::path& file) try {
  detail::replace_file(file, [&](const std::filesystem::path& temporary) {
    std::fstream out(temporary, std::ios::in | std::ios::out | std::ios::binary | std::ios::trunc);
    if (!out) throw std::system_error(errno, std::generic_category());
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out << detail::magic;
    cereal::PortableBinaryOutputArchive cereal(out);
    cereal(detail::format_version);
    detail::Archive archive(cereal);
    // One `serialize` serves both ways, and saving changes nothing.
    const_cast<O&>(optimizer).serialize(archive);
    const std::streamoff size = out.tellp();
    const std::uint32_t crc = detail::checksum(out, size);
    out.seekp(size);
    cereal(crc);
    out.close();
  });
} catch (const std::exception& error) {
  throw CheckpointError("Cannot save " + file.string() + ": " + error.what() + ".");
}

/// Restores an optimizer that was constructed like the saved one. If it throws, nothing has
/// changed.
template <AnyOptimizer O>
void load(O& optimizer, const std::filesystem::path& file) try {
  std::ifstream in(file, std::ios::binary | std::ios::ate);
  if (!in) throw std::system_error(errno, std::generic_category());
  const std::streamoff size = in.tellg();
  std::string head(detail::magic.size(), ' ');
  in.seekg(0).read(head.data(), std::ssize(head));
  if (head != detail::magic || size < 20)
    throw std::runtime_error("it is not a hamopt checkpoint, or is cut short");
  const std::uint32_t crc = detail::checksum(in, size - 4);
  detail::read_checkpoint(in, optimizer, size, crc, true);
  detail::read_checkpoint(in, optimizer, size, crc, false);
} catch (const std::exception& error) {
  throw CheckpointError("Cannot load " + file.string() + ": " + error.what() + ".");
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
