#pragma once

#include "../execution/algebra.hpp"
#include "communicator.hpp"

#include <array>
#include <exception>
#include <optional>
#include <stdexcept>
#include <utility>

namespace hamopt {
namespace detail {

/// The ranks whose data are added up: those given, or else those of the optimizer that is calling.
inline MPI_Comm data_ranks(std::optional<MPI_Comm> given) {
  const Caller* caller = Caller::current;
  if (caller != nullptr && !caller->is_sharded) {
    if (!given || have_same_ranks(*given, caller->communicator)) return caller->communicator;
    throw std::invalid_argument("summed_over_ranks and Replicated were given different ranks.");
  }
  if (given) return *given;
  if (caller == nullptr && GroupCount::alive == 0) return MPI_COMM_WORLD;
  throw std::invalid_argument(
      "summed_over_ranks cannot tell over which ranks to sum: give it their communicator.");
}

}  // namespace detail

/// The sum of each rank's `loss` on its own data, at the same x. If it throws on one rank, resizes
/// its gradient or is given another x, all ranks throw.
template <class F>
auto summed_over_ranks(F loss, std::optional<MPI_Comm> communicator = {}) {
  return [ loss = std::move(loss), communicator ]<Parameters Vector>(
      const Vector& x, Vector& gradient) mutable requires Loss<F, Vector> {
    MPI_Comm ranks = detail::data_ranks(communicator);
    typename Vector::Scalar value = 0;
    std::exception_ptr failure;
    try {
      value = loss(x, gradient);
      if (!detail::same_shape(gradient, x)) {
        throw std::length_error("The loss changed the size of its gradient.");
      }
    } catch (...) {
      failure = std::current_exception();
      gradient.resizeLike(x);
    }
    const double mark = detail::fingerprint(x);
    std::array highest = {failure ? 1.0 : 0.0, mark, -mark};
    detail::all_reduce(highest.data(), highest.size(), MPI_MAX, ranks);
    if (failure) std::rethrow_exception(failure);
    if (highest[0] > 0) throw std::runtime_error("The loss failed on another rank.");
    if (highest[1] != -highest[2]) {
      throw std::invalid_argument(
          "summed_over_ranks was called at different points: give every rank the same start and "
          "options.");
    }
    detail::all_reduce(&value, 1, MPI_SUM, ranks);
    detail::all_reduce(gradient.data(), gradient.size(), MPI_SUM, ranks);
    return value;
  };
}

}  // namespace hamopt
