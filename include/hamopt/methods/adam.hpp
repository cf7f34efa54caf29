#pragma once

#include "../rule/rule.hpp"

#include <cmath>

namespace hamopt {

struct AdamOptions {
  double step = 1e-3;       ///< The learning rate.
  double beta1 = 0.9;       ///< The memory of the gradient's mean, in [0, 1).
  double beta2 = 0.999;     ///< The memory of its mean square, in [0, 1).
  double epsilon = 1e-8;    ///< Added to the root mean square.
  double weight_decay = 0;  ///< Decoupled, as in AdamW.
};

namespace detail {

/// m = beta1 m + (1 - beta1) g;  v = beta2 v + (1 - beta2) g^2;
/// x+ = (1 - step decay) x - step m' / (sqrt(v') + epsilon), with m' = m / (1 - beta1^n) and v'
/// alike.
template <class SpaceType>
class AdamRule {
 public:
  using Space = SpaceType;
  using T = typename Space::Scalar;
  static constexpr std::string_view method_name = "Adam";
  static constexpr bool keeps_scratch = false;

  AdamRule(const Space& space, const AdamOptions& options)
      : options_(options), mean_(space.new_zeros()), square_(space.new_zeros()) {}

  [[nodiscard]] std::string_view fault(const Space& /*space*/) const {
    if (!is_positive<T>(options_.step)) return "The step must be positive and finite.";
    if (!(options_.beta1 >= 0 && options_.beta1 < 1)) {
      return "beta1 must be at least 0 and below 1.";
    }
    if (!(options_.beta2 >= 0 && options_.beta2 < 1)) {
      return "beta2 must be at least 0 and below 1.";
    }
    if (!is_positive<T>(options_.epsilon)) return "epsilon must be positive and finite.";
    return is_non_negative<T>(options_.weight_decay)
               ? ""
               : "The weight decay must be zero or positive, and finite.";
  }
  [[nodiscard]] bool tunes_itself() const { return false; }
  [[nodiscard]] T step_size() const { return step_; }
  void scale_step(T factor) { step_ = factor * T(options_.step); }

  void serialize(auto& archive) {
    archive.setting("step", options_.step);
    archive.setting("beta1", options_.beta1);
    archive.setting("beta2", options_.beta2);
    archive.setting("epsilon", options_.epsilon);
    archive.setting("weight decay", options_.weight_decay);
    archive.array("first moment", mean_);
    archive.array("second moment", square_);
    archive.state("step size", step_);
    archive.state("first moment weight", weight1_);
    archive.state("second moment weight", weight2_);
  }

  void begin(Space& /*space*/) {}

  bool propose(Space& space) {
    const T take1 = T(1 - options_.beta1);
    const T take2 = T(1 - options_.beta2);
    weight1_ += take1 * (1 - weight1_);
    weight2_ += take2 * (1 - weight2_);
    const T root = std::sqrt(weight2_);
    const auto kernel = [=, keep1 = T(options_.beta1), keep2 = T(options_.beta2),
                         shrink = 1 - step_ * T(options_.weight_decay),
                         rate = step_ * root / weight1_, floor = T(options_.epsilon) * root](
                            auto& totals, auto& next, auto& m, auto& v, const auto& x,
                            const auto& g) {
      m = keep1 * m + take1 * g;
      v = keep2 * v + take2 * g * g;
      const auto root_of_v = simd::select(v < infinity<T>, simd::sqrt(v), v);
      next = shrink * x - rate * m / (root_of_v + floor);
      totals.sum[0] += next;
    };
    return space.write_trial(true, [&](auto& next) {
      return sweep<1>(space.execution, kernel, next, mean_, square_, std::as_const(space.position),
                      std::as_const(space.gradient))
          .sum[0];
    });
  }

  Verdict judge(Space& space) {
    return space.inspect_trial() ? Verdict::accepted : Verdict::diverged;
  }

 private:
  AdamOptions options_;
  typename Space::Vector mean_;
  typename Space::Vector square_;
  T step_ = T(options_.step);
  T weight1_ = 0;  // 1 - beta1^n.
  T weight2_ = 0;  // 1 - beta2^n.
};

}  // namespace detail
}  // namespace hamopt
