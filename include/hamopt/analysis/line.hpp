#pragma once

#include "../core/sample.hpp"
#include "../execution/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

namespace hamopt::detail {

/// A function along origin + t direction, and what samples of it can show.
template <Parameters Vector>
struct Line {
  using T = typename Vector::Scalar;

  [[nodiscard]] Vector point(T t) const { return origin + t * direction; }
  [[nodiscard]] Sample<Vector> at(T t) const { return sample(function, point(t)); }
  [[nodiscard]] T slope(T t) const { return inner(at(t).gradient, direction); }

  std::function<T(const Vector&, Vector&)> function;
  Vector origin;
  Vector direction;
};

template <class T>
struct Roughness {
  T where;
  T power;  ///< The gradient's second difference shrinks like the width to this power.
};

/// Closes in on the place in [-1, 1] where the gradient bends most. The power found there is 2 for
/// a smooth gradient, 1 at a jump in the curvature, and 0 at a jump in the gradient.
template <Parameters Vector, class T = typename Vector::Scalar>
std::optional<Roughness<T>> roughest(const Line<Vector>& line) {
  constexpr int window = 8;
  const auto gradient = [&](T t) { return line.at(t).gradient; };
  // A fourth difference picks the roughest cell, since a smooth bend could outweigh it in a second.
  constexpr int cells = 32;
  std::vector<Vector> grid;
  T floor = 0;
  T centre = 0;
  T sharpest = 0;
  for (int j = -cells; j <= cells; ++j) {
    grid.push_back(gradient(T(j) / cells));
    floor = maximum(floor, std::pow(epsilon<T>, T(0.65)) * length_of(grid.back()));
    if (grid.size() < 5) continue;
    const auto g = grid.end() - 3;
    const T here = length_of(g[-2] - 4 * g[-1] + 6 * g[0] - 4 * g[1] + g[2]);
    if (here > sharpest) sharpest = here, centre = T(j - 2) / cells;
  }
  std::vector<T> bends;
  T half = T(2) / cells;
  while (bends.size() < 60) {
    half /= 2;
    std::vector<Vector> g;
    for (int j = -2; j <= 2; ++j) g.push_back(gradient(centre + j * half));
    T bend = -1;
    int worst = 0;
    for (int j = 1; j <= 3; ++j) {
      const T here = length_of(g[j - 1] - 2 * g[j] + g[j + 1]);
      if (!std::isfinite(here)) return {};
      if (here > bend) bend = here, worst = j;
    }
    centre += (worst - 2) * half;
    // Rounding the points bends the gradient too, by this share of its change.
    const T blur = 16 * epsilon<T> *
                   (length_of(line.origin) / length_of(line.direction) + std::abs(centre)) / half;
    if (bend <= floor + blur * length_of(g[4] - g[0])) break;
    bends.push_back(bend);
  }
  if (std::ssize(bends) <= window + 1) return {};
  return Roughness<T>{centre, std::log2(bends.end()[-1 - window] / bends.back()) / window};
}

enum class Course { rises, levels_off, plunges };

/// How the function behaves as t doubles up to 2^50, and the last t at which it was seen.
template <Parameters Vector, class T = typename Vector::Scalar>
std::pair<Course, T> course_of(const Line<Vector>& line) {
  T value = line.at(0).value;
  T rise = 0;
  T rise_before = 0;
  T steepest = 0;
  T t = T(0x1p-10);
  for (; t <= T(0x1p50); t *= 2) {
    const T next = line.at(t).value;
    // A wall, or the edge of the domain, holds the particle in.
    if (!std::isfinite(next)) {
      const bool falling =
          next < 0 || (std::isnan(next) && t > 1000 && rise < 0 && rise < rise_before);
      return {falling ? Course::plunges : Course::rises, t / 2};
    }
    rise_before = std::exchange(rise, next - value);
    steepest = maximum(steepest, rise);
    value = next;
  }
  if (rise < -rounding_of(value) && rise <= T(0.99) * rise_before) return {Course::plunges, t / 2};
  return {rise <= steepest / 1000 ? Course::levels_off : Course::rises, t / 2};
}

/// The power with which the function grows from the origin, at the most extreme of the radii
/// ratio^j for which the estimate is steady; NaN if it never is.
template <Parameters Vector, class T = typename Vector::Scalar>
T growth_power(const Line<Vector>& line, T ratio) {
  // The difference of the two slopes is blind to a small error in the origin.
  const auto spread = [&](T t) { return line.slope(t) - line.slope(-t); };
  const T floor = 1000 * length_of(line.at(0).gradient) * length_of(line.direction);
  T steady = not_a_number<T>;
  T before = not_a_number<T>;
  int agreements = 0;
  T t = 1;
  for (int j = 0; j < std::numeric_limits<T>::digits / 2; ++j, t *= ratio) {
    const T power = 1 + std::log(spread(t * ratio) / spread(t)) / std::log(ratio);
    agreements = std::abs(power - before) < T(0.005) * power ? agreements + 1 : 0;
    // Closer in than the origin is to the true minimum, any smooth f looks quadratic.
    if (agreements >= 2 && spread(t) > floor) steady = power;
    before = power;
  }
  return steady;
}

}  // namespace hamopt::detail
