#pragma once

// Runs across MPI ranks. Every rank makes the same calls, takes the same decisions and ends with
// the same status.

#include "hamopt.hpp"
#include "mpi/policies.hpp"
#include "mpi/summed_loss.hpp"
