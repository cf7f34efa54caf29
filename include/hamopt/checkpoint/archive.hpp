#pragma once

#include "../core/numbers.hpp"
#include "../core/pseudorandom.hpp"
#include "../core/storage.hpp"

#include <cereal/archives/portable_binary.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hamopt::detail {

/// Walks the `serialize` methods of an optimizer. No size in a file is ever trusted: the optimizer
/// fixes the layout, and the file must agree with it.
template <class Cereal>
class Archive {
  static constexpr bool saving = Cereal::is_saving::value;

 public:
  /// A rehearsal reads and checks everything, and changes nothing.
  Archive(Cereal& cereal, std::uint32_t version, bool rehearsal = false)
      : cereal_(cereal), version_(version), rehearsal_(rehearsal) {}

  /// State, which is restored.
  void operator()(auto&... fields) { (transfer(fields), ...); }

  /// State that files have from `version` on. An earlier file gives it the value `otherwise`.
  template <class T>
  void since(std::uint32_t version, T& field, const T& otherwise) {
    if (version_ >= version) return transfer(field);
    if (restores()) field = otherwise;
  }

  /// State in the first `used` rows of a matrix. The rest pad each column to whole SIMD packs, so a
  /// build with other flags may have saved another number of them; they are not restored.
  template <Parameters Matrix>
  void padded(Matrix& matrix, Index used) {
    std::array<typename Matrix::Scalar, 64> padding{};
    std::int64_t rows = matrix.rows();
    cereal_(rows);
    require_match(rows >= used && rows - used < std::ssize(padding));
    expect(std::int64_t{matrix.cols()});
    for (Index j = 0; j < matrix.cols(); ++j) {
      transfer_numbers(matrix.data() + j * matrix.rows(), used);
      transfer_numbers(padding.data(), rows - used);
    }
  }

  /// What comes from the constructor, and so must be the same.
  void expect(const auto&... settings) { (verify(settings), ...); }

  /// A function from the constructor, `map(x, image)` on arrays like `model`. It is known by a few
  /// sums of its image of one pseudorandom point, which other builds may round otherwise.
  template <Parameters Vector, class T = typename Vector::Scalar>
  void expect_map(const Vector& model, const auto& map) {
    if (version_ < 2) return;
    Vector x = shaped_like(model);
    Vector image = Vector::Zero(model.rows(), model.cols());
    for (Index i = 0; i < x.size(); ++i) x.data()[i] = 4 * pseudorandom<T>(i, 0);
    if (x.size() > 0) map(std::as_const(x), image);
    std::array<double, 3> sums{};
    for (Index i = 0; i < image.size(); ++i) {
      const double entry = image.data()[i];
      sums = {sums[0] + std::abs(entry), sums[1] + entry * pseudorandom<double>(i, 1),
              sums[2] + entry * pseudorandom<double>(i, 2)};
    }
    for (const double sum : sums) {
      double found = sum;
      cereal_(found);
      if (std::abs(found - sum) > std::sqrt(epsilon<T>) * sums[0]) {
        throw std::runtime_error("it was saved with another kinetic energy or proximal term");
      }
    }
  }

  /// Whether the file has a part that is saved only while it is `in_use`. Version 1 has them all.
  [[nodiscard]] bool holds(bool in_use) {
    if (version_ < 2) return true;
    cereal_(in_use);
    return in_use;
  }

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

  static void require_match(bool matches) {
    if (matches) return;
    throw std::runtime_error(
        "it was saved by another kind of optimizer, or one of another size, type or options");
  }

  /// Calls `work(buffer, first, count)` on pieces that fit a small buffer.
  template <class T>
  static void in_pieces(Index size, const auto& work) {
    std::array<T, 8192> buffer;
    for (Index first = 0; first < size; first += std::ssize(buffer)) {
      work(buffer.data(), first, minimum<Index>(size - first, std::ssize(buffer)));
    }
  }

  template <class T>
  void transfer_numbers(T* numbers, Index size) {
    in_pieces<T>(size, [&](T* unused, Index first, Index count) {
      cereal_(cereal::binary_data(rehearsal_ ? unused : numbers + first, sizeof(T) * count));
    });
  }

  template <class T>
  void verify_numbers(const T* numbers, Index size) {
    in_pieces<T>(size, [&](T* found, Index first, Index count) {
      std::copy_n(numbers + first, count, found);
      cereal_(cereal::binary_data(+found, sizeof(T) * count));
      require_match(std::equal(found, found + count, numbers + first));
    });
  }

  template <class T>
  void verify(const T& setting) {
    if constexpr (std::is_arithmetic_v<T>) {
      verify_numbers(&setting, 1);
    } else if constexpr (std::is_enum_v<T>) {
      verify(static_cast<std::int32_t>(setting));
    } else if constexpr (requires { setting.has_value(); }) {
      expect(setting.has_value(), setting.value_or(0));
    } else {
      verify(std::int64_t{std::ssize(setting)});
      verify_numbers(setting.data(), std::ssize(setting));
    }
  }

  Cereal& cereal_;
  std::uint32_t version_;
  bool rehearsal_;
};

}  // namespace hamopt::detail
