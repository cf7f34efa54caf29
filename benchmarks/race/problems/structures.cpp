// Graphs, matrix factorisations and molecules.
#include "../problem.hpp"

#include <Eigen/Core>

namespace race {
namespace {

struct Edge {
  int from;
  int to;
  double datum;
};

/// The higher the skew, the more unequal the degrees.
std::vector<Edge> random_edges(Random& random, Index count, Index sources, Index targets,
                               double skew) {
  std::vector<Edge> edges(count);
  for (Edge& edge : edges) {
    edge = {static_cast<int>(random.index(sources)), static_cast<int>(random.index(targets, skew)),
            0};
  }
  std::ranges::sort(edges, {}, &Edge::from);
  return edges;
}

Problem label_spreading(std::string name, unsigned traits, Index nodes, double skew) {
  Random random(nodes);
  const auto edges = random_edges(random, 3 * nodes, nodes, nodes, skew);
  const VectorXd labels = random.vector(nodes);
  return {std::move(name), traits | convex, VectorXd::Zero(nodes),
          sum_of([=](Terms& t, const In& x) {
            for (Index i = 0; i < nodes; ++i) {
              t.square(i % 20 == 0 ? 1 : 1e-3, x[i] - labels[i], By{i, 1});
            }
            for (const auto [i, j, unused] : edges) t.square(1, x[i] - x[j], By{i, 1}, By{j, -1});
          })};
}

/// Bradley and Terry's model of who beats whom.
Problem ranking(Index players) {
  Random random(players);
  auto games = random_edges(random, 8 * players, players, players, 3);
  const VectorXd skill = random.vector(players);
  for (auto& [i, j, sign] : games) sign = skill[i] - skill[j] + 1.5 * random.normal() > 0 ? 1 : -1;
  return {"ranking", badly_scaled | convex, VectorXd::Zero(players),
          sum_of([=](Terms& t, const In& x) {
            for (Index i = 0; i < players; ++i) t.square(0.05, x[i], By{i, 1});
            for (const auto [i, j, sign] : games) {
              const double upset = std::exp(sign * (x[j] - x[i]));
              t.add(std::log1p(upset), sign * upset / (1 + upset), By{i, -1}, By{j, 1});
            }
          })};
}

Problem factorisation(Index rows, Index columns, Index rank) {
  Random random(rows);
  const VectorXd strengths = VectorXd::LinSpaced(rank, 0.2, 2);
  const MatrixXd target =
      random.matrix(rows, rank) * strengths.asDiagonal() * random.matrix(rank, columns) +
      0.1 * random.matrix(rows, columns);
  auto loss = [=, miss = MatrixXd(rows, columns)](In x, Out g) mutable {
    const auto u = x.head(rows * rank).reshaped(rows, rank);
    const auto v = x.tail(columns * rank).reshaped(columns, rank);
    miss.noalias() = u * v.transpose();
    miss -= target;
    g = x;
    g.head(rows * rank).reshaped(rows, rank).noalias() += miss * v;
    g.tail(columns * rank).reshaped(columns, rank).noalias() += miss.transpose() * u;
    return (miss.squaredNorm() + x.squaredNorm()) / 2;
  };
  return {"factorisation", plain, 0.3 * random.vector((rows + columns) * rank), loss};
}

Problem completion(std::string name, unsigned traits, Index users, Index items, double skew) {
  constexpr Index rank = 4;
  Random random(users);
  auto ratings = random_edges(random, 40 * users, users, items, skew);
  const MatrixXd truth = random.matrix(rank, users + items);
  for (auto& [i, j, rating] : ratings) {
    j += static_cast<int>(users);
    rating = truth.col(i).dot(truth.col(j)) + 0.1 * random.normal();
  }
  return {std::move(name), traits, truth.reshaped() / 2 + 0.5 * random.vector(truth.size()),
          [=](In x, Out g) {
            double value = x.squaredNorm() / 2;
            g = x;
            for (const auto [i, j, rating] : ratings) {
              const auto u = x.segment<rank>(rank * i);
              const auto v = x.segment<rank>(rank * j);
              const double miss = u.dot(v) - rating;
              value += miss * miss / 2;
              g.segment<rank>(rank * i) += miss * v;
              g.segment<rank>(rank * j) += miss * u;
            }
            return value;
          }};
}

/// Adds h(r^2) for one pair of atoms, with `potential(r^2)` returning h and h'.
void add_pair(Terms& t, const In& x, Index i, Index j, const auto& potential) {
  const Eigen::Vector3d apart = x.segment<3>(3 * i) - x.segment<3>(3 * j);
  const auto [value, slope] = potential(apart.squaredNorm());
  t.value += value;
  t.g.segment<3>(3 * i) += 2 * slope * apart;
  t.g.segment<3>(3 * j) -= 2 * slope * apart;
}

/// The sites of a face-centred cubic lattice within `radius` spacings of one of them, shaken.
VectorXd crystal(double radius, double spacing) {
  std::vector<double> sites;
  for (int cell = 0; cell < 11 * 11 * 11; ++cell) {
    const Eigen::Vector3i at(cell % 11 - 5, cell / 11 % 11 - 5, cell / 121 - 5);
    const Eigen::Vector3d site = at.cast<double>() / std::sqrt(2);
    if (at.sum() % 2 == 0 && site.norm() < radius) {
      sites.insert(sites.end(), site.begin(), site.end());
    }
  }
  return spacing * (In(sites.data(), std::ssize(sites)) +
                    0.04 * Random(sites.size()).vector(std::ssize(sites)));
}

template <class Potential>
Problem cluster(std::string name, const VectorXd& start, Potential potential) {
  return {std::move(name), plain, start, sum_of([=](Terms& t, const In& x) {
            for (Index i = 0; i < x.size() / 3; ++i) {
              for (Index j = 0; j < i; ++j) add_pair(t, x, i, j, potential);
            }
          })};
}

/// A helix, held by stiff bonds, softer angles and soft springs between turns.
Problem polymer(Index beads) {
  MatrixXd helix(3, beads);
  for (Index i = 0; i < beads; ++i) helix.col(i) << std::cos(1.7 * i), std::sin(1.7 * i), 0.6 * i;
  const ArrayXd rest = (helix.middleCols(1, 4).colwise() - helix.col(0)).colwise().norm();
  return {"polymer", plain, helix.reshaped() + 0.1 * Random(beads).vector(3 * beads),
          sum_of([=](Terms& t, const In& x) {
            for (double stiffness = 300; const Index gap : {1, 2, 3, 4}) {
              for (Index i = gap; i < beads; ++i) {
                add_pair(t, x, i, i - gap, [&](double squared) {
                  const double r = std::sqrt(squared);
                  const double force = stiffness * (r - rest[gap - 1]);
                  return std::pair(force * (r - rest[gap - 1]) / 2, force / (2 * r));
                });
              }
              stiffness /= 4;
            }
          })};
}

const auto lennard_jones = [](double squared) {
  const double inverse = 1 / squared;
  const double sixth = inverse * inverse * inverse;
  return std::pair(4 * sixth * (sixth - 1), 12 * sixth * (1 - 2 * sixth) * inverse);
};

const auto morse = [](double squared) {
  const double r = std::sqrt(squared);
  const double e = std::exp(6 * (1 - r));
  return std::pair(e * (e - 2), 6 * e * (1 - e) / r);
};

}  // namespace

Problems structure_problems() {
  return {
      label_spreading("social graph", badly_scaled, 100'000, 4),
      factorisation(100, 80, 5),
      ranking(5000),
      cluster("Lennard-Jones, 135 atoms", crystal(2.7, 1.1), lennard_jones),
      completion("completion, skewed", badly_scaled, 500, 300, 3),
      cluster("Morse, 79 atoms", crystal(2.3, 1), morse),
      label_spreading("random graph", plain, 30'000, 1),
      polymer(40),
      completion("completion, even", plain, 300, 200, 1),
  };
}

}  // namespace race
