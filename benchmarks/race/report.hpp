#pragma once

// The race's tables and its performance profile.

#include "course.hpp"

#include "plot/gnuplot.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>

namespace race {

/// All solvers on one problem.
struct Heat {
  const Problem* problem;
  std::vector<Finish> finishes;  ///< hamopt first.
  bool ends_well;                ///< With default options, hamopt converges at the target or below.
  long evaluations_to_end;

  template <class Measure>
  [[nodiscard]] double best_of_peers(Measure Finish::*measure) const {
    return static_cast<double>(
        std::ranges::min_element(finishes.begin() + 1, finishes.end(), {}, measure).base()
            ->*measure);
  }
};

inline void print_heats(const std::vector<Heat>& heats) {
  std::puts("Evaluations, with a dash for a failure; * set aside; + badly scaled.\n");
  std::printf("| Problem | Size |");
  for (const auto& solver : bench::solvers()) std::printf(" %s |", solver.name.c_str());
  std::puts(" hamopt ends at | Speed over best peer |\n|---|---|---|---|---|---|---|---|---|---|");
  for (const Heat& heat : heats) {
    const Problem& p = *heat.problem;
    std::printf("| %s%s%s | %td |", p.name.c_str(), (p.traits & badly_scaled) != 0 ? " +" : "",
                (p.traits & set_aside) != 0 ? " *" : "", p.start.size());
    for (const Finish& finish : heat.finishes) {
      std::printf(" %s |", finish.solved ? std::to_string(finish.evaluations).c_str() : "-");
    }
    std::printf(" %ld%s | %.2f |\n", heat.evaluations_to_end,
                heat.ends_well ? "" : " (not converged there)",
                heat.best_of_peers(&Finish::seconds) / heat.finishes[0].seconds);
  }
}

inline void print_summary(const std::vector<Heat>& heats) {
  std::printf(
      "\nGeometric means of the peer's time, and evaluations, over hamopt's.\n\n| Problems |");
  for (std::size_t s = 1; s < bench::solvers().size(); ++s) {
    std::printf(" %s |", bench::solvers()[s].name.c_str());
  }
  std::puts(" Best for each | Ending |\n|---|---|---|---|---|---|---|---|");
  const auto row = [&](const char* name, const std::function<bool(const Heat&)>& belongs) {
    const auto mean = [&](const auto& ratio) {
      bench::GeometricMean result;
      for (const Heat& heat : heats) {
        if (belongs(heat)) result.add(ratio(heat, heat.finishes[0]));
      }
      return result.value();
    };
    std::printf("| %s (%td) |", name, std::ranges::count_if(heats, belongs));
    for (std::size_t s = 1; s < bench::solvers().size(); ++s) {
      std::printf(" %.2f, %.2f |", mean([&](const Heat& h, const Finish& ours) {
                    return h.finishes[s].seconds / ours.seconds;
                  }),
                  mean([&](const Heat& h, const Finish& ours) {
                    return 1.0 * h.finishes[s].evaluations / ours.evaluations;
                  }));
    }
    std::printf(" %.2f, %.2f | %.2f |\n", mean([](const Heat& h, const Finish& ours) {
                  return h.best_of_peers(&Finish::seconds) / ours.seconds;
                }),
                mean([](const Heat& h, const Finish& ours) {
                  return h.best_of_peers(&Finish::evaluations) / ours.evaluations;
                }),
                mean([](const Heat& h, const Finish& ours) {
                  return 1.0 * h.evaluations_to_end / ours.evaluations;
                }));
  };
  const auto has = [](Trait trait, bool wanted) {
    return [=](const Heat& h) { return ((h.problem->traits & trait) != 0) == wanted; };
  };
  row("All", [](const Heat&) { return true; });
  row("Tuned on", has(set_aside, false));
  row("Set aside", has(set_aside, true));
  row("Well scaled", has(badly_scaled, false));
  row("Badly scaled", has(badly_scaled, true));
  row("Solved by every library",
      [](const Heat& h) { return std::ranges::all_of(h.finishes, &Finish::solved); });
}

/// For each solver, the share of problems that it solves within a factor of the fastest time.
inline void draw_profile(const std::vector<Heat>& heats, const std::filesystem::path& picture) {
  namespace plot = examples::plot;
  constexpr double widest = 100;
  plot::Panel panel{"",
                    {"time, as a multiple of the fastest library's", true, plot::Range{1, widest}},
                    {"share of problems solved", false, plot::Range{0, 1.02}}};
  for (int s = 0; s < std::ssize(bench::solvers()); ++s) {
    plot::Series& series = panel.series.emplace_back(plot::Series{bench::solvers()[s].name, s});
    for (double factor = 1; factor <= widest; factor *= 1.02) {
      const auto within = [&](const Heat& heat) {
        const double fastest =
            std::min(heat.best_of_peers(&Finish::seconds), heat.finishes[0].seconds);
        return heat.finishes[s].solved && heat.finishes[s].seconds <= factor * fastest;
      };
      series.points.push_back(
          {factor, 1.0 * std::ranges::count_if(heats, within) / std::ssize(heats)});
    }
  }
  if (!plot::draw({"Performance profile", {panel}},
                  std::filesystem::temp_directory_path() / "hamopt-profile.gp", picture)) {
    throw std::runtime_error("The profile needs gnuplot.");
  }
}

}  // namespace race
