#pragma once

// Regular meshes of a box.

#include "assembly.hpp"

#include <Eigen/LU>

namespace support::stiff {

template <int Dim>
struct Grid {
  using Step = std::array<int, Dim>;

  /// About so many nodes, evenly spaced in a box with a corner at the origin.
  Grid(Index about_nodes, const Nodes<Dim, 1>& sides) {
    double left = static_cast<double>(about_nodes);
    int total = 1;
    // The short sides come last, and their rounding is made up for along the first.
    for (int d = Dim - 1; d >= 0; --d) {
      const double density = std::pow(left / sides.head(d + 1).prod(), 1.0 / (d + 1));
      counts[d] = std::max(Dim == 2 ? 3 : 2, static_cast<int>(std::lround(density * sides[d])));
      left /= counts[d];
    }
    for (int d = 0; d < Dim; ++d) {
      strides[d] = std::exchange(total, total * counts[d]);
      spacing[d] = sides[d] / (counts[d] - 1);
    }
    points.resize(Dim, total);
    for (int node = 0; node < total; ++node) {
      for (int d = 0; d < Dim; ++d) points(d, node) = place(node, d) * spacing[d];
    }
  }

  Index size() const { return points.cols(); }
  int place(int node, int d) const { return node / strides[d] % counts[d]; }
  bool at_end(int node, int d) const { return place(node, d) % (counts[d] - 1) == 0; }
  bool on_edge(int node) const { return at_end(node, 0) || at_end(node, 1); }

  /// Every placing of a stencil of non-negative steps that fits in the grid.
  template <std::size_t Count>
  Elements<Count> placings(const std::array<Step, Count>& stencil) const {
    Elements<Count> result;
    for (int node = 0; node < size(); ++node) {
      std::array<int, Count> element;
      element.fill(node);
      bool fits = true;
      for (std::size_t k = 0; k < Count; ++k) {
        for (int d = 0; d < Dim; ++d) {
          element[k] += stencil[k][d] * strides[d];
          fits = fits && place(node, d) + stencil[k][d] < counts[d];
        }
      }
      if (fits) result.push_back(element);
    }
    return result;
  }

  /// Count consecutive nodes along an axis.
  template <std::size_t Count>
  Elements<Count> lines(int axis) const {
    std::array<Step, Count> stencil{};
    for (std::size_t k = 0; k < Count; ++k) stencil[k][axis] = static_cast<int>(k);
    return placings(stencil);
  }

  /// Kuhn's triangulation: a simplex for each order in which to cross a cell axis by axis.
  Elements<Dim + 1> simplices() const {
    Elements<Dim + 1> result;
    Step axes;
    std::iota(axes.begin(), axes.end(), 0);
    do {
      std::array<Step, Dim + 1> path{};
      for (int k = 0; k < Dim; ++k) {
        path[k + 1] = path[k];
        path[k + 1][axes[k]] = 1;
      }
      const auto some = placings(path);
      result.insert(result.end(), some.begin(), some.end());
    } while (std::next_permutation(axes.begin(), axes.end()));
    std::sort(result.begin(), result.end());
    return result;
  }

  Step counts, strides;
  Nodes<Dim, 1> spacing;
  Nodes<Dim> points;
};

/// Adds the integral of density(F, P) over linear elements. F is the derivative of the nodes'
/// values in the rest coordinates, and density sets P to its own derivative in F.
template <int Values, int Dim, int Space, class Density>
void add_integral(Assembly<Values>& assembly, const Grid<Dim>& grid, const Nodes<Space>& rest,
                  Density density) {
  auto elements = grid.simplices();
  std::vector<std::pair<Nodes<Dim, Dim>, double>> shapes;  // The inverse of the edges, and volume.
  for (const auto& element : elements) {
    Nodes<Space, Dim> edges;
    for (int k = 0; k < Dim; ++k) edges.col(k) = rest.col(element[k + 1]) - rest.col(element[0]);
    Nodes<Dim, Dim> flat = edges.template topRows<Dim>();
    if constexpr (Space > Dim) {
      // A triangle in space is laid in the plane, with the orientation of its shadow.
      const double length = edges.col(0).norm(), along = edges.col(0).dot(edges.col(1)) / length;
      const double height = std::sqrt(edges.col(1).squaredNorm() - along * along);
      const double sign = flat.determinant();
      flat << length, along, 0, std::copysign(height, sign);
    }
    shapes.emplace_back(flat.inverse(), std::abs(flat.determinant()) / (Dim == 2 ? 2 : 6));
  }
  assembly.add(std::move(elements), [shapes, density](Index e, const auto& x, auto& g) {
    const auto& [inverse, volume] = shapes[e];
    Nodes<Values, Dim> edges, stress;
    for (int k = 0; k < Dim; ++k) edges.col(k) = x.col(k + 1) - x.col(0);
    const double energy = density(Nodes<Values, Dim>(edges * inverse), stress);
    edges.noalias() = volume * stress * inverse.transpose();
    g.template rightCols<Dim>() = edges;
    g.col(0) = -edges.rowwise().sum();
    return volume * energy;
  });
}

}  // namespace support::stiff
