#include "support/catch.hpp"

#include <hamopt/hamopt.hpp>
#include <hamopt/observers.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

namespace {

using Eigen::VectorXd;

const VectorXd start = Eigen::Vector2d(8, -16);

/// Each step halves x, exactly.
auto run_halving(std::int64_t steps, auto&& observer) {
  const auto bowl = [](const VectorXd& x, VectorXd& gradient) {
    gradient = x;
    return x.squaredNorm() / 2;
  };
  hamopt::GradientDescent optimizer(start, {.step = 0.5});
  return hamopt::minimize(bowl, optimizer, {.max_steps = steps}, observer);
}

/// Reads up to the end of the file, or of what a closed terminal was sent, and closes it.
std::string drain(std::FILE* file) {
  std::string text;
  for (int byte = 0; (byte = std::fgetc(file)) != EOF;) text += static_cast<char>(byte);
  std::fclose(file);
  return text;
}

/// Least after three steps.
double distance_from_one(const VectorXd& x) { return std::abs(x[0] - 1); }

}  // namespace

TEST_CASE("progress in a file is whole lines, at powers of two and at the end") {
  std::FILE* const file = std::tmpfile();
  REQUIRE(file != nullptr);
  run_halving(10, hamopt::ProgressBar({.total_steps = 10, .stream = file}));
  std::rewind(file);
  const std::string text = drain(file);
  CHECK(text.starts_with("[#           ]  10% step      1   loss 40 "));
  CHECK_THAT(text, ContainsSubstring("\n[#########   ]  80% step      8 "));
  CHECK_THAT(text, ContainsSubstring("\n[############] 100% step     10 "));
  CHECK(text.ends_with('\n'));
  CHECK(text.find_first_of("\r\x1b") == std::string::npos);
}

TEST_CASE("progress on a terminal is one line, which ends at the last step") {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  std::FILE* const terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
  REQUIRE(terminal != nullptr);
  setenv("TERM", "xterm", 1);
  run_halving(7, hamopt::observe_all(hamopt::ProgressBar({.stream = terminal})));
  std::fclose(terminal);
  const std::string text = drain(fdopen(screen, "r"));
  CHECK(std::count(text.begin(), text.end(), '\n') == 1);
  CHECK_THAT(text.substr(text.rfind('\x1b')), ContainsSubstring("step      7 "));
}

TEST_CASE("a trace has a header and a row for each chosen step") {
  std::ostringstream plain;
  std::ostringstream sparse;
  run_halving(4, hamopt::observe_all(hamopt::CsvTrace(plain),
                                     hamopt::CsvTrace(sparse, {.every = 3, .position = true})));
  const auto row = [](const std::string& lead, double squared_norm) {
    std::ostringstream out;
    hamopt::detail::write_cell(out << lead, std::sqrt(squared_norm));
    return out.str();
  };
  const std::string header = "step,evaluations,value,gradient_norm,step_size";
  CHECK(plain.str() == header + row("\n1,2,40,", 80) + row("0.5\n2,3,10,", 20) +
                           row("0.5\n3,4,2.5,", 5) + row("0.5\n4,5,0.625,", 1.25) + "0.5\n");
  CHECK(sparse.str() == header + row(",x1,x2\n3,4,2.5,", 5) + "0.5,1,-2\n");
}

TEST_CASE("a trace on a full disk throws the cause, however few its rows") {
  std::ofstream full("/dev/full", std::ios::in);  // `in`, so that it is never created.
  REQUIRE(full.is_open());
  const hamopt::TraceOptions options{.every = GENERATE(1, 5)};
  CHECK_THROWS_MATCHES(
      run_halving(1, hamopt::CsvTrace(full, options)), hamopt::TraceError,
      Catch::Matchers::Message("Cannot write the trace at step 1: No space left on device."));
}

TEST_CASE("a trace throws at the row that is lost, even the last") {
  struct FillsUp : std::stringbuf {
    int sync() override { return ++flushes < 4 ? 0 : -1; }
    int flushes = 0;
  } disk;
  std::ostream out(&disk);
  CHECK_THROWS_WITH(run_halving(4, hamopt::CsvTrace(out)), ContainsSubstring("at step 4:"));
}

TEST_CASE("a trace that does not flush throws once its stream writes") {
  std::ofstream full("/dev/full", std::ios::in);
  REQUIRE(full.is_open());
  hamopt::CsvTrace trace(full, {.flush = false});
  CHECK(run_halving(4, trace).steps == 4);
  const auto overfill_the_buffer = [&] {
    for (int run = 0; run < 10'000; ++run) run_halving(4, trace);
  };
  CHECK_THROWS_WITH(overfill_the_buffer(), ContainsSubstring("No space left on device"));
}

TEST_CASE("a trace refuses a file that did not open") {
  std::ofstream unopened("no such folder/trace.csv");
  CHECK_THROWS_WITH(run_halving(1, hamopt::CsvTrace(unopened)), ContainsSubstring("not open"));
}

TEST_CASE("early stopping waits out its patience and keeps the best position") {
  hamopt::EarlyStopping early(start, distance_from_one, {.patience = 2});
  std::int64_t last_seen = 0;
  const auto result = run_halving(20, hamopt::observe_all(early, [&](const auto& optimizer) {
                                    last_seen = optimizer.steps();
                                  }));
  CHECK(result.status == hamopt::Status::stopped_by_observer);
  CHECK(result.steps == 5);
  CHECK(last_seen == 5);
  CHECK(early.best_step() == 3);
  CHECK(early.best_value() == 0);
  CHECK(early.best_position() == start / 8);
}

TEST_CASE("early stopping counts checks, not steps") {
  hamopt::EarlyStopping early(start, distance_from_one, {.patience = 2, .every = 2});
  CHECK(run_halving(20, early).steps == 8);
  CHECK(early.best_step() == 4);
}

TEST_CASE("a small fall is kept as the best, but does not renew the patience") {
  hamopt::EarlyStopping early(start, distance_from_one, {.patience = 2, .min_improvement = 3.5});
  CHECK(run_halving(20, early).steps == 3);
  CHECK(early.best_step() == 3);
}

TEST_CASE("a validation loss of NaN is never the best") {
  hamopt::EarlyStopping early(start, [](const VectorXd& x) { return std::sqrt(x[0] - 5); });
  CHECK(run_halving(20, early).steps == 10);
  CHECK(early.best_position() == start);
}
