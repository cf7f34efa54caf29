// Every optimizer, and checkpoints, through the documented interface. It needs no test framework
// and no library to link, so scripts/test-platforms can build it for other platforms.

#ifdef _WIN32
// Windows programs include <windows.h> first, and its macros must not break hamopt. MinGW's
// libstdc++ removes two of them, so the other libraries come first and the macros are put back.
#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#endif
#include <Eigen/Dense>
#include <boost/crc.hpp>
#include <cereal/archives/portable_binary.hpp>

#include <windows.h>

// NOLINTBEGIN(readability-identifier-naming)
#undef min
#undef max
#undef small
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
// NOLINTEND(readability-identifier-naming)
#endif

#include <hamopt/checkpoint.hpp>
#include <hamopt/hamopt.hpp>
#include <hamopt/observers.hpp>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <utility>

#if defined(_WIN32) && !(defined(min) && defined(max) && defined(near) && defined(far))
#error "A header has removed the macros of <windows.h>."
#endif

namespace {

namespace fs = std::filesystem;
using Eigen::Index;
using Eigen::VectorXd;
using hamopt::Integrator;

/// Odd sizes, so that SIMD loops have a tail, on either side of QuasiNewton's change of method.
constexpr Index few = 7;
constexpr Index many = 301;

int checks = 0;
int failures = 0;

void check(bool passed, const std::string& claim) {
  ++checks;
  if (passed) return;
  ++failures;
  std::cout << "FAILED: " << claim << std::endl;
}

double centre(Index i) { return 1 + static_cast<double>(i % 5) / 4; }

/// Convex, not quadratic and not separable. Its least value is 0, at x[i] = centre(i).
struct Chain {
  template <class Vector, class Scalar = typename Vector::Scalar>
  Scalar operator()(const Vector& x, Vector& gradient) const {
    Scalar sum = 0;
    Scalar before = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const Scalar d = x[i] - static_cast<Scalar>(centre(i));
      const Scalar gap = d - before;
      sum += d * d / 2 + d * d * d * d / 8 + gap * gap / 4;
      gradient[i] = d + d * d * d / 2 + gap / 2;
      if (i > 0) gradient[i - 1] -= gap / 2;
      before = d;
    }
    return sum;
  }
};

/// |x - centre|^2 / 2, whose minimum in a set is the projection of the centre.
double bowl(const VectorXd& x, VectorXd& gradient) {
  for (Index i = 0; i < x.size(); ++i) gradient[i] = x[i] - centre(i);
  return gradient.squaredNorm() / 2;
}

VectorXd centres(Index size) {
  return VectorXd::NullaryExpr(size, [](Index i) { return centre(i); });
}

template <class Vector>
void check_result(const std::string& name, const hamopt::Result<Vector>& result,
                  const VectorXd& answer) {
  // Values alone place a minimum to the root of the rounding error; the factor is a margin.
  const double tolerance = 30 * std::sqrt(std::numeric_limits<typename Vector::Scalar>::epsilon());
  const double error = (result.x.template cast<double>() - answer).norm() / answer.norm();
  check(result.converged(), name + " converges: " + result.message());
  check(error < tolerance, name + " finds the answer: the error is " + std::to_string(error));
}

template <class Optimizer>
void check_solves(const std::string& name, Optimizer optimizer) {
  const VectorXd answer = centres(optimizer.position().size());
  check_result(name, hamopt::minimize(Chain{}, optimizer), answer);
}

void check_quasi_newton() {
  for (const Index size : {few, many}) {
    const std::string name = "QuasiNewton with " + std::to_string(size);
    check_solves(name + " doubles", hamopt::QuasiNewton(VectorXd::Zero(size)));
    check_solves(name + " floats", hamopt::QuasiNewton(Eigen::VectorXf::Zero(size)));
  }
  check_solves("QuasiNewton of fixed size", hamopt::QuasiNewton(Eigen::Vector3d::Zero()));
}

void check_first_order_methods() {
  const VectorXd start = VectorXd::Zero(few);
  check_solves("GradientDescent", hamopt::GradientDescent(start));
  check_solves("HeavyBall", hamopt::HeavyBall(start));
  check_solves("HeavyBall with a step", hamopt::HeavyBall(start, {.step = 0.2, .damping = 2}));
  check_solves("DualDescent", hamopt::DualDescent(start, {}, hamopt::RelativisticKinetic{}));
  check_solves("Nesterov", hamopt::Nesterov(start));
  check_solves("RelativisticDescent", hamopt::RelativisticDescent(start));
  check_solves("Adam", hamopt::Adam(start, {.step = 0.02}));
  check_solves("Fire", hamopt::Fire(start));
}

