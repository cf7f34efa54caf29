// Time and evaluations until f - f* <= 1e-8 max(1, |f*|), for hamopt's default and five peers.
#include "course.hpp"
#include "report.hpp"

#include <hamopt/hamopt.hpp>

#include <CLI/CLI.hpp>

#include <fstream>
#include <iostream>

namespace {

using namespace race;

/// Compares the gradient with a difference of values along a few random directions.
void check_gradient_of(const Problem& problem) {
  Random random(1);
  const VectorXd sizes = problem.start.array().abs() + 0.01;
  const MatrixXd directions = sizes.asDiagonal() * random.matrix(sizes.size(), 3);
  VectorXd g(sizes.size());
  const auto along = [&](const VectorXd& t, VectorXd& slopes) {
    const double value = on_vectors(problem)(problem.start + directions * t, g);
    slopes = directions.transpose() * g;
    return value;
  };
  const auto report = hamopt::check_gradient(along, VectorXd::Constant(3, 0.01));
  if (!report.passed() || report.unchecked > 0) {
    throw std::runtime_error(problem.name + " has a wrong gradient.");
  }
}

Heat hold_heat(const Problem& problem) {
  check_gradient_of(problem);
  const auto ending = hamopt::minimize(on_vectors(problem), problem.start);
  double least = std::min(ending.value, hamopt::minimize(on_vectors(problem), ending.x,
                                                         {.max_evaluations = 200, .digits = 12})
                                            .value);
  if ((problem.traits & convex) == 0) {
    // A peer may find a lower basin.
    for (const auto& solver : bench::solvers()) {
      least = std::min(least, run(solver, problem, -HUGE_VAL).lowest);
    }
  }
  const double target = least + 1e-8 * std::max(1.0, std::abs(least));
  Heat heat{&problem, {}, ending.converged() && ending.value <= target, ending.evaluations};
  for (const auto& solver : bench::solvers()) heat.finishes.push_back(run(solver, problem, target));
  for (int round = 0; round < 6; ++round) {
    for (std::size_t s = 0; s < heat.finishes.size(); ++s) {
      double& seconds = heat.finishes[s].seconds;
      if (seconds < (round < 1 ? 1 : 0.03)) {
        seconds = std::min(seconds, run(bench::solvers()[s], problem, target).seconds);
      }
    }
  }
  return heat;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Races hamopt's default against five L-BFGS libraries.");
  bool tuning = false;
  std::string only;
  std::string profile;
  app.add_flag("--tuning", tuning, "Leave out the problems that are set aside");
  app.add_option("--only", only, "Run the problems whose name holds this text");
  app.add_option("--profile", profile, "Draw the performance profile in this PNG file");
  CLI11_PARSE(app, argc, argv);

  const Problems problems = all_problems();
  std::vector<Heat> heats;
  for (const Problem& problem : problems) {
    if ((tuning && (problem.traits & set_aside) != 0) ||
        problem.name.find(only) == std::string::npos) {
      continue;
    }
    heats.push_back(hold_heat(problem));
  }
  print_heats(heats);
  print_summary(heats);
  if (!profile.empty()) draw_profile(heats, profile);
}
