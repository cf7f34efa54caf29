// Masses, preconditioners and Hessians as kinetic energies.
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/hard.hpp"

#include <hamopt/checkpoint.hpp>
#include <hamopt/sparse.hpp>

#include <Eigen/IterativeLinearSolvers>

#include <set>

using namespace hamopt;
using namespace support;

namespace {

using Sparse = Eigen::SparseMatrix<double>;

/// The stiffness of a string of unit length, fixed at both ends.
Sparse string_stiffness(Index size) {
  Sparse stiffness(size, size);
  stiffness.reserve(Eigen::VectorXi::Constant(size, 3));
  for (Index i = 0; i < size; ++i) {
    stiffness.insert(i, i) = 2;
    if (i > 0) stiffness.insert(i, i - 1) = stiffness.insert(i - 1, i) = -1;
  }
  return stiffness * double(size + 1);
}

/// That string under a load, on a bed that stiffens: the integral of u'^2 / 2 + 5 u^4 - 20 u.
struct LoadedString {
  explicit LoadedString(Index size)
      : stiffness(string_stiffness(size)), start(Vector::Zero(size)) {}

  double operator()(const Vector& u, Vector& g) const {
    const double h = 1 / double(u.size() + 1);
    double value = 0;
    g = h * (20 * u.array().cube() - 20);
    for (Index i = 0; i <= u.size(); ++i) {
      const double slope = ((i < u.size() ? u[i] : 0) - (i > 0 ? u[i - 1] : 0)) / h;
      value += h * slope * slope / 2;
      if (i < u.size()) g[i] += slope;
      if (i > 0) g[i - 1] -= slope;
    }
    return value + h * (5 * u.array().square().square() - 20 * u.array()).sum();
  }

  void hessian(const Vector& u, Sparse& matrix) const {
    matrix = stiffness;
    matrix.diagonal() += 60 * u.cwiseAbs2() / double(u.size() + 1);
  }

  /// The length of Newton's step.
  [[nodiscard]] double error_at(const Vector& u) const {
    Sparse matrix;
    hessian(u, matrix);
    return Eigen::SimplicialLLT<Sparse>(matrix).solve(gradient_of(*this, u)).cwiseAbs().maxCoeff();
  }

  Sparse stiffness;
  Vector start;
};

/// A user's own preconditioner, which counts its calls.
auto counted_mass(const Sparse& mass, int& calls) {
  return [&calls, kinetic = SparseMassKinetic(mass)](const Vector& p, Vector& velocity) mutable {
    ++calls;
    return kinetic(p, velocity);
  };
}

using UserKinetic = std::function<double(const Vector&, Vector&)>;

}  // namespace