void check_hamiltonian_descent() {
  const VectorXd start = VectorXd::Zero(few);
  for (const auto& [name, integrator] :
       {std::pair("first_explicit", Integrator::first_explicit),
        std::pair("second_explicit", Integrator::second_explicit),
        std::pair("implicit", Integrator::implicit), std::pair("leapfrog", Integrator::leapfrog)}) {
    const hamopt::HamiltonianOptions options{.step = 0.2, .damping = 2, .integrator = integrator};
    const auto check_with = [&, name = std::string(name)](const char* energy, const auto& kinetic) {
      check_solves(name + " with " + energy, hamopt::HamiltonianDescent(start, options, kinetic));
    };
    check_with("QuadraticKinetic", hamopt::QuadraticKinetic{});
    check_with("RelativisticKinetic", hamopt::RelativisticKinetic{});
    check_with("PowerKinetic", hamopt::PowerKinetic{.body = 2, .tail = 4.0 / 3});
    check_with("SeparablePowerKinetic", hamopt::SeparablePowerKinetic{.body = 2, .tail = 4.0 / 3});
  }
  check_solves("HamiltonianDescent that tunes itself",
               hamopt::HamiltonianDescent(start, {}, hamopt::QuadraticKinetic{}));
}

void check_constraints_and_differences() {
  for (const Index size : {few, many}) {
    check_result("a Box with " + std::to_string(size),
                 hamopt::minimize(bowl, VectorXd::Zero(size), hamopt::Box{-1.0, 1.4}),
                 centres(size).cwiseMin(1.4));
  }
  const VectorXd start = VectorXd::Zero(few);
  check_result("a Ball", hamopt::minimize(bowl, start, hamopt::Ball{.radius = 2}),
               2 * centres(few).normalized());
  const auto value_alone = [](const VectorXd& x) {
    VectorXd unused(x.size());
    return Chain{}(x, unused);
  };
  check_result("a loss with no gradient", hamopt::minimize(value_alone, start), centres(few));
}

template <class Optimizer>
bool have_same_bits(const Optimizer& one, const Optimizer& other) {
  const VectorXd& a = one.position();
  const VectorXd& b = other.position();
  return std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0 &&
         one.value() == other.value() && one.evaluations() == other.evaluations();
}

template <class Optimizer>
bool is_refused(Optimizer& optimizer, const fs::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
  try {
    hamopt::load(optimizer, file);
  } catch (const hamopt::CheckpointError&) {
    return true;
  }
  return false;
}

template <class Optimizer>
void check_checkpoints(const std::string& name, const Optimizer& fresh, const fs::path& folder) {
  const auto advance = [](Optimizer& optimizer) {
    for (int round = 0; round < 4; ++round) optimizer.evaluate(Chain{});
  };
  const fs::path file = folder / "run.state";
  Optimizer original = fresh;
  advance(original);
  hamopt::save(original, file);
  advance(original);
  hamopt::save(original, file);
  check(original.status() == hamopt::Status::running, name + " is saved in mid-run");
  check(std::distance(fs::directory_iterator(folder), {}) == 1, name + " leaves one file");

  Optimizer resumed = fresh;
  hamopt::load(resumed, file);
  check(have_same_bits(original, resumed), name + " loads the later of two saves");
  hamopt::minimize(Chain{}, original);
  check_result(name + ", resumed,", hamopt::minimize(Chain{}, resumed),
               centres(fresh.position().size()));
  check(have_same_bits(original, resumed), name + " resumes with the same bits");

  std::string bytes(fs::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  std::string damaged = bytes;
  damaged[damaged.size() / 2] ^= 1;
  check(is_refused(resumed, file, damaged), name + " refuses a flipped bit");
  check(is_refused(resumed, file, bytes.substr(0, bytes.size() - 1)), name + " refuses a cut file");
  check(have_same_bits(original, resumed), name + " is unchanged by a refused file");
  check(!is_refused(resumed, file, bytes), name + " takes the file once it is repaired");
  fs::remove(file);
}

void check_checkpoints() {
  const fs::path folder =
      fs::temp_directory_path() / ("hamopt-smoke-" + std::to_string(std::random_device()()));
  fs::create_directory(folder);
  try {
    for (const Index size : {few, many}) {
      check_checkpoints("QuasiNewton with " + std::to_string(size),
                        hamopt::QuasiNewton(VectorXd::Zero(size)), folder);
    }
    check_checkpoints("HeavyBall", hamopt::HeavyBall(VectorXd::Zero(few)), folder);
  } catch (const std::exception& error) {
    check(false, std::string("checkpoints throw nothing: ") + error.what());
  }
  fs::remove_all(folder);
}

}  // namespace

int main() {
  check_quasi_newton();
  check_first_order_methods();
  check_hamiltonian_descent();
  check_constraints_and_differences();
  check_checkpoints();
  std::cout << checks - failures << " of " << checks << " checks passed.\n";
  return failures == 0 ? 0 : 1;
}
