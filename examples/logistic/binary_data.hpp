// A table as numeric features and a label of two values.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "table/columns.hpp"
#include "table/number.hpp"
#include "table/numeric_columns.hpp"
#include "table/table.hpp"

namespace examples {

struct BinaryLabels {
  std::string negative;
  std::string positive;  ///< The larger number, or the later word.
  Eigen::ArrayXd signs;  ///< -1 or +1 for each row.
};

inline BinaryLabels read_binary_labels(const Table& table, std::size_t column) {
  // 1 and 1.0 are one label, and so are Yes and yes.
  const auto value_of = [](const std::string& cell) -> std::variant<double, std::string> {
    if (const auto number = parse_number(cell)) return *number;
    return lower_case(cell);
  };
  std::vector<std::string> seen;
  for (const auto& row : table.rows) {
    const auto& cell = row.cells[column];
    if (cell.empty()) throw table.bad_cell(row, column, "the label is empty.");
    const auto is_same = [&](const auto& other) { return value_of(other) == value_of(cell); };
    if (std::any_of(seen.begin(), seen.end(), is_same)) continue;
    if (seen.size() == 2) {
      throw table.bad_cell(row, column,
                           "\"" + cell + "\" is a third label, after \"" + seen[0] + "\" and \"" +
                               seen[1] +
                               "\". The label takes two values; --label picks its column.");
    }
    seen.push_back(cell);
  }
  if (seen.size() < 2) {
    throw std::runtime_error("every label (" + table.name(column) + ") is \"" + seen[0] +
                             "\". The label takes two values; --label picks its column.");
  }
  if (value_of(seen[1]) < value_of(seen[0])) std::swap(seen[0], seen[1]);

  Eigen::ArrayXd signs(table.rows.size());
  std::transform(table.rows.begin(), table.rows.end(), signs.begin(), [&](const Row& row) {
    return value_of(row.cells[column]) == value_of(seen[1]) ? 1.0 : -1.0;
  });
  return {.negative = seen[0], .positive = seen[1], .signs = signs};
}

struct BinaryData {
  std::vector<std::string> feature_names;
  Eigen::MatrixXd features;
  std::string label_name;
  BinaryLabels labels;
};

inline BinaryData make_binary_data(const Table& table, const ColumnChoice& choice = {}) {
  const ColumnRoles roles = assign_roles(table, choice);
  BinaryData data;
  for (const auto column : roles.features) data.feature_names.push_back(table.name(column));
  data.features = read_numbers(table, roles.features);
  data.label_name = table.name(roles.label);
  data.labels = read_binary_labels(table, roles.label);
  return data;
}

}  // namespace examples
