// Picks the columns of a table: which is the label, and which are the features.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "table/table.hpp"

namespace examples {

using Columns = std::vector<std::size_t>;

inline std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// The columns with this name, in any letter case.
inline Columns columns_named(const Table& table, const std::string& name) {
  Columns named;
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    if (lower_case(table.names[column]) == lower_case(name)) named.push_back(column);
  }
  return named;
}

/// The column with this name, or else with this number, counted from 1.
inline std::size_t find_column(const Table& table, const std::string& key) {
  const Columns named = columns_named(table, key);
  if (named.size() > 1) {
    throw std::runtime_error("several columns are named \"" + key + "\". Give a number instead.");
  }
  if (!named.empty()) return named.front();

  std::string listing;
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    if (key == std::to_string(column + 1)) return column;
    listing += (column == 0 ? "" : ", ") + table.name(column);
  }
  throw std::runtime_error("there is no column \"" + key + "\". Give a number from 1 to " +
                           std::to_string(table.names.size()) + ", or one of: " + listing + ".");
}

/// The columns not `excluded`, less the row names and those with neither a name nor a value.
inline Columns remaining_columns(const Table& table, const Columns& excluded) {
  Columns remaining;
  for (std::size_t column = table.has_row_names ? 1 : 0; column < table.names.size(); ++column) {
    if (std::find(excluded.begin(), excluded.end(), column) != excluded.end()) continue;
    const bool unnamed = table.names[column].empty();
    const auto is_blank = [&](const Row& row) { return row.cells[column].empty(); };
    if (unnamed && std::all_of(table.rows.begin(), table.rows.end(), is_blank)) continue;
    remaining.push_back(column);
  }
  return remaining;
}

/// Columns by name or number, as the user gives them.
struct ColumnChoice {
  std::string label = {};  ///< Empty for the last column in use.
  std::vector<std::string> ignored = {};
};

struct ColumnRoles {
  Columns features;
  std::size_t label;
};

inline ColumnRoles assign_roles(const Table& table, const ColumnChoice& choice) {
  Columns excluded;
  for (const auto& key : choice.ignored) excluded.push_back(find_column(table, key));
  if (!choice.label.empty()) excluded.push_back(find_column(table, choice.label));
  Columns features = remaining_columns(table, excluded);
  if (choice.label.empty() && !features.empty()) {
    excluded.push_back(features.back());
    features.pop_back();
  }
  if (features.empty()) throw std::runtime_error("no column is left to predict the label from.");
  return {.features = features, .label = excluded.back()};
}

}  // namespace examples
