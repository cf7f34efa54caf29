#pragma once

// One run of every optimizer and extra, for the tests of checkpoints. The files in tests/fixtures
// are these runs as each release saved them, so a run may be added, but not changed. Only the
// interface that all releases share is used.

#include "functions.hpp"

#include <hamopt/checkpoint.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace support {

/// What can be seen of a run from outside.
struct Progress {
  Vector position;
  double value;
  double energy;
  std::int64_t steps;
  std::int64_t evaluations;
  hamopt::Status status;
  bool mid_step;
};

/// Any optimizer, with its loss.
class Run {
 public:
  virtual ~Run() = default;
  virtual void ask() = 0;
  virtual hamopt::Status evaluate() = 0;
  virtual void save(const std::filesystem::path& file) const = 0;
  virtual void load(const std::filesystem::path& file) = 0;
  [[nodiscard]] virtual Progress progress() const = 0;

  /// Goes on until it has made this many steps in all, or has stopped.
  void run_to(std::int64_t steps) {
    while ((progress().steps < steps || progress().mid_step) &&
           evaluate() == hamopt::Status::running) {
    }
  }
};

template <class Optimizer, class F>
class RunOf : public Run {
 public:
  RunOf(const Optimizer& optimizer, const F& loss) : optimizer_(optimizer), loss_(loss) {}

  void ask() override { optimizer_.ask(); }
  hamopt::Status evaluate() override { return optimizer_.evaluate(loss_); }
  void save(const std::filesystem::path& file) const override { hamopt::save(optimizer_, file); }
  void load(const std::filesystem::path& file) override { hamopt::load(optimizer_, file); }
  [[nodiscard]] Progress progress() const override {
    return {optimizer_.position().template cast<double>().reshaped(),
            static_cast<double>(optimizer_.value()),
            static_cast<double>(optimizer_.energy()),
            optimizer_.steps(),
            optimizer_.evaluations(),
            optimizer_.status(),
            optimizer_.mid_step()};
  }

 private:
  Optimizer optimizer_;
  F loss_;
};

struct SavedRun {
  std::string name;
  std::function<std::unique_ptr<Run>()> make;
  /// How closely another build should follow its next steps, as a share of their length.
  double tolerance;
};

/// A user's method, as the manual describes: gradient descent with a step for each variable.
struct SignedSteps {
  using Space = hamopt::Workspace<Vector>;
  double growth;
  Vector steps;

  [[nodiscard]] static std::string_view fault(const Space& /*space*/) { return {}; }
  [[nodiscard]] static bool tunes_itself() { return true; }
  [[nodiscard]] double step_size() const { return steps[0]; }
  void begin(Space& /*space*/) {}
  bool propose(Space& space) const {
    space.scratch = space.gradient;
    space.trial = space.position - steps.cwiseProduct(space.gradient);
    return true;
  }
  hamopt::Verdict judge(Space& space) {
    const auto same_sign = space.scratch.array() * space.trial_gradient.array() > 0;
    steps = same_sign.select(growth * steps, steps / 2);
    return space.inspect_trial() ? hamopt::Verdict::accepted : hamopt::Verdict::diverged;
  }
  void serialize(auto& archive) {
    archive.expect(std::string_view("SignedSteps"), growth);
    archive(steps);
  }
};

/// A chain of stiffening springs whose strengths span the given ratio, for any type of x.
inline auto springs(double ratio) {
  return [ratio](const auto& x, auto& g) {
    using T = typename std::remove_cvref_t<decltype(x)>::Scalar;
    T value = 0;
    g.setZero();
    for (Index i = 0; i < x.size(); ++i) {
      const T strength = T(std::pow(ratio, static_cast<double>(i * 7 % 11) / 10 - 1));
      const T stretch = x(i) - (i > 0 ? x(i - 1) / 2 : 0) - T(0.5);
      const T force = strength * stretch * (1 + stretch * stretch);
      value += strength * stretch * stretch * (2 + stretch * stretch) / 4;
      g(i) += force;
      if (i > 0) g(i - 1) -= force / 2;
    }
    return value;
  };
}

