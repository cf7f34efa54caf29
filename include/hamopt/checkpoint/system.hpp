#pragma once

// What the standard library cannot do for a file: keep other writers out, and wait for the disk.

#include <fcntl.h>
#include <sys/stat.h>
#if defined(_WIN32)
#include <io.h>
#include <share.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace hamopt::detail {

[[noreturn]] inline void throw_errno(int error = errno) {
  throw std::system_error(error, std::generic_category());
}

#if defined(_WIN32)

inline constexpr bool can_rename_open_files = false;

inline std::FILE* create_draft(const std::filesystem::path& draft, bool /*is_private*/) {
  std::FILE* file = _wfsopen(draft.c_str(), L"wb", _SH_DENYRW);
  if (file == nullptr) throw_errno();
  return file;
}

/// A new file takes its folder's access rights.
inline void copy_access(std::FILE* /*file*/, const std::filesystem::path& /*model*/) {}

inline void sync_file(std::FILE* file) {
  if (std::fflush(file) != 0 || _commit(_fileno(file)) != 0) throw_errno();
}

/// A rename is in the file system's journal.
inline void sync_folder(const std::filesystem::path& /*folder*/) {}

#else

inline constexpr bool can_rename_open_files = true;

/// Waits for the lock on an open file. Returns whether the file still has that name.
inline bool lock_named(int descriptor, const std::filesystem::path& name) {
  while (::flock(descriptor, LOCK_EX) != 0 && errno == EINTR) {
  }
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor, &opened) == 0 && ::lstat(name.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

/// Creates the file, locked until it is closed. One that is there already is waited for if a writer
/// has it locked, and is otherwise what a crash has left.
inline std::FILE* create_draft(const std::filesystem::path& draft, bool is_private) {
  for (;;) {
    const int own =
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
    if (own >= 0) {
      if (std::FILE* file = lock_named(own, draft) ? ::fdopen(own, "wb") : nullptr) return file;
      ::close(own);
      continue;
    }
    if (errno != EEXIST) throw_errno();
    const int other = ::open(draft.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const bool abandoned = other >= 0 ? lock_named(other, draft) : errno != ENOENT;
    const int error = abandoned && ::unlink(draft.c_str()) != 0 ? errno : 0;
    if (other >= 0) ::close(other);
    if (error != 0 && error != ENOENT) throw_errno(error);
  }
}

/// Gives the file the owner, group and mode of `model`, if that exists, as far as they can be had.
inline void copy_access(std::FILE* file, const std::filesystem::path& model) {
  struct stat old {};
  if (::stat(model.c_str(), &old) != 0) return;
  const int descriptor = ::fileno(file);
  const bool same_group = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  // Another group must not gain what the old one had. If this fails, the file stays private.
  ::fchmod(descriptor, old.st_mode & (same_group ? 0777U : 0707U));
}

inline void sync_file(std::FILE* file) {
  if (std::fflush(file) != 0 || ::fsync(::fileno(file)) != 0) throw_errno();
}

/// Waits until a folder's list of names is on the disk.
inline void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0) throw_errno(error);
}

#endif

}  // namespace hamopt::detail
