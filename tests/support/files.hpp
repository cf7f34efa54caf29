#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace support {

/// A scratch folder, removed with all that it holds.
struct Folder {
  Folder() { std::filesystem::create_directories(path); }
  ~Folder() { std::filesystem::remove_all(path); }
  [[nodiscard]] auto entries() const {
    return std::distance(std::filesystem::directory_iterator(path), {});
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("hamopt-test-" + std::to_string(getpid()));
  std::filesystem::path file = path / "run.ckpt";
};

inline std::string contents(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

}  // namespace support
