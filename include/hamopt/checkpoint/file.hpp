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
    in.read(buffer.data(), minimum<std::streamoff>(size, std::ssize(buffer)));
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

/// A file that is written under another name, and then takes the place of `file` in one step, so
/// that a crash at any moment leaves the old file or the new one.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& file)
      : target_(std::filesystem::weakly_canonical(std::filesystem::absolute(file))),
        temporary_(target_.string() + "." + std::to_string(::getpid()) + ".part") {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    std::error_code ignored;
    std::filesystem::remove(temporary_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  void commit() const {
    std::filesystem::rename(temporary_, target_);
    sync(target_.parent_path());
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

}  // namespace hamopt::detail
