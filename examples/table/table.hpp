// Finds the table in a comma, semicolon or tab file: its separator, its header and its rows.
// Whatever is left out gets a note; whatever is unclear throws a message that names the line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "table/number.hpp"
#include "table/rows.hpp"

namespace examples {

struct TableOptions {
  std::size_t skip_lines = 0;  ///< Lines to pass over at the top of the file.
  bool header = false;         ///< The first row names the columns, even if it holds numbers.
  char decimal_mark = 0;       ///< '.' or ','; 0 leaves it to the numbers.
};

struct Table {
  std::vector<std::string> names;  ///< One a column; empty where the file gives none.
  std::vector<Row> rows;           ///< Each has a cell for every name.
  std::vector<std::string> notes;  ///< What was left out or assumed, for the user to see.
  bool has_row_names = false;      ///< The header leaves column 1 unnamed, as pandas and R do.
  char separator = ',';
  char decimal_mark = 0;

  std::string name(std::size_t column) const {
    return names[column].empty() ? "column " + std::to_string(column + 1) : names[column];
  }

  /// The error to throw for one cell.
  std::runtime_error bad_cell(const Row& row, std::size_t column, const std::string& fault) const {
    const auto named = names[column].empty() ? "" : " (" + names[column] + ")";
    return std::runtime_error(place(row, column) + named + ": " + fault);
  }
};

namespace detail {

/// The separator that splits the start of `text` into the most numbers.
inline char find_separator(std::string_view text) {
  constexpr std::size_t sample_size = 1 << 16;
  char best = ',';
  std::ptrdiff_t most_numbers = 0;
  // The comma comes last, so that a tie such as "1,5;yes" reads as a decimal comma.
  for (const char separator : {';', '\t', ','}) {
    std::ptrdiff_t numbers = 0;
    for (const auto& row : split_rows(text.substr(0, sample_size), separator, Quoting::lenient)) {
      numbers += std::count_if(row.cells.begin(), row.cells.end(), is_number);
    }
    if (numbers > most_numbers) {
      best = separator;
      most_numbers = numbers;
    }
  }
  return best;
}

inline std::size_t usual_width(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const auto& row : rows) ++counts[row.width()];
  const auto rarer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(counts.rbegin(), counts.rend(), rarer)->first;
}

inline bool has_number(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), is_number);
}

/// A header holds no number, and at least one name. "NA,yes" above "1,yes" holds none: it is data.
inline bool is_header(const Row& candidate, const std::vector<Row>& rows) {
  if (has_number(candidate)) return false;
  for (std::size_t i = 0; i < candidate.width(); ++i) {
    const auto& cell = candidate.cells[i];
    const auto has_it_as_data = [&](const Row& row) {
      return i < row.cells.size() && row.cells[i] == cell && has_number(row);
    };
    if (!marks_a_gap(cell) && std::none_of(rows.begin(), rows.end(), has_it_as_data)) return true;
  }
  return false;
}

/// Drops the narrow rows at the top that cannot be data: those above a header, or of one phrase.
inline void drop_titles(Table& table) {
  auto& rows = table.rows;
  const auto width = usual_width(rows);
  auto first =
      std::find_if(rows.begin(), rows.end(), [&](const Row& row) { return row.width() >= width; });
  if (!is_header(*first, rows)) {
    first = std::find_if(rows.begin(), first,
                         [](const Row& row) { return row.width() > 1 || has_number(row); });
  }
  for (auto title = rows.begin(); title != first; ++title) {
    table.notes.push_back("line " + std::to_string(title->line) + " (\"" + title->cells[0] +
                          "\") is above the table, and is left out");
  }
  rows.erase(rows.begin(), first);
}

/// Throws unless each row has the cells of the first; empty cells may follow them.
inline void check_widths(const std::vector<Row>& rows) {
  const auto width = rows.front().width();
  for (const auto& row : rows) {
    if (row.cells.size() >= width && row.width() <= width) continue;
    throw std::runtime_error(
        "line " + std::to_string(row.line) + " has " + std::to_string(row.width()) +
        " cell(s), but line " + std::to_string(rows.front().line) + " has " +
        std::to_string(width) +
        ". Look for a missing cell, a separator inside a cell or a number, or text that is not "
        "part of the table (--skip-lines passes over lines at the top).");
  }
}

}  // namespace detail

inline Table parse_table(std::string_view text, const TableOptions& options = {}) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::runtime_error("this is not UTF-8 text (UTF-16? a workbook?). Save it as CSV UTF-8.");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  for (std::size_t i = 0; i < options.skip_lines && !text.empty(); ++i) take_line(text);

  Table table;
  table.decimal_mark = options.decimal_mark;
  table.separator = detail::find_separator(text);
  table.rows = split_rows(text, table.separator, Quoting::strict, options.skip_lines + 1);
  if (table.rows.empty()) throw std::runtime_error("there are no rows.");
  detail::drop_titles(table);
  detail::check_widths(table.rows);

  const Row top = table.rows.front();
  if (top.width() < 2) {
    throw std::runtime_error("there is one column. Separate cells by commas, semicolons or tabs.");
  }
  if (options.header || detail::is_header(top, table.rows)) {
    table.names = top.cells;
    table.rows.erase(table.rows.begin());
    table.has_row_names = table.names[0].empty();
    if (table.has_row_names) table.notes.emplace_back("column 1 has no name, so it is left out");
  } else {
    table.notes.push_back("line " + std::to_string(top.line) +
                          " is read as data; pass --header if it names the columns");
  }
  table.names.resize(top.width());
  if (table.rows.empty()) throw std::runtime_error("there are no rows below the header.");
  return table;
}

inline Table read_table(const std::filesystem::path& path, const TableOptions& options = {}) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("the file cannot be opened.");
  return parse_table(std::string(std::istreambuf_iterator<char>(file), {}), options);
}

}  // namespace examples
