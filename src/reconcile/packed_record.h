// One row of one side of a leg, as it lies in a partition. Memory is most of a run's cost, so it is packed tightly.
//
//   time (8 bytes) | values (8) | place (8) | [Wide] | key | [fee (8)]
//
// A record is wide if its amount, fee or size does not fit the bits that it usually has.
#pragma once

#include <absl/hash/hash.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/decimal.h"
#include "core/time.h"
#include "formats/records.h"

namespace clearday {

/// The low bits choose a partition, and the high bits a slot of its hash table.
/// It differs from one process to the next. Results do not depend on it.
inline std::uint64_t hash_key(std::string_view key) { return absl::HashOf(key); }

/// Points at bytes that it does not own. A default one is no record.
class PackedRecord {
 public:
  static constexpr std::size_t max_key_bytes = std::size_t{32} << 20;
  static constexpr std::size_t max_files = std::size_t{1} << 19;

  /// `write` may touch this many bytes past the record, and reads as many past a key.
  static constexpr std::size_t slack = 48;

  /// What a row's records have in common on every leg.
  class Values {
   public:
    Values() = default;
    Values(const Decimal& amount, Label currency, Label status)
        : word_(pack(amount) | currency_field.of(currency) | status_field.of(status) | wide_field.of(!fits(amount))) {}

   private:
    friend PackedRecord;
    std::uint64_t word_;
  };

  struct Parts {
    std::string_view key;
    std::uint32_t file;
    std::uint32_t line;
    Kind kind;
    Instant time;
    Values values;
    const Decimal* amount;
    /// May be null.
    const Decimal* fee;
  };

  static bool is_wide(const Parts& parts) {
    return wide_field.in(parts.values.word_) != 0 || parts.key.size() > longest_narrow_key ||
           (parts.fee != nullptr && !fits(*parts.fee));
  }
  static std::size_t size_of(const Parts& parts, bool wide) {
    const std::size_t fee_size = parts.fee != nullptr ? 8 : 0;
    return head_size + parts.key.size() + (wide ? sizeof(Wide) : fee_size);
  }

  /// `wide` is `is_wide(parts)`. Callers branch on it first, so that the narrow case compiles to straight code.
  static void write(char* out, const Parts& parts, bool wide) {
    store(out, parts.time.ns);
    store(out + 8, parts.values.word_ | wide_field.of(wide));
    store(out + 16, size_field.of(wide ? 0 : size_of(parts, false)) | has_fee_field.of(parts.fee != nullptr) |
                        kind_field.of(parts.kind) | line_field.of(parts.line) | file_field.of(parts.file));
    out += head_size;
    if (wide) {
      const Decimal fee = parts.fee != nullptr ? *parts.fee : Decimal{};
      store(out, Wide{parts.amount->units, fee.units, static_cast<std::uint32_t>(parts.key.size()),
                      static_cast<std::uint8_t>(fee.scale)});
      out += sizeof(Wide);
    }
    // A copy of fixed size is a few instructions.
    if (parts.key.size() <= slack / 2) {
      std::memcpy(out, parts.key.begin(), slack / 2);
    } else if (parts.key.size() <= slack) {
      std::memcpy(out, parts.key.begin(), slack);
    } else {
      std::memcpy(out, parts.key.begin(), parts.key.size());
    }
    if (parts.fee != nullptr && !wide) store(out + parts.key.size(), pack(*parts.fee));
  }

  PackedRecord() = default;
  explicit PackedRecord(const char* bytes) : bytes_(bytes) {}
  explicit operator bool() const { return bytes_ != nullptr; }

  void prefetch() const {
    __builtin_prefetch(bytes_);
    __builtin_prefetch(bytes_ + 40);
  }

  std::size_t size() const {
    const std::size_t narrow_size = size_field.in(place_word());
    return narrow_size != 0 ? narrow_size : head_size + sizeof(Wide) + wide().key_size;
  }
  std::string_view bytes() const { return {bytes_, size()}; }

  /// Empty for a row with no key.
  std::string_view key() const {
    const std::size_t narrow_size = size_field.in(place_word());
    if (narrow_size == 0) [[unlikely]] {
      return {bytes_ + head_size + sizeof(Wide), wide().key_size};
    }
    return {bytes_ + head_size, narrow_size - head_size - (has_fee() ? 8 : 0)};
  }

  std::uint32_t file() const { return static_cast<std::uint32_t>(file_field.in(place_word())); }
  std::uint32_t line() const { return static_cast<std::uint32_t>(line_field.in(place_word())); }
  /// Orders records by file and line.
  std::uint64_t place() const { return place_word() >> line_field.shift; }
  Kind kind() const { return static_cast<Kind>(kind_field.in(place_word())); }
  Label currency() const { return static_cast<Label>(currency_field.in(values_word())); }
  Label status() const { return static_cast<Label>(status_field.in(values_word())); }
  Instant time() const { return {static_cast<std::int64_t>(load_word(bytes_))}; }
  bool has_fee() const { return has_fee_field.in(place_word()) != 0; }
  Decimal amount() const {
    const Decimal narrow = unpack(values_word());
    return {is_wide() ? wide().amount_units : narrow.units, narrow.scale};
  }
  Decimal fee() const { return is_wide() ? Decimal{wide().fee_units, wide().fee_scale} : unpack(fee_word()); }

