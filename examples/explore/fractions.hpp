// Numbers on the command line, where 4/3 is easier to write than its decimals.
#pragma once

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "table/number.hpp"

namespace examples::explore {

inline double parse_fraction(const std::string& text, const std::string& flag) {
  const auto slash = text.find('/');
  const auto above = parse_number(text.substr(0, slash), '.');
  const auto below = slash == std::string::npos ? 1.0 : parse_number(text.substr(slash + 1), '.');
  if (above && below && std::isfinite(*above / *below)) return *above / *below;
  throw std::invalid_argument(flag + ": \"" + text + "\" is not a finite number or fraction");
}

/// Separated by commas.
inline std::vector<double> parse_fractions(const std::string& text, const std::string& flag) {
  std::vector<double> numbers;
  std::istringstream items(text + ',');
  for (std::string item; std::getline(items, item, ',');) {
    numbers.push_back(parse_fraction(item, flag));
  }
  return numbers;
}

}  // namespace examples::explore