TEST_CASE("over a mass of any scale, the default's evaluations do not grow with the mesh") {
  const LoadedString string(GENERATE(5, 200, 30'000));
  const double scale = GENERATE(1e-12, 1, 1e12);
  int calls = 0;
  const auto result =
      minimize(string, string.start, UserKinetic(counted_mass(scale * string.stiffness, calls)));
  CAPTURE(string.start.size(), scale, result);
  CHECK(result.converged());
  CHECK(string.error_at(result.x) < 1e-8);
  CHECK(result.evaluations < 70);
  CHECK(calls <= result.evaluations);
}

TEST_CASE("a diagonal mass that is the Hessian gives the answer in one step") {
  const Vector weights = Vector::LinSpaced(400, -20, 20).array().exp();
  QuasiNewton optimizer(Vector::Ones(400), DiagonalMassKinetic(weights));
  optimizer.step(
      [&](const Vector& x, Vector& g) { return (g = weights.cwiseProduct(x)).dot(x) / 2; });
  CHECK(optimizer.position().cwiseAbs().maxCoeff() < 1e-14);
}

TEST_CASE("a Hessian, measured or given, solves a fine mesh in few evaluations") {
  const LoadedString string(GENERATE(500, 30'000));
  const auto check = [&](const auto& kinetic, int most) {
    int calls = 0;
    const Function loss = [&](const Vector& u, Vector& g) { return ++calls, string(u, g); };
    const auto result = minimize(loss, string.start, kinetic);
    CAPTURE(string.start.size(), most, result);
    CHECK(result.converged());
    CHECK(string.error_at(result.x) < 1e-8);
    CHECK(result.evaluations == calls);
    CHECK(result.evaluations < most);
  };
  check(HessianKinetic(string.stiffness), 80);
  check(HessianKinetic(Sparse(string.stiffness.triangularView<Eigen::Upper>())), 81);
  check(HessianKinetic(string.stiffness, [&](const Vector& u, Sparse& h) { string.hessian(u, h); }),
        60);
}

TEST_CASE("a Hessian is measured even if a constant in f hides every fall of the plain run") {
  const LoadedString string(20'000);
  const auto result = minimize(scaled(string, 1, 1e13), string.start,
                               HessianKinetic(string.stiffness), {.max_evaluations = 1000});
  CAPTURE(result);
  CHECK(result.converged());
  CHECK(string.error_at(result.x) < 1e-8);
}

TEST_CASE("a large fixed size has room for its pairs over a Hessian") {
  using Fixed = Eigen::Matrix<double, 300, 1>;
  const LoadedString string(300);
  const auto loss = [&](const Fixed& u, Fixed& g) {
    g = gradient_of(string, u);
    return value_of(string, u);
  };
  const auto result = minimize(loss, Fixed(string.start), HessianKinetic(string.stiffness));
  CHECK(result.converged());
  CHECK(string.error_at(result.x) < 1e-8);
}

TEST_CASE("any solver with Eigen's interface can be named") {
  const LoadedString string(300);
  using Iterative = Eigen::ConjugateGradient<Sparse, Eigen::Lower | Eigen::Upper>;
  const auto result = minimize(Function(string), string.start,
                               HessianKinetic(string.stiffness, factor_with<Iterative>));
  CHECK(result.converged());
  CHECK(result.evaluations < 80);

  const Vector p = Vector::LinSpaced(300, -1, 2);
  Vector velocity;
  const double energy =
      SparseMassKinetic(string.stiffness, factor_with<Eigen::SimplicialLDLT<Sparse>>)(p, velocity);
  CHECK(distance(string.stiffness * velocity, p) < 1e-9);
  CHECK_THAT(energy, WithinRel(p.dot(velocity) / 2, 1e-12));
  CHECK_FALSE(
      SparseMassKinetic(Sparse(-string.stiffness), factor_with<Eigen::SimplicialLDLT<Sparse>>)
          .fault(p)
          .empty());
}

TEST_CASE("a Hessian may be indefinite or singular, have a dense row, or lack entries") {
  constexpr Index size = 400;
  // Stiff links of a free chain want to be 1 long, and start folded. The last variable is a shared
  // rest length.
  const Function chain = [](const Vector& x, Vector& g) {
    const double rest = x[size];
    double value = (rest - 1) * (rest - 1) / 2;
    g = (rest - 1) * Vector::Unit(size + 1, size);
    for (Index i = 1; i < size; ++i) {
      const double link = x[i] - x[i - 1];
      const double strain = link * link - rest;
      value += strain * strain / 4;
      g.segment(i - 1, 2) += strain * link * Eigen::Vector2d(-1, 1);
      g[size] -= strain / 2;
    }
    return value;
  };
  Sparse pattern = string_stiffness(size + 1);
  const bool is_whole = GENERATE(true, false);
  for (Index i = 0; is_whole && i < size; ++i) pattern.coeffRef(i, size) = 1;
  Vector start = Vector::LinSpaced(size + 1, 0, 0.2 * size);
  start[size] = 1;
  const auto result = minimize(chain, start, HessianKinetic(pattern));
  CAPTURE(is_whole, result);
  CHECK(result.converged());
  CHECK(result.value < 1e-15);
  if (is_whole) CHECK(result.evaluations < 300);
}

TEST_CASE("colours never meet in a row, and a dense row costs one more") {
  Random random(GENERATE(range(0U, 10U)));
  const int size = random.integer(200, 400);
  Sparse given(size, size);
  for (int k = 0; k < size; ++k) {
    const int row = random.integer(1, size - 1);
    given.coeffRef(row, random.integer(1, size - 1)) = given.coeffRef(0, k) = 1;
  }
  const Sparse pattern = detail::symmetric_pattern(given);
  const detail::Colouring colouring(pattern);
  CHECK(colouring.count() < 20);
  for (Index i = 1; i < size; ++i) {
    std::set<int> met;
    for (const int j : detail::rows_of(pattern, i)) CHECK(met.insert(colouring[j]).second);
  }
}

TEST_CASE("a Hessian that would cost more than the run is never measured") {
  constexpr Index size = 3000;
  Random random(1);
  Sparse pattern(size, size);
  pattern.reserve(Eigen::VectorXi::Constant(size, 4));
  for (Index k = 0; k < 4 * size; ++k) pattern.coeffRef(random.integer(0, size - 1), k / 4) = 0.05;
  const Function f = [&](const Vector& x, Vector& g) {
    g = x + pattern * x + pattern.transpose() * x;
    const double value = x.dot(g) / 2 - x.sum();
    g.array() -= 1;
    return value;
  };
  CHECK(minimize(f, Vector::Zero(size), HessianKinetic(pattern)).x ==
        minimize(f, Vector::Zero(size)).x);
}

TEST_CASE("under a Box, the string comes to rest on its obstacle") {
  const LoadedString string(2000);
  const Function inside = [&](const Vector& u, Vector& g) {
    REQUIRE(u.maxCoeff() <= 0.8);
    return string(u, g);
  };
  const auto result =
      minimize(inside, string.start, HessianKinetic(string.stiffness), Box{-1, 0.8});
  const auto plain = minimize(inside, string.start, Box{-1, 0.8});
  CAPTURE(result, plain);
  CHECK(result.converged());
  CHECK(result.x.maxCoeff() == 0.8);
  CHECK(distance(result.x, plain.x) < 1e-6);
  CHECK(result.evaluations < plain.evaluations);
}

TEST_CASE("a run with a Hessian goes on with the same bits from a checkpoint or a copy") {
  const LoadedString string(300);
  const Function f = string;
  const Folder folder;
  const QuasiNewton fresh(string.start, HessianKinetic(string.stiffness));
  auto unbroken = fresh;
  auto broken = fresh;
  while (unbroken.status() == Status::running) {
    if (unbroken.evaluations() % 2 == 0) broken.ask();
    save(broken, folder.file);
    broken = fresh;
    load(broken, folder.file);
    auto copy = unbroken;
    copy.evaluate(f);
    REQUIRE(unbroken.evaluate(f) == broken.evaluate(f));
    REQUIRE(unbroken.position() == broken.position());
    REQUIRE(unbroken.position() == copy.position());
  }
  CHECK(unbroken.status() == Status::converged);
  Sparse wider = string.stiffness;
  wider.coeffRef(0, 9) = 1;
  QuasiNewton other(string.start, HessianKinetic(wider));
  CHECK_THROWS_WITH(load(other, folder.file), ContainsSubstring("Hessian"));
}

TEST_CASE("a run goes on after its preconditioner has thrown") {
  const LoadedString string(50);
  const int failing_call = GENERATE(1, 2, 5);
  int calls = 0;
  QuasiNewton optimizer(string.start, UserKinetic([&, mass = counted_mass(string.stiffness, calls)](
                                                      const Vector& p, Vector& velocity) mutable {
                          const double energy = mass(p, velocity);
                          if (calls == failing_call) throw std::runtime_error("no solve");
                          return energy;
                        }));
  CHECK_THROWS_WITH(minimize(Function(string), optimizer), "no solve");
  const auto result = minimize(Function(string), optimizer);
  CHECK(result.converged());
  CHECK(string.error_at(result.x) < 1e-8);
}

TEST_CASE("bad masses, patterns and Hessians are refused by name") {
  const LoadedString string(300);
  const auto message = [&](const auto& kinetic) {
    const auto result = minimize(Function(string), string.start, kinetic);
    CHECK(result.status == Status::invalid_input);
    CHECK(result.x.allFinite());
    return result.message();
  };
  const auto edited = [&](Index i, Index j, double entry) {
    Sparse mass = string.stiffness;
    mass.coeffRef(i, j) = entry;
    return SparseMassKinetic(mass);
  };
  CHECK_THAT(message(edited(3, 4, 1)), ContainsSubstring("not symmetric"));
  CHECK_THAT(message(edited(3, 3, -1)), ContainsSubstring("not positive definite"));
  CHECK_THAT(message(edited(3, 3, support::nan)), ContainsSubstring("NaN"));
  CHECK_THAT(message(SparseMassKinetic(string_stiffness(7))),
             ContainsSubstring("one row for each"));
  CHECK_THAT(message(SparseMassKinetic(Sparse(300, 2))), ContainsSubstring("square"));
  CHECK_THAT(message(HessianKinetic(Sparse(300, 2))), ContainsSubstring("square"));
  using Fill = void (*)(const Vector&, Sparse&);
  const Fill with_nan = [](const Vector&, Sparse& h) { h.coeffRef(5, 5) = support::nan; };
  const Fill resized = [](const Vector&, Sparse& h) { h.resize(2, 2); };
  CHECK_THAT(message(HessianKinetic(string.stiffness, with_nan)), ContainsSubstring("NaN"));
  CHECK_THAT(message(HessianKinetic(string.stiffness, resized)), ContainsSubstring("size"));
  const UserKinetic backwards = [](const Vector& p, Vector& v) { return (v = -p).dot(p) / 2; };
  CHECK_THAT(message(backwards), ContainsSubstring("positive definite"));
}

TEST_CASE("under a sparse mass, Hamiltonian descent loses energy at the rate of its damping") {
  const LoadedString string(GENERATE(20, 2000));
  constexpr double step = 1e-3;
  constexpr double damping = 0.7;
  HamiltonianDescent optimizer(string.start, {step, damping, Integrator::leapfrog},
                               SparseMassKinetic(string.stiffness));
  double lost = 0;
  for (int k = 0; k < 400; ++k) {
    optimizer.step(Function(std::cref(string)));
    lost += 2 * damping * step * (optimizer.energy() - optimizer.value());
  }
  // The energy starts at zero.
  CHECK_THAT(optimizer.energy(), WithinRel(-lost, 0.01));
}

TEST_CASE("masses and Hessians drive the other methods, in steps that do not grow with the mesh") {
  const LoadedString string(GENERATE(50, 5000));
  const auto check = [&](auto optimizer, int most) {
    const auto result = minimize(Function(string), optimizer);
    CAPTURE(string.start.size(), most, result);
    CHECK(result.converged());
    CHECK(string.error_at(result.x) < 1e-8);
    CHECK(result.steps < most);
    CHECK(result.evaluations < 3 * most);
  };
  const SparseMassKinetic mass(string.stiffness);
  check(HamiltonianDescent(string.start, {.step = 0.4, .damping = 3}, mass), 160);
  check(HamiltonianDescent(string.start, {}, mass), 150);
  check(DualDescent(string.start, {}, mass), 100);
  check(HamiltonianDescent(string.start, {},
                           InMassNorm{RelativisticKinetic{}, HessianKinetic(string.stiffness)}),
        200);
  check(DualDescent(string.start, {.step = 0.2}, HessianKinetic(string.stiffness)), 201);
}

TEST_CASE("a radial energy in the norm of a mass has the gradient of its value") {
  InMassNorm kinetic{PowerKinetic{1.5, 3}, SparseMassKinetic(string_stiffness(6))};
  const Vector p = Vector::LinSpaced(6, -4, 9);
  const double r = std::sqrt(p.dot(Matrix(string_stiffness(6)).llt().solve(p)));
  Vector velocity(6);
  CHECK_THAT(kinetic(p, velocity), WithinRel(kinetic.radial.radial_energy(r), 1e-12));
  CHECK(check_gradient(kinetic, p).passed());
}

TEST_CASE("self-tuning calls a user's energy once an evaluation") {
  const LoadedString string(50);
  int calls = 0;
  HamiltonianDescent optimizer(string.start, {},
                               UserKinetic(counted_mass(string.stiffness, calls)));
  optimizer.step(Function(string));
  calls = 0;
  const auto before = optimizer.evaluations();
  for (int k = 0; k < 15; ++k) optimizer.step(Function(string));
  CHECK(calls == optimizer.evaluations() - before);
}
