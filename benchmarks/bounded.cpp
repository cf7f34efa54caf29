// The race's problems under bounds: hamopt's default against LBFGS++'s L-BFGS-B.
#include "race/course.hpp"

#include <hamopt/hamopt.hpp>

#include <LBFGSB.h>

#include <cstdio>

namespace {

using namespace race;

struct Bounds {
  std::string problem;
  double lower;
  double upper;
};

// Non-negative regressions, membranes over an obstacle, and images with limited brightness.
const std::vector<Bounds> cases = {
    {"cancer, raw", 0, HUGE_VAL},
    {"cancer, standardised", -0.5, 0.5},
    {"logistic, raw", 0, HUGE_VAL},
    {"Huber, raw", 0, HUGE_VAL},
    {"digits ridge, raw", 0, HUGE_VAL},
    {"wide logistic", 0, HUGE_VAL},
    {"Poisson's equation", 0.3, HUGE_VAL},
    {"minimal surface", 0.2, HUGE_VAL},
    {"groundwater", 0.2, 0.6},
    {"deblurring", 0.05, 0.7},
    {"inpainting", 0.05, 0.7},
    {"sharp denoising", 0.05, 0.7},
    {"completion, skewed", -1, 1},
    {"social graph", 0, HUGE_VAL},
};

Finish run_ours(const Problem& problem, const Bounds& bounds, double target) {
  Course course(problem, target);
  course.start_clock();
  hamopt::minimize([&](const VectorXd& x, VectorXd& g) { return course(x.data(), g.data()); },
                   problem.start, hamopt::Box{bounds.lower, bounds.upper},
                   {.max_evaluations = most_evaluations});
  return course.finish();
}

Finish run_theirs(const Problem& problem, const Bounds& bounds, double target) {
  Course course(problem, target);
  VectorXd x = problem.start;
  const VectorXd lower = VectorXd::Constant(x.size(), bounds.lower);
  const VectorXd upper = VectorXd::Constant(x.size(), bounds.upper);
  LBFGSpp::LBFGSBParam<double> options;
  options.epsilon = options.epsilon_rel = 0;
  options.past = 0;
  options.max_linesearch = 50;
  options.max_iterations = most_evaluations;
  auto loss = [&](const VectorXd& at, VectorXd& g) { return course(at.data(), g.data()); };
  double value = 0;
  course.start_clock();
  try {
    LBFGSpp::LBFGSBSolver<double>(options).minimize(loss, x, value, lower, upper);
  } catch (const std::exception&) {
    // Its way to say that a line search failed.
  }
  return course.finish();
}

}  // namespace

int main() {
  std::puts(
      "| Problem | Size | On a bound | Evaluations | L-BFGS-B's | Speed over L-BFGS-B "
      "|\n|---|---|---|---|---|---|");
  const Problems problems = all_problems();
  bench::GeometricMean all;
  bench::GeometricMean both;
  for (const Bounds& bounds : cases) {
    const Problem& problem = *std::ranges::find(problems, bounds.problem, &Problem::name);
    const auto answer = hamopt::minimize(on_vectors(problem), problem.start,
                                         hamopt::Box{bounds.lower, bounds.upper});
    const double margin = 1e-8 * std::max(1.0, std::abs(answer.value));
    const double target = answer.value + margin;
    Finish ours = run_ours(problem, bounds, target);
    Finish theirs = run_theirs(problem, bounds, target);
    for (int round = 0; round < 4 && theirs.seconds < 0.5; ++round) {
      ours.seconds = std::min(ours.seconds, run_ours(problem, bounds, target).seconds);
      theirs.seconds = std::min(theirs.seconds, run_theirs(problem, bounds, target).seconds);
    }
    all.add(theirs.seconds / ours.seconds);
    if (theirs.solved) both.add(theirs.seconds / ours.seconds);
    const bool missed =
        !answer.converged() || !ours.solved || theirs.lowest < answer.value - margin;
    std::printf("| %s | %td | %td | %ld%s | %s | %.2f |\n", problem.name.c_str(),
                problem.start.size(),
                (answer.x.array() == bounds.lower || answer.x.array() == bounds.upper).count(),
                ours.evaluations, missed ? " (missed)" : "",
                theirs.solved ? std::to_string(theirs.evaluations).c_str() : "-",
                theirs.seconds / ours.seconds);
  }
  std::printf("\nGeometric mean %.2f; where both solve, %.2f.\n", all.value(), both.value());
}
