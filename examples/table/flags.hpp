// The command-line flags that the table reader's messages refer to.
#pragma once

#include <CLI/CLI.hpp>
#include <limits>

#include "table/table.hpp"

namespace examples {

inline void add_table_flags(CLI::App& app, TableOptions& options) {
  app.add_option("--skip-lines", options.skip_lines, "Lines to pass over at the top of the file")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  app.add_flag("--header", options.header, "The first row names the columns, even with numbers");
  app.add_option("--decimal", options.decimal_mark, "The decimal mark, where it is unclear")
      ->check(CLI::IsMember({".", ","}).description("'.' or ','"));
}

}  // namespace examples
