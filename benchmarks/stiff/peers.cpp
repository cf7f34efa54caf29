#include "peers.hpp"

#include <ceres/ceres.h>
#include <Eigen/CholmodSupport>
#include <Eigen/SparseCholesky>

namespace stiff {
namespace {

/// Groups the columns greedily, so that no two of a group share a row.
std::vector<std::vector<int>> colour(const Sparse& pattern) {
  std::vector<std::vector<int>> groups;
  std::vector<int> colours(pattern.cols());
  std::vector<int> barred_for;  // The last column that could not take each colour.
  for (int j = 0; j < pattern.cols(); ++j) {
    for (Sparse::InnerIterator i(pattern, j); i; ++i) {
      for (Sparse::InnerIterator k(pattern, i.index()); k && k.index() < j; ++k) {
        barred_for[colours[k.index()]] = j;
      }
    }
    while (colours[j] < std::ssize(groups) && barred_for[colours[j]] == j) ++colours[j];
    if (colours[j] == std::ssize(groups)) {
      groups.emplace_back();
      barred_for.push_back(-1);
    }
    groups[colours[j]].push_back(j);
  }
  return groups;
}

/// Forward differences, one gradient for each colour, averaged with their transpose.
class DifferenceHessian {
 public:
  explicit DifferenceHessian(const Sparse& pattern) : matrix_(pattern), groups_(colour(pattern)) {
    // Read by columns, a symmetric pattern meets the entries of each row in their stored order.
    std::vector<int> next(matrix_.outerIndexPtr(), matrix_.outerIndexPtr() + matrix_.cols());
    mirrors_.resize(matrix_.nonZeros());
    for (Index k = 0; k < matrix_.nonZeros(); ++k) mirrors_[k] = next[matrix_.innerIndexPtr()[k]]++;
  }

  const Sparse& at(Course& loss, const Vector& x, const Vector& gradient) {
    probe_ = x;
    slope_.resize(x.size());
    for (const auto& group : groups_) {
      for (const int j : group) probe_[j] += 0x1p-26 * std::max(1.0, std::abs(x[j]));
      loss(probe_, slope_);
      for (const int j : group) {
        const double scale = 1 / (std::exchange(probe_[j], x[j]) - x[j]);
        for (Sparse::InnerIterator i(matrix_, j); i; ++i) {
          i.valueRef() = scale * (slope_[i.index()] - gradient[i.index()]);
        }
      }
    }
    double* values = matrix_.valuePtr();
    for (Index k = 0; k < matrix_.nonZeros(); ++k) {
      if (mirrors_[k] > k) values[k] = values[mirrors_[k]] = (values[k] + values[mirrors_[k]]) / 2;
    }
    return matrix_;
  }

 private:
  Sparse matrix_;
  std::vector<std::vector<int>> groups_;
  std::vector<int> mirrors_;  // Where entry (j, i) is stored, for each entry (i, j).
  Vector probe_, slope_;
};

/// Factors H, or else H + shift mean(diag H) I. The shift rises tenfold from a hundredth of its
/// last value.
bool factor(auto& solver, const Sparse& hessian, double& shift) {
  solver.setShift(0);
  solver.factorize(hessian);
  if (solver.info() == Eigen::Success) return true;
  const double scale = hessian.diagonal().cwiseAbs().mean();
  for (shift = std::max(shift / 100, 1e-12); shift < 1e6; shift *= 10) {
    solver.setShift(shift * scale);
    solver.factorize(hessian);
    if (solver.info() == Eigen::Success) return true;
  }
  return false;
}

void newton(Course& course, auto& solver) {
  DifferenceHessian hessian(course.problem().pattern);
  solver.analyzePattern(course.problem().pattern);
  Vector x = course.problem().start, gradient(x.size()), direction, trial;
  double value = course(x, gradient);
  double shift = 1e-6;
  while (!course.is_over() && factor(solver, hessian.at(course, x, gradient), shift)) {
    direction = solver.solve(gradient);
    const double decrement = gradient.dot(direction);
    const double before = value;
    for (double step = 1;; step /= 2) {
      trial = x - step * direction;
      value = course(trial, gradient);
      if (value <= before - 1e-4 * step * decrement) break;
      if (step < 1e-12 || course.is_over()) return;
    }
    x.swap(trial);
    if (decrement <= 1e-10 * std::abs(value)) return;
  }
}

struct EdgeResidual {
  support::stiff::Edge edge;

  template <class T>
  bool operator()(const T* from, const T* to, T* residual) const {
    const T c = ceres::cos(from[2]), s = ceres::sin(from[2]);
    const T dx = to[0] - from[0], dy = to[1] - from[1];
    residual[0] = edge.position_weight * (c * dx + s * dy - edge.dx);
    residual[1] = edge.position_weight * (c * dy - s * dx - edge.dy);
    residual[2] = edge.angle_weight * (to[2] - from[2] - edge.dtheta);
    return true;
  }
};

class Timekeeper : public ceres::IterationCallback {
 public:
  explicit Timekeeper(Course& course) : course_(course) {}

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& summary) override {
    course_.note(summary.cost);
    return course_.is_over() ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }

 private:
  Course& course_;
};

}  // namespace

void newton_simplicial(Course& course) {
  Eigen::SimplicialLLT<Sparse> solver;
  newton(course, solver);
}

void newton_cholmod(Course& course) {
  Eigen::CholmodSupernodalLLT<Sparse> solver;
  solver.cholmod().print = 0;  // It would warn of each indefinite Hessian.
  solver.cholmod().quick_return_if_not_posdef = 1;
  newton(course, solver);
}

void ceres_pose_graph(Course& course, const support::stiff::PoseGraph& graph, double first_radius) {
  Eigen::Matrix3Xd poses = graph.poses;
  ceres::Problem problem;
  for (const auto& edge : graph.edges) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<EdgeResidual, 3, 3, 3>(new EdgeResidual{edge}), nullptr,
        &poses(0, edge.from), &poses(0, edge.to));
  }
  problem.SetParameterBlockConstant(poses.data());
  Timekeeper timekeeper(course);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
  options.num_threads = 1;
  options.initial_trust_region_radius = first_radius;
  options.max_num_iterations = 1000;
  options.function_tolerance = 1e-12;
  options.parameter_tolerance = 1e-14;
  options.logging_type = ceres::SILENT;
  options.callbacks = {&timekeeper};
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
}

}  // namespace stiff
