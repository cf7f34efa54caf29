#pragma once

#include "../core/pseudorandom.hpp"
#include "../core/storage.hpp"
#include "records.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hamopt::detail {

/// Raise this whenever a call of `continuation` or `continuation_array` changes what it holds.
inline constexpr std::int32_t continuation_layout = 2;

/// What the `serialize` methods of an optimizer talk to, both to save and to load. No size in a
/// file is trusted: the optimizer fixes each, and the file must agree.
class Archive {
 public:
  explicit Archive(RecordWriter& writer) : writer_(&writer) {
    writer.write(Tier::continuation, "layout", &continuation_layout, 1);
  }

  /// A rehearsal checks everything, and changes nothing.
  Archive(RecordReader& reader, bool rehearsal) : reader_(&reader), restores_(!rehearsal) {
    const auto layout = reader.records.find("layout");
    has_continuation_ = layout != reader.records.end() &&
                        reader.value_of<std::int32_t>(layout->second) == continuation_layout;
  }

  [[nodiscard]] bool restores() const { return restores_; }
  [[nodiscard]] bool has_continuation() const { return has_continuation_; }

  /// Why the file does not fit; empty if it does. Nothing throws for that, so that all ranks make
  /// the same calls.
  [[nodiscard]] std::string mismatch() {
    for (const auto& [name, record] : reader_->records) {
      if (record.tier == Tier::identity && !record.is_used) note_mismatch(name);
    }
    return mismatch_;
  }

