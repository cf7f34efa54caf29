#pragma once

// Splines and paths, whose Hessians are banded.

#include "solids.hpp"

namespace support::stiff {

/// Two waves, the shorter of which spans at most 600 samples.
inline double signal(Index i, Index size) {
  const double phase = static_cast<double>(i) * std::max(0.01, 10.0 / size);
  return std::sin(0.37 * phase) + 0.5 * std::sin(phase);
}

/// Whittaker's smoother with the pseudo-Huber loss, on data of which a twentieth are outliers.
inline Problem robust_spline(Index size, unsigned seed) {
  Random random(seed);
  Vector data = 0.1 * random.vector(size);
  for (Index i = 0; i < size; ++i) {
    data[i] += signal(i, size) + (random.integer(0, 19) == 0 ? random.uniform(-5, 5) : 0);
  }
  Assembly<1> assembly(Nodes<1>::Zero(size));
  assembly.add(runs<3>(size), bending(std::min(1e5, std::pow(size / 20.0, 4))));
  assembly.add(runs<1>(size), [data](Index i, const auto& u, auto& g) {
    const double error = u[0] - data[i], root = std::sqrt(1 + 4 * error * error);
    g[0] = error / root;
    return (root - 1) / 4;
  });
  return assembly.problem("Robust spline");
}

/// The smooth logarithm of a rate, from counts.
inline Problem poisson_spline(Index size, unsigned seed) {
  std::mt19937 engine(seed);
  Vector counts(size);
  for (Index i = 0; i < size; ++i) {
    counts[i] = std::poisson_distribution<>(std::exp(1 + signal(i, size)))(engine);
  }
  Assembly<1> assembly(Nodes<1>::Zero(size));
  assembly.add(runs<3>(size), bending(std::min(1e6, std::pow(size / 10.0, 4))));
  assembly.add(runs<1>(size), [counts](Index i, const auto& u, auto& g) {
    const double rate = std::exp(u[0]);
    g[0] = rate - counts[i];
    return rate - counts[i] * u[0];
  });
  return assembly.problem("Poisson spline");
}

/// The path of least acceleration past four Gaussian obstacles, on alternate sides of the line.
inline Problem robot_path(Index size, unsigned seed) {
  const Index count = size / 2 + 2;
  const double h = 1.0 / (count - 1);
  Nodes<2> start = Nodes<2>::Zero(2, count);
  start.row(0).setLinSpaced(0, 1);
  Random random(seed);
  Nodes<2, 4> obstacles;
  for (int k = 0; k < 4; ++k) {
    obstacles.col(k) << 0.2 * (k + 1), (k % 2 == 0 ? 1 : -1) * random.uniform(0.05, 0.08);
  }
  Assembly<2> assembly(start, [&](int i) { return i == 0 || i == count - 1; });
  assembly.add(runs<3>(count), bending(0.01 / (h * h * h)));
  assembly.add(runs<2>(count), spring(1 / h, 0));
  assembly.add(runs<1>(count), [=](Index, const auto& x, auto& g) {
    double cost = 0;
    g.setZero();
    for (int k = 0; k < 4; ++k) {
      const Eigen::Vector2d gap = x - obstacles.col(k);
      const double bump = 2 * h * std::exp(-100 * gap.squaredNorm());
      cost += bump;
      g -= 200 * bump * gap;
    }
    return cost;
  });
  return assembly.problem("Robot path");
}

/// A track from a noisy range and bearing at every tenth step, with a prior on acceleration.
inline Problem tracking(Index size, unsigned seed) {
  const Index count = size / 2;
  Random random(seed);
  Elements<1> times;
  std::vector<Eigen::Vector2d> readings;
  for (int i = 0; i < count; i += count < 100 ? 2 : 10) {
    const Eigen::Vector2d truth(100 + 30 * signal(i, count), 40 * signal(i + 700, count));
    times.push_back({i});
    readings.emplace_back(truth.norm() + random.uniform(-1, 1),
                          std::atan2(truth.y(), truth.x()) + random.uniform(-0.05, 0.05));
  }
  Assembly<2> assembly(Eigen::Vector2d(100, 0).replicate(1, count));
  assembly.add(runs<3>(count), bending(count < 1000 ? 1 : 1e4));
  assembly.add(times, [readings](Index e, const auto& x, auto& g) {
    const double range = x.norm(), far = range - readings[e][0];
    const double turn = std::atan2(x[1], x[0]) - readings[e][1];
    g = 3 * far / range * x + 1200 * turn / (range * range) * Eigen::Vector2d(-x[1], x[0]);
    return (3 * far * far + 1200 * turn * turn) / 2;
  });
  return assembly.problem("Radar track");
}

}  // namespace support::stiff
