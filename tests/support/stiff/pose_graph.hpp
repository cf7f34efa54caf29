#pragma once

// A robot's walk through a grid of streets, to be recovered from odometry and loop closures.

#include "assembly.hpp"

#include <numbers>

namespace support::stiff {

/// Pose `to` as measured from pose `from`. Angles count whole turns, so residuals need no wrapping.
struct Edge {
  int from, to;
  double dx, dy, dtheta;
  double position_weight, angle_weight;  ///< They multiply the residuals.
};

struct PoseGraph {
  Nodes<3> poses;  ///< (x, y, theta) by odometry. The first is fixed.
  std::vector<Edge> edges;

  PoseGraph(Index about_size, unsigned seed) : poses(Nodes<3>::Zero(3, about_size / 3 + 1)) {
    const int side = 2 + static_cast<int>(std::sqrt(poses.cols()));
    Random random(seed);
    Nodes<3> truth = poses;
    const auto measure = [&](int from, int to) {
      const Eigen::Vector3d gap = truth.col(to) - truth.col(from), noise = random.vector(3);
      const double c = std::cos(truth(2, from)), s = std::sin(truth(2, from));
      return edges.emplace_back(Edge{from, to, c * gap[0] + s * gap[1] + noise[0] / 20,
                                     c * gap[1] - s * gap[0] + noise[1] / 20,
                                     gap[2] + noise[2] / 200, 20, 200});
    };
    std::vector<int> last_visit(static_cast<std::size_t>(side) * side, -1);
    last_visit[0] = 0;
    for (int i = 1; i < poses.cols(); ++i) {
      long x = -1, y = -1;
      while (std::min(x, y) < 0 || std::max(x, y) >= side) {
        // Straight on three times in five, and otherwise a quarter turn.
        const int turn = random.integer(-2, 2) / 2;
        truth(2, i) = truth(2, i - 1) + turn * std::numbers::pi / 2;
        x = std::lround(truth(0, i - 1) + std::cos(truth(2, i)));
        y = std::lround(truth(1, i - 1) + std::sin(truth(2, i)));
      }
      truth(0, i) = x;
      truth(1, i) = y;
      const Edge step = measure(i - 1, i);
      const double c = std::cos(poses(2, i - 1)), s = std::sin(poses(2, i - 1));
      poses.col(i) = poses.col(i - 1) + Eigen::Vector3d(c * step.dx - s * step.dy,
                                                        s * step.dx + c * step.dy, step.dtheta);
      const int earlier = std::exchange(last_visit[y * side + x], i);
      if (earlier >= 0) measure(earlier, i);
    }
  }

  /// Half the sum of the squared residuals.
  Problem problem() const {
    Assembly<3> assembly(poses, [](int i) { return i == 0; });
    Elements<2> pairs;
    for (const Edge& edge : edges) pairs.push_back({edge.from, edge.to});
    assembly.add(pairs, [all = edges](Index e, const auto& x, auto& g) {
      const Edge& edge = all[e];
      const Eigen::Vector3d gap = x.col(1) - x.col(0);
      const double c = std::cos(x(2, 0)), s = std::sin(x(2, 0));
      const double ahead = c * gap[0] + s * gap[1], left = c * gap[1] - s * gap[0];
      const Eigen::Vector3d error(ahead - edge.dx, left - edge.dy, gap[2] - edge.dtheta);
      const Eigen::Vector3d weights(edge.position_weight, edge.position_weight, edge.angle_weight);
      const Eigen::Vector3d pull = weights.cwiseAbs2().cwiseProduct(error);
      g.col(1) = Eigen::Vector3d(c * pull[0] - s * pull[1], s * pull[0] + c * pull[1], pull[2]);
      g.col(0) = -g.col(1);
      g(2, 0) += pull[0] * left - pull[1] * ahead;
      return pull.dot(error) / 2;
    });
    return assembly.problem("Pose graph");
  }
};

inline Problem pose_graph(Index size, unsigned seed) { return PoseGraph(size, seed).problem(); }

}  // namespace support::stiff
