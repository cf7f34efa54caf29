// What the programs that read a user's table share. The reader's messages suggest these flags, so
// each such program adds them.
#pragma once

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <limits>
#include <string>

#include "table/columns.hpp"
#include "table/table.hpp"

namespace examples {

struct TableSource {
  std::string file;
  TableOptions options;
};

inline void add_table_flags(CLI::App& app, TableSource& source) {
  app.add_option("file", source.file, "A comma, semicolon or tab file")
      ->required()
      ->check(CLI::ExistingFile);
  TableOptions& options = source.options;
  app.add_option("--skip-lines", options.skip_lines, "Lines to pass over at the top of the file")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  app.add_flag("--header", options.header, "The first row names the columns, even with numbers");
  app.add_option("--decimal", options.decimal_mark, "The decimal mark, where it is unclear")
      ->check(CLI::IsMember({".", ","}).description("'.' or ','"));
}

/// For a program that predicts one column from the others.
inline void add_column_flags(CLI::App& app, ColumnChoice& choice) {
  app.add_option("--label", choice.label, "The label's column, by name or number [the last]");
  app.add_option("--ignore", choice.ignored, "A column to leave out; may be repeated")
      ->allow_extra_args(false);
}

/// For a program whose output does not name the label: the last column may not be the one meant.
inline ColumnRoles announce_roles(const Table& table, const ColumnChoice& choice) {
  ColumnRoles roles = assign_roles(table, choice);
  std::cerr << "note: the label is " << table.name(roles.label) << '\n';
  return roles;
}

/// Shows the reader's notes and calls `job(table)`. Returns the exit status: 0 if the job returns
/// true, 2 if it returns false, and 1 after an error, which is printed.
int run_on_table(const TableSource& source, const auto& job) {
  try {
    const Table table = read_table(source.file, source.options);
    for (const auto& note : table.notes) std::cerr << "note: " << note << '\n';
    return job(table) ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << source.file << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace examples
