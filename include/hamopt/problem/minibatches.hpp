#pragma once

#include "../core/pseudorandom.hpp"
#include "../execution/algebra.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

namespace hamopt {

/// The loss is a mean over `count` terms, and each step sees a batch of them.
struct Minibatches {
  Index count = 0;
  Index size = 32;  ///< The last batch of an epoch may be smaller.
  std::uint64_t seed = 0;
  bool shuffle = true;
};

/// `loss(x, batch, gradient)` returns the sum of the terms in `batch`, and writes its gradient.
template <class F, class Vector>
concept BatchLoss = std::is_invocable_r_v<typename Vector::Scalar, F&, const Vector&,
                                          std::span<const Index>, Vector&>;

namespace detail {

/// Stands in where the loss is not a sum of terms.
struct NoBatches {
  [[nodiscard]] static std::string_view fault() { return {}; }
  [[nodiscard]] static bool are_noisy() { return false; }
  [[nodiscard]] static std::int64_t per_epoch() { return 1; }
  static void adapt(auto& /*space*/) {}
  static void serialize(auto& /*archive*/) {}
};

/// Each batch depends on the seed and its number alone, so a resumed run needs no other state.
class Batches {
 public:
  explicit Batches(const Minibatches& plan) : plan_(plan), order_(maximum<Index>(plan.count, 0)) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  [[nodiscard]] std::string_view fault() const {
    return plan_.count > 0 && plan_.size > 0 ? ""
                                             : "Minibatches need a count and a size of at least 1.";
  }
  [[nodiscard]] bool are_noisy() const { return plan_.size < plan_.count; }
  [[nodiscard]] std::int64_t per_epoch() const {
    return fault().empty() ? (plan_.count - 1) / plan_.size + 1 : 1;
  }
  [[nodiscard]] std::span<const Index> all() const { return order_; }

  std::span<const Index> batch(std::int64_t number) {
    if (!fault().empty()) return {};
    if (plan_.shuffle && are_noisy() && number / per_epoch() != epoch_) {
      shuffle(number / per_epoch());
    }
    const Index first = number % per_epoch() * plan_.size;
    size_ = minimum(plan_.size, plan_.count - first);
    return all().subspan(first, size_);
  }

  /// Turns the sum over the batch that was last handed out into its mean.
  template <class Space, class T = typename Space::Scalar>
  void adapt(Space& space) const {
    space.trial_value /= T(size_);
    scale(space.execution, space.trial_gradient, 1 / T(size_), space.trial_gradient);
  }

  void serialize(auto& archive) {
    archive.setting("term count", plan_.count);
    archive.setting("batch size", plan_.size);
    archive.setting("batch seed", plan_.seed);
    archive.setting("shuffle", plan_.shuffle);
  }

 private:
  /// Fisher and Yates's, since std::shuffle gives other orders with other standard libraries.
  void shuffle(std::int64_t epoch) {
    epoch_ = epoch;
    const std::uint64_t stream = mixed(mixed(plan_.seed) + epoch);
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const std::size_t j = mixed(stream + i) % (i + 1);
      order_[i] = order_[j];
      order_[j] = static_cast<Index>(i);
    }
  }

  Minibatches plan_;
  std::vector<Index> order_;
  std::int64_t epoch_ = -1;
  Index size_ = 0;
};

}  // namespace detail
}  // namespace hamopt
