#pragma once

// Kinetic energies from sparse masses and Hessians, on Eigen's sparse modules.

#include "hamopt.hpp"
#include "sparse/hessian_kinetic.hpp"
#include "sparse/hessian_rule.hpp"
#include "sparse/mass_kinetic.hpp"
