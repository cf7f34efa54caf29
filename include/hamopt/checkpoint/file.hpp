#pragma once

#include "system.hpp"

#include <boost/crc.hpp>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <streambuf>
#include <system_error>
#include <utility>

namespace hamopt::detail {

/// The regular file that a name leads to through any links, whether or not it exists yet.
inline std::filesystem::path regular_file_behind(const std::filesystem::path& name) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (!fs::status_known(status)) throw std::system_error(error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw std::runtime_error("it is a folder, a pipe or a device, not a regular file");
  }
  fs::path file = fs::absolute(name);
  while (fs::is_symlink(file, error)) file = file.parent_path() / fs::read_symlink(file);
  return file;
}

inline void rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error) throw std::system_error(error);
}

/// Renames a file in one step, and waits for the disk.
inline void move_into_place(const std::filesystem::path& from, const std::filesystem::path& to) {
  rename_file(from, to);
  sync_folder(to.parent_path());
}

/// The next content of `target`. It is written as TARGET.part, and takes its final name only when
/// it is whole, so that a crash at any moment leaves the old file or the new one.
class Draft : public std::streambuf {
 public:
  explicit Draft(std::filesystem::path target)
      : target_(std::move(target)),
        name_(std::filesystem::path(target_) += ".part"),
        file_(create_draft(name_, std::filesystem::exists(target_))) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() override {
    if (!can_rename_open_files) close();
    std::error_code ignored;
    if (!name_.empty()) std::filesystem::remove(name_, ignored);
    close();
  }

  /// The CRC-32 of what has been written.
  [[nodiscard]] std::uint32_t checksum() const { return crc_.checksum(); }

  /// Throws if any write has failed.
  void commit(const std::filesystem::path& final_name) {
    if (write_error_ != 0) throw_errno(write_error_);
    copy_access(file_, target_);
    sync_file(file_);
    if (!can_rename_open_files) close();
    rename_file(name_, final_name);
    name_.clear();  // From now on, that name may be another writer's.
    sync_folder(final_name.parent_path());
  }

 private:
  // An error waits for `commit`, so that all ranks make the same calls until then.
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    const auto size = static_cast<std::size_t>(count);
    crc_.process_bytes(bytes, size);
    if (write_error_ == 0 && std::fwrite(bytes, 1, size, file_) != size) write_error_ = errno;
    return count;
  }

  void close() {
    if (file_ != nullptr) std::fclose(std::exchange(file_, nullptr));
  }

  std::filesystem::path target_;
  std::filesystem::path name_;
  std::FILE* file_;
  boost::crc_32_type crc_;
  int write_error_ = 0;
};

}  // namespace hamopt::detail
