#pragma once

namespace hamopt::detail {

/// One stage on the way from what the loss returned to what a method sees. It rewrites the trial
/// point's value and gradient in the workspace.
template <class A, class Space>
concept Adaptor = requires(A& adaptor, Space& space) {
  adaptor.adapt(space);
};

}  // namespace hamopt::detail
