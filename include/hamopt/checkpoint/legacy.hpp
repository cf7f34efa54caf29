#pragma once

// Formats 1 and 2 are the private members of hamopt 0.1 and 0.2, unnamed and in order. This reader
// gives names to those that belong to the first two tiers, and steps over the rest. It describes
// files that exist, so it is frozen, and uses none of the library's types or constants.

#include "records.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

namespace hamopt::detail {

/// What the files leave to the program that loads them.
struct LegacyContext {
  int fixed_size;          ///< The number of variables if their type fixes it, or -1.
  std::int64_t variables;  ///< In all shards together.
  bool sharded;
  bool learns_mass;
  /// For a user's rule: goes through its fields, which it alone knows.
  std::function<void()> visit_own_rule;
};

class LegacyReader {
 public:
  /// The reader stands after the format version.
  LegacyReader(RecordReader& reader, std::uint32_t version, const LegacyContext& context)
      : reader_(reader), version_(version), context_(context) {
    reader.unknown_settings = {"step schedule", "damping schedule", "radius"};
    if (version < 2)
      reader.unknown_settings.insert(reader.unknown_settings.end(),
                                     {"kinetic energy", "proximal map"});
  }

  void read() {
    skip(int64, 2);  // The stamp.
    settings(int32, {"rank", "ranks"});
    read_workspace();
    read_rule();
    read_convergence_test();
    read_differences();
    read_training();
    read_driver();
    require(reader_.is_at_end());
  }

 private:
  using Names = std::initializer_list<const char*>;
  static constexpr NumberType flag = NumberType::int8;
  static constexpr NumberType int32 = NumberType::int32;
  static constexpr NumberType int64 = NumberType::int64;
  static constexpr NumberType float64 = NumberType::float64;
  static constexpr NumberType word = number_type_of<std::size_t>();

  static void require(bool condition) {
    if (!condition) throw std::runtime_error(another_kind);
  }

  Record next(NumberType type, std::int64_t count = 1) {
    return reader_.next(Tier::mathematics, type, count);
  }
  void skip(NumberType type, std::int64_t count = 1) { next(type, count); }
  std::int64_t integer(NumberType type) { return reader_.value_of<std::int64_t>(next(type)); }
  long double value_of(const char* name) {
    return reader_.value_of<long double>(reader_.records.at(name));
  }

  void put(const std::string& name, Record record, Tier tier = Tier::mathematics) {
    record.tier = tier;
    reader_.records[name] = record;
  }
  void put(const char* name, long double number, Tier tier = Tier::mathematics) {
    put(name, Record{.tier = tier, .constant = number}, tier);
  }
  void drop(Names names) {
    for (const char* name : names) reader_.records.erase(name);
  }
  void state(NumberType type, Names names) {
    for (const char* name : names) put(name, next(type));
  }
  void settings(NumberType type, Names names) {
    for (const char* name : names) put(name, next(type), Tier::identity);
  }
  void optional_setting(const char* name) {
    const bool present = integer(flag) != 0;
    const Record value = next(float64);
    if (present) put(name, value, Tier::identity);
  }
  std::string text_setting(const char* name) {
    const Record text = next(flag, integer(int64));
    put(name, text, Tier::identity);
    require(text.count < 64);
    return reader_.text_of(text);
  }
  void map_setting(const char* name) {
    if (version_ >= 2) put(name, next(float64, 3), Tier::identity);
  }

  Record next_array() {
    require(integer(int64) == rows_ && integer(int64) == columns_);
    return next(real_, rows_ * columns_);
  }
  void arrays(Names names) {
    for (const char* name : names) put(name, next_array());
  }
  void skip_arrays(int count) {
    while (count-- > 0) next_array();
  }

  void read_workspace() {
    const auto bytes = integer(int32);
    require(bytes == 4 || bytes == 8 || bytes == sizeof(long double));
    real_ = bytes == 4 ? NumberType::float32 : (bytes == 8 ? float64 : NumberType::native_extended);
    put("scalar bits",
        bytes == 4 ? 24 : (bytes == 8 ? 53 : std::numeric_limits<long double>::digits),
        Tier::identity);
    settings(flag, {"row-major"});
    constrained_ = integer(flag) != 0;
    const bool capped = integer(flag) != 0;
    settings(int64, {"rows", "columns"});
    rows_ = static_cast<std::int64_t>(value_of("rows"));
    columns_ = static_cast<std::int64_t>(value_of("columns"));
    put("position", next(real_, rows_ * columns_));
    arrays({"gradient", "trial point"});
    skip_arrays(1);
    arrays({"scratch"});
    state(real_, {"value"});
    skip(real_);
    state(real_, {"gradient norm"});
    skip(real_);
    state(real_, {"gradient noise"});
    put("clip factor", 1);
    if (constrained_) read_constraint();
    if (capped) settings(float64, {"longest move"});
  }

