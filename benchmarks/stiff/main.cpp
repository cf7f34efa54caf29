// HessianKinetic against the plain default, Newton's method and Ceres, on stiff sparse problems.
//
// Each side runs to its own end, and f* is the least value that any of them finds. A side's time
// runs from its construction, colouring and symbolic analysis included, to its first value with
// f - f* <= 1e-8 max(|f*|, 1e-6 (f(start) - f*)).
#include "peers.hpp"
#include "report.hpp"
#include "support/stiff/problems.hpp"

#include <hamopt/sparse.hpp>

#include <malloc.h>
#include <omp.h>
#include <CLI/CLI.hpp>
#include <Eigen/CholmodSupport>

#include <fstream>
#include <sstream>

namespace {

using namespace stiff;

constexpr unsigned seed = 1;

/// CHOLMOD as Newton's method has it: silent, and quick to refuse an indefinite matrix.
struct Cholmod : Eigen::CholmodSupernodalLLT<Sparse> {
  Cholmod() {
    cholmod().print = 0;
    cholmod().quick_return_if_not_posdef = 1;
  }
};

template <class... Kinetic>
auto run_hamopt(Course& course, Kinetic... kinetic) {
  const auto loss = [&](const Vector& x, Vector& gradient) { return course(x, gradient); };
  return hamopt::minimize(loss, course.problem().start, std::move(kinetic)...,
                          hamopt::Stop{.max_evaluations = most_evaluations,
                                       .max_seconds = course.most_seconds(),
                                       .target_value = course.target()});
}

auto run_ours(Course& course) {
  return run_hamopt(course, hamopt::HessianKinetic(course.problem().pattern));
}

struct Side {
  std::optional<Finish> Heat::*place;  ///< Sides that share one keep the better finish.
  std::function<void(Course&)> run;
  double most_seconds = 15;
};

/// The sides beside our own.
std::vector<Side> other_sides(const support::stiff::Family& family) {
  std::vector<Side> sides{{&Heat::plain, [](Course& course) { run_hamopt(course); }, 6},
                          {&Heat::newton, newton_simplicial},
                          {&Heat::newton_cholmod, newton_cholmod}};
  sides.push_back({&Heat::ours_cholmod, [](Course& course) {
                     run_hamopt(course, hamopt::HessianKinetic(course.problem().pattern,
                                                               hamopt::factor_with<Cholmod>));
                   }});
  if (family.make == support::stiff::pose_graph) {
    const support::stiff::PoseGraph graph(family.race_size, seed);
    // Ceres's default trust region, and one so wide that the steps are Gauss-Newton's.
    for (const double radius : {1e4, 1e16}) {
      sides.push_back(
          {&Heat::ceres, [=](Course& course) { ceres_pose_graph(course, graph, radius); }});
    }
  }
  return sides;
}

void keep_better(std::optional<Finish>& best, const Finish& finish) {
  if (!best || (finish.solved == best->solved ? finish.seconds < best->seconds : finish.solved)) {
    best = finish;
  }
}

Heat hold_heat(const support::stiff::Family& family) {
  const Problem problem = family.make(family.race_size, seed);
  std::vector<Side> sides = other_sides(family);
  std::vector<Course> courses;
  courses.reserve(sides.size() + 1);
  for (const Side& side : sides)
    side.run(courses.emplace_back(problem, -HUGE_VAL, side.most_seconds));
  sides.push_back({&Heat::ours, run_ours});
  const auto ending = run_ours(courses.emplace_back(problem, -HUGE_VAL, sides.back().most_seconds));

  double least = HUGE_VAL;
  for (const Course& course : courses) least = std::min(least, course.lowest());
  Vector gradient(problem.start.size());
  const double drop = problem.f(problem.start, gradient) - least;
  const double target = least + 1e-8 * std::max(std::abs(least), 1e-6 * drop);

  Heat heat{std::string(family.name), problem.start.size(), family.set_aside};
  heat.ends_well = ending.converged() && ending.value <= target;
  std::ostringstream text;
  text << ending.evaluations;
  if (!ending.converged()) text << ", " << ending.status;
  if (ending.value > target) text << ", above the target";
  heat.ending = text.str();

  // Short runs are repeated in turn, so that all meet the same noise.
  for (int round = 0; round < 5; ++round) {
    for (std::size_t s = 0; s < sides.size(); ++s) {
      Finish finish = courses[s].finish_at(target);
      if (round > 0 && finish.seconds < (round == 1 ? 0.5 : 0.05)) {
        Course again(problem, target, sides[s].most_seconds);
        sides[s].run(again);
        finish = again.finish_at(target);
      }
      keep_better(heat.*sides[s].place, finish);
    }
  }
  return heat;
}

/// The most memory that was resident since the last reset_peak().
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> word) return 1024 * std::stod(word);
  }
  return NAN;
}

/// Building a problem takes more memory than solving it, so that peak must be forgotten.
bool reset_peak() {
  malloc_trim(0);
  return static_cast<bool>(std::ofstream("/proc/self/clear_refs") << 5 << std::flush);
}

void print_scaling() {
  std::puts(
      "| Robust spline, size | Evaluations | Milliseconds an evaluation | Nanoseconds an "
      "evaluation and variable | Peak bytes a variable |\n|---|---|---|---|---|");
  for (const Index size : {50'000, 500'000}) {
    const Problem problem = support::stiff::robust_spline(size, seed);
    const double baseline = reset_peak() ? peak_bytes() : NAN;
    double bytes = 0, seconds = HUGE_VAL;
    long evaluations = 0;
    for (int round = 0; round < 3; ++round) {
      const auto began = bench::Clock::now();
      Course course(problem, -HUGE_VAL, HUGE_VAL);
      const auto result = run_ours(course);
      if (!result.converged()) throw std::runtime_error(result.message());
      evaluations = result.evaluations;
      seconds = std::min(seconds, bench::seconds_since(began) / evaluations);
      if (round == 0) bytes = peak_bytes() - baseline;
    }
    std::printf("| %td | %ld | %.2f | %.1f | %.0f |\n", size, evaluations, 1e3 * seconds,
                1e9 * seconds / size, bytes / size);
  }
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Races HessianKinetic against the plain default, Newton's method and Ceres.");
  bool tuning = false;
  bool scaling = false;
  std::string only;
  app.add_flag("--tuning", tuning, "Leave out the problems that are set aside");
  app.add_option("--only", only, "Run the problems whose name holds this text");
  app.add_flag("--scaling", scaling, "Print time and memory at two sizes instead");
  CLI11_PARSE(app, argc, argv);

  // CHOLMOD asks for four threads, whatever OMP_NUM_THREADS says.
  omp_set_max_active_levels(0);
  if (scaling) {
    print_scaling();
    return 0;
  }
  print_heading();
  std::vector<Heat> heats;
  for (const auto& family : support::stiff::families) {
    if ((tuning && family.set_aside) || family.name.find(only) == std::string_view::npos) continue;
    print_row(heats.emplace_back(hold_heat(family)));
  }
  print_summary(heats);
}
