#pragma once

// The whole library, except the opt-in headers beside this one, which bring other libraries.

#include "analysis/check_gradient.hpp"
#include "analysis/conditions.hpp"
#include "driver/minimize.hpp"
#include "driver/optimizers.hpp"
#include "execution/threads.hpp"
#include "geometry/ball.hpp"
#include "geometry/box.hpp"
#include "geometry/elastic_net.hpp"
#include "geometry/proximal.hpp"
#include "geometry/simplex.hpp"
#include "kinetic/dense_mass.hpp"
#include "kinetic/diagonal_mass.hpp"
#include "kinetic/learned_diagonal.hpp"
#include "kinetic/mass_norm.hpp"
#include "kinetic/per_shard.hpp"
#include "kinetic/power.hpp"
#include "kinetic/quadratic.hpp"
#include "kinetic/relativistic.hpp"
