// The picture of a trace that hamopt::CsvTrace wrote.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "plot/figure.hpp"
#include "table/columns.hpp"
#include "table/number.hpp"
#include "table/numeric_columns.hpp"
#include "table/table.hpp"

namespace examples::plot {
namespace detail {

inline std::size_t trace_column(const Table& trace, const std::string& name) {
  const Columns named = columns_named(trace, name);
  if (named.size() == 1) return named.front();
  throw std::runtime_error((named.empty() ? "there is no column " : "several columns are named ") +
                           name + ". Give a trace that hamopt::CsvTrace wrote.");
}

/// One column against the evaluations. A missing or infinite number leaves a gap.
inline Panel trace_panel(const Table& trace, const std::string& name, char decimal_mark) {
  const auto x = trace_column(trace, "evaluations");
  const auto y = trace_column(trace, name);
  Series series{.label = "", .colour = 0};
  for (const Row& row : trace.rows) {
    const std::string& cell = row.cells[y];
    const bool is_gap = marks_a_gap(cell) || cell == "-nan" || cell == "inf" || cell == "-inf";
    series.points.push_back({read_number(trace, row, x, decimal_mark),
                             is_gap ? NAN : read_number(trace, row, y, decimal_mark)});
  }
  const bool has_negative = std::any_of(series.points.begin(), series.points.end(),
                                        [](const auto& point) { return point[1] < 0; });
  return {.title = "",
          .x = {.label = "evaluations"},
          .y = {.label = name, .logarithmic = !has_negative},
          .series = {std::move(series)}};
}

}  // namespace detail

inline Figure trace_figure(const Table& trace, const std::string& title) {
  const char mark = find_decimal_mark(trace, remaining_columns(trace, {}));
  return {title,
          {detail::trace_panel(trace, "value", mark),
           detail::trace_panel(trace, "gradient_norm", mark)}};
}

}  // namespace examples::plot
