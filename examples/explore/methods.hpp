// Each optimizer, paired with the flow that it approaches as its step shrinks.
#pragma once

#include <cmath>
#include <hamopt/flow.hpp>
#include <set>
#include <string>
#include <vector>

#include "explore/catalogue.hpp"
#include "explore/run.hpp"

namespace examples::explore {

struct Method {
  std::string name;
  std::string summary;
  bool has_momentum;
  std::set<std::string> flags;  ///< Which of --damping, --kinetic and --integrator it takes.
  Run (*run)(const Setup&);
  std::string kinetic = "quadratic";  ///< Unless --kinetic says otherwise.
};

namespace flow {

inline auto dual(const Setup& s) {
  return hamopt::dual_flow(s.loss, s.kinetic, s.start, {.duration = s.duration()});
}

inline auto conformal(const Setup& s) {
  return hamopt::conformal_flow(s.loss, s.kinetic, s.start, Vector::Zero(s.start.size()),
                                {.damping = s.damping, .duration = s.duration()});
}

inline auto nesterov(const Setup& s) {
  return hamopt::nesterov_flow(s.loss, s.start, {.duration = s.duration()});
}

/// beta = exp(-rate step).
inline auto adam(const Setup& s) {
  const hamopt::AdamOptions usual;
  return hamopt::adam_flow(s.loss, s.start,
                           {.rate1 = -std::log(usual.beta1) / s.step,
                            .rate2 = -std::log(usual.beta2) / s.step,
                            .duration = s.duration()});
}

}  // namespace flow

inline const std::vector<Method> methods{
    {"gradient",
     "gradient descent",
     false,
     {},
     [](const Setup& s) {
       return record(s, hamopt::GradientDescent(s.start, {.step = s.step}), flow::dual);
     }},
    {"heavy-ball",
     "Polyak's heavy ball",
     true,
     {"--damping"},
     [](const Setup& s) {
       return record(s, hamopt::HeavyBall(s.start, {.step = s.step, .damping = s.damping}),
                     flow::conformal);
     }},
    {"hamiltonian",
     "conformal Hamiltonian descent",
     true,
     {"--damping", "--kinetic", "--integrator"},
     [](const Setup& s) {
       const hamopt::HamiltonianOptions options{
           .step = s.step, .damping = s.damping, .integrator = s.integrator};
       return record(s, hamopt::HamiltonianDescent(s.start, options, s.kinetic), flow::conformal);
     }},
    {"nesterov",
     "Nesterov's method, without restart",
     true,
     {},
     [](const Setup& s) {
       return record(s, hamopt::Nesterov(s.start, {.step = s.step, .restart = false}),
                     flow::nesterov);
     }},
    {"adam",
     "Adam, with its default betas",
     false,
     {},
     [](const Setup& s) { return record(s, hamopt::Adam(s.start, {.step = s.step}), flow::adam); }},
    {"relativistic",
     "relativistic gradient descent, with speed limit 1",
     true,
     {"--damping"},
     [](const Setup& s) {
       return record(s,
                     hamopt::RelativisticDescent(s.start, {.step = s.step, .damping = s.damping}),
                     flow::conformal);
     },
     "relativistic:1,1"},
    {"dual",
     "dual-space preconditioned descent",
     false,
     {"--kinetic"},
     [](const Setup& s) {
       return record(s, hamopt::DualDescent(s.start, {.step = s.step}, s.kinetic), flow::dual);
     }},
};

}  // namespace examples::explore
