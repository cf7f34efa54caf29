// Tunes the inputs of an outside program by ask and tell. Stop it at any time: it resumes.
//   calibrate spring.state 20 'awk -f examples/calibrate/spring.awk' 3 1
#include <cstdio>
#include <exception>
#include <filesystem>
#include <hamopt/checkpoint.hpp>
#include <hamopt/hamopt.hpp>
#include <iostream>
#include <sstream>
#include <string>

#include "table/number.hpp"

namespace {

double number(const std::string& text) {
  if (const auto parsed = examples::parse_number(text, '.')) return *parsed;
  throw std::runtime_error('"' + text + "\" is not a number.");
}

/// Runs `command x1 x2 ...` in the shell, and reads the number that it prints.
double simulate(const std::string& command, const Eigen::VectorXd& x) {
  std::ostringstream line;
  line.precision(17);
  line << command << ' ' << x.transpose();
  std::FILE* const pipe = popen(line.str().c_str(), "r");
  double value = 0;
  const bool answered = pipe != nullptr && std::fscanf(pipe, "%lf", &value) == 1;
  if (pipe == nullptr || pclose(pipe) != 0 || !answered) {
    throw std::runtime_error("this failed, or printed no number: " + line.str());
  }
  return value;
}

bool calibrate(const std::filesystem::path& checkpoint, double runs, const std::string& command,
               const Eigen::VectorXd& start) {
  hamopt::QuasiNewton optimizer(start);
  if (std::filesystem::exists(checkpoint)) hamopt::load(optimizer, checkpoint);
  for (int run = 0; run < runs && optimizer.status() == hamopt::Status::running; ++run) {
    optimizer.tell_value(simulate(command, optimizer.ask()));
    hamopt::save(optimizer, checkpoint);
  }
  std::cout.precision(17);
  std::cout << optimizer.status() << " after " << optimizer.evaluations()
            << " simulations\nf = " << optimizer.value()
            << "\nx = " << optimizer.position().transpose() << '\n';
  const bool paused = optimizer.status() == hamopt::Status::running;
  std::cout << (paused ? "Run this again to go on." : optimizer.message()) << '\n';
  return paused || optimizer.status() == hamopt::Status::converged;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) throw std::runtime_error("give CHECKPOINT MOST_RUNS COMMAND START...");
  Eigen::VectorXd start(argc - 4);
  std::transform(argv + 4, argv + argc, start.begin(), number);
  return calibrate(argv[1], number(argv[2]), argv[3], start) ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << "calibrate: " << error.what() << '\n';
  return 1;
}
