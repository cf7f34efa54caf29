// Imaging and elliptic energies on square grids.
#include "../problem.hpp"

namespace race {
namespace {

/// Adds h(|grad u|^2) over the cells, with `density(squares, cell)` returning h and h'.
template <class Density>
void add_cells(Terms& t, const In& u, Index side, const Density& density) {
  for (Index row = 0; row + 1 < side; ++row) {
    for (Index i = row * side; i + 1 < (row + 1) * side; ++i) {
      const double a = u[i + 1] - u[i];
      const double b = u[i + side] - u[i];
      const auto [value, slope] = density(a * a + b * b, i);
      t.add(value, 2 * slope, By{i, -a - b}, By{i + 1, a}, By{i + side, b});
    }
  }
}

/// Ties the edge to `target` with springs as stiff as the interior.
void add_edge(Terms& t, const In& u, Index side, const VectorXd& target) {
  for (Index k = 0; k < side; ++k) {
    for (const Index i : {k, k * side, k * side + side - 1, (side - 1) * side + k}) {
      t.square(0.5, u[i] - target[i], By{i, 1});
    }
  }
}

auto smooth_variation(double weight, double softness) {
  return [=](double squares, Index /*cell*/) {
    const double root = std::sqrt(squares + softness * softness);
    return std::pair(weight * root, weight / 2 / root);
  };
}

VectorXd field(Index side, double (*at)(double, double)) {
  return VectorXd::NullaryExpr(side * side, [=](Index i) {
    const auto [row, column] = std::div(i, side);
    return at((column + 0.5) / side, (row + 0.5) / side);
  });
}

double scene(double x, double y) {
  return (std::hypot(x - 0.4, y - 0.5) < 0.25 ? 0.6 : 0) + (x > 0.55 && y > 0.3 ? 0.3 : 0) +
         0.1 * y;
}

double ripple(double x, double y) { return 0.3 * std::sin(5 * x + 1) * std::cos(4 * y) + x * y; }

/// Fits the pixels that have weight, and fills in the others.
Problem restoration(std::string name, unsigned traits, Index side, double kept, double weight,
                    double softness) {
  Random random(side);
  const VectorXd noisy = field(side, scene) + 0.1 * random.vector(side * side);
  const ArrayXd known =
      ArrayXd::NullaryExpr(side * side, [&] { return random.uniform() < kept ? 1.0 : 0.0; });
  return {std::move(name), traits | convex, known * noisy.array(),
          sum_of([=](Terms& t, const In& u) {
            t.g = known * (u - noisy).array();
            t.value = t.g.squaredNorm() / 2;
            add_cells(t, u, side, smooth_variation(weight, softness));
          })};
}

Problem deblurring(Index side) {
  const auto add_blur = [=](const auto& u, const auto& each) {
    for (Index i = side; i + side < u.size(); ++i) {
      each(i, (u[i - side] + u[i - 1] + u[i] + u[i + 1] + u[i + side]) / 5);
    }
  };
  VectorXd seen = 0.01 * Random(side).vector(side * side);
  add_blur(field(side, scene), [&](Index i, double blurred) { seen[i] += blurred; });
  return {"deblurring", convex, seen, sum_of([=](Terms& t, const In& u) {
            add_blur(u, [&](Index i, double blurred) {
              t.square(0.5, blurred - seen[i], By{i - side, 0.2}, By{i - 1, 0.2}, By{i, 0.2},
                       By{i + 1, 0.2}, By{i + side, 0.2});
            });
            add_cells(t, u, side, smooth_variation(0.002, 0.02));
          })};
}

/// The density over the cells, a fixed edge, a uniform source and `reaction` exp(u).
template <class Density>
Problem elliptic(std::string name, unsigned traits, Index side, double reaction, Density density) {
  const VectorXd edge = field(side, ripple);
  const double area = 1.0 / (side * side);
  return {std::move(name), traits | convex, VectorXd::Zero(side * side),
          sum_of([=](Terms& t, const In& u) {
            if (reaction > 0) t.g = reaction * area * u.array().exp();
            t.value = t.g.sum() - area * u.sum();
            t.g.array() -= area;
            add_cells(t, u, side, density);
            add_edge(t, u, side, edge);
          })};
}

}  // namespace

Problems grid_problems() {
  const auto membrane = [](double squares, Index /*cell*/) { return std::pair(squares / 2, 0.5); };
  const VectorXd rock = field(
      100, [](double x, double y) { return std::pow(10, 2 * std::sin(9 * x) * std::sin(7 * y)); });
  return {
      restoration("denoising", plain, 1000, 1, 0.05, 0.05),
      elliptic("Poisson's equation", plain, 100, 0, membrane),
      restoration("inpainting", plain, 128, 0.3, 0.05, 0.02),
      deblurring(128),
      elliptic("minimal surface", plain, 64, 0, smooth_variation(1.0 / 64, 1.0 / 64)),
      elliptic("Bratu", plain, 150, 200, membrane),
      elliptic("groundwater", badly_scaled, 100, 0,
               [=](double squares, Index cell) {
                 return std::pair(rock[cell] * squares / 2, rock[cell] / 2);
               }),
      restoration("sharp denoising", badly_scaled, 200, 1, 0.1, 0.001),
      elliptic("p-Laplacian", plain, 64, 0,
               [](double squares, Index /*cell*/) {
                 return std::pair(squares * (0.05 + 500 * squares), 0.05 + 1000 * squares);
               }),
  };
}

}  // namespace race
