#pragma once

#include "spill.hpp"

#include <adolc/adolc_fatalerror.h>
#include <adolc/interfaces.h>
#include <adolc/taping.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <mutex>
#include <string>
#include <system_error>

// ADOL-C's public way to end a tape writes to its files, so it cannot follow a failed write. These
// steps of it are exported, but not declared in the installed headers.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct TapeInfos;
TapeInfos* getTapeInfos(short tag);
void freeTapeResources(TapeInfos* tape);
void releaseTape();
}
// NOLINTEND(readability-identifier-naming)

namespace hamopt::detail {

/// One recording, which is ended and erased, with its files, even if the loss throws.
class Tape {
 public:
  explicit Tape(unsigned entries) : entries_(entries) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  ~Tape() {
    if (state_ == State::recording) attempt([&] { end_recording(); });
    if (state_ == State::recorded) removeTape(tag, ADOLC_REMOVE_FROM_CORE);
    if (!has_files_) return;
    files_.remove();
    spill_folder().forget();  // Beside a spill, a new trial of the folder costs nothing.
  }

  /// `record` marks `size` independent variables and one dependent one. False means that the loss
  /// must be recorded again, with buffers of another length.
  [[nodiscard]] bool differentiate(const auto& record, double* gradient, int size) {
    if (tag == SHRT_MAX) fail_tape("too many tapes have failed");
    const bool succeeded = attempt([&] {
      begin_recording();
      record();
      end_recording();
      // ADOL-C ignores a failure to write the end of a file.
      if (has_files_ && errno == ENOSPC) fail_tape(cause());
      if (fits_exactly_) return;
      double weight = 1;
      fos_reverse(tag, 1, size, &weight, gradient);
    });
    if (!succeeded) fail_tape(cause());
    return !fits_exactly_;
  }

 private:
  enum class State { absent, recording, recorded };

  static inline short tag = 18497;  // Well above the tags that programs use.
  static inline std::mutex turn;    // ADOL-C's state is global.

  static SpillFolder& spill_folder() {
    static SpillFolder folder;
    return folder;
  }

  void begin_recording() {
    constexpr int keep_values = 1;  // Saves a forward sweep before the reverse one.
    const SpillFiles::InForce names(files_);
    errno = 0;
    trace_on(tag, keep_values, entries_, entries_, entries_, entries_);
    state_ = State::recording;
  }

  void end_recording() {
    errno = 0;
    trace_off();
    state_ = State::recorded;
    std::array<std::size_t, STAT_SIZE> stats{};
    tapestats(tag, stats.data());
    has_files_ = stats[OP_FILE_ACCESS] + stats[LOC_FILE_ACCESS] + stats[VAL_FILE_ACCESS] > 0 ||
                 stats[TAY_STACK_SIZE] > entries_;
    // The sweep would then seek in a file that was never opened, and crash.
    fits_exactly_ = stats[TAY_STACK_SIZE] == entries_;
  }

  /// Whether ADOL-C got through `work`. If not, the tape is dropped and errno is the cause.
  bool attempt(const auto& work) {
#ifdef __cpp_exceptions
    try {
      work();
    } catch (const FatalError&) {
      const int error = errno;
      releaseTape();
      freeTapeResources(getTapeInfos(tag));
      ++tag;  // The tag of an unfinished tape stays taken.
      state_ = State::absent;
      has_files_ = true;
      errno = error;
      return false;
    }
#else
    work();
#endif
    return true;
  }

  [[nodiscard]] std::string cause() const {
    const int error = errno;
    if (error == 0) return "ADOL-C failed, and has printed why";
    const std::string text = std::generic_category().message(error);
    if (error == ENOMEM) return text + ". Lower ReverseOptions::tape_entries";
    return "its tape spills to " + folder_ + ": " + text +
           ". Make room there, or raise ReverseOptions::tape_entries";
  }

  std::lock_guard<std::mutex> lock_{turn};
  const std::string& folder_ = spill_folder().find();
  SpillFiles files_{folder_, tag};
  unsigned entries_;
  State state_ = State::absent;
  bool has_files_ = false;
  bool fits_exactly_ = false;
};

}  // namespace hamopt::detail
