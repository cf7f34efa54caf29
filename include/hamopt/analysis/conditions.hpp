#pragma once

#include "../driver/minimize.hpp"
#include "line.hpp"
#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace hamopt {

struct ConditionOptions {
  double damping = 1;
  int directions = 8;  ///< How many pseudorandom directions to sample, beside as many axes.
};

namespace detail {

template <Parameters Vector>
class ConditionChecker {
  using T = typename Vector::Scalar;
  using Function = std::function<T(const Vector&, Vector&)>;

 public:
  ConditionChecker(const Vector& start, int count)
      : zero_(Vector::Zero(start.rows(), start.cols())) {
    for (int j = 0; j < count; ++j) {
      Vector direction = zero_;
      for (Index i = 0; i < start.size(); ++i) {
        direction.data()[i] = pseudorandom<T>(i + j * start.size(), 0);
      }
      random_directions_.push_back(direction / length_of(direction));
    }
    directions_ = random_directions_;
    for (Index i = 0; i < minimum<Index>(count, start.size()); ++i) {
      directions_.emplace_back(zero_).data()[i] = 1;
    }
  }

  void check_kinetic(const Function& k) {
    if (!(std::abs(sample(k, zero_).value) <= epsilon<T>)) {
      note(Condition::kinetic_zero_at_rest, zero_);
    }
    for_each_ray(k, zero_, 1, [&](const Line<Vector>& ray) {
      check_convexity(ray);
      const auto [course, end] = course_of(ray);
      if (course != Course::rises) note(Condition::kinetic_radially_unbounded, ray.point(end));
    });
    // Rays miss a dent between them.
    for (const T radius : {T(0.01), T(1), T(100)}) {
      for (std::size_t j = 1; j < directions_.size(); ++j) {
        check_convexity(
            {k, radius * directions_[j - 1], radius * (directions_[j] - directions_[j - 1])},
            false);
      }
    }
    check_smoothness(k, zero_, 1, Condition::kinetic_gradient_continuous,
                     Condition::kinetic_gradient_differentiable);
  }

