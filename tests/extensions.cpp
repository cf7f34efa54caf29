// Parts written against the library's concepts, and not by it.
#include "support/catch.hpp"
#include "support/runs.hpp"

using namespace hamopt;
using namespace support;

/// Huber's function, written for plain numbers alone.
struct HuberKinetic {
  [[nodiscard]] static double entry_energy(double p) {
    return std::abs(p) < 1 ? p * p / 2 : std::abs(p) - 0.5;
  }
  template <class T>
  [[nodiscard]] T entry_velocity(T p) const {
    return std::abs(p) < 1 ? p : std::copysign(T(1), p);
  }
};

TEST_CASE("a separable energy needs no SIMD to be fused") {
  const Function plain = [](const Vector& p, Vector& velocity) {
    velocity = p.cwiseMax(-1).cwiseMin(1);
    return p.unaryExpr(&HuberKinetic::entry_energy).sum();
  };
  const Vector start = 5 * Random(2).vector(GENERATE(1, 7, 70));
  const auto fused = after_steps(HamiltonianDescent(start, {0.3}, HuberKinetic{}), power_sum(2), 9);
  const auto called = after_steps(HamiltonianDescent(start, {0.3}, plain), power_sum(2), 9);
  CHECK(distance(fused.position(), called.position()) < 1e-14);
  CHECK_THAT(fused.energy(), WithinRel(called.energy(), 1e-14));
}

/// A fixed inverse Hessian.
struct FixedMetric {
  using Space = Workspace<Vector>;

  explicit FixedMetric(const Space& /*space*/) {}
  static void begin(Space& /*space*/) {}
  void restart(Space& space) { aim_from(space.gradient); }
  void resume(Space& space) { restart(space); }
  static bool has_learned() { return false; }
  [[nodiscard]] double slope() const { return first_slope; }
  static double in_slope_units(double change) { return change; }
  bool form_trial(Space& space, double t) const {
    return (space.trial = space.position + t * direction).allFinite();
  }
  static bool follow_chord(Space& /*space*/, double /*t*/) { return false; }
  double trial_slope(Space& space) const {
    return space.inspect_trial() ? space.trial_gradient.dot(direction) : support::nan;
  }
  bool update(Space& space, double /*t*/) {
    aim_from(space.trial_gradient);
    return true;
  }

  void aim_from(const Vector& g) {
    direction = -g.cwiseQuotient(vec({2, 20}));
    first_slope = g.dot(direction);
  }
  Vector direction;
  double first_slope = 0;
};

TEST_CASE("the line search takes any metric: under the Hessian, one step solves a quadratic") {
  using Rule = detail::QuasiNewtonRule<Workspace<Vector>, FixedMetric>;
  Optimizer<Rule> optimizer(vec({0, 0}), [](const auto& space) { return Rule(space); });
  optimizer.step(bowl);
  CHECK(distance(optimizer.position(), vec({3, -1})) < 1e-15);
  CHECK(minimize(bowl, optimizer).converged());
}
