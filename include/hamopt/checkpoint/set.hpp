#pragma once

// Several ranks save a set of files, FILE.0, FILE.1 and so on, in two rounds. Each first completes
// FILE.RANK.next; once all have, each renames it. So after a crash in the first round the old set
// is whole, and after one in the second the new set is, partly under its interim names. No rank
// needs to see another's disk.

#include "format.hpp"

#include <exception>
#include <filesystem>
#include <optional>
#include <string>

namespace hamopt::detail {

std::filesystem::path own_file(std::filesystem::path file, const auto& execution) {
  const auto [rank, ranks] = execution.place();
  return ranks > 1 ? file += "." + std::to_string(rank) : file;
}

inline std::filesystem::path interim_name(std::filesystem::path target) {
  return target += ".next";
}

/// Whether all ranks have a file, and from the same save.
bool is_one_set(const std::filesystem::path& own, const auto& execution) {
  double stamp = -1;
  try {
    stamp = CheckpointReader(own).stamp();
  } catch (const std::exception&) {
    // Whoever reads it in earnest reports why.
  }
  return execution.same(stamp) && stamp >= 0;
}

/// This rank's file in the set that is whole, if there is one. `target` is its final name.
std::optional<std::filesystem::path> file_of_whole_set(const std::filesystem::path& target,
                                                       const auto& execution) {
  if (is_one_set(target, execution)) return target;
  std::error_code ignored;
  const auto interim = interim_name(target);
  const auto newest = std::filesystem::exists(interim, ignored) ? interim : target;
  if (is_one_set(newest, execution)) return newest;
  return {};
}

}  // namespace hamopt::detail
