// The picture of a trace that hamopt::CsvTrace wrote.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "plot/figure.hpp"
#include "table/number.hpp"
#include "table/table.hpp"

namespace examples::plot {

/// One column against the evaluations. A cell that is no finite number leaves a gap.
inline Panel trace_panel(const Table& trace, const std::string& column) {
  const auto number = [&](const Row& row, const std::string& name) {
    const auto found = std::find(trace.names.begin(), trace.names.end(), name);
    if (found == trace.names.end()) throw std::runtime_error("there is no column " + name + ".");
    return parse_number(row.cells[found - trace.names.begin()], '.').value_or(NAN);
  };
  Series series{.label = "", .colour = 0};
  for (const Row& row : trace.rows)
    series.points.push_back({number(row, "evaluations"), number(row, column)});
  const bool has_negative = std::any_of(series.points.begin(), series.points.end(),
                                        [](const auto& point) { return point[1] < 0; });
  return {.title = "",
          .x = {.label = "evaluations"},
          .y = {.label = column, .logarithmic = !has_negative},
          .series = {std::move(series)}};
}

inline Figure trace_figure(const Table& trace, const std::string& title) {
  return {title, {trace_panel(trace, "value"), trace_panel(trace, "gradient_norm")}};
}

}  // namespace examples::plot
