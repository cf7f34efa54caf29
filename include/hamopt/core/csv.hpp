#pragma once

#include <array>
#include <charconv>
#include <ostream>

namespace hamopt::detail {

/// Writes the shortest text that reads back as `number`, whatever the stream's locale.
template <class Number>
void write_cell(std::ostream& out, Number number, char after = ',') {
  std::array<char, 48> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size() - 1, number).ptr;
  *end++ = after;
  out.write(text.data(), end - text.data());
}

}  // namespace hamopt::detail
