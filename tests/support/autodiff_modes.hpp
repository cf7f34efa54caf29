// The modes of automatic differentiation that this build can test.
#pragma once

#include <hamopt/autodiff.hpp>

#include <tuple>

struct Forward {
  static auto of(auto loss) { return hamopt::forward_autodiff(loss); }
};

#ifdef HAMOPT_TEST_REVERSE_MODE
#include <hamopt/autodiff_reverse.hpp>

struct Reverse {
  // A short tape, since the address sanitizer pays for each byte that is reserved.
  static auto of(auto loss) { return hamopt::reverse_autodiff(loss, {.tape_entries = 1U << 14}); }
};

using AutodiffModes = std::tuple<Forward, Reverse>;
#else
using AutodiffModes = std::tuple<Forward>;
#endif
