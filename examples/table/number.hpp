// The spellings of a number in one cell.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace examples {

/// The finite number that fills `cell`, with `decimal_mark` ('.' or ',') before any fraction.
inline std::optional<double> parse_number(std::string cell, char decimal_mark) {
  if (decimal_mark == ',') {
    if (cell.find('.') != std::string::npos) return std::nullopt;
    std::replace(cell.begin(), cell.end(), ',', '.');
  }
  cell.erase(cell.find_last_not_of(' ') + 1);
  cell.erase(0, cell.find_first_not_of(' '));
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.erase(0, 1);

  double value = 0;
  const char* const end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(cell.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// The number in `cell`, with either decimal mark.
inline std::optional<double> parse_number(const std::string& cell) {
  return parse_number(cell, cell.find(',') == std::string::npos ? '.' : ',');
}

inline bool is_number(const std::string& cell) { return parse_number(cell).has_value(); }

/// Whether `cell` is one of the usual ways to write that a number is missing.
inline bool marks_a_gap(std::string_view cell) {
  constexpr std::array marks{"",     "-",   "?",   "NA",   "N/A", "n/a",
                             "#N/A", "NaN", "nan", "NULL", "null"};
  return std::find(marks.begin(), marks.end(), cell) != marks.end();
}

/// Whether the mark in a number could also group thousands, as in 1.234 or -12,345.
inline bool may_group_thousands(std::string_view number) {
  const auto first = number.find_first_not_of("+- ");
  const auto mark = number.find_first_of(".,");
  return mark != std::string_view::npos && mark > first && mark - first <= 3 &&
         number[first] != '0' && number.find_last_not_of(' ') == mark + 3 &&
         number.find_first_of("eE") == std::string_view::npos;
}

}  // namespace examples
