#include "support/catch.hpp"
#include "support/puzzles.hpp"

using namespace hamopt;
using namespace support;

/// Fails the test on any call outside the box.
Function fenced_in(const Function& f, const Vector& lower, const Vector& upper) {
  return [=](const Vector& x, Vector& g) {
    if (!(x.array() >= lower.array() && x.array() <= upper.array()).all()) {
      FAIL("Outside the box: " << x.transpose());
    }
    return f(x, g);
  };
}

auto values_of(const Function& f) {
  return [=](const Vector& x) { return value_of(f, x); };
}

TEST_CASE("a linear loss ends in the corner of its box, and an unused variable stays") {
  const Function f = [](const Vector& x, Vector& g) { return (g = vec({2, -3, 0})).dot(x); };
  const auto result =
      minimize(fenced_in(f, vec({-1, -1, -1}), vec({2, 2, 2})), vec({-1, 0.5, 0.25}), Box{-1, 2});
  CHECK(result.converged());
  CHECK(result.x == vec({-1, 2, 0.25}));
}

TEST_CASE("a start outside the box is clamped, even onto a bound where the loss is not finite") {
  const Function entropy =
      each([](double x) { return std::pair(x * std::log(x), std::log(x) + 1); });
  const Vector lower = GENERATE(vec({0.5, 0.1}), vec({0, 0}));
  const Function f = fenced_in(entropy, lower, vec({2, 2}));
  for (const auto& result : {minimize(f, vec({-1, 9}), Box{lower, 2}),
                             minimize(values_of(f), vec({-1, 9}), Box{lower, 2})}) {
    CHECK(result.converged());
    CHECK(distance(result.x, lower.cwiseMax(std::exp(-1))) < 1e-7);
  }
}

TEST_CASE("equal bounds and a mask hold a variable exactly, with and without a gradient") {
  const Function f = quadratic(2 * Matrix{{1, -1, 0}, {-1, 2, -1}, {0, -1, 2}}, Vector::Zero(3));
  const Box box{vec({6, -inf, -inf}), vec({6, inf, inf})};
  const Vector start = vec({6, 0, 0});
  const Function guarded = fenced_in(f, box.lower, box.upper);
  for (const auto& result :
       {minimize(guarded, start, box), minimize(values_of(guarded), start, box),
        minimize(guarded, start, Box{-inf, inf, Eigen::Array<bool, 3, 1>(true, false, false)})}) {
    CHECK(result.converged());
    CHECK(result.x[0] == 6);
    CHECK(distance(result.x, vec({6, 4, 2})) < 1e-7);
  }
}

TEST_CASE("bad bounds and penalties are refused by name") {
  const Vector start = vec({0, 0});
  CHECK_THAT(minimize(bowl, start, Box{vec({0, 3}), 2}).message(), ContainsSubstring("entry 1"));
  CHECK_THAT(minimize(bowl, start, Box{vec({0, 0, 0}), 2}).message(), ContainsSubstring("shape"));
  CHECK_THAT(minimize(bowl, start, ElasticNet{.l1 = -1}).message(), ContainsSubstring("l1"));
  CHECK_THAT(minimize(bowl, start, Ball{0}).message(), ContainsSubstring("radius"));
}

