#pragma once

#include "problem.hpp"
#include "support/solvers.hpp"
#include "support/timing.hpp"

#include <limits>

namespace race {

using bench::most_evaluations;

struct Finish {
  bool solved = false;
  long evaluations = 0;  ///< The cap, for a run that failed.
  double seconds = 0;    ///< For a run that failed, what the cap would take at its pace.
  double lowest = std::numeric_limits<double>::infinity();
};

/// One timed run. It stops the clock when the loss first reaches the target, and from then on
/// reports a zero gradient, on which every library returns.
class Course {
 public:
  Course(const Problem& problem, double target) : problem_(problem), target_(target) {}

  [[nodiscard]] bool is_over() const {
    return finish_.solved || finish_.evaluations >= most_evaluations;
  }

  /// To be called once the start is in the library's own storage.
  void start_clock() { began_ = bench::Clock::now(); }

  double operator()(const double* x, double* gradient) {
    const Index size = problem_.start.size();
    if (is_over()) {
      Out(gradient, size).setZero();
      return finish_.lowest;
    }
    const double value = problem_.loss(In(x, size), Out(gradient, size));
    ++finish_.evaluations;
    if (value < finish_.lowest) finish_.lowest = value;
    finish_.solved = value <= target_;
    if (is_over()) {
      finish_.seconds = bench::seconds_since(began_);
      Out(gradient, size).setZero();
    }
    return value;
  }

  [[nodiscard]] Finish finish() const {
    if (is_over()) return finish_;
    const double pace =
        bench::seconds_since(began_) / static_cast<double>(std::max(finish_.evaluations, 1L));
    return {false, most_evaluations, pace * most_evaluations, finish_.lowest};
  }

 private:
  const Problem& problem_;
  double target_;
  Finish finish_;
  bench::Clock::time_point began_;
};

inline Finish run(const bench::Solver& solver, const Problem& problem, double target) {
  Course course(problem, target);
  solver.solve(
      {.start = problem.start, .loss = std::ref(course), .stopping_tests = false, .on_start = [&] {
         course.start_clock();
       }});
  return course.finish();
}

}  // namespace race
