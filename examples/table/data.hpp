// A table as numeric features and a numeric label.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <stdexcept>

#include "table/columns.hpp"
#include "table/numeric_columns.hpp"
#include "table/standardise.hpp"
#include "table/table.hpp"

namespace examples {

struct Data {
  Eigen::MatrixXd features;
  Eigen::VectorXd labels;
};

inline Data make_data(const Table& table, const ColumnRoles& roles) {
  if (!holds_numbers(table, roles.label)) {
    throw std::runtime_error("the label (" + table.name(roles.label) +
                             ") must be a number; --label picks its column.");
  }
  // Read together, so that they share one decimal mark.
  Columns columns = roles.features;
  columns.push_back(roles.label);
  const Eigen::MatrixXd numbers = read_numbers(table, columns);
  return {numbers.leftCols(numbers.cols() - 1), numbers.rightCols(1)};
}

/// For the data that ships with the examples, whose last column is the label.
inline Data read_data(const std::filesystem::path& file) {
  const Table table = read_table(file);
  return make_data(table, assign_roles(table, {}));
}

}  // namespace examples
