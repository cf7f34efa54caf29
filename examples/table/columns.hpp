// Picks the columns of a table, and reads them as numbers.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cctype>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "table/number.hpp"
#include "table/table.hpp"

namespace examples {

using Columns = std::vector<std::size_t>;

inline std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// The column with this name, in any letter case, or else with this number, counted from 1.
inline std::size_t find_column(const Table& table, const std::string& key) {
  const auto matches = [&](const std::string& name) { return lower_case(name) == lower_case(key); };
  const auto& names = table.names;
  if (std::count_if(names.begin(), names.end(), matches) > 1) {
    throw std::runtime_error("several columns are named \"" + key + "\". Give a number instead.");
  }
  const auto named = std::find_if(names.begin(), names.end(), matches);
  if (named != names.end()) return static_cast<std::size_t>(named - names.begin());

  std::string listing;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (key == std::to_string(column + 1)) return column;
    listing += (column == 0 ? "" : ", ") + table.name(column);
  }
  throw std::runtime_error("there is no column \"" + key + "\". Give a number from 1 to " +
                           std::to_string(names.size()) + ", or one of: " + listing + ".");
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

namespace detail {

/// The decimal mark of most numbers in these columns. One like 1.234 is no evidence.
inline char find_decimal_mark(const Table& table, const Columns& columns) {
  std::size_t points = 0;
  std::size_t commas = 0;
  const Row* unclear_row = nullptr;
  std::size_t unclear_column = 0;
  for (const auto& row : table.rows) {
    for (const auto column : columns) {
      const auto& cell = row.cells[column];
      const auto mark = cell.find_first_of(".,");
      if (mark == std::string::npos || !is_number(cell)) continue;
      if (!may_group_thousands(cell)) {
        ++(cell[mark] == '.' ? points : commas);
      } else if (unclear_row == nullptr && (cell[mark] == ',' || table.separator != ',')) {
        unclear_row = &row;
        unclear_column = column;
      }
    }
  }
  if (points + commas == 0 && unclear_row != nullptr) {
    throw table.bad_cell(*unclear_row, unclear_column,
                         "\"" + unclear_row->cells[unclear_column] +
                             "\" may be a fraction or thousands. Pass --decimal with the decimal "
                             "mark, or save the numbers without thousands separators.");
  }
  return commas > points ? ',' : '.';
}

inline std::string why_not_a_number(const Table& table, const Row& row, std::size_t column,
                                    char decimal_mark) {
  const auto& cell = row.cells[column];
  const auto fault = cell.empty() ? "the cell is empty." : "\"" + cell + "\" is not a number.";
  const auto is_numeric = [&](const Row& other) { return is_number(other.cells[column]); };
  if (std::none_of(table.rows.begin(), table.rows.end(), is_numeric)) {
    return fault + " The column holds no numbers: --ignore " + std::to_string(column + 1) +
           " leaves it out.";
  }
  if (cell.find_first_of("0123456789") != std::string::npos) {
    return fault + " Write it with '" + decimal_mark +
           "' as the decimal mark, and no units or thousands separators.";
  }
  return fault + " Fill in a finite number, or delete the row.";
}

}  // namespace detail

/// These columns as a matrix. Throws at the first cell that is not a finite number.
inline Eigen::MatrixXd read_numbers(const Table& table, const Columns& columns) {
  const char mark =
      table.decimal_mark != 0 ? table.decimal_mark : detail::find_decimal_mark(table, columns);
  Eigen::MatrixXd numbers(table.rows.size(), columns.size());
  auto entry = numbers.reshaped<Eigen::RowMajor>();
  Eigen::Index filled = 0;
  for (const auto& row : table.rows) {
    for (const auto column : columns) {
      const auto number = parse_number(row.cells[column], mark);
      if (!number) {
        throw table.bad_cell(row, column, detail::why_not_a_number(table, row, column, mark));
      }
      entry(filled++) = *number;
    }
  }
  return numbers;
}

}  // namespace examples
