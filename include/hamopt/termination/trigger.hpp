#pragma once

namespace hamopt::detail {

/// Why a position is worth probing.
enum class Trigger {
  none,
  settled,    ///< The last step was negligible beside x.
  vanishing,  ///< It was negligible beside the earlier ones, so x may be heading for zero.
  sluggish,   ///< f still falls, but the steps are short and the gradient stays large.
  stuck,      ///< Nothing improves any more.
};

}  // namespace hamopt::detail
