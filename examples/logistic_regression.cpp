// Fits a logistic regression to a table with a Hamiltonian step loop.
// See docs/logistic-regression.md.
#include <CLI/CLI.hpp>
#include <hamopt/hamopt.hpp>
#include <hamopt/observers/progress_bar.hpp>
#include <iostream>
#include <limits>
#include <string>

#include "logistic/binary_data.hpp"
#include "logistic/model.hpp"
#include "logistic/report.hpp"
#include "table/command_line.hpp"
#include "table/number.hpp"

namespace {

struct Settings {
  examples::TableSource source;
  examples::ColumnChoice columns;
  double penalty = 1;
  int max_steps = 100'000;
};

std::string penalty_fault(const std::string& text) {
  return examples::parse_number(text, '.').value_or(-1) < 0 ? "give a number, 0 or more" : "";
}

bool fit(const examples::BinaryData& data, const Settings& settings) {
  const examples::LogisticModel loss(data.features, data.labels.signs, settings.penalty);

  hamopt::HamiltonianDescent optimizer(Eigen::VectorXd::Zero(loss.parameter_count()));
  hamopt::ProgressBar progress;
  auto status = hamopt::Status::running;
  for (int step = 0; step < settings.max_steps && status == hamopt::Status::running; ++step) {
    status = optimizer.step(loss);
    progress(optimizer);
  }
  progress.finish();

  if (status == hamopt::Status::running) {
    std::cerr << "Not converged after " << settings.max_steps
              << " steps. Raise --max-steps or --penalty.\n";
    return false;
  }
  if (status != hamopt::Status::converged) {
    std::cerr << "Not converged. " << optimizer.message() << '\n';
    return false;
  }
  std::cerr << "Converged after " << optimizer.steps() << " steps and " << optimizer.evaluations()
            << " evaluations.\n\n";
  examples::print_fit(data, loss, optimizer.position(), optimizer.value());
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  CLI::App app("Fits a logistic regression to a table by Hamiltonian descent.");
  examples::add_table_flags(app, settings.source);
  examples::add_column_flags(app, settings.columns);
  app.add_option("--penalty", settings.penalty, "The weight of |w|^2 / 2 in the loss")
      ->check(penalty_fault)
      ->capture_default_str();
  app.add_option("--max-steps", settings.max_steps, "Give up after this many steps")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  return examples::run_on_table(settings.source, [&](const examples::Table& table) {
    return fit(examples::make_binary_data(table, settings.columns), settings);
  });
}