  /// A number, enumerator, optional, text or array that comes from the constructor.
  template <class T>
  void setting(const std::string& name, const T& value) {
    if constexpr (std::is_enum_v<T>) {
      setting(name, static_cast<std::int32_t>(value));
    } else if constexpr (requires { value.has_value(); }) {
      if (value) setting(name, *value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      compare(name, &value, 1, another_kind, std::equal_to<>());
    } else {
      compare(name, value.data(), std::ssize(value), another_kind, std::equal_to<>());
    }
  }

  /// A function from the constructor, `map(x, image)` on arrays like `model`. It is known by a few
  /// sums of its image of one pseudorandom point, which other builds may round otherwise.
  template <Parameters Vector, class T = typename Vector::Scalar>
  void map_setting(const std::string& name, const Vector& model, const auto& map) {
    if (restores_) return;
    Vector x = shaped_like(model);
    Vector image = zeros_like(model);
    for (Index i = 0; i < x.size(); ++i) x.data()[i] = 4 * pseudorandom<T>(i, 0);
    map(std::as_const(x), image);
    std::array<double, 3> sums{};
    for (Index i = 0; i < image.size(); ++i) {
      const auto entry = static_cast<double>(image.data()[i]);
      sums = {sums[0] + std::abs(entry), sums[1] + entry * pseudorandom<double>(i, 1),
              sums[2] + entry * pseudorandom<double>(i, 2)};
    }
    const double slack = std::sqrt(epsilon<T>) * sums[0];
    compare(name, sums.data(), 3, "it was saved with another kinetic energy or proximal term",
            [=](double a, double b) { return !(std::abs(a - b) > slack); });
  }

  /// A schedule, known by its factors at steps spread evenly over the first `steps`.
  void schedule_setting(const std::string& name, const auto& schedule, std::int64_t steps) {
    setting("has " + name, true);
    if (restores_) return;
    constexpr std::int64_t most_samples = 256;
    std::vector<double> factors(std::clamp<std::int64_t>(steps, 0, most_samples));
    const std::int64_t gaps = maximum<std::int64_t>(std::ssize(factors) - 1, 1);
    for (std::int64_t k = 0; k < std::ssize(factors); ++k) {
      factors[k] = schedule((steps - 1) / gaps * k + (steps - 1) % gaps * k / gaps);
    }
    // Another build's cosine may differ in the last bits.
    constexpr double slack = 1e-12;
    compare(name, factors.data(), std::ssize(factors), "it was saved with another schedule",
            [](double a, double b) { return !(std::abs(a - b) > slack * (1 + std::abs(a))); });
  }

  /// A number or enumerator of the method's state. Returns what the file has.
  template <class T>
  T state(const std::string& name, T& field) {
    return transfer_scalar(Tier::mathematics, name, field);
  }

  /// An array of the method's state.
  void array(const std::string& name, auto&& values) {
    transfer(Tier::mathematics, name, values.data(), std::ssize(values));
  }

  /// One that is saved only while it is `in_use`, since otherwise it may never have been written.
  void array(const std::string& name, auto&& values, bool in_use) {
    if (holds(name, in_use)) array(name, values);
  }

  /// Whether the file has this record, or is to have it.
  [[nodiscard]] bool holds(const std::string& name, bool in_use) const {
    return writer_ != nullptr ? in_use : reader_->records.contains(name);
  }

  /// Fields that are known by their order alone, and so belong to one layout.
  void continuation(const std::string& name, auto&... fields) {
    if (!has_continuation_) return;
    const Group outer = std::exchange(group_, {Tier::continuation, name});
    (*this)(fields...);
    group_ = outer;
  }

  void continuation_array(const std::string& name, auto&& values, bool in_use) {
    if (has_continuation_ && holds(name, in_use)) {
      transfer(Tier::continuation, name, values.data(), std::ssize(values));
    }
  }

  /// Fields in order: the state of a user's rule, or the parts of a continuation.
  void operator()(auto&... fields) { (transfer_next(fields), ...); }

  /// The settings of a user's rule, in order.
  void expect(const auto&... settings) { (compare_next(settings), ...); }

 private:
  struct Group {
    Tier tier;
    std::string name;
    int count = 0;
  };

  std::string next_name() { return group_.name + " " + std::to_string(group_.count++); }

  template <class T>
  void transfer_next(T& field) {
    if constexpr (requires { field.serialize(*this); }) {
      field.serialize(*this);
    } else if constexpr (std::is_enum_v<T> || std::is_arithmetic_v<T>) {
      transfer_scalar(group_.tier, next_name(), field);
    } else if constexpr (Parameters<T>) {
      expect(std::int64_t{field.rows()}, std::int64_t{field.cols()});
      transfer(group_.tier, next_name(), field.data(), field.size());
    } else if constexpr (requires { field.has_value(); }) {
      bool present = field.has_value();
      auto value = field.value_or(0);
      (*this)(present, value);
      if (restores_) field = present ? T(value) : T();
    } else if constexpr (requires {
                           requires std::is_arithmetic_v<
                               std::remove_pointer_t<decltype(std::data(field))>>;
                         }) {
      transfer(group_.tier, next_name(), std::data(field), std::ssize(field));
    } else {
      for (auto& element : field) transfer_next(element);
    }
  }

  template <class T>
  void compare_next(const T& value) {
    if constexpr (requires { value.has_value(); }) {
      expect(value.has_value(), value.value_or(0));
    } else {
      if constexpr (requires { value.data(); }) expect(std::int64_t{std::ssize(value)});
      setting(next_name(), value);
    }
  }

  void note_mismatch(const std::string& name, const char* cause = another_kind) {
    if (mismatch_.empty()) mismatch_ = std::string(cause) + " (see \"" + name + "\")";
  }

  /// The record with this name and count; null if there is none.
  template <class T>
  Record* find(Tier tier, const std::string& name, std::int64_t count) {
    if (reader_->names_in_order) {
      constexpr bool extended = std::is_same_v<T, long double>;
      reader_->records[name] =
          reader_->next(tier, extended ? NumberType::native_extended : number_type_of<T>(), count);
    }
    const auto found = reader_->records.find(name);
    if (found == reader_->records.end() || found->second.count != count) return nullptr;
    found->second.is_used = true;
    return &found->second;
  }

  template <class T>
  void transfer(Tier tier, const std::string& name, T* numbers, std::int64_t count) {
    if (writer_ != nullptr) return writer_->write(tier, name, numbers, count);
    const Record* record = find<T>(tier, name, count);
    if (record == nullptr) return note_mismatch(name);
    if (restores_) reader_->read(*record, 0, count, numbers);
  }

  template <class T>
  T transfer_scalar(Tier tier, const std::string& name, T& field) {
    using Number = std::conditional_t<std::is_enum_v<T>, std::int32_t, T>;
    auto number = static_cast<Number>(field);
    const bool restores = std::exchange(restores_, true);
    transfer(tier, name, &number, 1);
    restores_ = restores;
    if (restores_) field = static_cast<T>(number);
    return static_cast<T>(number);
  }

  template <class T>
  void compare(const std::string& name, const T* numbers, std::int64_t count, const char* cause,
               const auto& agree) {
    if (writer_ != nullptr) return writer_->write(Tier::identity, name, numbers, count);
    if (restores_ || std::ranges::count(reader_->unknown_settings, name) > 0) return;
    const Record* record = find<T>(Tier::identity, name, count);
    if (record == nullptr) return note_mismatch(name, cause);
    std::array<T, 1024> found;
    for (std::int64_t first = 0; first < count; first += std::ssize(found)) {
      const std::int64_t length = minimum<std::int64_t>(count - first, std::ssize(found));
      reader_->read(*record, first, length, found.data());
      if (!std::equal(found.data(), found.data() + length, numbers + first, agree)) {
        return note_mismatch(name, cause);
      }
    }
  }

  RecordWriter* writer_ = nullptr;
  RecordReader* reader_ = nullptr;
  bool restores_ = false;
  bool has_continuation_ = true;
  Group group_{Tier::mathematics, "rule"};
  std::string mismatch_;
};

}  // namespace hamopt::detail
