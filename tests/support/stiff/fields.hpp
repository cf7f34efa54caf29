#pragma once

// Surfaces, maps and scalar fields on grids.

#include "solids.hpp"

namespace support::stiff {

/// The area of the graph of u, over a square with a wavy rim.
inline Problem minimal_surface(Index size, unsigned seed) {
  const Grid<2> grid(size + 4 * std::lround(std::sqrt(size)), {1, 1});
  const double height = Random(seed).uniform(0.2, 0.3);
  Nodes<1> start = Nodes<1>::Zero(grid.size());
  for (int i = 0; i < grid.size(); ++i) {
    if (!grid.on_edge(i)) continue;
    start[i] = height * std::sin(5 * grid.points(0, i)) * std::cos(4 * grid.points(1, i));
  }
  Assembly<1> assembly(start, [&](int i) { return grid.on_edge(i); });
  add_integral(assembly, grid, grid.points, [](const auto& slope, auto& flux) {
    const double area = std::sqrt(1 + slope.squaredNorm());
    flux = slope / area;
    return area;
  });
  return assembly.problem("Minimal surface");
}

/// The integral of (0.01 + |grad u|^2)^(3/2) / 3 - source u, with u = 0 on the rim.
inline Problem p_laplacian(Index size, unsigned seed) {
  const Grid<2> grid(size + 4 * std::lround(std::sqrt(size)), {1, 1});
  Assembly<1> assembly(Nodes<1>::Zero(grid.size()), [&](int i) { return grid.on_edge(i); });
  add_integral(assembly, grid, grid.points, [](const auto& slope, auto& flux) {
    const double norm = std::sqrt(0.01 + slope.squaredNorm());
    flux = norm * slope;
    return norm * norm * norm / 3;
  });
  const double source = Random(seed).uniform(4, 6) * grid.spacing.prod();
  assembly.add_load(source * (0.5 + grid.points.row(0).array()).matrix());
  return assembly.problem("p-Laplacian");
}

/// Maps a hilly surface to the plane, from its shadow, by the energy |F|^2 + |F^-1|^2.
inline Problem flattening(Index size, unsigned seed) {
  const Grid<2> grid(size / 2, {1, 1});
  const double height = Random(seed).uniform(0.2, 0.3);
  Nodes<3> surface(3, grid.size());
  surface.topRows<2>() = grid.points;
  surface.row(2) =
      height * (5 * grid.points.row(0).array()).sin() * (4 * grid.points.row(1).array()).sin();
  // Two pins remove the rigid motions.
  Assembly<2> assembly(grid.points, [&](int i) { return i == 0 || i == grid.counts[0] - 1; });
  add_integral(assembly, grid, surface, [](const Nodes<2, 2>& f, Nodes<2, 2>& stress) {
    const double det = f.determinant();
    if (det <= 0) return stress.setZero(), HUGE_VAL;
    // In the plane, |F^-1| = |F| / det F.
    const double squares = f.squaredNorm(), ratio = 1 / (det * det);
    stress = 2 * (1 + ratio) * f - 2 * squares * ratio * f.inverse().transpose();
    return squares * (1 + ratio);
  });
  return assembly.problem("Mesh flattening");
}

/// Noisy heights at one node in 50, under the penalty u_xx^2 + 2 u_xy^2 + u_yy^2.
inline Problem thin_plate(Index size, unsigned seed) {
  const Grid<2> grid(size, {1, 1});
  Assembly<1> assembly(Nodes<1>::Zero(grid.size()));
  const double stiffness = 1e-3 / grid.spacing.prod();
  for (const int axis : {0, 1}) assembly.add(grid.lines<3>(axis), bending(stiffness));
  assembly.add(grid.placings<4>({{{0, 0}, {1, 0}, {0, 1}, {1, 1}}}),
               [=](Index, const auto& u, auto& g) {
                 const double twist = (u[0] - u[1]) - (u[2] - u[3]);
                 g = 2 * stiffness * twist * Nodes<1, 4>(1, -1, -1, 1);
                 return stiffness * twist * twist;
               });
  Random random(seed);
  const int last = static_cast<int>(grid.size()) - 1;
  // Three corners determine the plane that the penalty leaves free.
  Elements<1> sites{{0}, {grid.counts[0] - 1}, {last}};
  for (int i = 0; i < 5 + last / 50; ++i) sites.push_back({random.integer(0, last)});
  std::vector<double> heights;
  for (const auto& [i] : sites) {
    heights.push_back(std::sin(5 * grid.points(0, i)) * std::cos(3 * grid.points(1, i)) +
                      random.uniform(-0.1, 0.1));
  }
  assembly.add(sites, [heights](Index e, const auto& u, auto& g) {
    g[0] = u[0] - heights[e];
    return g[0] * g[0] / 2;
  });
  return assembly.problem("Thin-plate fit");
}

/// -laplacian u + 100 (u + u^3) = source in a cube: well conditioned, and dear to factor.
inline Problem reaction(Index size, unsigned seed) {
  const Grid<3> grid(size, {1, 1, 1});
  const double volume = grid.spacing.prod();
  Assembly<1> assembly(Nodes<1>::Zero(grid.size()));
  for (const int axis : {0, 1, 2}) {
    const double conductance = volume / (grid.spacing[axis] * grid.spacing[axis]);
    assembly.add(grid.lines<2>(axis), [=](Index, const auto& u, auto& g) {
      g[1] = conductance * (u[1] - u[0]);
      g[0] = -g[1];
      return g[1] * (u[1] - u[0]) / 2;
    });
  }
  assembly.add(runs<1>(grid.size()), [=](Index, const auto& u, auto& g) {
    const double square = u[0] * u[0];
    g[0] = 100 * volume * u[0] * (1 + square);
    return 100 * volume * square * (2 + square) / 4;
  });
  const double source = Random(seed).uniform(400, 600) * volume;
  assembly.add_load(source * (-4 * grid.points.colwise().squaredNorm().array()).exp().matrix());
  return assembly.problem("3D reaction");
}

}  // namespace support::stiff
