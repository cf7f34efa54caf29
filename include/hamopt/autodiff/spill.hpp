// Where ADOL-C writes a tape that is longer than its buffers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

/// ADOL-C names a tape's four files PREFIX TAG ".tap", with these prefixes. The library exports
/// them, but its installed headers have no way to set them.
extern "C" char* tapeBaseNames[4];  // NOLINT(readability-identifier-naming)

namespace hamopt {

struct TapeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn]] inline void fail_tape(const std::string& cause) {
  const std::string message = "Cannot record the loss for reverse mode: " + cause + ".";
#ifdef __cpp_exceptions
  throw TapeError(message);
#else
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
#endif
}

/// 64 bits, drawn afresh: a fork copies a stored name or seed, and containers repeat process ids.
inline std::string random_digits() {
  // The default source can be the processor's, which is slower than a short tape if asked often.
  static const bool has_device = std::ifstream("/dev/urandom").is_open();
  auto source = has_device ? std::random_device("/dev/urandom") : std::random_device();
  return std::to_string(source()) + '-' + std::to_string(source());
}

/// Names for the files of one recording, which no other process uses. Not thread-safe.
class SpillFiles {
  static constexpr std::size_t count = std::size(tapeBaseNames);

 public:
  SpillFiles(const std::string& folder, short tag) : tag_(tag) {
    const std::string stem = folder + "/hamopt-" + random_digits() + '-';
    prefixes_ = {stem + "locations-", stem + "values-", stem + "operations-", stem + "taylors-"};
  }

  /// While it lives, a new tape gets these names. The program's own tapes keep theirs.
  class InForce {
   public:
    explicit InForce(SpillFiles& files) {
      for (std::size_t i = 0; i < count; ++i) {
        saved_[i] = std::exchange(tapeBaseNames[i], files.prefixes_[i].data());
      }
    }
    InForce(const InForce&) = delete;
    InForce& operator=(const InForce&) = delete;
    ~InForce() { std::copy(saved_.begin(), saved_.end(), tapeBaseNames); }

   private:
    std::array<char*, count> saved_{};
  };

  [[nodiscard]] bool can_be_created() const {
    bool created = true;
    for (const auto& prefix : prefixes_) created = created && std::ofstream(file(prefix));
    remove();
    return created;
  }

  void remove() const {
    for (const auto& prefix : prefixes_) std::remove(file(prefix).c_str());
  }

 private:
  [[nodiscard]] std::string file(const std::string& prefix) const {
    return prefix + std::to_string(tag_) + ".tap";
  }

  std::array<std::string, count> prefixes_;
  short tag_;
};

/// A folder in which files can be created. ADOL-C crashes if it cannot create one, and gives no
/// notice of a spill, so this must be settled before each recording.
class SpillFolder {
 public:
  /// A trial costs more than a short tape, so it is repeated only when something has changed.
  const std::string& find() {
    std::error_code ignored;
    // The working directory, unless .adolcrc sets TAPE_DIR.
    const Path wanted = absolute(Path(tapeBaseNames[0]), ignored).parent_path();
    if (!folder_.empty() && wanted == wanted_ && permissions() == permissions_) return folder_;

    forget();
    // The last is what a container with a read-only root can still write to.
    for (const Path& candidate :
         {wanted, std::filesystem::temp_directory_path(ignored), Path("/dev/shm")}) {
      if (candidate.empty() || !SpillFiles(candidate.string(), 0).can_be_created()) continue;
      folder_ = absolute(candidate, ignored).lexically_normal().string();
      wanted_ = wanted;
      permissions_ = permissions();
      return folder_;
    }
    fail_tape(
        "no file can be created in the working directory or the temporary one. Set TMPDIR to a "
        "folder that can take a long tape");
  }

  void forget() { folder_.clear(); }

 private:
  using Path = std::filesystem::path;

  /// `unknown` if the folder is gone.
  [[nodiscard]] std::filesystem::perms permissions() const {
    std::error_code ignored;
    return std::filesystem::status(folder_, ignored).permissions();
  }

  Path wanted_;
  std::string folder_;
  std::filesystem::perms permissions_{};
};

}  // namespace detail
}  // namespace hamopt
