#include "solvers.hpp"

#include <hamopt/hamopt.hpp>

#include <LBFGS.h>
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>
#include <glog/logging.h>
#include <lbfgs.h>
#include <nlopt.h>
#include <ensmallen.hpp>

#include <stdexcept>

namespace bench {
namespace {

using Eigen::VectorXd;

auto on_vectors(const Task& task) {
  return
      [&](const VectorXd& x, VectorXd& gradient) { return task.loss(x.data(), gradient.data()); };
}

Answer with_hamopt(const Task& task) {
  hamopt::Stop stop;
  if (!task.stopping_tests) stop.max_evaluations = most_evaluations;
  task.on_start();
  auto result = hamopt::minimize(on_vectors(task), task.start, stop);
  return {std::move(result.x), result.converged()};
}

Answer with_lbfgspp(const Task& task) {
  Answer answer{task.start, true};
  LBFGSpp::LBFGSParam<double> options;
  auto loss = on_vectors(task);
  double value = 0;
  try {
    if (task.stopping_tests) {
      options.max_iterations = 100'000;  // It has no limit of its own.
      answer.claims_success = LBFGSpp::LBFGSSolver<double>(options).minimize(
                                  loss, answer.x, value) < options.max_iterations;
      return answer;
    }
    // Of its three line searches, this one wins the race.
    options.epsilon = options.epsilon_rel = 0;
    options.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_STRONG_WOLFE;
    options.max_linesearch = 50;
    task.on_start();
    LBFGSpp::LBFGSSolver<double, LBFGSpp::LineSearchBracketing>(options).minimize(loss, answer.x,
                                                                                  value);
  } catch (const std::exception&) {
    answer.claims_success = false;
  }
  return answer;
}

Answer with_liblbfgs(const Task& task) {
  const int size = static_cast<int>(task.start.size());
  Eigen::Map<VectorXd> x(lbfgs_malloc(size), size);
  x = task.start;
  lbfgs_parameter_t options;
  lbfgs_parameter_init(&options);
  options.max_iterations = 100'000;  // It has no limit of its own.
  if (!task.stopping_tests) options.epsilon = 0;
  const auto loss = [](void* self, const double* at, double* gradient, int, double) {
    return static_cast<const Task*>(self)->loss(at, gradient);
  };
  task.on_start();
  const int code =
      lbfgs(size, x.data(), nullptr, loss, nullptr, const_cast<Task*>(&task), &options);
  Answer answer{x, code >= 0};
  lbfgs_free(x.data());
  return answer;
}

Answer with_ceres(const Task& task) {
  struct Function : ceres::FirstOrderFunction {
    explicit Function(const Task& given) : task(given) {}
    bool Evaluate(const double* x, double* value, double* gradient) const override {
      *value = task.loss(x, gradient);
      return std::isfinite(*value);
    }
    [[nodiscard]] int NumParameters() const override { return static_cast<int>(task.start.size()); }
    const Task& task;
  };
  FLAGS_minloglevel = google::GLOG_FATAL;
  VectorXd x = task.start;
  ceres::GradientProblemSolver::Options options;
  options.logging_type = ceres::SILENT;
  if (!task.stopping_tests) {
    options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = 0;
    options.max_num_iterations = most_evaluations;
  }
  ceres::GradientProblemSolver::Summary summary;
  const ceres::GradientProblem problem(new Function(task));
  task.on_start();
  ceres::Solve(options, problem, x.data(), &summary);
  return {x, summary.termination_type == ceres::CONVERGENCE};
}

Answer with_nlopt(const Task& task) {
  VectorXd x = task.start;
  nlopt_opt optimizer = nlopt_create(NLOPT_LD_LBFGS, x.size());
  const auto loss = [](unsigned, const double* at, double* gradient, void* self) {
    return static_cast<const Task*>(self)->loss(at, gradient);
  };
  nlopt_set_min_objective(optimizer, loss, const_cast<Task*>(&task));
  nlopt_set_vector_storage(optimizer, 10);
  nlopt_set_maxeval(optimizer, task.stopping_tests ? 100'000 : most_evaluations);
  if (!task.stopping_tests) {
    nlopt_set_ftol_rel(optimizer, 1e-300);
    nlopt_set_xtol_rel(optimizer, 1e-300);
  }
  double value = 0;
  task.on_start();
  const nlopt_result code = nlopt_optimize(optimizer, x.data(), &value);
  nlopt_destroy(optimizer);
  return {x, code > 0 && code != NLOPT_MAXEVAL_REACHED};
}

Answer with_ensmallen(const Task& task) {
  struct Function {
    // NOLINTNEXTLINE(readability-identifier-naming): ensmallen calls this name.
    double EvaluateWithGradient(const arma::mat& x, arma::mat& gradient) {
      return task.loss(x.memptr(), gradient.memptr());
    }
    const Task& task;
  } function{task};
  arma::mat x(task.start.data(), task.start.size(), 1);
  ens::L_BFGS optimizer;
  if (!task.stopping_tests) {
    optimizer.MaxIterations() = most_evaluations;
    optimizer.MinGradientNorm() = 1e-300;
    optimizer.Factr() = 0;
  }
  task.on_start();
  // It returns no status, so a finite value is all that a caller has to go by.
  const bool finite = std::isfinite(optimizer.Optimize(function, x));
  return {Eigen::Map<VectorXd>(x.memptr(), task.start.size()), finite};
}

}  // namespace

const std::vector<Solver>& solvers() {
  static const std::vector<Solver> all = {
      {"hamopt", with_hamopt}, {"LBFGS++", with_lbfgspp}, {"liblbfgs", with_liblbfgs},
      {"Ceres", with_ceres},   {"NLopt", with_nlopt},     {"ensmallen", with_ensmallen}};
  return all;
}

}  // namespace bench
