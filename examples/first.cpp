#include <hamopt/hamopt.hpp>
#include <iostream>

int main() {
  const auto loss = [](const Eigen::Vector2d& x, Eigen::Vector2d& gradient) {
    gradient << 2 * (x[0] - 3), 20 * (x[1] + 1);
    return (x[0] - 3) * (x[0] - 3) + 10 * (x[1] + 1) * (x[1] + 1);
  };
  std::cout << hamopt::minimize(loss, Eigen::Vector2d(0, 0)) << '\n';
}
