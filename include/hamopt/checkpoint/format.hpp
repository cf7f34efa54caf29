#pragma once

#include "archive.hpp"
#include "file.hpp"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hamopt::detail {

// A file is the 8 bytes of `magic`, then a cereal portable archive: the format version, a stamp,
// the rank and the number of ranks, the optimizer, and the CRC-32 of all that comes before it.
inline constexpr std::string_view magic = "hamopt\r\n";
inline constexpr std::uint32_t format_version = 2;

template <class O>
void write_checkpoint(const std::filesystem::path& file, const O& optimizer) {
  std::fstream out(file, std::ios::in | std::ios::out | std::ios::binary | std::ios::trunc);
  if (!out) throw std::system_error(errno, std::generic_category());
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << magic;
  cereal::PortableBinaryOutputArchive cereal(out);
  cereal(format_version, optimizer.evaluations(), static_cast<double>(optimizer.value()));
  Archive archive(cereal, format_version);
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
  if (number > format_version) {
    throw std::runtime_error("it has format version " + std::to_string(number) +
                             ", which needs a later hamopt");
  }
  Stamp stamp;
  cereal(stamp.evaluations, stamp.value);
  Archive archive(cereal, number, rehearsal);
  archive.expect(optimizer.execution().place().first, optimizer.execution().place().second);
  optimizer.serialize(archive);
  if (in.tellg() != size - 4) throw std::runtime_error("it was saved by another kind of optimizer");
  return stamp;
}

}  // namespace hamopt::detail