  void read_constraint() {
    const std::string kind = text_setting("constraint");
    if (kind == "Proximal") {
      map_setting("proximal map");
    } else {
      const bool box = kind == "Box";
      put(box ? "lower bounds" : "l1 weights", next(real_, integer(int64)), Tier::identity);
      put(box ? "upper bounds" : "l2 weights", next(real_, integer(int64)), Tier::identity);
    }
    arrays({"unreduced gradient"});
    skip_arrays(1);
    if (kind != "Proximal") return;
    state(real_, {"proximal parameter"});
    put("longest rate", std::numeric_limits<long double>::infinity());
    if (version_ < 2) return;
    // The gradient was kept clipped.
    state(real_, {"clip factor"});
    const auto clip = static_cast<double>(value_of("clip factor"));
    if (clip > 0) reader_.records.at("unreduced gradient").factor = 1 / clip;
  }

  void read_rule() {
    if (context_.visit_own_rule) {
      reader_.names_in_order = true;
      context_.visit_own_rule();
      reader_.names_in_order = false;
      return;
    }
    const std::string method = text_setting("method");
    if (method == "QuasiNewton") return read_quasi_newton();
    if (method == "Adam") return read_adam();
    if (method == "Fire") return read_fire();
    if (method == "GradientDescent") return read_gradient_descent();
    if (method == "Nesterov") {
      settings(flag, {"scheduled momentum", "restart"});
      state(flag, {"has stepped"});
      state(int64, {"steps since restart"});
    } else if (method == "RelativisticDescent") {
      settings(float64, {"speed limit", "alpha"});
    } else if (method == "HamiltonianDescent") {
      settings(int32, {"integrator"});
      if (value_of("integrator") == 2) read_implicit_solve();
    } else {
      require(method == "HeavyBall");
    }
    read_momentum_rule();
  }

  void read_adam() {
    settings(float64, {"step", "beta1", "beta2", "epsilon", "weight decay"});
    arrays({"first moment", "second moment"});
    state(real_, {"step size", "first moment weight", "second moment weight"});
  }

  void read_fire() {
    optional_setting("step");
    read_particle();
    state(real_, {"first reference value", "reference value", "backtracking factor", "step size",
                  "mixing"});
    state(int64, {"proposals", "downhill steps"});
    state(flag, {"retreating"});
  }

  void read_gradient_descent() {
    optional_setting("step");
    state(real_, {"step size", "first reference value", "reference value", "growth factor",
                  "backtracking factor"});
    map_setting("kinetic energy");
  }

  void read_momentum_rule() {
    optional_setting("step");
    optional_setting("damping");
    read_particle();
    state(real_, {"first reference value", "reference value", "growth factor",
                  "backtracking factor", "tuned step", "target curvature", "room to lengthen"});
    state(int64, {"steps since rest", "next review", "patience", "wait"});
    state(real_, {"proven step"});
    state(flag, {"lengthening"});
    state(real_, {"step size", "retention"});
    skip(flag);
    state(flag, {"at rest"});
  }

  void read_particle() {
    arrays({"momentum"});
    skip(flag);
    skip(real_);
    if (!context_.learns_mass) return map_setting("kinetic energy");
    put("learns its mass", 1, Tier::identity);
    arrays({"inverse mass", "step squares", "change squares", "diagonal"});
    read_diagonal_gate();
    state(real_, {"length unit"});
    state(int64, {"observed steps", "last change of mass"});
  }

  void read_diagonal_gate() {
    state(real_, {"diagonal score"});
    state(int64, {"diagonal pairs", "diagonal skips"});
  }

  /// Returns its first step.
  Record read_line_search() {
    skip(real_, 2);
    const Record first_step = next(real_);
    skip(real_, 3);
    skip(flag);
    skip(real_, 12);
    skip(int32);
    skip(flag);
    return first_step;
  }

  void read_implicit_solve() {
    skip_arrays(7);
    read_line_search();
    skip(real_, 5);
    state(real_, {"first inner step", "first implicit value"});
    skip(int64, 2);
    skip(flag, 2);
  }

  void read_quasi_newton() {
    const int fixed = context_.fixed_size;
    const bool has_reserve = fixed <= 256 && context_.variables <= 20000;
    const int fixed_pairs = fixed <= 64 ? std::clamp(2 * fixed, 4, 40) : 12;
    // Both memories take the same names, so each is indexed apart, and the one in use is kept.
    const auto index = [&](NumberType stored, int capacity) {
      auto others = std::exchange(reader_.records, {});
      read_memory(stored, capacity);
      return std::exchange(reader_.records, std::move(others));
    };
    decltype(reader_.records) precise;
    decltype(reader_.records) compact;
    if (has_reserve && (version_ < 2 || integer(flag) != 0)) {
      precise = index(real_, fixed < 0 ? 40 : fixed_pairs);
    }
    if (context_.variables > 256) compact = index(NumberType::float32, 6);
    put("first step length", read_line_search());
    state(real_, {"search noise", "first searched value", "inverse power"});
    state(flag, {"restart due", "has moved", "met a wall"});
    state(int32, {"walls met"});
    state(flag, {"full precision"});
    skip(flag, 2);
    reader_.records.merge(value_of("full precision") != 0 ? precise : compact);
    if (value_of("restart due") == 0) return;
    put("pairs", 0);
    drop({"step squares", "change squares", "diagonal"});
  }

