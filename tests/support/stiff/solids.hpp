#pragma once

// Elastic bodies under gravity. The variables are the positions of the nodes.

#include "grid.hpp"

namespace support::stiff {

/// (|F|^2 - dim) / 2 - log J + lambda (log J)^2 / 2, with J = det F: infinite once inverted.
struct NeoHookean {
  double lambda;

  template <class Square>
  double operator()(const Square& f, Square& stress) const {
    const double det = f.determinant();
    if (det <= 0) return stress.setZero(), HUGE_VAL;
    const double log_det = std::log(det);
    stress = f + (lambda * log_det - 1) * f.inverse().transpose();
    return (f.squaredNorm() - f.rows()) / 2 + log_det * (lambda * log_det / 2 - 1);
  }
};

/// |E|^2 + lambda (tr E)^2 / 2, with Green's strain E = (F'F - I) / 2.
struct StVenant {
  double lambda;

  template <class Square>
  double operator()(const Square& f, Square& stress) const {
    const Square strain = (f.transpose() * f - Square::Identity()) / 2;
    stress = 2 * f * strain + lambda * strain.trace() * f;
    return strain.squaredNorm() + lambda * strain.trace() * strain.trace() / 2;
  }
};

/// A box of unit shear modulus, clamped at one end or both, with gravity along the last axis.
template <int Dim, class Material>
Problem solid(std::string name, Index size, unsigned seed, const Nodes<Dim, 1>& sides,
              Material material, double weight, bool both_ends = false) {
  const Grid<Dim> grid(size / Dim + 3, sides);
  const auto clamped = [&](int i) { return both_ends ? grid.at_end(i, 0) : grid.place(i, 0) == 0; };
  Assembly<Dim> assembly(grid.points, clamped);
  add_integral(assembly, grid, grid.points, material);
  Nodes<Dim> forces = Nodes<Dim>::Zero(Dim, grid.size());
  weight *= Random(seed).uniform(0.8, 1.2);
  forces.row(Dim - 1).setConstant(-weight * sides.prod() / grid.size());
  assembly.add_load(forces);
  return assembly.problem(std::move(name));
}

inline Problem cantilever(Index size, unsigned seed) {
  return solid<2>("Rubber cantilever", size, seed, {10, 1}, NeoHookean{4}, 8e-4);
}
inline Problem bridge(Index size, unsigned seed) {
  return solid<2>("Rubber bridge", size, seed, {12, 1}, NeoHookean{10}, 6e-3, true);
}
inline Problem plate(Index size, unsigned seed) {
  return solid<2>("St Venant plate", size, seed, {2, 1}, StVenant{1.5}, 2e-3);
}
inline Problem beam(Index size, unsigned seed) {
  return solid<3>("3D rubber beam", size, seed, {12, 1, 1}, NeoHookean{4}, 4e-4);
}
inline Problem block(Index size, unsigned seed) {
  return solid<3>("3D St Venant block", size, seed, {1.2, 1, 1}, StVenant{1.5}, 0.02);
}

/// stiffness (|b - a| - length)^2 / 2.
inline auto spring(double stiffness, double length) {
  return [=](Index, const auto& x, auto& g) {
    const auto gap = (x.col(1) - x.col(0)).eval();
    const double distance = gap.norm(), stretch = distance - length;
    g.col(1) = stiffness * stretch / distance * gap;
    g.col(0) = -g.col(1);
    return stiffness * stretch * stretch / 2;
  };
}

/// stiffness |a - 2 b + c|^2 / 2.
inline auto bending(double stiffness) {
  return [=](Index, const auto& x, auto& g) {
    const auto bend = ((x.col(0) - x.col(1)) + (x.col(2) - x.col(1))).eval();
    g.col(0) = stiffness * bend;
    g.col(1) = -2 * stiffness * bend;
    g.col(2) = stiffness * bend;
    return stiffness * bend.squaredNorm() / 2;
  };
}

/// A level sheet of springs, held along two opposite edges, that sags under its weight.
inline Problem cloth(Index size, unsigned seed) {
  const Grid<2> grid(size / 3 + 6, {1, 1});
  Nodes<3> start = Nodes<3>::Zero(3, grid.size());
  start.topRows<2>() = grid.points;
  Assembly<3> assembly(start, [&](int i) { return grid.at_end(i, 0); });
  for (const int axis : {0, 1}) {
    assembly.add(grid.lines<2>(axis), spring(1, grid.spacing[axis]));
    assembly.add(grid.lines<3>(axis), bending(1e-6 / grid.spacing.prod()));
  }
  assembly.add(grid.placings<2>({{{0, 0}, {1, 1}}}), spring(0.1, grid.spacing.norm()));
  assembly.add(grid.placings<2>({{{1, 0}, {0, 1}}}), spring(0.1, grid.spacing.norm()));
  Nodes<3> forces = Nodes<3>::Zero(3, grid.size());
  forces.row(2).setConstant(-0.02 * Random(seed).uniform(0.8, 1.2) / grid.size());
  assembly.add_load(forces);
  return assembly.problem("Hanging cloth");
}

/// A clamped rod of unit length and bending stiffness, about 30 times as long as it is thick.
inline Problem elastica(Index size, unsigned seed) {
  const Index count = size / 2 + 2;
  const double h = 1.0 / (count - 2);
  Nodes<2> start = Nodes<2>::Zero(2, count), forces = start;
  start.row(0).setLinSpaced(-h, 1);
  Assembly<2> assembly(start, [](int i) { return i < 2; });
  assembly.add(runs<2>(count), spring(1e4 / h, h));
  assembly.add(runs<3>(count), bending(1 / (h * h * h)));
  forces.row(1).setConstant(-5 * h * Random(seed).uniform(0.8, 1.2));
  assembly.add_load(forces);
  return assembly.problem("Elastica");
}

}  // namespace support::stiff
