#include "support/autodiff_modes.hpp"
#include "support/catch.hpp"

#include <hamopt/hamopt.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace {

using Eigen::VectorXd;

template <class X>
using ScalarOf = typename std::remove_cvref_t<X>::Scalar;

}  // namespace

TEMPLATE_LIST_TEST_CASE("automatic gradients are exact on either side of a full pass", "",
                        AutodiffModes) {
  const int n = GENERATE(1, 7, 8, 9, 16, 21);
  const Eigen::MatrixXd a = VectorXd::LinSpaced(3L * n, -1, 2).reshaped(3, n);
  const auto loss = TestType::of([&](const auto& x) {
    return (a * x).squaredNorm() + x.array().exp().log1p().sum() + 2.0 * x.array().abs().sum();
  });
  const VectorXd x = VectorXd::LinSpaced(n, -0.93, 1.3);
  VectorXd gradient = VectorXd::Constant(n, NAN);
  CHECK_THAT(
      loss(x, gradient),
      WithinRel((a * x).squaredNorm() + x.array().exp().log1p().sum() + 2 * x.lpNorm<1>(), 1e-14));
  const VectorXd expected = 2 * (a.transpose() * (a * x)) +
                            (1 / (1 + (-x).array().exp()) + 2 * x.array().sign()).matrix();
  CHECK(gradient.isApprox(expected, 1e-14));
}

TEMPLATE_LIST_TEST_CASE("each automatic gradient follows the branch at its own point", "",
                        AutodiffModes) {
  const auto loss = TestType::of([](const auto& x) -> ScalarOf<decltype(x)> {
    if (x[0] > 5.0) throw std::domain_error("too far");
    if (x[0] < -5.0) return ScalarOf<decltype(x)>(7.0);
    if (x[0] < x[1]) return x[0] * x[1];
    return 3.0 * x[0];
  });
  using Point = Eigen::Vector2d;
  Point gradient;
  for (int round = 0; round < 2; ++round) {
    CHECK(loss(Point(1, 2), gradient) == 2);
    CHECK(gradient == Point(2, 1));
    CHECK(loss(Point(4, 2), gradient) == 12);
    CHECK(gradient == Point(3, 0));
    CHECK(loss(Point(-6, 2), gradient) == 7);
    CHECK(gradient == Point(0, 0));
    CHECK_THROWS_AS(loss(Point(6, 2), gradient), std::domain_error);
  }
}

TEMPLATE_LIST_TEST_CASE("log1p and expm1 keep their digits near zero", "", AutodiffModes) {
  const auto loss = TestType::of([](const auto& x) { return log1p(x[0]) * expm1(x[1]); });
  Eigen::Vector2d gradient;
  CHECK_THAT(loss(Eigen::Vector2d(1e-20, 3e-20), gradient), WithinRel(3e-40, 1e-14));
  CHECK_THAT(gradient[0], WithinRel(3e-20, 1e-14));
  CHECK_THAT(gradient[1], WithinRel(1e-20, 1e-14));
}

TEMPLATE_LIST_TEST_CASE("an automatic gradient has the layout of a matrix start", "",
                        AutodiffModes) {
  using Grid = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto loss = TestType::of([](const auto& x) { return x(0, 3) * x(2, 1); });
  const Grid x = Eigen::ArrayXd::LinSpaced(12, 1, 12).reshaped(3, 4);
  Grid gradient(3, 4);
  Grid expected = Grid::Zero(3, 4);
  expected(0, 3) = x(2, 1);
  expected(2, 1) = x(0, 3);
  CHECK(loss(x, gradient) == x(0, 3) * x(2, 1));
  CHECK((gradient == expected).all());
}

TEMPLATE_LIST_TEST_CASE("a batch reaches a differentiated loss", "", AutodiffModes) {
  const auto loss = TestType::of(
      [](const auto& x, std::span<const Eigen::Index> batch) { return x[batch[0]] * x[batch[1]]; });
  Eigen::Vector3d gradient;
  CHECK(loss(Eigen::Vector3d(2, 3, 5), std::array<Eigen::Index, 2>{0, 2}, gradient) == 10);
  CHECK(gradient == Eigen::Vector3d(5, 0, 2));
}

TEMPLATE_LIST_TEST_CASE("minimize takes a differentiated loss like any other", "", AutodiffModes) {
  const auto rosenbrock = TestType::of([](const auto& x) {
    const auto head = x.head(x.size() - 1).array();
    return (100.0 * (x.tail(x.size() - 1).array() - head.square()).square() + (1.0 - head).square())
        .sum();
  });
  const auto result = hamopt::minimize(rosenbrock, VectorXd::Zero(10));
  CHECK(result.converged());
  CHECK(result.x.isOnes(1e-6));
}

TEMPLATE_TEST_CASE("forward mode works in the start's precision", "", float, long double) {
  using Point = Eigen::Vector2<TestType>;
  const auto loss = hamopt::forward_autodiff([](const auto& x) { return x[0] * x[1]; });
  const Point x(TestType(1) / 3, TestType(1) / 7);
  Point gradient;
  const TestType product = x[0] * x[1];
  CHECK(loss(x, gradient) == product);
  CHECK(gradient == Point(x[1], x[0]));
}

#ifdef HAMOPT_TEST_REVERSE_MODE

