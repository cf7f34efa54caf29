// Prints a lasso path as CSV: as the penalty falls, the features enter one by one.
#include <CLI/CLI.hpp>
#include <cmath>
#include <hamopt/hamopt.hpp>
#include <iostream>

#include "table/command_line.hpp"
#include "table/data.hpp"
#include "table/standardise.hpp"

namespace {

using Eigen::VectorXd;

/// Minimises |Z w + b - y|^2 / (2 rows) + l1 |w|_1, where Z holds the standardised columns.
bool print_path(const examples::Data& data) {
  const Eigen::Index columns = data.features.cols();
  const auto rows = static_cast<double>(data.features.rows());
  const Eigen::MatrixXd z = examples::standardised(data.features);
  // Centring moves only the intercept, and keeps a large mean from costing the residuals digits.
  const double mean = data.labels.mean();
  const VectorXd labels = data.labels.array() - mean;
  const auto loss = [&](const VectorXd& x, VectorXd& gradient) {
    const VectorXd miss = (z * x.head(columns) - labels).array() + x[columns];
    gradient << z.transpose() * miss / rows, miss.mean();
    return miss.squaredNorm() / (2 * rows);
  };

  std::cout << "l1,value,nonzero";
  for (Eigen::Index j = 1; j <= columns; ++j) std::cout << ",w" << j;
  std::cout << ",intercept\n";
  std::cout.precision(12);

  // From this penalty up, every weight is zero.
  const double greatest = (z.transpose() * labels).lpNorm<Eigen::Infinity>() / rows;
  VectorXd x = VectorXd::Zero(columns + 1);
  for (int halvings = 0; halvings < 10; ++halvings) {
    const double l1 = std::ldexp(1.01 * greatest, -halvings);
    const auto fit = hamopt::minimize(loss, x, hamopt::ElasticNet{.l1 = l1, .unpenalised = 1});
    if (!fit.converged()) {
      std::cerr << "Not converged at l1 = " << l1 << ". " << fit.message() << '\n';
      return false;
    }
    x = fit.x;  // Each fit starts from the last.
    std::cout << l1 << ',' << fit.value << ',' << (x.head(columns).array() != 0).count();
    for (const double weight : x.head(columns)) std::cout << ',' << weight;
    std::cout << ',' << x[columns] + mean << '\n';
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  examples::TableSource source;
  examples::ColumnChoice columns;
  CLI::App app("Prints the lasso's weights for ten penalties, on standardised columns, as CSV.");
  examples::add_table_flags(app, source);
  examples::add_column_flags(app, columns);
  CLI11_PARSE(app, argc, argv);

  return examples::run_on_table(source, [&](const examples::Table& table) {
    return print_path(examples::make_data(table, examples::announce_roles(table, columns)));
  });
}
