#pragma once

#include "../core/csv.hpp"
#include "../driver/optimizer.hpp"

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <utility>

namespace hamopt {

struct TraceOptions {
  std::int64_t every = 1;  ///< Writes the steps that are multiples of this.
  bool position = false;   ///< Adds the columns x1, x2, ...; a matrix goes column by column.
};

/// Writes a header, then a row a step, in numbers that read back exactly. `out` must outlive it.
class CsvTrace {
 public:
  explicit CsvTrace(std::ostream& out, const TraceOptions& options = {})
      : out_(&out), options_(options) {}

  template <AnyOptimizer O>
  void operator()(const O& optimizer) {
    const auto x = optimizer.position().reshaped();
    const Index entries = options_.position ? x.size() : 0;
    const auto after = [&](Index written) { return written == entries ? '\n' : ','; };
    if (!std::exchange(has_header_, true)) {
      *out_ << "step,evaluations,value,gradient_norm,step_size" << after(0);
      for (Index i = 1; i <= entries; ++i) detail::write_cell(*out_ << 'x', i, after(i));
    }
    if (optimizer.steps() % std::max<std::int64_t>(options_.every, 1) != 0) return;
    detail::write_cell(*out_, optimizer.steps());
    detail::write_cell(*out_, optimizer.evaluations());
    detail::write_cell(*out_, optimizer.value());
    detail::write_cell(*out_, optimizer.gradient_norm());
    detail::write_cell(*out_, optimizer.step_size(), after(0));
    for (Index i = 0; i < entries; ++i) detail::write_cell(*out_, x(i), after(i + 1));
  }

 private:
  std::ostream* out_;
  TraceOptions options_;
  bool has_header_ = false;
};

}  // namespace hamopt
