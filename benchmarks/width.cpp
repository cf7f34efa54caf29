// Every optimizer, energy, integrator and constraint, through each interface, beside the least time
// that its memory traffic allows.
#include "support/timing.hpp"
#include "width/features.hpp"

#include <cstdio>

int main() {
  std::puts(
      "Nanoseconds a variable for one evaluation's work, loss excluded; in brackets, over the time "
      "to\n"
      "stream the same arrays. Then ask/tell's and minimize's time over the step loop's, from 1e4 "
      "up.\n");
  width::print_table<double>("double");
#if !defined(__clang_analyzer__)  // The linter need not read it all twice.
  width::print_table<float>("float");
#endif
}