  /// Gives the record at `copy`, which has this one's bytes, other labels.
  void relabel(char* copy, Label new_currency, Label new_status) const {
    store(copy + 8,
          values_word() ^ currency_field.of(currency() ^ new_currency) ^ status_field.of(status() ^ new_status));
  }

  /// Keys are compared in full.
  bool has_key_of(PackedRecord other) const {
    const std::string_view ours = key();
    const std::string_view theirs = other.key();
    if (kind() != other.kind() || ours.size() != theirs.size()) return false;
    if (ours.size() < 8) return ours == theirs;
    std::uint64_t unequal = load_word(ours.end() - 8) ^ load_word(theirs.end() - 8);
    for (std::size_t at = 0; at + 8 < ours.size(); at += 8)
      unequal |= load_word(ours.begin() + at) ^ load_word(theirs.begin() + at);
    return unequal == 0;
  }

  /// A quick test that implies equal currencies, amounts, statuses and fees. Equal ones may fail it.
  bool is_written_as(PackedRecord other) const {
    if (values_word() != other.values_word() || is_wide()) return false;
    return !has_fee() || !other.has_fee() || fee_word() == other.fee_word();
  }

 private:
  struct [[gnu::packed]] Wide {
    Int128 amount_units;
    Int128 fee_units;
    std::uint32_t key_size;
    std::uint8_t fee_scale;
  };

  struct BitField {
    int shift;
    int width;

    template <class T>
    constexpr std::uint64_t of(T value) const {
      return static_cast<std::uint64_t>(value) << shift;
    }
    constexpr std::uint64_t in(std::uint64_t word) const { return (word >> shift) & ((std::uint64_t{1} << width) - 1); }
  };

  // The values word. A fee's word has only the scale and the amount.
  static constexpr BitField currency_field{0, Labels::bits};
  static constexpr BitField status_field{10, Labels::bits};
  static constexpr BitField wide_field{20, 1};
  static constexpr BitField scale_field{21, 5};
  static constexpr BitField amount_field{26, 38};
  // The place word. The size of a wide record is zero.
  static constexpr BitField size_field{0, 9};
  static constexpr BitField has_fee_field{9, 1};
  static constexpr BitField kind_field{10, 3};
  static constexpr BitField line_field{13, 32};
  static constexpr BitField file_field{45, 19};

  static constexpr std::size_t head_size = 24;
  static constexpr std::size_t longest_narrow_key = 470;

  template <class T>
  static void store(char* out, const T& value) {
    std::memcpy(out, &value, sizeof value);
  }
  static bool fits(const Decimal& value) { return unpack(amount_field.of(value.units)).units == value.units; }
  static std::uint64_t pack(const Decimal& value) { return amount_field.of(value.units) | scale_field.of(value.scale); }
  static Decimal unpack(std::uint64_t word) {
    return {static_cast<std::int64_t>(word) >> amount_field.shift, static_cast<int>(scale_field.in(word))};
  }

  std::uint64_t values_word() const { return load_word(bytes_ + 8); }
  std::uint64_t place_word() const { return load_word(bytes_ + 16); }
  std::uint64_t fee_word() const { return load_word(bytes_ + size() - 8); }
  bool is_wide() const { return __builtin_expect(static_cast<long>(wide_field.in(values_word())), 0) != 0; }
  Wide wide() const {
    Wide value{};
    std::memcpy(&value, bytes_ + head_size, sizeof value);
    return value;
  }

  const char* bytes_ = nullptr;
};

/// A record with bytes of its own. A default one is no record.
class OwnedRecord {
 public:
  OwnedRecord() = default;
  explicit OwnedRecord(PackedRecord record) : bytes_(record.bytes()) {}
  explicit OwnedRecord(PackedRecord::Parts parts) {
    const std::string key = std::string(parts.key).append(PackedRecord::slack, '\0');
    parts.key = std::string_view(key).substr(0, parts.key.size());
    const bool wide = PackedRecord::is_wide(parts);
    bytes_.resize(PackedRecord::size_of(parts, wide) + PackedRecord::slack);
    PackedRecord::write(bytes_.data(), parts, wide);
  }

  PackedRecord get() const { return bytes_.empty() ? PackedRecord() : PackedRecord(bytes_.data()); }

 private:
  std::string bytes_;
};

/// Calls `visit` with each record of a run of them.
template <class Visit>
void for_each_record(std::string_view run, Visit&& visit) {
  for (const char* at = run.begin(); at != run.end();) {
    const PackedRecord record(at);
    at += record.size();
    visit(record);
  }
}

}  // namespace clearday
