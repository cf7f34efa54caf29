#pragma once

#include "../core/concepts.hpp"

#include <cereal/archives/portable_binary.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace hamopt::detail {

/// Walks the `serialize` methods of an optimizer. No size in a file is ever trusted: the optimizer
/// fixes the layout, and the file must agree with it.
template <class Cereal>
class Archive {
  static constexpr bool saving = Cereal::is_saving::value;

 public:
  /// A rehearsal reads and checks everything, and changes nothing.
  explicit Archive(Cereal& cereal, bool rehearsal = false)
      : cereal_(cereal), rehearsal_(rehearsal) {}

  /// State, which is restored.
  void operator()(auto&... fields) { (transfer(fields), ...); }

  /// What comes from the constructor, and so must be the same.
  void expect(const auto&... settings) { (verify(settings), ...); }

  [[nodiscard]] bool restores() const { return !saving && !rehearsal_; }

 private:
  template <class T>
  void transfer(T& field) {
    if constexpr (requires { field.serialize(*this); }) {
      field.serialize(*this);
    } else if constexpr (std::is_enum_v<T>) {
      auto number = static_cast<std::int32_t>(field);
      transfer(number);
      field = static_cast<T>(number);
    } else if constexpr (std::is_arithmetic_v<T>) {
      T copy = field;
      cereal_(copy);
      if (restores()) field = copy;
    } else if constexpr (Parameters<T>) {
      expect(std::int64_t{field.rows()}, std::int64_t{field.cols()});
      transfer_numbers(field.data(), field.size());
    } else if constexpr (requires { field.has_value(); }) {
      bool present = field.has_value();
      auto value = field.value_or(0);
      (*this)(present, value);
      field = present ? T(value) : T();
    } else {
      for (auto& element : field) transfer(element);
    }
  }

  template <class T>
  void transfer_numbers(T* numbers, Index count) {
    std::array<T, 1024> unused;
    for (Index done = 0; done < count; done += std::ssize(unused)) {
      const auto bytes = sizeof(T) * std::min<Index>(count - done, std::ssize(unused));
      cereal_(cereal::binary_data(rehearsal_ ? unused.data() : numbers + done, bytes));
    }
  }

  template <class T>
  void verify(const T& setting) {
    if constexpr (std::is_arithmetic_v<T>) {
      T found = setting;
      cereal_(found);
      if (found != setting) {
        throw std::runtime_error(
            "it was saved by another kind of optimizer, or one of another size, type or options");
      }
    } else if constexpr (std::is_enum_v<T>) {
      verify(static_cast<std::int32_t>(setting));
    } else if constexpr (requires { setting.has_value(); }) {
      expect(setting.has_value(), setting.value_or(0));
    } else {
      verify(std::int64_t{std::ssize(setting)});
      std::for_each_n(setting.data(), setting.size(), [&](auto element) { verify(element); });
    }
  }

  Cereal& cereal_;
  bool rehearsal_;
};

}  // namespace hamopt::detail
