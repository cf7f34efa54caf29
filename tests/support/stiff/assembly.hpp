#pragma once

// Losses that are sums over elements, each of which involves a few nodes.

#include "../functions.hpp"

#include <Eigen/SparseCore>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace support::stiff {

struct Problem {
  std::string name;
  Function f;
  Vector start;
  Eigen::SparseMatrix<double> pattern;  ///< Of the Hessian, with both triangles.
};

/// One column for each node.
template <int Dim, int Count = Eigen::Dynamic>
using Nodes = Eigen::Matrix<double, Dim, Count>;

template <std::size_t Count>
using Elements = std::vector<std::array<int, Count>>;

/// All runs of Count consecutive nodes.
template <std::size_t Count>
Elements<Count> runs(Index nodes) {
  Elements<Count> result(nodes + 1 - Count);
  int first = 0;
  for (auto& element : result) std::iota(element.begin(), element.end(), first++);
  return result;
}

/// Collects the terms of a loss. Fixed nodes keep their starting values and are not variables.
template <int Dim>
class Assembly {
 public:
  explicit Assembly(Nodes<Dim> start) : Assembly(std::move(start), [](int) { return false; }) {}

  Assembly(Nodes<Dim> start, const std::function<bool(int)>& is_fixed) : start_(std::move(start)) {
    for (int node = 0; node < start_.cols(); ++node) {
      offsets_.push_back(is_fixed(node) ? -1 : std::exchange(size_, size_ + Dim));
    }
  }

  /// local(element, x, g) returns an element's energy and sets g, both of type Nodes<Dim, Count>.
  template <std::size_t Count, class Local>
  void add(Elements<Count> elements, Local local) {
    for (const auto& element : elements) {
      for (const int a : element) {
        for (const int b : element) couple(offsets_[a], offsets_[b]);
      }
    }
    terms_.emplace_back([elements = std::move(elements), local = std::move(local), start = start_,
                         offsets = offsets_](const Vector& x, Vector& gradient) {
      double sum = 0;
      Nodes<Dim, Count> at, slope;
      for (std::size_t e = 0; e < elements.size(); ++e) {
        for (std::size_t k = 0; k < Count; ++k) {
          const int node = elements[e][k];
          at.col(k) = Nodes<Dim, 1>::Map(offsets[node] < 0 ? &start(0, node) : &x[offsets[node]]);
        }
        sum += local(static_cast<Index>(e), at, slope);
        for (std::size_t k = 0; k < Count; ++k) {
          const int offset = offsets[elements[e][k]];
          if (offset >= 0) gradient.segment<Dim>(offset) += slope.col(k);
        }
      }
      return sum;
    });
  }

  /// The potential of constant forces, measured from the start: -force . (x - start).
  void add_load(const Nodes<Dim>& forces) {
    terms_.emplace_back(
        [load = free_part(forces), start = free_part(start_)](const Vector& x, Vector& gradient) {
          gradient -= load;
          return -load.dot(x - start);
        });
  }

  Problem problem(std::string name) const {
    Problem result{std::move(name), {}, free_part(start_), {size_, size_}};
    result.pattern.setFromTriplets(entries_.begin(), entries_.end());
    result.pattern.coeffs().setOnes();
    result.f = [terms = terms_](const Vector& x, Vector& gradient) {
      gradient.setZero(x.size());
      double sum = 0;
      for (const Function& term : terms) sum += term(x, gradient);
      return sum;
    };
    return result;
  }

 private:
  void couple(int a, int b) {
    if (a < 0 || b < 0) return;
    for (int i = 0; i < Dim * Dim; ++i) entries_.emplace_back(a + i / Dim, b + i % Dim, 1.0);
  }

  Vector free_part(const Nodes<Dim>& all) const {
    Vector result(size_);
    for (Index node = 0; node < all.cols(); ++node) {
      if (offsets_[node] >= 0) result.segment<Dim>(offsets_[node]) = all.col(node);
    }
    return result;
  }

  Nodes<Dim> start_;
  std::vector<int> offsets_;  // Of each node's first variable, or -1 if it is fixed.
  int size_ = 0;
  std::vector<Function> terms_;
  std::vector<Eigen::Triplet<double>> entries_;
};

/// The same problem with its variables in a random order.
inline Problem shuffled(const Problem& problem, unsigned seed) {
  const Index size = problem.start.size();
  Eigen::PermutationMatrix<Eigen::Dynamic> order(size);
  order.setIdentity();
  std::shuffle(order.indices().begin(), order.indices().end(), std::mt19937(seed));
  Problem result{problem.name + ", shuffled", {}, order * problem.start, {}};
  result.pattern = order * problem.pattern * order.transpose();
  result.f = [f = problem.f, order, y = Vector(size), slope = Vector(size)](
                 const Vector& x, Vector& gradient) mutable {
    y = order.transpose() * x;
    const double value = f(y, slope);
    gradient = order * slope;
    return value;
  };
  return result;
}

}  // namespace support::stiff
