// The gradient sources, under gradient descent, beside the libraries that they stand on.
#include "interfaces.hpp"
#include "springs.hpp"
#include "tables.hpp"

#include <hamopt/autodiff.hpp>
#include <hamopt/autodiff_reverse.hpp>

#include <adolc/drivers/drivers.h>
#include <ceres/dynamic_autodiff_cost_function.h>
#include <ceres/dynamic_numeric_diff_cost_function.h>

namespace width {
namespace {

/// Beyond this size, a gradient that costs a pass for every few variables takes hours.
constexpr Index most_passes = 10'000;
constexpr unsigned tape_entries = 1U << 26;

template <class Number>
Number stretch_energy(const Number* x, Index size) {
  Number sum = x[0] * x[0];
  for (Index i = 1; i < size; ++i) {
    const Number gap = x[i] - x[i - 1];
    sum += gap * gap;
  }
  return sum;
}

struct CeresEnergy {
  template <class Number>
  bool operator()(const Number* const* x, Number* value) const {
    *value = stretch_energy(x[0], size);
    return true;
  }
  Index size;
};

template <class Function>
bench::Job with_ceres(const Eigen::VectorXd& x) {
  const auto function = std::make_shared<Function>(new CeresEnergy{x.size()});
  function->AddParameterBlock(static_cast<int>(x.size()));
  function->SetNumResiduals(1);
  return bench::repeated([function, &x, gradient = x]() mutable {
    const double* at = x.data();
    double* out = gradient.data();
    double value = 0;
    function->Evaluate(&at, &value, &out);
  });
}

/// Like ours, it records at each point, so that the loss may branch.
bench::Job with_adolc(const Eigen::VectorXd& x) {
  return bench::repeated([&x, gradient = x]() mutable {
    trace_on(1, 1, tape_entries, tape_entries, tape_entries, tape_entries);
    {
      std::vector<adouble> active(x.size());
      for (Index i = 0; i < x.size(); ++i) active[i] <<= x[i];
      double value = 0;
      stretch_energy(active.data(), x.size()) >>= value;
    }
    trace_off();
    double weight = 1;
    fos_reverse(1, 1, static_cast<int>(x.size()), &weight, gradient.data());
  });
}

/// `calls` is the number of evaluations in one gradient.
template <class Vector, class F>
Timing time_source(const char* name, const Vector& x, const F& loss, long calls,
                   const char* peer_name, const bench::Job& peer) {
  std::vector<bench::Job> jobs;
  jobs.reserve(interfaces.size() + 1);
  for (const Interface interface : interfaces) {
    jobs.emplace_back([&, interface](long times) {
      hamopt::GradientDescent optimizer(x, {1e-6});
      optimizer.step(loss);
      const auto before = optimizer.evaluations();
      const auto began = bench::Clock::now();
      advance(optimizer, loss, interface, times * calls);
      return bench::seconds_since(began) * double(times * calls) /
             double(optimizer.evaluations() - before);
    });
  }
  const bool has_peer = std::is_same_v<typename Vector::Scalar, double>;
  jobs.push_back(has_peer ? peer : [](long /*times*/) { return NAN; });
  const auto seconds =
      bench::time_in_turn(jobs, 1 + 2000 / x.size(), x.size() > most_untimed ? 2 : 7);
  return {name, seconds[0], seconds[1], seconds[2], NAN, peer_name, seconds[3]};
}

}  // namespace

template <class Vector>
Timings time_gradients(Index size, const std::string& only) {
  const auto x = start_of<Vector>(size);
  const Eigen::VectorXd plain = x.template cast<double>();
  const auto energy = [](const auto& at) { return stretch_energy(at.data(), at.size()); };
  Timings timings;
  const auto row = [&](const char* name, bool feasible, const auto&... rest) {
    if (std::string_view(name).find(only) == std::string::npos) return;
    timings.push_back(feasible ? time_source(name, x, rest...) : Timing{name});
  };
  row("differences", size <= most_passes, energy, 2 * size + 1, "Ceres",
      with_ceres<ceres::DynamicNumericDiffCostFunction<CeresEnergy, ceres::CENTRAL>>(plain));
  row("forward mode", size <= most_passes, hamopt::forward_autodiff(energy), 1, "Ceres",
      with_ceres<ceres::DynamicAutoDiffCostFunction<CeresEnergy, 8>>(plain));
  if constexpr (std::is_same_v<typename Vector::Scalar, double>) {
    row("reverse mode", true, hamopt::reverse_autodiff(energy, {tape_entries}), 1, "ADOL-C",
        with_adolc(plain));
  }
  return timings;
}

template Timings time_gradients<WIDTH_VECTOR>(Index, const std::string&);

}  // namespace width
