// Classifies digits: a rough fit by minibatches, then a polish on all the rows.
#include <CLI/CLI.hpp>
#include <cmath>
#include <hamopt/hamopt.hpp>
#include <iostream>
#include <iterator>
#include <set>
#include <span>

#include "table/command_line.hpp"
#include "table/data.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// Log-loss summed over the columns of `inputs`, plus penalty |w|^2 / 2. Each input ends in a 1, so
/// the last column of `weights` holds the intercepts, which are not penalised.
double softmax_loss(const MatrixXd& weights, const MatrixXd& inputs, const Eigen::VectorXi& labels,
                    double penalty, MatrixXd& gradient) {
  MatrixXd scores = weights * inputs;
  double value = 0;
  for (Index i = 0; i < scores.cols(); ++i) {
    auto score = scores.col(i).array();
    score -= score.maxCoeff();  // So that exp cannot overflow.
    value -= score[labels[i]];
    score = score.exp();
    const double total = score.sum();
    value += std::log(total);
    score /= total;
    score[labels[i]] -= 1;
  }
  gradient.noalias() = scores * inputs.transpose();
  const auto penalised = weights.leftCols(weights.cols() - 1);
  gradient.leftCols(penalised.cols()) += penalty * penalised;
  return value + penalty * penalised.squaredNorm() / 2;
}

/// Numbers the labels that occur from 0 up: a class without rows would have no best intercept.
/// Each gets a row of weights, hence the limit.
Eigen::VectorXi class_numbers(const examples::Table& table, std::size_t column,
                              const Eigen::VectorXd& labels) {
  for (Index i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0 && labels[i] <= 999 && labels[i] == std::floor(labels[i])) continue;
    throw table.bad_cell(
        table.rows[i], column,
        "the label must be a whole number from 0 to 999; --label picks its column.");
  }
  const std::set<double> classes(labels.begin(), labels.end());
  return labels.unaryExpr(
      [&](double label) { return int(std::distance(classes.begin(), classes.find(label))); });
}

bool fit(const MatrixXd& features, const Eigen::VectorXi& labels) {
  const Index rows = features.rows();
  const Index classes = labels.maxCoeff() + 1;
  // Centring moves only the intercepts, and makes the fit far better conditioned.
  MatrixXd inputs = MatrixXd::Ones(features.cols() + 1, rows);
  inputs.topRows(features.cols()) =
      (features.rowwise() - features.colwise().mean().eval()).transpose();

  const auto batch_loss = [&](const MatrixXd& w, std::span<const Index> batch, MatrixXd& gradient) {
    const double share = double(batch.size()) / double(rows);
    return softmax_loss(w, inputs(Eigen::indexing::all, batch), labels(batch), share, gradient);
  };
  const auto full_loss = [&](const MatrixXd& w, MatrixXd& gradient) {
    return softmax_loss(w, inputs, labels, 1, gradient);
  };

  constexpr Index epochs = 20;
  constexpr Index size = 32;
  const Index steps = epochs * ((rows + size - 1) / size);
  hamopt::HeavyBall rough(MatrixXd::Zero(classes, inputs.rows()), {.step = 0.1, .damping = 1},
                          hamopt::Minibatches{.count = rows, .size = size, .seed = 1},
                          hamopt::StepSchedule{hamopt::cosine(steps)});
  const MatrixXd weights = hamopt::minimize(batch_loss, rough, {.max_epochs = epochs}).x;
  MatrixXd gradient = weights;
  std::cout << "Loss after the minibatches: " << full_loss(weights, gradient) << '\n';

  const auto polished = hamopt::minimize(full_loss, weights);
  const MatrixXd scores = polished.x * inputs;
  Index right = 0;
  for (Index i = 0; i < rows; ++i) right += scores(labels[i], i) == scores.col(i).maxCoeff();
  std::cout.precision(12);
  std::cout << "Polish: " << polished << "\nRows right: " << right << " of " << rows << '\n';
  return polished.converged();
}

}  // namespace

int main(int argc, char** argv) {
  examples::TableSource source;
  examples::ColumnChoice columns;
  CLI::App app("Fits a softmax classifier to a table whose labels are whole numbers.");
  examples::add_table_flags(app, source);
  examples::add_column_flags(app, columns);
  CLI11_PARSE(app, argc, argv);

  return examples::run_on_table(source, [&](const examples::Table& table) {
    const auto roles = examples::announce_roles(table, columns);
    const auto data = examples::make_data(table, roles);
    return fit(data.features, class_numbers(table, roles.label, data.labels));
  });
}