namespace {

namespace fs = std::filesystem;

/// Enough to overflow each of the four buffers several times.
constexpr int many_terms = 5000;

/// Whether the gradient of weight * terms * x[0] * x[1] is exact, on the shortest tape there is.
/// `midway` is called while the tape is being recorded, after the last term.
bool is_exact(double weight, int terms, const auto& midway) {
  const auto loss = [&](const auto& x) {
    adouble sum = 0;
    for (int i = 0; i < terms; ++i) sum += weight * x[0] * x[1];
    midway();
    return sum;
  };
  const Eigen::Vector2d x(weight, 3);
  Eigen::Vector2d gradient;
  hamopt::reverse_autodiff(loss, {.tape_entries = 1024})(x, gradient);
  return gradient == weight * terms * x.reverse();
}

bool is_exact(double weight, int terms) {
  return is_exact(weight, terms, [] {});
}

/// The wait status of `work` in a process of its own, which is zero if it returned true.
int status_in_child(const auto& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    for (const int crash : {SIGSEGV, SIGABRT}) std::signal(crash, SIG_DFL);  // Not Catch's.
    [&]() noexcept { _exit(work() ? 0 : 1); }();
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// An empty working directory, for one test.
struct InEmptyFolder {
  InEmptyFolder() {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    fs::current_path(folder);
  }
  InEmptyFolder(const InEmptyFolder&) = delete;
  ~InEmptyFolder() {
    fs::current_path(before);
    fs::remove_all(folder);
  }

  fs::path before = fs::current_path();
  std::string folder = fs::temp_directory_path() / "hamopt-tapes-XXXXXX";
};

}  // namespace

TEST_CASE_METHOD(InEmptyFolder, "processes in one folder do not share their spilled tapes") {
  // Both processes inherit whatever an earlier spill has settled.
  REQUIRE(is_exact(1, many_terms));
  CHECK(status_in_child([] {
          // The other process starts and ends its tape while this one's is half written.
          std::array<int, 2> go{};
          if (pipe(go.data()) != 0) return false;
          char byte = 0;
          if (fork() == 0) {
            close(go[1]);
            _exit(read(go[0], &byte, 1) == 1 && is_exact(5, many_terms) ? 0 : 1);
          }
          int other = -1;
          const auto run_other = [&] {
            if (write(go[1], &byte, 1) == 1) wait(&other);
          };
          return is_exact(2, many_terms, run_other) && other == 0;
        }) == 0);
}

TEST_CASE_METHOD(InEmptyFolder, "a spilled tape leaves no file, even if the loss throws") {
  CHECK(is_exact(2, many_terms, [&] { CHECK(!fs::is_empty(folder)); }));
  CHECK(fs::is_empty(folder));
  CHECK_THROWS_AS(is_exact(2, many_terms, [] { throw std::domain_error("no"); }),
                  std::domain_error);
  CHECK(fs::is_empty(folder));
}

TEST_CASE_METHOD(InEmptyFolder, "a tape is exact at every length around that of its buffers") {
  CHECK(status_in_child([] {
          Eigen::Vector<double, 1> gradient;
          for (int terms = 0; terms < 1100; ++terms) {
            const auto loss = [&](const auto& x) {
              adouble sum = 0;
              for (int i = 0; i < terms; ++i) sum += x[0];  // One entry each, so none is skipped.
              return sum;
            };
            hamopt::reverse_autodiff(loss, {1024})(Eigen::Vector<double, 1>(3.0), gradient);
            if (gradient[0] != terms) return false;
          }
          return true;
        }) == 0);
  CHECK(fs::is_empty(folder));
}

TEST_CASE_METHOD(InEmptyFolder, "a tape spills elsewhere if the working directory takes no files") {
  fs::create_directory("gone");
  CHECK(status_in_child([&] {
          setenv("TMPDIR", folder.c_str(), 1);
          fs::current_path("gone");
          if (!is_exact(2, 1)) return false;
          fs::remove(folder + "/gone");  // Unlike a folder's permissions, this stops root too.
          bool spilled = false;
          return is_exact(2, many_terms, [&] { spilled = !fs::is_empty(folder); }) && spilled;
        }) == 0);
  CHECK(fs::is_empty(folder));
}

TEST_CASE_METHOD(InEmptyFolder, "a tape that cannot be written throws the cause, and recovers") {
  const rlim_t bytes = GENERATE(0, 3000, 20'000, 50'000);
  CHECK(status_in_child([&] {
          std::signal(SIGXFSZ, SIG_IGN);
          if (std::freopen("/dev/null", "w", stderr) == nullptr) return false;  // ADOL-C prints.
          rlimit usual{};
          getrlimit(RLIMIT_FSIZE, &usual);
          const rlimit tight{bytes, usual.rlim_max};
          setrlimit(RLIMIT_FSIZE, &tight);
          std::string message;
          try {
            is_exact(2, many_terms);
          } catch (const hamopt::TapeError& error) {
            message = error.what();
          }
          setrlimit(RLIMIT_FSIZE, &usual);
          return message.find("File too large") != std::string::npos && is_exact(2, many_terms);
        }) == 0);
  CHECK(fs::is_empty(folder));
}

TEST_CASE_METHOD(InEmptyFolder, "a program's own tapes keep their file names") {
  REQUIRE(is_exact(2, many_terms));
  constexpr short own_tag = 7;
  constexpr int write_files = 1;
  trace_on(own_tag);
  trace_off(write_files);
  CHECK(fs::exists("ADOLC-Operations_7.tap"));
  removeTape(own_tag, ADOLC_REMOVE_COMPLETELY);
}

#endif
