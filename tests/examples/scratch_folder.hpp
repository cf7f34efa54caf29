#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include "run_example.hpp"

/// A folder for an example's files, which lasts for one test.
struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directory(folder); }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(folder); }

  [[nodiscard]] ExampleRun run_inside(const std::string& command,
                                      const std::string& environment = "") const {
    return run_example(command, "", "cd '" + folder.string() + "' && " + environment);
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("hamopt-example-" + std::to_string(getpid()));
};
