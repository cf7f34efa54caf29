// Fits a zero-inflated Poisson law by maximum likelihood, within bounds and with no gradient.
// The input is how often 0, 1, 2, ... were seen:  echo 120 35 40 28 15 6 2 | likelihood
#include <cmath>
#include <hamopt/hamopt.hpp>
#include <iostream>
#include <limits>
#include <vector>

int main() {
  std::vector<double> seen;
  for (double times = 0; std::cin >> times;) seen.push_back(times);
  if (!std::cin.eof() || seen.size() < 2 || *std::min_element(seen.begin(), seen.end()) < 0) {
    std::cerr << "Give on standard input how often 0, 1, 2, ... were seen.\n";
    return 1;
  }

  // P(k) = share [k = 0] + (1 - share) rate^k exp(-rate) / k!
  using Vector = Eigen::Vector2d;
  const auto negative_log_likelihood = [&](const Vector& x) {
    const double share = x[0];
    const double rate = x[1];
    double sum = 0;
    for (std::size_t k = 0; k < seen.size(); ++k) {
      if (seen[k] == 0) continue;
      const auto count = static_cast<double>(k);
      const double log_probability =
          k == 0 ? std::log(share + (1 - share) * std::exp(-rate))
                 : std::log1p(-share) + count * std::log(rate) - rate - std::lgamma(count + 1);
      sum -= seen[k] * log_probability;
    }
    return sum;
  };

  const hamopt::Box bounds{Vector(0, 0), Vector(1, std::numeric_limits<double>::infinity())};
  const auto fit = hamopt::minimize(negative_log_likelihood, Vector(0.5, 1), bounds);
  std::cout << fit << '\n';
  std::cout.precision(8);
  std::cout << "Share of extra zeros: " << fit.x[0] << "\nRate: " << fit.x[1] << '\n';
  return fit.converged() ? 0 : 2;
}
