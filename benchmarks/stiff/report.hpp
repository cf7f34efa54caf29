#pragma once

#include "course.hpp"

#include <cstdio>
#include <optional>

namespace stiff {

struct Heat {
  std::string name;
  Index size = 0;
  bool set_aside = false;
  std::optional<Finish> plain = {}, ours = {}, ours_cholmod = {};
  std::optional<Finish> newton = {}, newton_cholmod = {}, ceres = {};
  std::string ending = {};  ///< Of our run under the default stopping criteria.
  bool ends_well = false;   ///< It converged, and at the target.
};

/// What one side spent over what another did.
struct Ratio {
  const char* title;
  std::optional<Finish> Heat::*theirs;
  std::optional<Finish> Heat::*ours;
  bool of_evaluations = false;

  [[nodiscard]] double of(const Heat& heat) const {
    const auto &a = heat.*theirs, &b = heat.*ours;
    if (!a || !b) return NAN;
    return of_evaluations ? static_cast<double>(a->evaluations) / b->evaluations
                          : a->seconds / b->seconds;
  }
};

inline constexpr std::array ratios{
    Ratio{"Evaluations, plain over ours", &Heat::plain, &Heat::ours, true},
    Ratio{"Speed over plain", &Heat::plain, &Heat::ours},
    Ratio{"Over Newton", &Heat::newton, &Heat::ours},
    Ratio{"Over Newton with CHOLMOD", &Heat::newton_cholmod, &Heat::ours},
    Ratio{"Both with CHOLMOD", &Heat::newton_cholmod, &Heat::ours_cholmod},
    Ratio{"Over Ceres", &Heat::ceres, &Heat::ours}};

inline void print_heading() {
  std::printf("| Problem | Size | Evaluations, plain | Ours | Our ms |");
  for (const Ratio& ratio : ratios) {
    if (!ratio.of_evaluations) std::printf(" %s |", ratio.title);
  }
  std::puts(" Ends at |\n|---|---|---|---|---|---|---|---|---|---|---|");
}

inline void print_row(const Heat& heat) {
  const auto mark = [](const std::optional<Finish>& finish, const char* text) {
    return finish && !finish->solved ? text : "";
  };
  const Finish plain = heat.plain.value_or(Finish{}), ours = heat.ours.value_or(Finish{});
  std::printf("| %s%s | %td | %s%ld | %s%ld | %.1f |", heat.name.c_str(),
              heat.set_aside ? " †" : "", heat.size, mark(plain, ">"), plain.evaluations,
              mark(ours, ">"), ours.evaluations, 1000 * ours.seconds);
  for (const Ratio& ratio : ratios) {
    if (ratio.of_evaluations) continue;
    if (!std::isnan(ratio.of(heat))) {
      std::printf(" %s%s%.2f", mark(heat.*ratio.theirs, ">"), mark(heat.*ratio.ours, "<"),
                  ratio.of(heat));
    }
    std::printf(" |");
  }
  std::printf(" %s |\n", heat.ending.c_str());
  std::fflush(stdout);
}

/// The ratios on the heats that `keep` accepts, in rising order.
std::vector<double> sorted(const std::vector<Heat>& heats, const Ratio& ratio, auto keep) {
  std::vector<double> values;
  for (const Heat& heat : heats) {
    if (keep(heat) && !std::isnan(ratio.of(heat))) values.push_back(ratio.of(heat));
  }
  std::sort(values.begin(), values.end());
  return values;
}

inline void print_averages(const std::vector<double>& values) {
  if (!values.empty()) {
    bench::GeometricMean mean;
    for (const double value : values) mean.add(value);
    const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    std::printf(" %.2f (%.2f)", mean.value(), median);
  }
  std::printf(" |");
}

inline void print_summary(const std::vector<Heat>& heats) {
  std::puts(
      "\n† Set aside. > The run missed the target, and is charged what it spent. < Ours did.\n\n"
      "| Geometric mean (median) | All | Tuned on | Set aside | Least |\n|---|---|---|---|---|");
  for (const Ratio& ratio : ratios) {
    const auto all = sorted(heats, ratio, [](const Heat&) { return true; });
    if (all.empty()) continue;
    std::printf("| %s |", ratio.title);
    print_averages(all);
    print_averages(sorted(heats, ratio, [](const Heat& heat) { return !heat.set_aside; }));
    print_averages(sorted(heats, ratio, [](const Heat& heat) { return heat.set_aside; }));
    std::printf(" %.2f |\n", all.front());
  }
  const auto ends_well = [](const Heat& heat) { return heat.ends_well; };
  std::printf("\n%td of %zu end as converged at the target.\n",
              std::count_if(heats.begin(), heats.end(), ends_well), heats.size());
}

}  // namespace stiff
