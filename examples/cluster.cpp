// Relaxes 13 Lennard-Jones atoms from 100 crushed and shaken icosahedra, by FIRE.
// The first run is written as an XYZ trajectory, to the file named or to cluster.xyz.
#include <cstdio>
#include <exception>
#include <hamopt/hamopt.hpp>
#include <iostream>
#include <numbers>
#include <random>

#include "write_file.hpp"

namespace {

using Atoms = Eigen::Matrix3Xd;

/// The sum of 4 (r^-12 - r^-6) over all pairs.
double lennard_jones(const Atoms& atoms, Atoms& gradient) {
  gradient.setZero();
  double energy = 0;
  for (Eigen::Index i = 0; i < atoms.cols(); ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      const Eigen::Vector3d gap = atoms.col(i) - atoms.col(j);
      const double r2 = gap.squaredNorm();
      const double attraction = 1 / (r2 * r2 * r2);
      energy += 4 * attraction * (attraction - 1);
      const Eigen::Vector3d slope = 24 * attraction * (1 - 2 * attraction) / r2 * gap;
      gradient.col(i) += slope;
      gradient.col(j) -= slope;
    }
  }
  return energy;
}

/// One atom at the centre, and twelve towards the cyclic shifts of (0, +-1, +-phi).
Atoms shaken_icosahedron(double radius, unsigned seed) {
  Atoms atoms = Atoms::Zero(3, 13);
  for (int i = 0; i < 12; ++i) {
    atoms(i % 3, i) = i % 2 == 0 ? 1 : -1;
    atoms((i + 1) % 3, i) = i < 6 ? std::numbers::phi : -std::numbers::phi;
    atoms.col(i) *= radius / atoms.col(i).norm();
  }
  std::mt19937 random(seed);
  std::uniform_real_distribution shake(-0.05, 0.05);
  for (double& coordinate : atoms.reshaped()) coordinate += shake(random);
  return atoms;
}

void write_frame(std::ostream& out, const Atoms& atoms, double energy) {
  out << atoms.cols() << "\nenergy=" << energy << '\n';
  for (const auto atom : atoms.colwise()) {
    out << "Ar " << atom.x() << ' ' << atom.y() << ' ' << atom.z() << '\n';
  }
}

void relax_all(std::ostream& trajectory) {
  trajectory.precision(10);
  for (unsigned seed = 1; seed <= 100; ++seed) {
    // The first forces are in the thousands: the cap keeps them from scattering the atoms.
    hamopt::Fire fire(shaken_icosahedron(0.8, seed), {}, hamopt::MaxMove{0.1});
    const auto record = [&](const auto& run) {
      if (seed == 1) write_frame(trajectory, run.position(), run.value());
    };
    const auto result = hamopt::minimize(lennard_jones, fire, {.max_force = 1e-6}, record);
    if (!result.converged()) throw std::runtime_error(result.message());
    std::printf("seed %3u   energy %.6f   evaluations %lld\n", seed, result.value,
                static_cast<long long>(result.evaluations));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  examples::write_file(argc > 1 ? argv[1] : "cluster.xyz", relax_all);
} catch (const std::exception& error) {
  std::cerr << "cluster: " << error.what() << '\n';
  return 1;
}