  void check_loss(const Function& f, const Vector& start) {
    const T size = maximum(length_of(start), T(1));
    const auto check_ray = [&](const Line<Vector>& ray) {
      const auto [course, end] = course_of(ray);
      if (course != Course::rises) note(Condition::loss_radially_unbounded, ray.point(end));
      if (course == Course::plunges) note(Condition::loss_bounded_below, ray.point(end));
    };
    for_each_ray(f, start, size, check_ray);
    check_smoothness(f, start, size, Condition::loss_gradient_continuous,
                     Condition::loss_gradient_differentiable);

    // A descent follows valleys that no ray does.
    const auto lowest = minimize(f, start, {.max_evaluations = 20'000});
    if (!lowest.converged() && length_of(lowest.x - start) > T(1e5) * size) {
      note(Condition::loss_radially_unbounded, lowest.x);
      const auto first = sample(f, start);
      const T natural_drop = std::abs(first.value) + size * length_of(first.gradient);
      if (first.value - lowest.value > 1000 * natural_drop) {
        note(Condition::loss_bounded_below, lowest.x);
      }
    }
    if (report.violates(Condition::loss_radially_unbounded)) return;
    check_smoothness(f, lowest.x, size, Condition::loss_gradient_continuous,
                     Condition::loss_gradient_differentiable);
    if (!lowest.converged()) return;
    report.near_power = median_growth(f, lowest.x, size, T(0.5));
    report.far_power = median_growth(f, lowest.x, size, 2);
  }

  void note(Condition condition, const Vector& witness) {
    if (!report.violates(condition)) report.violations.push_back({condition, witness});
  }

  ConditionReport<Vector> report;

 private:
  void for_each_ray(const Function& function, const Vector& origin, T size,
                    const auto& visit) const {
    for (const Vector& direction : directions_) {
      for (const T sign : {1, -1}) visit(Line<Vector>{function, origin, sign * size * direction});
    }
  }

  /// The slope of a strictly convex k rises along every line. Where it saturates, as a relativistic
  /// one does, it stops rising only gradually.
  void check_convexity(const Line<Vector>& line, bool strictly = true) {
    T slope = line.slope(T(0x1p-20));
    T gain_before = not_a_number<T>;
    for (T t = T(0x1.6p-20); t < T(0x1p20); t *= T(1.375)) {
      const auto here = line.at(t);
      const T next = inner(here.gradient, line.direction);
      if (!std::isfinite(next)) return;
      const T noise = 64 * epsilon<T> * inner(here.gradient.cwiseAbs(), line.direction.cwiseAbs());
      const T gain = next - std::exchange(slope, next);
      if (here.value < -epsilon<T>) note(Condition::kinetic_non_negative, line.point(t));
      if (gain < -maximum(64 * noise, epsilon<T>)) note(Condition::kinetic_convex, line.point(t));
      const T abrupt = noise / std::pow(epsilon<T>, T(0.45));
      const bool flattens = std::abs(gain) <= noise && gain_before > abrupt;
      const bool steepens = gain > abrupt && gain > std::sqrt(epsilon<T>) && gain_before == 0;
      if (strictly && (flattens || steepens)) {
        note(Condition::kinetic_strictly_convex, line.point(flattens ? t : t / T(1.5)));
      }
      gain_before = gain;
    }
    // Straight all the way from the origin.
    if (strictly && slope - line.slope(T(0x1p-20)) <= 64 * epsilon<T> * std::abs(slope)) {
      note(Condition::kinetic_strictly_convex, line.point(1));
    }
  }

  void check_smoothness(const Function& function, const Vector& centre, T size,
                        Condition continuous, Condition differentiable) {
    for (const Vector& direction : directions_) {
      for (const T width : {T(0.11), T(3.1), T(97)}) {
        const Line<Vector> line{function, centre, width * size * direction};
        const auto rough = roughest(line);
        if (rough && rough->power < T(0.05)) note(continuous, line.point(rough->where));
        if (rough && rough->power < T(1.2)) note(differentiable, line.point(rough->where));
      }
    }
  }

  double median_growth(const Function& f, const Vector& minimum, T size, T ratio) const {
    std::vector<T> powers;
    for (const Vector& direction : random_directions_) {
      const T power = growth_power(Line<Vector>{f, minimum, size * direction}, ratio);
      if (std::isfinite(power)) powers.push_back(power);
    }
    std::sort(powers.begin(), powers.end());
    return powers.empty() ? not_a_number<double> : static_cast<double>(powers[powers.size() / 2]);
  }

  Vector zero_;
  std::vector<Vector> random_directions_;
  std::vector<Vector> directions_;
};

}  // namespace detail

/// Samples f and k against the conditions under which the conformal flow exists, is unique and
/// converges, and estimates how f grows. It can find a violation, but cannot prove that there is
/// none.
template <Dense Start, Loss<PlainOf<Start>> F, Kinetic<PlainOf<Start>> K>
ConditionReport<PlainOf<Start>> check_conditions(F&& loss, K kinetic, const Start& x0,
                                                 const ConditionOptions& options = {}) {
  const PlainOf<Start>& start = x0;
  std::string_view fault = detail::fault_of(detail::adapted(kinetic, start), start);
  if (options.directions < 1) fault = "At least one direction must be sampled.";
  if (start.size() == 0 || !start.allFinite() ||
      !detail::sample(loss, start).gradient.allFinite()) {
    fault = "The start must not be empty, and it, the loss and the gradient there must be finite.";
  }
  if (!fault.empty()) return {.fault = fault, .violations = {}};

  detail::ConditionChecker checker(start, options.directions);
  checker.check_kinetic(std::ref(kinetic));
  checker.check_loss([&](const auto& x, auto& g) { return loss(x, g); }, start);
  if (!(options.damping > 0)) checker.note(Condition::damping_positive, start);
  std::stable_sort(checker.report.violations.begin(), checker.report.violations.end(),
                   [](const auto& a, const auto& b) { return a.condition < b.condition; });
  return checker.report;
}

}  // namespace hamopt
