// The kinetic energies, each written as NAME or NAME:NUMBER,NUMBER...
#pragma once

#include <hamopt/hamopt.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "explore/catalogue.hpp"
#include "explore/fractions.hpp"

namespace examples::explore {

struct KineticFamily {
  static constexpr int one_for_each_variable = -1;

  std::string name;
  std::string summary;
  int parameter_count;
  Function (*make)(const Vector& parameters);
};

/// A Function hides `fault()` from the library, so it is asked here.
Function validated(const auto& kinetic) {
  const std::string fault(kinetic.fault());
  if (!fault.empty()) throw std::invalid_argument("--kinetic: " + fault);
  return kinetic;
}

inline double dead_zone_kinetic(const Vector& p, Vector& velocity) {
  velocity = p - p.cwiseMax(-1).cwiseMin(1);
  return velocity.squaredNorm() / 2;
}

inline double shifted_kinetic(const Vector& p, Vector& velocity) {
  velocity = p.array() - 1;
  return velocity.squaredNorm() / 2;
}

inline const std::vector<KineticFamily> kinetic_families{
    {"quadratic", "|p|²/2", 0, [](const Vector&) { return Function(hamopt::QuadraticKinetic{}); }},
    {"diagonal", "diagonal:MASS,MASS..., one for each variable",
     KineticFamily::one_for_each_variable,
     [](const Vector& v) { return validated(hamopt::DiagonalMassKinetic(v)); }},
    {"power", "power:BODY,TAIL", 2,
     [](const Vector& v) {
       return validated(hamopt::PowerKinetic{v[0], v[1]});
     }},
    {"separable", "separable:BODY,TAIL", 2,
     [](const Vector& v) {
       return validated(hamopt::SeparablePowerKinetic{v[0], v[1]});
     }},
    {"dual-norm", "dual-norm:BODY,TAIL,NORM", 3,
     [](const Vector& v) {
       return validated(hamopt::DualNormKinetic{v[0], v[1], v[2]});
     }},
    {"relativistic", "relativistic:MASS,SPEED_LIMIT", 2,
     [](const Vector& v) {
       return validated(hamopt::RelativisticKinetic{v[0], v[1]});
     }},
    {"dead-zone", "max(|p| − 1, 0)²/2, which is not strictly convex", 0,
     [](const Vector&) { return Function(dead_zone_kinetic); }},
    {"shifted", "(p − 1)²/2, which is not least at 0", 0,
     [](const Vector&) { return Function(shifted_kinetic); }},
};

inline Function make_kinetic(const std::string& text, Eigen::Index dimension) {
  const auto colon = text.find(':');
  const auto& family = find_named(kinetic_families, text.substr(0, colon), "--kinetic");
  std::vector<double> numbers;
  if (colon != std::string::npos) numbers = parse_fractions(text.substr(colon + 1), "--kinetic");
  const Eigen::Index count = family.parameter_count == KineticFamily::one_for_each_variable
                                 ? dimension
                                 : family.parameter_count;
  if (std::ssize(numbers) != count) {
    throw std::invalid_argument("--kinetic: " + family.name + " takes " + std::to_string(count) +
                                " number(s): " + family.summary);
  }
  return family.make(Vector::Map(numbers.data(), count));
}

}  // namespace examples::explore