TEST_CASE("no call leaves the box, and bounded answers meet the optimality conditions") {
  const unsigned seed = GENERATE(range(100U, 112U));
  auto problems = convex_functions(seed);
  problems.push_back({"chain", chain(exponential_wall, some_centre(300)), Vector::Zero(300), 2, 2});
  for (const Convex& problem : problems) {
    Random random(seed);
    Vector lower = random.vector(problem.start.size()).array() - 0.5;
    Vector upper = lower + random.vector(lower.size()).cwiseMax(-0.1).cwiseAbs2() * 2;
    lower[0] = -inf;
    const Box box{lower, upper};
    const Function f = fenced_in(problem.f, lower, upper);
    const auto check = [&](const char* method, const Result<Vector>& result) {
      CAPTURE(seed, problem.name, method, result);
      CHECK(result.converged());
      CHECK(result.value == value_of(f, result.x));
      CHECK(distance((result.x - gradient_of(f, result.x)).cwiseMax(lower).cwiseMin(upper),
                     result.x) < 2e-5);
    };
    check("default", minimize(f, problem.start, box));
    if (lower.size() > 20) continue;
    check("differences", minimize(values_of(f), problem.start, box));
    check("Hamiltonian",
          minimize(f, HamiltonianDescent(problem.start, {}, box, RelativisticKinetic{})));
    if (problem.near == 2) {
      check("heavy ball", minimize(f, HeavyBall(problem.start, {0.8, 0.2}, box)));
    }
  }
}

TEST_CASE("the elastic net meets its optimality conditions, with exact zeros") {
  Random random(GENERATE(120, 121, 122));
  const Index size = GENERATE(12, 280);
  const Function f = size < 20 ? quadratic(random.hessian(size, 30), random.vector(size))
                               : chain(hyperbola, random.vector(size) / 4);
  const ElasticNet net{.l1 = size < 20 ? 0.1 : 0.5, .l2 = GENERATE(0.0, 0.2), .unpenalised = 1};
  const auto shrink = [&](Vector& x, double t) {
    auto head = x.head(size - 1).array();
    head = head.sign() * (head.abs() - t * net.l1).max(0) / (1 + t * net.l2);
  };
  const auto penalty = [&](const Vector& x) {
    return net.l1 * x.head(size - 1).lpNorm<1>() + net.l2 * x.head(size - 1).squaredNorm() / 2;
  };
  const Vector start = random.vector(size);
  for (const auto& result : {minimize(f, start, net), minimize(f, HeavyBall(start, {}, net)),
                             minimize(f, start, Proximal{shrink, penalty})}) {
    CAPTURE(size, result);
    CHECK(result.converged());
    CHECK_THAT(result.value, WithinRel(value_of(f, result.x) + penalty(result.x), 1e-13));
    Vector fixed_point = result.x - gradient_of(f, result.x);
    shrink(fixed_point, 1);
    CHECK(distance(fixed_point, result.x) < 1e-5);
    CHECK((result.x.array() == 0).count() == (fixed_point.array() == 0).count());
    CHECK((result.x.array() == 0).any());
  }
}

TEST_CASE("on the simplex and the ball, answers are fixed points of the projected step") {
  Random random(GENERATE(130, 131, 132, 133));
  const Index size = random.integer(3, 30);
  const Function f = quadratic(random.hessian(size, 30), 2 * random.vector(size));
  const Vector start = random.vector(size);
  const auto check = [&](const auto& set, const auto& is_inside) {
    const Function guarded = [&](const Vector& x, Vector& g) {
      if (!is_inside(x)) FAIL("Outside the set.");
      return f(x, g);
    };
    for (const auto& result :
         {minimize(guarded, start, set), minimize(guarded, HeavyBall(start, {0.9, 0.4}, set))}) {
      CAPTURE(result, typeid(set).name());
      CHECK(result.converged());
      Vector projected = result.x - gradient_of(f, result.x);
      set(projected, 1.0);
      CHECK(distance(projected, result.x) < 1e-8);
    }
  };
  check(Simplex{2},
        [](const Vector& x) { return x.minCoeff() >= 0 && std::abs(x.sum() - 2) < 1e-12; });
  check(Ball{0.5}, [](const Vector& x) { return x.norm() < 0.5 + 1e-14; });
  Vector x = vec({0.9, -1, 0.5});
  Simplex{}(x, 1.0);
  CHECK(distance(x, vec({0.7, 0, 0.3})) < 1e-15);
}

