// Draws a Figure by running gnuplot.
#pragma once

#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "plot/figure.hpp"
#include "plot/gnuplot_script.hpp"
#include "write_file.hpp"

extern "C" char** environ;

namespace examples::plot {

/// Writes `script`, and runs gnuplot on it, without a shell, to make the PNG `picture`. Returns
/// false if gnuplot is not installed, and throws if it fails.
[[nodiscard]] inline bool draw(const Figure& figure, const std::filesystem::path& script,
                               const std::filesystem::path& picture) {
  write_file(script, [&](std::ostream& out) { detail::write_script(out, figure, picture); });

  std::string program = "gnuplot";
  std::string file = detail::plain_name(script);
  const std::array<char*, 3> arguments{program.data(), file.data(), nullptr};
  // The script is UTF-8, and gnuplot warns in any other locale. The first setting of a name counts.
  std::string locale = "LC_ALL=C.UTF-8";
  std::vector<char*> environment{locale.data()};
  for (char** setting = environ; *setting != nullptr; ++setting) environment.push_back(*setting);
  environment.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environment.data());
  if (error == ENOENT) return false;
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("gnuplot could not draw " + script.string());
  }
  return true;
}

}  // namespace examples::plot
