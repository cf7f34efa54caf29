// What the explorer prints.
#pragma once

#include <algorithm>
#include <hamopt/analysis/conditions.hpp>
#include <map>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "explore/run.hpp"

namespace examples::explore {

/// Counts from the step after which f stays at the target: a swing through it is no arrival.
inline void print_outcome(std::ostream& out, const Run& run, double target) {
  const auto& states = run.iterates.states;
  const State& last = states.back();
  out << run.setup.label << ": ";
  if (run.iterates.failure.empty()) {
    out << "f = " << last.value << ", |g| = " << last.gradient_norm
        << " and x1 = " << last.position[0] << " after " << run.setup.steps << " steps";
    const auto above = std::find_if(states.rbegin(), states.rend(),
                                    [&](const State& s) { return std::abs(s.value) > target; });
    if (above != states.rbegin())
      out << "; |f| <= " << target << " from step " << states.rend() - above;
  } else {
    out << run.iterates.failure;
  }
  if (!run.flow.failure.empty()) out << "; its flow ended as " << run.flow.failure;
  out << ".\n";
}

/// Runs with the same findings share a paragraph.
inline void print_conditions(std::ostream& out, const std::vector<Run>& runs) {
  std::map<std::string, std::string> labels_by_report;
  for (const Run& run : runs) {
    const Setup& s = run.setup;
    std::ostringstream report;
    report << hamopt::check_conditions(s.loss, s.kinetic, s.start, {.damping = s.damping});
    std::string& labels = labels_by_report[report.str()];
    labels += (labels.empty() ? "" : "; ") + s.label;
  }
  for (const auto& [report, labels] : labels_by_report) {
    out << "\nConditions on the conformal flow, with the f and k of " << labels << ":\n"
        << report << '\n';
  }
}

}  // namespace examples::explore
