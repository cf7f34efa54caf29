#pragma once

#include "../kinetic/learned_diagonal.hpp"
#include "../rule/extras.hpp"
#include "archive.hpp"
#include "file.hpp"
#include "legacy.hpp"

#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hamopt::detail {

// A file is the 8 bytes of `magic`, then a cereal portable archive: the format version, the
// records, an end mark, the stamp that the files of one save share, and the CRC-32 of all before.
inline constexpr std::string_view magic = "hamopt\r\n";
inline constexpr std::uint32_t format_version = 3;
inline constexpr std::uint32_t first_named_version = 3;
inline constexpr std::int64_t checksum_bytes = 4;

/// One `serialize` serves both ways, and only restoring changes anything.
template <class O>
void serialize_run(const O& optimizer, Archive& archive) {
  const auto [rank, ranks] = optimizer.execution().place();
  archive.setting("rank", rank);
  archive.setting("ranks", ranks);
  const_cast<O&>(optimizer).serialize(archive);
}

class CheckpointWriter {
 public:
  explicit CheckpointWriter(const std::filesystem::path& target) : draft_(target) {}

  template <class O>
  void write(const O& optimizer) {
    draft_.sputn(magic.data(), magic.size());
    records_.emplace(stream_).write_plain(format_version);
    Archive archive(*records_);
    serialize_run(optimizer, archive);
  }

  [[nodiscard]] std::uint32_t checksum() const { return draft_.checksum(); }

  void finish(double stamp, const std::filesystem::path& name) {
    records_->write_plain(static_cast<std::uint8_t>(Tier::end), stamp);
    records_->write_plain(checksum());
    draft_.commit(name);
  }

 private:
  Draft draft_;
  std::ostream stream_{&draft_};
  std::optional<RecordWriter> records_;
};

class CheckpointReader {
 public:
  /// Reads only the head.
  explicit CheckpointReader(const std::filesystem::path& file) {
    in_.open(regular_file_behind(file), std::ios::binary);
    if (!in_) throw_errno();
    end_ = static_cast<std::int64_t>(in_.seekg(0, std::ios::end).tellg()) - checksum_bytes;
    std::string head(magic.size(), ' ');
    in_.seekg(0).read(head.data(), std::ssize(head));
    constexpr std::int64_t shortest = 29;  // The head and stamp of formats 1 and 2.
    if (head != magic || end_ < shortest) {
      throw std::runtime_error("it is not a hamopt checkpoint, or is cut short");
    }
    version_ = records_.emplace(in_, end_).next_value<std::uint32_t>();
  }

  /// What the files of one save have in common. It is a whole number, and not negative.
  double stamp() {
    const auto number_at = [&](std::int64_t offset, NumberType type) {
      return records_->value_of<double>({Tier::end, type, 1, offset});
    };
    if (version_ >= first_named_version) return number_at(end_ - 8, NumberType::float64);
    // The count of evaluations and the value, which follow the version.
    const double value = number_at(21, NumberType::float64);
    return fingerprint(
        Eigen::Vector2d(number_at(13, NumberType::int64), std::isnan(value) ? 0 : value));
  }

  /// Throws unless the file is whole, and is in a format that can be read.
  template <class O>
  void index(const O& optimizer) {
    if (records_->value_of<std::uint32_t>({Tier::end, NumberType::int32, 1, end_}) != checksum()) {
      throw std::runtime_error("it is cut short or damaged: its checksum is wrong");
    }
    if (version_ > format_version) {
      throw std::runtime_error("it has format version " + std::to_string(version_) +
                               ", which needs a later hamopt");
    }
    if (version_ >= first_named_version) return records_->index_records();
    LegacyReader(*records_, version_, legacy_context(optimizer)).read();
  }

  /// Throws unless the file fits the optimizer.
  template <class O>
  void rehearse(const O& optimizer) {
    Archive archive(*records_, true);
    serialize_run(optimizer, archive);
    if (const std::string cause = archive.mismatch(); !cause.empty()) {
      throw std::runtime_error(cause);
    }
  }

  template <class O>
  void restore(O& optimizer) {
    Archive archive(*records_, false);
    serialize_run(optimizer, archive);
  }

 private:
  std::uint32_t checksum() {
    boost::crc_32_type crc;
    std::vector<char> buffer(1 << 16);
    in_.seekg(0);
    for (std::int64_t left = end_; left > 0 && in_; left -= in_.gcount()) {
      in_.read(buffer.data(), minimum<std::int64_t>(left, std::ssize(buffer)));
      crc.process_bytes(buffer.data(), in_.gcount());
    }
    return crc.checksum();
  }

  template <class O, class R = typename O::UpdateRule, class Space = typename O::Space>
  LegacyContext legacy_context(const O& optimizer) {
    LegacyContext context{
        O::Vector::SizeAtCompileTime, optimizer.variables(), IsSharded<typename Space::Execution>,
        std::is_same_v<typename Space::template Extra<Role::kinetic>, LearnedDiagonalKinetic>,
        nullptr};
    if constexpr (!requires { R::method_name; }) {
      context.visit_own_rule = [&] {
        Archive archive(*records_, true);
        const_cast<R&>(optimizer.rule()).serialize(archive);
      };
    }
    return context;
  }

  std::ifstream in_;
  std::int64_t end_ = 0;
  std::uint32_t version_ = 0;
  std::optional<RecordReader> records_;
};

}  // namespace hamopt::detail