  void read_memory(NumberType stored, int capacity) {
    arrays({"scaling"});
    const auto stride = integer(int64);
    const auto columns = integer(int64);
    require(stride >= rows_ * columns_ && stride < rows_ * columns_ + 64 && columns >= 6 &&
            columns <= 4 + 2 * (capacity + 1));
    const Record store = next(stored, stride * columns);
    const auto column = [&](std::int64_t j) {
      return Record{store.tier, stored, rows_ * columns_,
                    store.offset + j * stride * bytes_of(stored)};
    };
    put("step squares", column(1));
    put("change squares", column(2));
    put("diagonal", column(3));
    skip(real_, std::int64_t{capacity + 1} * (capacity + 1));
    state(int32, {"pairs"});
    skip(int32);
    read_diagonal_gate();
    skip(real_, 5 + (capacity + 1) * (constrained_ ? 2 : 1) + (context_.sharded ? 1 : 0));
    skip(stored, capacity);
    skip(real_, 2);
    state(real_, {"initial scale"});
    skip(real_);
    const auto oldest = integer(int32);
    state(int32, {"narrow pairs"});
    skip(flag, 2);
    const auto slots = (columns - 4) / 2;
    const auto pairs = static_cast<std::int64_t>(value_of("pairs"));
    require(oldest >= 0 && pairs < slots);
    for (std::int64_t i = 0; i < pairs; ++i) {
      put("s " + std::to_string(i), column(4 + 2 * ((oldest + i) % slots)));
      put("y " + std::to_string(i), column(5 + 2 * ((oldest + i) % slots)));
    }
  }

  void read_convergence_test() {
    skip_arrays(2);
    state(real_, {"tolerance"});
    skip(flag);
    state(real_, {"first value", "first work", "first size", "largest size", "travel"});
    // The monitor, the probes and the counts of setbacks.
    skip(real_, 8 + 10 + 1 + 5 + 6 + 7 + 2);
    skip(int64, 5 + 1);
    skip(word, 2);
    skip(int32, 2 + 1 + 2 + 1 + 2 + 3);
    skip(flag, 1 + 6 + 2 + 5);
  }

  void read_differences() {
    arrays({"difference steps"});
    skip(real_, 13);
    state(real_, {"first differenced value", "undisplaced coordinate"});
    skip(real_);
    state(real_, {"value noise", "value at noise estimate", "step at noise estimate"});
    state(int64, {"entry of noise estimate"});
    skip(real_);
    skip(int64);
    state(int64, {"displaced entry"});
    skip(int32, 3);
    skip(flag);
    if (version_ >= 2) {
      skip(real_, 5);
      skip(int64);
      skip(int32);
    }
    const bool used = !std::isnan(value_of("first differenced value"));
    put("uses differences", used ? 1 : 0);
    put("confirming", 0);
    if (!used) drop({"difference steps"});
  }

  void read_training() {
    const bool batches = integer(flag) != 0;
    for (const char* schedule : {"has step schedule", "has damping schedule"}) {
      if (integer(flag) != 0) put(schedule, 1, Tier::identity);
    }
    const bool clips = integer(flag) != 0;
    if (batches) {
      settings(int64, {"term count", "batch size", "batch seed"});
      settings(flag, {"shuffle"});
    }
    if (!clips) return;
    settings(float64, {"clip norm"});
    // Only a proximal map kept the factor. Otherwise it is enough to know that it is below 1.
    const bool clipped = value_of("gradient norm") > 0.999L * value_of("clip norm");
    if (clipped && !reader_.records.contains("proximal parameter")) put("clip factor", 0.999L);
  }

  void read_driver() {
    state(int32, {"status"});
    state(word, {"entry at fault"});
    enum Stage { starting, stepping, examining, ended, seeking_kinks };
    const auto stage = integer(int32);
    const bool asked = integer(flag) != 0;
    const bool within_step = integer(flag) != 0;
    state(int64, {"steps", "evaluations"});
    put("start was moved", integer(int32) > 0 ? 1 : 0);
    const bool rechecking = version_ >= 2 && integer(flag) != 0;

    int protocol = asked ? 6 : (within_step ? 2 : 1);
    if (rechecking) protocol = asked ? 7 : (within_step ? 4 : 3);
    if (stage == starting) protocol = asked ? 5 : 0;
    if (stage == ended) protocol = 9;
    put("protocol state", protocol);
    const bool probing = stage == examining || stage == seeking_kinks;
    put("probing", probing ? 1 : 0);

    // What was not in use may hold anything that had been on the heap.
    if (!asked) drop({"trial point"});
    if (probing || stage == starting || !(asked || within_step)) drop({"scratch"});
    if (std::isnan(value_of("gradient norm"))) {
      drop({"gradient", "unreduced gradient", "scaling"});
      for (const char* name : {"first value", "first searched value"}) {
        put(name, std::numeric_limits<long double>::quiet_NaN());
      }
    }
  }

  RecordReader& reader_;
  std::uint32_t version_;
  const LegacyContext& context_;
  NumberType real_ = float64;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  bool constrained_ = false;
};

}  // namespace hamopt::detail