inline std::vector<SavedRun> saved_runs() {
  using namespace hamopt;
  std::vector<SavedRun> runs;
  const auto add = [&]<class O, class F>(const char* name, const O& optimizer, const F& loss,
                                         double tolerance = 1e-10) {
    runs.push_back(
        {name, [=] { return std::make_unique<RunOf<O, F>>(optimizer, loss); }, tolerance});
  };
  const Vector start = vec({-1.2, 1, 0.5, 2, -0.3});
  const auto loss = springs(10);
  const auto stiff = springs(1e6);
  const auto values = [=](const Vector& x) { return value_of(loss, x); };
  const auto batched = [](const Vector& x, std::span<const Index> batch, Vector& g) {
    return (g = x.array() - static_cast<double>(batch[0])).squaredNorm() / 2;
  };

  add("quasi-newton", QuasiNewton(start), stiff, 1e-6);
  add("quasi-newton-valley", QuasiNewton(vec({-1.2, 1})), &rosenbrock, 1e-6);
  add("quasi-newton-long", QuasiNewton(Vector::LinSpaced(257, -1, 2)), stiff, 1e-4);
  add("quasi-newton-fixed", QuasiNewton(Eigen::Vector3f(-3, 4, 2)), springs(1e3), 1e-2);
  add("quasi-newton-box", QuasiNewton(start, Box{-2, 0.8}), springs(1e3), 1e-6);
  add("quasi-newton-values", QuasiNewton(start), values, 1e-4);
  add("descent", GradientDescent(start, {0.05}), loss);
  add("descent-values", GradientDescent(start, {0.05}), values, 1e-6);
  add("descent-tuned", GradientDescent(start), loss);
  // It is saved so near its end that a displacement leaves 1e-8 in x, which f cannot show.
  add("descent-simplex", GradientDescent(start, {}, Simplex{2}), loss, 1e-4);
  add("descent-lasso", GradientDescent(start, {0.05}, ElasticNet{.l1 = 0.1}, MaxMove{0.05}), loss);
  add("dual", DualDescent(start, {0.1}, RelativisticKinetic{}), loss);
  add("heavy-ball", HeavyBall(start, {0.1, 2}), loss);
  add("heavy-ball-tuned", HeavyBall(start), loss);
  add("heavy-ball-ball", HeavyBall(start, {0.2, 2}, Ball{1}, Clip{0.3}), loss);
  add("heavy-ball-extended", HeavyBall(start.cast<long double>(), {0.1, 2}), loss);
  add("nesterov", Nesterov(start, {.step = 0.2}), loss);
  add("nesterov-tuned", Nesterov(start), loss);
  add("relativistic", RelativisticDescent(start, {0.1, 2}), loss);
  add("relativistic-tuned", RelativisticDescent(start), loss);
  add("fire", Fire(start, {0.1}), loss);
  add("fire-tuned", Fire(start), loss);
  add("adam",
      Adam(start, {0.1}, Minibatches{.count = 50, .size = 7, .seed = 3}, StepSchedule{cosine(500)}),
      batched);
  add("learned-mass", HamiltonianDescent(start, {}, LearnedDiagonalKinetic{}), stiff, 1e-8);
  const auto add_integrator = [&](const char* name, Integrator integrator) {
    add(name, HamiltonianDescent(start, {0.2, 1, integrator}, RelativisticKinetic{}), loss);
  };
  add_integrator("first-explicit", Integrator::first_explicit);
  add_integrator("second-explicit", Integrator::second_explicit);
  add_integrator("implicit", Integrator::implicit);
  add_integrator("leapfrog", Integrator::leapfrog);
  const auto make_rule = [](const auto& /*space*/) {
    return SignedSteps{1.2, Vector::Constant(5, 0.01)};
  };
  add("own-rule", Optimizer<SignedSteps>(start, make_rule), loss);
  return runs;
}

}  // namespace support
