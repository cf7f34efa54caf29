#include "../curves.hpp"

namespace race {

Problems curve_fits() {
  Problems problems;
  for_each_curve_fit([&](const auto& fit) { problems.push_back(fit.as_problem()); });
  return problems;
}

}  // namespace race
