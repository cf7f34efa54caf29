#pragma once

#include "../problem/adaptor.hpp"
#include "../problem/differences.hpp"
#include "../rule/workspace.hpp"

#include <string_view>
#include <type_traits>

namespace hamopt::detail {

/// The way from what the loss returned to what a rule or a probe sees. An adaptor that was not
/// asked for is an empty class.
template <class Space>
struct Pipeline {
  using Batching = std::conditional_t<Space::template has<Role::batches>, Batches, NoBatches>;
  using Clipper = std::conditional_t<Space::template has<Role::clip>, Clipping, NoClipping>;
  static_assert(Adaptor<decltype(Space::shard_sum), Space> && Adaptor<Batching, Space> &&
                Geometry<typename Space::FeasibleSet, Space> && Adaptor<Clipper, Space>);

  explicit Pipeline(const Space& space, const auto&... extras)
      : differences(space),
        batches(Space::template pick<Role::batches, NoBatches>(extras...)),
        clipping(Space::template pick<Role::clip, NoClipping>(extras...)) {}

  [[nodiscard]] std::string_view fault() const {
    return clipping.fault().empty() ? batches.fault() : clipping.fault();
  }

  /// Takes the trial's value and gradient, from the loss or from the differences.
  void adapt(Space& space, Move<typename Space::Scalar> move) {
    space.shard_sum.adapt(space);
    batches.adapt(space);
    space.geometry.reduce(space, move);
    clipping.adapt(space);
  }

  void serialize(auto& archive, Space& space) {
    differences.serialize(archive, space);
    batches.serialize(archive);
    clipping.serialize(archive);
  }

  Differences<Space> differences;
  [[no_unique_address]] Batching batches;
  [[no_unique_address]] Clipper clipping;
};

}  // namespace hamopt::detail
