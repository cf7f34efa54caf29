#pragma once

#include <boost/crc.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <system_error>
#include <vector>

namespace hamopt::detail {

/// The CRC-32 of the first `size` bytes.
inline std::uint32_t checksum(std::istream& in, std::streamoff size) {
  boost::crc_32_type crc;
  std::vector<char> buffer(1 << 16);
  for (in.seekg(0); size > 0 && in; size -= in.gcount()) {
    in.read(buffer.data(), std::min<std::streamoff>(size, std::ssize(buffer)));
    crc.process_bytes(buffer.data(), in.gcount());
  }
  return crc.checksum();
}

/// Waits until a file, or a folder's list of names, is on the disk.
inline void sync(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

/// Calls `write(temporary)`, and then puts that file in place of `file` in one step, so that a
/// crash at any moment leaves the old file or the new one.
template <class Write>
void replace_file(const std::filesystem::path& file, const Write& write) {
  const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(file));
  const std::filesystem::path temporary =
      target.string() + "." + std::to_string(::getpid()) + ".part";
  try {
    write(temporary);
    sync(temporary);
    std::filesystem::rename(temporary, target);
    sync(target.parent_path());
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(temporary, ignored);
    throw;
  }
}

}  // namespace hamopt::detail
