#pragma once

#include "../core/numbers.hpp"

#include <cereal/archives/portable_binary.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// A checkpoint is a list of records, each a named array of numbers. Files hold the values of these
// two enumerations.
namespace hamopt::detail {

enum class Tier : std::uint8_t {
  end = 0,           ///< No record follows.
  identity = 1,      ///< What the constructor was given. It is compared.
  mathematics = 2,   ///< The state of the method, which every later release reads.
  continuation = 3,  ///< The middle of a search, which only the same layout can take up.
};

enum class NumberType : std::uint8_t {
  int8 = 1,
  int16 = 2,
  int32 = 3,
  int64 = 4,
  float32 = 5,
  float64 = 6,
  extended = 7,         ///< A long double, as in `Extended`.
  native_extended = 8,  ///< One as it lies in memory. It is never written.
};

/// A long double as (parts[1] + parts[2] + parts[3]) 2^parts[0]: with no padding, and on any
/// machine.
struct Extended {
  static Extended from(long double number) {
    if (!std::isfinite(number) || number == 0) return {{0, static_cast<double>(number), 0, 0}};
    int exponent = 0;
    long double rest = std::frexp(number, &exponent);
    Extended result{{static_cast<double>(exponent)}};
    for (int k = 1; k < 4; ++k) rest -= result.parts[k] = static_cast<double>(rest);
    return result;
  }
  explicit operator long double() const {
    if (parts[1] == 0) return parts[1];
    return std::ldexp(static_cast<long double>(parts[3]) + parts[2] + parts[1],
                      static_cast<int>(parts[0]));
  }

  std::array<double, 4> parts;
};

template <class T>
constexpr NumberType number_type_of() {
  if (std::is_same_v<T, long double>) return NumberType::extended;
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? NumberType::float32 : NumberType::float64;
  if (sizeof(T) <= 2) return sizeof(T) == 1 ? NumberType::int8 : NumberType::int16;
  return sizeof(T) == 4 ? NumberType::int32 : NumberType::int64;
}

inline constexpr const char* another_kind =
    "it was saved by another kind of optimizer, or one of another size, type or options";

/// Calls `visit` with a number of the type.
decltype(auto) with_type(NumberType type, const auto& visit) {
  switch (type) {
    case NumberType::int8: return visit(std::int8_t{});
    case NumberType::int16: return visit(std::int16_t{});
    case NumberType::int32: return visit(std::int32_t{});
    case NumberType::int64: return visit(std::int64_t{});
    case NumberType::float32: return visit(float{});
    case NumberType::float64: return visit(double{});
    case NumberType::extended: return visit(Extended{});
    case NumberType::native_extended: return visit(0.0L);
  }
  throw std::runtime_error("it holds a record of an unknown type");
}

inline std::int64_t bytes_of(NumberType type) {
  return with_type(type, [](auto number) -> std::int64_t { return sizeof number; });
}

class RecordWriter {
 public:
  explicit RecordWriter(std::ostream& out) : cereal_(out) {}

  /// Numbers outside any record.
  void write_plain(const auto&... numbers) { cereal_(numbers...); }

  template <class T>
  void write(Tier tier, const std::string& name, const T* numbers, std::int64_t count) {
    cereal_(static_cast<std::uint8_t>(tier), static_cast<std::uint16_t>(name.size()));
    cereal_(cereal::binary_data(name.data(), name.size()));
    cereal_(static_cast<std::uint8_t>(number_type_of<T>()), count);
    if constexpr (std::is_same_v<T, long double>) {
      for (std::int64_t i = 0; i < count; ++i) {
        for (const double part : Extended::from(numbers[i]).parts) cereal_(part);
      }
    } else if (count > 0) {
      cereal_(cereal::binary_data(+numbers, sizeof(T) * count));
    }
  }

 private:
  cereal::PortableBinaryOutputArchive cereal_;
};

/// Where a record's numbers lie in the file, or the one number that it stands for.
struct Record {
  Tier tier;
  NumberType type = NumberType::extended;
  std::int64_t count = 1;
  std::int64_t offset = 0;
  std::optional<long double> constant = {};
  double factor = 1;  ///< By which the numbers in the file must be multiplied.
  bool is_used = false;
};

/// An index of the records in a file, from which numbers are read when they are wanted.
class RecordReader {
 public:
  /// `in` stands at the start of the archive, whose content reaches up to the offset `end`.
  RecordReader(std::istream& in, std::int64_t end)
      : in_(in), cereal_(in), cursor_(in.tellg()), end_(end) {}

  /// Makes a record of the next numbers in the file, and steps over them.
  Record next(Tier tier, NumberType type, std::int64_t count = 1) {
    if (count < 0 || count > (end_ - cursor_) / bytes_of(type)) {
      throw std::runtime_error(another_kind);
    }
    const Record record{tier, type, count, cursor_};
    cursor_ += count * bytes_of(type);
    return record;
  }
  [[nodiscard]] bool is_at_end() const { return cursor_ == end_; }

  template <class T>
  T value_of(const Record& record) {
    T number{};
    read(record, 0, 1, &number);
    return number;
  }
  template <class T>
  T next_value() {
    return value_of<T>(next(Tier::end, number_type_of<T>()));
  }
  std::string text_of(const Record& record) {
    std::string text(record.count, ' ');
    read(record, 0, record.count, text.data());
    return text;
  }

  /// Indexes the records up to the end mark.
  void index_records() {
    while (const auto tier = next_value<std::uint8_t>()) {
      std::string name = text_of(next(Tier::end, NumberType::int8, next_value<std::uint16_t>()));
      const NumberType type{next_value<std::uint8_t>()};
      records[std::move(name)] = next(Tier{tier}, type, next_value<std::int64_t>());
    }
  }

  /// Reads `count` numbers, from number `first` on, as type T.
  template <class T>
  void read(const Record& record, std::int64_t first, std::int64_t count, T* out) {
    if (record.constant)
      return static_cast<void>(std::fill_n(out, count, static_cast<T>(*record.constant)));
    in_.seekg(record.offset + first * bytes_of(record.type));
    if (record.type == number_type_of<T>() && !std::is_same_v<T, long double> && count > 1 &&
        record.factor == 1) {
      return static_cast<void>(cereal_(cereal::binary_data(+out, sizeof(T) * count)));
    }
    using Wide = std::conditional_t<std::is_floating_point_v<T>, long double, std::int64_t>;
    for (std::int64_t i = 0; i < count; ++i)
      out[i] = static_cast<T>(static_cast<Wide>(record.factor) * read_one<Wide>(record.type));
  }

  std::map<std::string, Record, std::less<>> records;
  /// Settings that the file's format did not keep, and that so cannot be compared.
  std::vector<std::string> unknown_settings;
  /// While this is set, a record that is asked for is taken to come next in the file.
  bool names_in_order = false;

 private:
  template <class Wide>
  Wide read_one(NumberType type) {
    return with_type(type, [&]<class Stored>(Stored number) {
      if constexpr (std::is_same_v<Stored, Extended>) {
        for (double& part : number.parts) cereal_(part);
        return static_cast<Wide>(static_cast<long double>(number));
      } else {
        cereal_(number);
        return static_cast<Wide>(number);
      }
    });
  }

  std::istream& in_;
  cereal::PortableBinaryInputArchive cereal_;
  std::int64_t cursor_;
  std::int64_t end_;
};

}  // namespace hamopt::detail
