#pragma once

#include "course.hpp"
#include "support/stiff/pose_graph.hpp"

namespace stiff {

/// Newton's method on a Hessian from differences of the gradient, factored at every iteration.
void newton_simplicial(Course& course);
void newton_cholmod(Course& course);

/// Ceres's Levenberg-Marquardt, with automatic derivatives and sparse Cholesky, on one thread.
void ceres_pose_graph(Course& course, const support::stiff::PoseGraph& graph, double first_radius);

}  // namespace stiff
