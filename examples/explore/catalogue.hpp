// What the lists of functions, kinetic energies and methods have in common.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace examples::explore {

using Vector = Eigen::VectorXd;

/// Every loss and kinetic energy has this one type, so that each optimizer is compiled once.
using Function = std::function<double(const Vector&, Vector&)>;

template <class Entry>
const Entry& find_named(const std::vector<Entry>& entries, std::string_view name,
                        std::string_view flag) {
  std::string names;
  for (const Entry& entry : entries) {
    if (entry.name == name) return entry;
    names += (names.empty() ? "" : ", ") + entry.name;
  }
  throw std::invalid_argument(std::string(flag) + ": \"" + std::string(name) +
                              "\" is not one of: " + names);
}

template <class Entry>
std::string help_on(const std::string& heading, const std::vector<Entry>& entries) {
  std::string help = "\n" + heading + ":\n";
  for (const Entry& entry : entries) {
    help += "  " + entry.name + std::string(16 - entry.name.size(), ' ') + entry.summary + '\n';
  }
  return help;
}

}  // namespace examples::explore
