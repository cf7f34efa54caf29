#pragma once

#include "../core/numbers.hpp"

#include <cmath>
#include <cstdint>

namespace hamopt::detail {

/// Decides when a new Hessian is worth its cost: when the rest of the run, at its recent pace,
/// would cost several times as much. All costs are counts of work, so runs are repeatable.
class RefreshPolicy {
 public:
  /// After a step that cost `work`, and lowered f by `fall` of the `drop` so far.
  void note_step(double work, double fall, double drop, double noise) {
    spent_ += work;
    // The falls of a whole window are compared with those of the last, since single ones vary.
    window_fall_ += maximum(fall, 0.0);
    window_work_ += work;
    if (++steps_ < window_end_) return;
    const double rate = window_fall_ / window_work_;
    const double goal = maximum(finish * drop, noise);
    if (window_fall_ <= goal) {
      remaining_ = 0;
    } else if (last_rate_ > 0) {
      const double progress = std::log(last_rate_ / rate);
      remaining_ =
          progress > 0 ? window_work_ * std::log(window_fall_ / goal) / progress : infinity<double>;
    }
    last_rate_ = rate;
    window_fall_ = window_work_ = 0;
    window_end_ = steps_ + 1 + steps_ / window_share;
  }

  /// `share` of the cost must have been spent first, which bounds what a wrong forecast loses. The
  /// `first` comes in the end in any case, since without one the falls may be too small to see.
  [[nodiscard]] bool is_worth(double cost, double share, bool first) const {
    if (first && spent_ >= overdue * cost) return true;
    return spent_ >= share * patience_ * cost && remaining_ > least_gain * cost;
  }

  /// A Hessian that was much like the last has shown that staleness is not what slows the run.
  void note_refresh(bool was_alike) {
    const double patience = was_alike ? backoff * patience_ : 1;
    *this = {};
    patience_ = patience;
  }

  void serialize(auto& archive) {
    archive.state("work since the Hessian", spent_);
    archive.state("patience with the Hessian", patience_);
    archive.state("forecast work", remaining_);
    archive.state("fall in the window", window_fall_);
    archive.state("work in the window", window_work_);
    archive.state("last rate of fall", last_rate_);
    archive.state("steps since the Hessian", steps_);
    archive.state("end of the window", window_end_);
  }

 private:
  /// The run is as good as over once its falls are this share of its drop.
  static constexpr double finish = 1e-11;
  /// A forecast is rough, and the run must go on after the Hessian too.
  static constexpr double least_gain = 2;
  /// A Hessian that was not needed then adds at most a third to the run.
  static constexpr double overdue = 3;
  static constexpr double backoff = 4;
  /// A window is this share of the steps since the last Hessian.
  static constexpr std::int64_t window_share = 3;

  double spent_ = 0;
  double patience_ = 1;
  double remaining_ = 0;
  double window_fall_ = 0;
  double window_work_ = 0;
  double last_rate_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t window_end_ = 0;
};

}  // namespace hamopt::detail
