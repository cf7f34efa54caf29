// Bends a rubber beam, clamped at its left end, under its own weight, and draws it.
#include <CLI/CLI.hpp>
#include <Eigen/LU>
#include <array>
#include <exception>
#include <hamopt/sparse.hpp>
#include <iostream>
#include <string>
#include <vector>

#include "plot/gnuplot.hpp"

namespace {

using Eigen::Matrix2d;
using Eigen::Matrix2Xd;
using Eigen::VectorXd;
using Triangle = std::array<int, 3>;

constexpr int length = 10;    // The beam is one unit thick.
constexpr double lambda = 4;  // Lame's first parameter, in units of the shear modulus.

/// Nodes are numbered column by column. The first column is clamped, and the variables are the
/// displacements (x, y) of the other nodes.
struct Beam {
  int clamped;
  Matrix2Xd rest;
  std::vector<Triangle> triangles;

  explicit Beam(int cells) : clamped(cells + 1), rest(2, clamped * (length * cells + 1)) {
    for (int node = 0; node < rest.cols(); ++node) {
      const int column = node / clamped, row = node % clamped, left = node - clamped;
      rest.col(node) = Eigen::Vector2d(column, row) / cells;
      if (column == 0 || row == 0) continue;
      triangles.push_back({left - 1, node - 1, node});
      triangles.push_back({left - 1, node, left});
    }
  }

  [[nodiscard]] Eigen::Index variables() const { return 2 * (rest.cols() - clamped); }
  [[nodiscard]] int first_variable(int node) const { return 2 * (node - clamped); }

  [[nodiscard]] Matrix2Xd displacements(const VectorXd& x) const {
    Matrix2Xd all = Matrix2Xd::Zero(2, rest.cols());
    all.reshaped().tail(x.size()) = x;
    return all;
  }
};

/// The Hessian couples two variables only if their nodes share a triangle.
Eigen::SparseMatrix<double> hessian_pattern(const Beam& beam) {
  std::vector<Eigen::Triplet<double>> entries;
  for (const Triangle& triangle : beam.triangles) {
    for (const int a : triangle) {
      for (const int b : triangle) {
        if (a < beam.clamped || b < beam.clamped) continue;
        for (int k = 0; k < 4; ++k) {
          entries.emplace_back(beam.first_variable(a) + k / 2, beam.first_variable(b) + k % 2, 1);
        }
      }
    }
  }
  Eigen::SparseMatrix<double> pattern(beam.variables(), beam.variables());
  pattern.setFromTriplets(entries.begin(), entries.end());
  return pattern;
}

Matrix2d edges(const Matrix2Xd& nodes, const Triangle& triangle) {
  Matrix2d result;
  for (int k = 0; k < 2; ++k) result.col(k) = nodes.col(triangle[k + 1]) - nodes.col(triangle[0]);
  return result;
}

/// The integral of weight u_y + tr D + |D|^2 / 2 - log J + lambda (log J)^2 / 2, where D = grad u
/// and J = det(I + D): gravity, and a neo-Hookean solid.
double energy(const Beam& beam, double weight, const VectorXd& x, VectorXd& gradient) {
  const Matrix2Xd u = beam.displacements(x);
  Matrix2Xd slopes = Matrix2Xd::Zero(2, u.cols());
  double total = 0;
  for (const Triangle& triangle : beam.triangles) {
    const Matrix2d shape = edges(beam.rest, triangle), inverse = shape.inverse();
    const Matrix2d d = edges(u, triangle) * inverse, f = Matrix2d::Identity() + d;
    const double swelling = d.trace() + d.determinant();  // J - 1, exact for small strains too.
    if (swelling <= -1) return HUGE_VAL;                  // The triangle is inside out.
    const double area = shape.determinant() / 2, log_j = std::log1p(swelling);
    total += area * (d.trace() - log_j + (d.squaredNorm() + lambda * log_j * log_j) / 2);
    const Matrix2d stress = f + (lambda * log_j - 1) * f.inverse().transpose();
    const Matrix2d pulls = area * stress * inverse.transpose();
    slopes.col(triangle[0]) -= pulls.col(0) + pulls.col(1);
    slopes.col(triangle[1]) += pulls.col(0);
    slopes.col(triangle[2]) += pulls.col(1);
    for (const int node : triangle) {
      total += weight * area / 3 * u(1, node);
      slopes(1, node) += weight * area / 3;
    }
  }
  gradient = slopes.reshaped().tail(x.size());
  return total;
}

examples::plot::Figure figure_of(const Beam& beam, const Matrix2Xd& bent) {
  const auto mesh = [&](const char* label, int colour, const Matrix2Xd& nodes) {
    examples::plot::Series series{label, colour};
    for (const Triangle& triangle : beam.triangles) {
      for (const int k : {0, 1, 2, 0}) {
        series.points.push_back({nodes(0, triangle[k]), nodes(1, triangle[k])});
      }
      series.points.push_back({NAN, NAN});  // Lifts the pen.
    }
    return series;
  };
  // A lone panel is 2.8 times as wide as it is high, and both axes should have one scale.
  const double low = std::min(bent.row(1).minCoeff() - 0.3, -2.7), high = 1.3;
  const double half_width = 1.4 * (high - low), middle = length / 2.0;
  return {"A rubber cantilever under its own weight",
          {{.title = "",
            .x = {"x", false, {{middle - half_width, middle + half_width}}},
            .y = {"y", false, {{low, high}}},
            .series = {mesh("unloaded", -1, beam.rest), mesh("in equilibrium", 0, bent)}}}};
}

}  // namespace

int main(int argc, char** argv) try {
  int cells = 6;
  double weight = 4e-4;
  std::string output = "cantilever";
  CLI::App app("Bends a rubber beam, 10 long and 1 thick, under its own weight.");
  app.option_defaults()->always_capture_default();
  app.add_option("--cells", cells, "Cells across the thickness")->check(CLI::Range(1, 200));
  app.add_option("--weight", weight, "Weight of a unit of area, over the shear modulus")
      ->check(CLI::Range(0.0, 0.01));
  app.add_option("--output", output, "Writes OUTPUT.gp and OUTPUT.png");
  CLI11_PARSE(app, argc, argv);

  const Beam beam(cells);
  const auto loss = [&](const VectorXd& x, VectorXd& g) { return energy(beam, weight, x, g); };
  const VectorXd start = VectorXd::Zero(beam.variables());
  const auto result = hamopt::minimize(loss, start, hamopt::HessianKinetic(hessian_pattern(beam)));
  std::cout << "status          " << result.status << "\nvariables       " << start.size()
            << "\nevaluations     " << result.evaluations << '\n';
  if (!result.converged()) throw std::runtime_error(result.message());

  const Matrix2Xd u = beam.displacements(result.x);
  std::cout << "tip deflection  " << std::abs(u.row(1).tail(beam.clamped).mean()) << '\n';
  if (examples::plot::draw(figure_of(beam, beam.rest + u), output + ".gp", output + ".png")) {
    std::cout << "Wrote " << output << ".png.\n";
  } else {
    std::cout << "Wrote " << output << ".gp, but no picture: install gnuplot and run it on that.\n";
  }
} catch (const std::exception& error) {
  std::cerr << "cantilever: " << error.what() << '\n';
  return 1;
}
