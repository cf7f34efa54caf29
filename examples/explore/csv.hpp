// All runs as one table: a row for each iterate, and for each sample of a flow.
#pragma once

#include <csv.h>

#include <algorithm>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "explore/run.hpp"

namespace examples::explore {

/// Quoted, and after an apostrophe if a spreadsheet would take it for a formula.
inline std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

inline void write_csv(std::ostream& out, const std::vector<Run>& runs) {
  Eigen::Index width = 0;
  for (const Run& run : runs) width = std::max(width, run.setup.start.size());
  out.precision(std::numeric_limits<double>::max_digits10);
  out << "method,kind,step,time,value,energy,gradient_norm";
  for (Eigen::Index i = 0; i < 2 * width; ++i) out << (i < width ? ",x" : ",p") << i % width + 1;
  out << '\n';

  for (const Run& run : runs) {
    for (const Trace* trace : {&run.iterates, &run.flow}) {
      const auto lead = text_cell(run.setup.label) + (trace == &run.flow ? ",flow" : ",iterate");
      for (const State& s : trace->states) {
        out << lead;
        for (const double cell : {s.step, s.time, s.value, s.energy, s.gradient_norm}) {
          out << ',' << cell;
        }
        for (const Vector* vector : {&s.position, &s.momentum}) {
          for (const double cell : *vector) out << ',' << cell;
          out << std::string(width - vector->size(), ',');
        }
        out << '\n';
      }
    }
  }
}

}  // namespace examples::explore