TEST_CASE("two atoms under a huge first force settle, and a cap holds every move") {
  using Atoms = Eigen::Matrix3Xd;
  Atoms start = Atoms::Zero(3, 2);
  start.col(1).setConstant(0.7 / std::sqrt(3));
  const auto pair = [](const Atoms& x, Atoms& g) {
    const Eigen::Vector3d apart = x.col(1) - x.col(0);
    const double sixth = std::pow(apart.squaredNorm(), -3);
    g.col(1) = 24 * sixth * (1 - 2 * sixth) / apart.squaredNorm() * apart;
    g.col(0) = -g.col(1);
    return 4 * sixth * (sixth - 1);
  };
  const auto check = [&](auto optimizer, double cap, const Stop& stop) {
    const auto watched = [&](const Atoms& x, Atoms& g) {
      if ((x - optimizer.position()).colwise().norm().maxCoeff() > cap) {
        FAIL("A move is over the cap.");
      }
      return pair(x, g);
    };
    const auto result = minimize(watched, optimizer, stop);
    CAPTURE(typeid(optimizer).name(), result);
    CHECK(result.converged());
    CHECK_THAT(result.value, WithinAbs(-1, 1e-12));
    CHECK_THAT((result.x.col(1) - result.x.col(0)).norm(), WithinAbs(1.122462048, 1e-8));
    if (cap < 1) CHECK(result.x(0, 1) > result.x(0, 0));
  };
  check(QuasiNewton(start), inf, {});
  check(QuasiNewton(start, MaxMove{0.1}), 0.1, {});
  check(Fire(start, {}, MaxMove{0.1}), 0.1, {});
  check(Fire(start, {.step = 0.01}, MaxMove{0.1}), 0.1, {.max_force = 1e-7});
}

TEST_CASE("FIRE follows its published rule") {
  Fire optimizer(vec({0, 0}), {.step = 0.05});
  Vector x = vec({0, 0});
  Vector v = x;
  double dt = 0.05;
  double alpha = 0.25;
  for (int n = 1, downhill = 0; n <= 80; ++n) {
    const Vector force = -gradient_of(bowl, x);
    const double speed = v.norm();
    if (speed > 0 && force.dot(v) <= 0) {
      downhill = 0;
      if (n > 20) alpha = 0.25, dt /= 2;
      x -= dt * v / 2;
      v.setZero();
    } else {
      const double mix = speed > 0 ? alpha : 0;
      if (speed > 0 && ++downhill > 20) dt = std::min(1.1 * dt, 0.5), alpha *= 0.99;
      v = (1 - mix) * (v + dt * force) + mix * speed * force.normalized();
      x += dt * v;
    }
    optimizer.step(bowl);
    REQUIRE(distance(optimizer.position(), x) < 1e-11);
  }
}

TEST_CASE("differences solve problems of any scale, unit and origin, and allow for noise") {
  Puzzles all = domain_puzzles();
  for (const Puzzle& p : {plain_bowl(), banana(), decay()}) {
    all.insert(all.end(), {p, with_loss(p, 1e-20), with_loss(p, 1e100, 1e103), in_units(p, 1e-30),
                           shifted(p, 1e6), in_units(p, spread(p.start.size(), 6))});
  }
  all.push_back(puzzle_in_value("noisy", noisy(bowl, 1e-7, 0), vec({0, 0}), bowl, 1e-7));
  all.push_back(
      puzzle_in_value("float", decay_fit<float>, vec({1, 1, 1}), decay_fit<double>, 1e-7));
  for (const Puzzle& p : all) {
    if (p.start.size() > 10) continue;
    int calls = 0;
    const auto result =
        minimize([&](const Vector& x) { return ++calls, value_of(p.f, x); }, p.start);
    CAPTURE(p.name, result);
    CHECK(result.converged());
    CHECK(p.is_right(result.x));
    CHECK(result.evaluations == calls);
  }
  CHECK(minimize(values_of(rosenbrock), vec({-1.2, 1}), {.max_evaluations = 23}).evaluations == 23);
}
