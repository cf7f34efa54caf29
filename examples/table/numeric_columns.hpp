// Reads the columns of a table as numbers, all with one decimal mark.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <string>

#include "table/columns.hpp"
#include "table/number.hpp"
#include "table/table.hpp"

namespace examples {

/// The mark that was given, or else that of most numbers here. One like 1.234 is no evidence.
inline char find_decimal_mark(const Table& table, const Columns& columns) {
  if (table.decimal_mark != 0) return table.decimal_mark;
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

inline bool holds_numbers(const Table& table, std::size_t column) {
  const auto is_numeric = [&](const Row& row) { return is_number(row.cells[column]); };
  return std::any_of(table.rows.begin(), table.rows.end(), is_numeric);
}

/// Throws unless the cell is a finite number.
inline double read_number(const Table& table, const Row& row, std::size_t column,
                          char decimal_mark) {
  const auto& cell = row.cells[column];
  if (const auto number = parse_number(cell, decimal_mark)) return *number;
  std::string fault = cell.empty() ? "the cell is empty." : "\"" + cell + "\" is not a number.";
  if (cell.find_first_of("0123456789") == std::string::npos) {
    fault += " Fill in a finite number, or delete the row.";
  } else {
    fault += std::string(" Write it like -1234") + decimal_mark +
             "5, with no units or thousands separators.";
  }
  throw table.bad_cell(row, column, fault);
}

/// These columns as a matrix. Throws at the first cell that is not a finite number.
inline Eigen::MatrixXd read_numbers(const Table& table, const Columns& columns) {
  for (const auto column : columns) {
    if (holds_numbers(table, column)) continue;
    throw table.bad_cell(table.rows.front(), column,
                         "\"" + table.rows.front().cells[column] +
                             "\" is not a number, nor is any cell below it. --ignore " +
                             std::to_string(column + 1) + " leaves the column out.");
  }
  const char mark = find_decimal_mark(table, columns);
  Eigen::MatrixXd numbers(table.rows.size(), columns.size());
  auto entry = numbers.reshaped<Eigen::RowMajor>();
  Eigen::Index filled = 0;
  for (const auto& row : table.rows) {
    for (const auto column : columns) entry(filled++) = read_number(table, row, column, mark);
  }
  return numbers;
}

}  // namespace examples
