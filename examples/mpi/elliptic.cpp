// Minimises the integral of |grad u|^2 / 2 + u^4 / 4 - s u over the unit square, with u = 0 on its
// edge. Each rank holds some rows of the grid. Run it as: mpirun -n 2 elliptic
#include <hamopt/mpi.hpp>

#include <iostream>
#include <numbers>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const hamopt::Sharded policy;
  const auto [rank, ranks] = policy.place();
  constexpr int side = 63;
  constexpr double h = 1.0 / (side + 1);
  if (ranks > side) {
    if (rank == 0) std::cerr << "Each rank needs a row: use at most " << side << " ranks.\n";
    return MPI_Finalize(), 1;
  }
  const int first = side * rank / ranks;
  const int strip = side * (rank + 1) / ranks - first;
  const int below = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  // The source is chosen so that u = sin(pi x) sin(pi y). A row of the grid is a column here.
  using Grid = Eigen::ArrayXXd;
  using std::numbers::pi;
  const Eigen::VectorXd wave = Eigen::ArrayXd::LinSpaced(side, pi * h, pi * h * side).sin();
  const Grid exact = wave * wave.segment(first, strip).transpose();
  const Grid source = 2 * pi * pi * exact + exact.cube();

  Grid halo = Grid::Zero(side + 2, strip + 2);
  const auto swap_rows = [&](int sent, int to, int received, int from) {
    MPI_Sendrecv(&halo(1, sent), side, MPI_DOUBLE, to, 0, &halo(1, received), side, MPI_DOUBLE,
                 from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto energy = [&](const Grid& u, Grid& gradient) {
    const auto shifted = [&](int i, int j) { return halo.block(1 + i, 1 + j, side, strip); };
    shifted(0, 0) = u;
    swap_rows(strip, above, 0, below);
    swap_rows(1, below, strip + 1, above);
    gradient = 4 * u - shifted(-1, 0) - shifted(1, 0) - shifted(0, -1) - shifted(0, 1);
    const double share = (u * (gradient / 2 + h * h * (u.cube() / 4 - source))).sum();
    gradient += h * h * (u.cube() - source);
    return share;
  };

  const auto result =
      hamopt::minimize(energy, hamopt::QuasiNewton(Grid::Zero(side, strip), policy));
  double error = (result.x - exact).abs().maxCoeff();
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) {
    std::cout << result.status << " after " << result.evaluations << " evaluations on " << ranks
              << " ranks\nenergy " << result.value << ", largest error " << error << '\n';
  }
  MPI_Finalize();
  return result.converged() ? 0 : 1;
}
