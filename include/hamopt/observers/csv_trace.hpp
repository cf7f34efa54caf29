#pragma once

#include "../core/csv.hpp"
#include "../driver/optimizer.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace hamopt {

struct TraceOptions {
  std::int64_t every = 1;  ///< Writes the steps that are multiples of this.
  bool position = false;   ///< Adds the columns x1, x2, ...; a matrix goes column by column.
  bool flush = true;       ///< If false, you must flush and check the stream after the run.
};

struct TraceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Writes a header, then a row a step, in numbers that read back exactly. `out` must outlive it.
/// A failed write throws TraceError or, without exceptions, prints the same message and aborts.
class CsvTrace {
 public:
  explicit CsvTrace(std::ostream& out, const TraceOptions& options = {})
      : out_(&out), options_(options) {}

  template <AnyOptimizer O>
  void operator()(const O& optimizer) {
    const bool is_due = optimizer.steps() % std::max<std::int64_t>(options_.every, 1) == 0;
    if (has_header_ && !is_due) return;
    errno = 0;  // A stream keeps no cause, so it is read from here.
    write(optimizer, is_due);
    // Any row may be the last, and a stream's destructor reports nothing.
    if (options_.flush) out_->flush();
    if (out_->fail()) fail(errno, optimizer.steps());
  }

 private:
  void write(const auto& optimizer, bool is_due) {
    const auto x = optimizer.position().reshaped();
    const Index entries = options_.position ? x.size() : 0;
    const auto after = [&](Index written) { return written == entries ? '\n' : ','; };
    if (!std::exchange(has_header_, true)) {
      *out_ << "step,evaluations,value,gradient_norm,step_size" << after(0);
      for (Index i = 1; i <= entries; ++i) detail::write_cell(*out_ << 'x', i, after(i));
    }
    if (!is_due) return;
    detail::write_cell(*out_, optimizer.steps());
    detail::write_cell(*out_, optimizer.evaluations());
    detail::write_cell(*out_, optimizer.value());
    detail::write_cell(*out_, optimizer.gradient_norm());
    detail::write_cell(*out_, optimizer.step_size(), after(0));
    for (Index i = 0; i < entries; ++i) detail::write_cell(*out_, x(i), after(i + 1));
  }

  [[noreturn]] static void fail(int error, std::int64_t step) {
    const std::string cause = error != 0 ? std::generic_category().message(error)
                                         : "its stream is not open, or has failed";
    const std::string message =
        "Cannot write the trace at step " + std::to_string(step) + ": " + cause + ".";
#ifdef __cpp_exceptions
    throw TraceError(message);
#else
    std::fprintf(stderr, "%s\n", message.c_str());
    std::abort();
#endif
  }

  std::ostream* out_;
  TraceOptions options_;
  bool has_header_ = false;
};

}  // namespace hamopt
