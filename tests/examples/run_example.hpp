// Runs a built example as a user would, through the shell.
#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <string>

#include "support/catch.hpp"

struct ExampleRun {
  int exit_status = 0;
  std::string output;  ///< Standard output and standard error together.

  /// The number printed after the first occurrence of `text`.
  double number_after(const std::string& text) const {
    REQUIRE_THAT(output, ContainsSubstring(text));
    return std::stod(output.substr(output.find(text) + text.size()));
  }

  /// The number that starts the line which ends in `name`.
  double number_named(const std::string& name) const {
    REQUIRE_THAT(output, ContainsSubstring(" " + name + "\n"));
    return std::stod(output.substr(output.rfind('\n', output.find(" " + name + "\n"))));
  }
};

/// `command` is the example's name and arguments; `input`, free of single quotes, is piped in.
/// `prefix` is shell text to put before the program, such as "cd there && NAME=value".
inline ExampleRun run_example(const std::string& command, const std::string& input = "",
                              const std::string& prefix = "") {
  const auto line =
      "printf %s '" + input + "' | (" + prefix + " '" HAMOPT_EXAMPLES_DIR "'/" + command + ") 2>&1";
  std::FILE* const pipe = popen(line.c_str(), "r");
  REQUIRE(pipe != nullptr);
  ExampleRun run;
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) run.output += static_cast<char>(byte);
  const int status = pclose(pipe);
  CAPTURE(run.output);
  REQUIRE(WIFEXITED(status));
  run.exit_status = WEXITSTATUS(status);
  return run;
}
