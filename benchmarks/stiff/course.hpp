#pragma once

#include "support/stiff/assembly.hpp"
#include "support/timing.hpp"

namespace stiff {

using support::Index;
using support::Vector;
using support::stiff::Problem;
using Sparse = Eigen::SparseMatrix<double>;

inline constexpr long most_evaluations = 20'000;

struct Finish {
  bool solved = false;
  long evaluations = 0;  ///< A run that failed is charged only what it spent.
  double seconds = 0;
};

/// One run, timed from this object's construction. It notes when each new lowest value came, so
/// that the target can be chosen afterwards.
class Course {
 public:
  Course(const Problem& problem, double target, double most_seconds)
      : problem_(problem), target_(target), most_seconds_(most_seconds) {}

  double operator()(const Vector& x, Vector& gradient) { return note(problem_.f(x, gradient)); }

  double note(double value) {
    spent_ = {false, spent_.evaluations + 1, bench::seconds_since(began_)};
    if (value < lowest()) records_.push_back({value, {true, spent_.evaluations, spent_.seconds}});
    return value;
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] double target() const { return target_; }
  [[nodiscard]] double most_seconds() const { return most_seconds_; }
  [[nodiscard]] double lowest() const {
    return records_.empty() ? HUGE_VAL : records_.back().first;
  }
  [[nodiscard]] bool is_over() const {
    return lowest() <= target_ || spent_.evaluations >= most_evaluations ||
           spent_.seconds >= most_seconds_;
  }

  [[nodiscard]] Finish finish_at(double target) const {
    for (const auto& [value, finish] : records_) {
      if (value <= target) return finish;
    }
    return spent_;
  }

 private:
  const Problem& problem_;
  double target_;
  double most_seconds_;
  std::vector<std::pair<double, Finish>> records_;
  Finish spent_;
  bench::Clock::time_point began_ = bench::Clock::now();
};

}  // namespace stiff
