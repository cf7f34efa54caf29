// How often each library is right, and how often it claims a success that is none.
#include "nist/datasets.hpp"
#include "support/endings/costs.hpp"
#include "support/endings/tally.hpp"
#include "support/ordeal.hpp"
#include "support/solvers.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>

namespace {

using namespace support;

void print_scores(const char* title, const Puzzles& puzzles, bool peers_stop) {
  std::printf("\n%s (%zu problems)\n\n| Library | Right | False successes |\n|---|---|---|\n",
              title, puzzles.size());
  for (const auto& solver : bench::solvers()) {
    int right = 0;
    int lies = 0;
    for (const Puzzle& p : puzzles) {
      const auto loss = [&, x = p.start, g = p.start](const double* at, double* gradient) mutable {
        std::copy_n(at, x.size(), x.data());
        std::copy_n(gradient, g.size(), g.data());
        const double value = p.f(x, g);
        std::copy_n(g.data(), g.size(), gradient);
        return value;
      };
      const auto answer = solver.solve({p.start, loss, peers_stop || solver.name == "hamopt"});
      const bool at_answer = p.is_right && p.is_right(answer.x);
      // Where there is no answer, it is right to claim none.
      right += at_answer || (!p.is_right && !answer.claims_success) ? 1 : 0;
      lies += answer.claims_success && !at_answer ? 1 : 0;
    }
    std::printf("| %s | %d | %d |\n", solver.name.c_str(), right, lies);
  }
}

Puzzles nist_puzzles(const std::string& folder) {
  Puzzles all;
  for (const auto& [name, model] : nist::models()) {
    const nist::Dataset data(folder, name);
    for (const Vector& start : data.starts) {
      all.push_back({name, [data](const Vector& x, Vector& g) { return data(x.data(), g.data()); },
                     start, [data](const Vector& x) { return data.is_right(x); }});
    }
  }
  return all;
}

void print_score_by_differences(const Puzzles& puzzles) {
  const auto right = std::ranges::count_if(puzzles, [](const Puzzle& p) {
    return p.is_right(
        hamopt::minimize([&](const Vector& x) { return value_of(p.f, x); }, p.start).x);
  });
  std::printf("\nWith values only, hamopt gets %td right.\n", right);
}

/// Returns how many promises were broken.
int run_ordeals(unsigned count) {
  int solvable = 0;
  int solved = 0;
  int broken = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const Ordeal ordeal = make_ordeal(seed);
    const Outcome outcome = undergo(ordeal);
    solvable += ordeal.solvable ? 1 : 0;
    solved += ordeal.solvable && outcome.solved ? 1 : 0;
    if (outcome.broken_promise.empty()) continue;
    ++broken;
    std::printf("Seed %u: %s\n%s\n", seed, outcome.broken_promise.c_str(), outcome.account.c_str());
  }
  std::printf("\nOf %u seeded cases, %d broke a promise; %d of %d solvable ones were solved.\n",
              count, broken, solved, solvable);
  return broken;
}

/// Returns how many false claims were made.
std::size_t print_endings(endings::Way way, unsigned first, unsigned count) {
  std::vector<endings::Tally> tallies(endings::families.size());
  for (unsigned seed = first; seed < first + count; ++seed)
    tallies[seed % tallies.size()].add(seed, way);
  std::printf(
      "\nEndings of %s\n\n| Family | Runs | Solved | False successes | Right, but refused | Right "
      "gradient blamed | "
      "Mean evaluations |\n|---|---|---|---|---|---|---|\n",
      std::string(endings::way_names[int(way)]).c_str());
  std::size_t false_claims = 0;
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const endings::Tally& tally = tallies[i];
    if (tally.runs == 0) continue;
    std::printf("| %s | %d | %d | %zu | %zu | %zu | %.0f |\n",
                std::string(endings::families[i].name).c_str(), tally.runs, tally.solved,
                tally.false_successes.size(), tally.refused.size(), tally.blamed.size(),
                tally.evaluations / tally.runs);
    false_claims += tally.false_successes.size() + tally.blamed.size();
  }
  return false_claims;
}

void print_costs(unsigned first) {
  constexpr unsigned count = 1000;
  std::printf("\n| Evaluations of | Median | 99th percentile | Greatest |\n|---|---|---|---|\n");
  const auto row = [&](const char* name, double (*cost)(unsigned)) {
    const auto ratios = endings::sorted_costs(cost, first, count);
    std::printf("| %s | %.2f | %.2f | %.2f |\n", name, ratios[count / 2], ratios[count * 99 / 100],
                ratios.back());
  };
  row("a noisy fit, over its clean twin", endings::cost_of_noise);
  row("a fit without a gradient, over those to reach the answer", endings::cost_without_gradient);
  row("a fit to fewer digits, over the default", endings::cost_of_fewer_digits);
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Counts right answers and false successes.");
  std::string folder;
  unsigned cases = 10'000;
  unsigned first_ending = 0;
  unsigned ending_count = 10'000;
  bool alone = false;
  app.add_option("--nist", folder, "A folder with NIST's 27 nonlinear regression files")
      ->check(CLI::ExistingDirectory);
  app.add_option("--cases", cases, "How many seeded cases of the property test to run");
  app.add_option(
      "--endings", ending_count,
      "How many seeded problems with an oracle to run; a tenth of them in each other way");
  app.add_option("--first-seed", first_ending, "The seed of the first of those");
  app.add_flag("--alone", alone, "Run only the seeded cases and problems");
  CLI11_PARSE(app, argc, argv);

  if (!alone) {
    Puzzles hard = solvable_puzzles();
    for (const Puzzle& p : kinked_puzzles()) hard.push_back(p);
    for (const auto& [p, status] : hopeless_puzzles()) hard.push_back(p);
    print_scores("Hard problems, default options", hard, true);
  }
  if (!folder.empty()) {
    print_scores("NIST, default options", nist_puzzles(folder), true);
    print_scores("NIST, the peers' stopping tests off", nist_puzzles(folder), false);
    print_score_by_differences(nist_puzzles(folder));
  }
  const int broken = run_ordeals(cases);
  std::size_t false_claims =
      print_endings(endings::Way::default_method, first_ending, ending_count);
  for (int way = 1; way < std::ssize(endings::way_names); ++way) {
    false_claims += print_endings(endings::Way(way), first_ending, ending_count / 10);
  }
  print_costs(first_ending);
  return false_claims == 0 && broken == 0 ? 0 : 1;
}
