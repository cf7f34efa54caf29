#include "peers.hpp"

// ensmallen's check asks for an Evaluate, which these optimizers never call.
#define ENS_DISABLE_TYPE_CHECKS

#include <LBFGS.h>
#include <LBFGSB.h>
#include <ensmallen.hpp>

namespace width {
namespace {

/// Times the calls after the first few, and ends the run by throwing the seconds between two.
template <class T>
struct Stopwatch {
  struct Stopped {
    double seconds;
  };

  T operator()(const auto& x, auto& gradient) {
    if (meter.calls == lead) began = bench::Clock::now(), meter.seconds = 0;
    if (meter.calls == lead + evaluations) {
      throw Stopped{(bench::seconds_since(began) - meter.seconds) / double(evaluations)};
    }
    return Springs{&meter}(x, gradient);
  }

  // NOLINTBEGIN(readability-identifier-naming): ensmallen calls these names.
  [[nodiscard]] static std::size_t NumFunctions() { return 1; }
  void Shuffle() {}
  T EvaluateWithGradient(const arma::Mat<T>& x, arma::Mat<T>& gradient) {
    Eigen::Map<Eigen::VectorX<T>> g(gradient.memptr(), x.n_elem);
    return (*this)(Eigen::Map<const Eigen::VectorX<T>>(x.memptr(), x.n_elem), g);
  }
  T EvaluateWithGradient(const arma::Mat<T>& x, std::size_t /*first*/, arma::Mat<T>& gradient,
                         std::size_t /*count*/) {
    return EvaluateWithGradient(x, gradient);
  }
  // NOLINTEND(readability-identifier-naming)

  long lead;
  long evaluations;
  Springs::Meter meter = {};
  bench::Clock::time_point began = {};
};

template <class T>
void run(Peer peer, Eigen::VectorX<T> x, Stopwatch<T>& loss) {
  arma::Mat<T> matrix(x.data(), x.size(), 1);
  constexpr double rate = 0.01;
  T value = 0;
  if (peer == Peer::lbfgs) {
    LBFGSpp::LBFGSParam<T> options;
    options.epsilon = options.epsilon_rel = 0;
    options.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_STRONG_WOLFE;
    LBFGSpp::LBFGSSolver<T, LBFGSpp::LineSearchBracketing>(options).minimize(loss, x, value);
  } else if (peer == Peer::bounded_lbfgs) {
    LBFGSpp::LBFGSBParam<T> options;
    options.epsilon = options.epsilon_rel = options.delta = 0;
    const Eigen::VectorX<T> ones = Eigen::VectorX<T>::Ones(x.size());
    LBFGSpp::LBFGSBSolver<T>(options).minimize(loss, x, value, -9 * ones, T(2.5) * ones);
  } else if (peer == Peer::descent) {
    ens::StandardSGD(rate, 1, 0, -1, false).Optimize(loss, matrix);
  } else if (peer == Peer::momentum) {
    ens::MomentumSGD(rate, 1, 0, -1, false, ens::MomentumUpdate(0.99)).Optimize(loss, matrix);
  } else if (peer == Peer::nesterov) {
    ens::NesterovMomentumSGD(rate, 1, 0, -1, false).Optimize(loss, matrix);
  } else if (peer == Peer::adam) {
    ens::Adam(rate / 10, 1, 0.9, 0.999, 1e-8, 0, -1, false).Optimize(loss, matrix);
  }
}

}  // namespace

std::string name_of(Peer peer) {
  if (peer == Peer::none) return "";
  return peer == Peer::lbfgs || peer == Peer::bounded_lbfgs ? "LBFGS++" : "ensmallen";
}

template <class T>
double time_peer(Peer peer, const Eigen::VectorX<T>& start, long evaluations) {
  Stopwatch<T> loss{start.size() > 3 ? 10 : 1, evaluations};
  try {
    run(peer, start, loss);
  } catch (const typename Stopwatch<T>::Stopped& stopped) {
    return stopped.seconds;
  } catch (const std::exception&) {
    // It gave up, so there is no time to report.
  }
  return NAN;
}

template double time_peer(Peer, const Eigen::VectorXd&, long);
template double time_peer(Peer, const Eigen::VectorXf&, long);

}  // namespace width
