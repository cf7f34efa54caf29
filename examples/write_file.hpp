#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace examples {

/// Calls `write(stream)`, and throws if the file did not take it all.
inline void write_file(const std::filesystem::path& file, const auto& write) {
  std::ofstream out(file);
  if (out) write(out);
  if (out) out.close();
  if (!out) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

}  // namespace examples
