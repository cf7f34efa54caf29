#pragma once

// The updates that ensmallen and LBFGS++ have too.

#include "springs.hpp"

#include <string>

namespace width {

enum class Peer { none, lbfgs, bounded_lbfgs, descent, momentum, nesterov, adam };

std::string name_of(Peer peer);

/// Its seconds between two calls of the loss, in a run that is already under way.
template <class T>
double time_peer(Peer peer, const Eigen::VectorX<T>& start, long evaluations);

}  // namespace width
