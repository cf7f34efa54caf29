// Splits delimited text into rows of cells, with libcsv and by RFC 4180: a quote inside quotes is
// doubled, and a backslash is an ordinary character.
#pragma once

#include <csv.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace examples {

struct Row {
  std::size_t line = 0;  ///< Where the row starts in the file, from 1.
  std::vector<std::string> cells;

  /// The number of cells, less the empty ones at the end.
  std::size_t width() const {
    const auto last =
        std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
    return static_cast<std::size_t>(cells.rend() - last);
  }
};

/// "line 7, column 3", for messages. `column` counts from 0.
inline std::string place(const Row& row, std::size_t column) {
  return "line " + std::to_string(row.line) + ", column " + std::to_string(column + 1);
}

/// Removes the first line from `text` and returns it with its end: LF, CR or CRLF.
inline std::string_view take_line(std::string_view& text) {
  const auto end = std::min(text.find_first_of("\r\n"), text.size());
  const auto line = text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

enum class Quoting { strict, lenient };

/// The rows of `text` that are not empty, with the spaces round unquoted cells removed.
inline std::vector<Row> split_rows(std::string_view text, char separator, Quoting quoting,
                                   std::size_t first_line = 1) {
  struct Collected {
    std::vector<Row> rows;
    Row open;
    std::size_t line;
  } collected{.rows = {}, .open = {.line = first_line, .cells = {}}, .line = first_line};
  const auto end_cell = [](void* bytes, std::size_t size, void* data) {
    static_cast<Collected*>(data)->open.cells.emplace_back(
        std::string_view(static_cast<const char*>(bytes), size));
  };
  const auto end_row = [](int /*terminator*/, void* data) {
    auto& [rows, open, line] = *static_cast<Collected*>(data);
    if (open.width() > 0) rows.push_back(std::move(open));
    open = {.line = line + 1, .cells = {}};
  };

  csv_parser parser{};
  csv_init(&parser,
           CSV_REPALL_NL | (quoting == Quoting::strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
  const std::unique_ptr<csv_parser, decltype(&csv_free)> release(&parser, csv_free);
  csv_set_delim(&parser, separator);

  const auto bad_quote = [&] {
    return std::runtime_error(place(collected.open, collected.open.cells.size()) +
                              ": a quote is misplaced or never closed. Put the whole cell in "
                              "quotes, and double each quote inside it.");
  };
  // libcsv counts no lines, so it is fed one at a time.
  for (; !text.empty(); ++collected.line) {
    const auto line = take_line(text);
    if (csv_parse(&parser, line.data(), line.size(), end_cell, end_row, &collected) < line.size()) {
      throw bad_quote();
    }
  }
  if (csv_fini(&parser, end_cell, end_row, &collected) != 0) throw bad_quote();
  return std::move(collected.rows);
}

}  // namespace examples
