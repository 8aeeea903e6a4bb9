// One row of one side of a leg, as it lies in a partition: a 32-byte head, the whole key, and a tail that few need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/decimal.h"
#include "core/time.h"
#include "formats/records.h"

namespace clearday {

/// Points at bytes that it does not own. A default one is no record.
class PackedRecord {
 public:
  static constexpr int hash_bits = 27;
  static constexpr std::size_t max_key_bytes = (std::size_t{1} << 25) - 1;
  static constexpr std::size_t max_files = std::size_t{1} << 13;

  /// `write` may touch this many bytes past the record, and reads as many past a key.
  static constexpr std::size_t slack = 32;

  struct Parts {
    std::string_view key;
    std::uint32_t hash;
    std::uint32_t file;
    std::uint32_t line;
    Label currency;
    Label status;
    Kind kind;
    Instant time;
    const Decimal& amount;
    const Decimal* fee;

    bool is_wide() const { return !fits_a_word(amount) || (fee != nullptr && !fits_a_word(*fee)); }
    std::size_t size() const { return head_size + key.size() + tail_size(fee != nullptr, is_wide()); }
  };

  static void write(char* out, const Parts& parts) {
    const bool wide = parts.is_wide();
    store(out, static_cast<std::int64_t>(parts.amount.units));
    store(out + 8, parts.time.ns);
    store(out + 16, line_field.of(parts.line) | hash_field.of(parts.hash) | scale_field.of(parts.amount.scale));
    store(out + 24, key_size_field.of(parts.key.size()) | file_field.of(parts.file) |
                        currency_field.of(parts.currency) | status_field.of(parts.status) | kind_field.of(parts.kind) |
                        has_fee_field.of(parts.fee != nullptr) | wide_field.of(wide));
    out += head_size;
    // A copy of fixed size is two instructions.
    if (parts.key.size() <= slack) {
      std::memcpy(out, parts.key.begin(), slack);
    } else {
      std::memcpy(out, parts.key.begin(), parts.key.size());
    }
    out += parts.key.size();
    if (wide) [[unlikely]] {
      store(out, static_cast<std::int64_t>(parts.amount.units >> 64));
      store(out + 8, static_cast<std::int64_t>(parts.fee != nullptr ? parts.fee->units >> 64 : 0));
      out += 16;
    }
    if (parts.fee != nullptr) {
      store(out, static_cast<std::int64_t>(parts.fee->units));
      out[8] = static_cast<char>(parts.fee->scale);
    }
  }

  PackedRecord() = default;
  explicit PackedRecord(const char* bytes) : bytes_(bytes) {}
  explicit operator bool() const { return bytes_ != nullptr; }

  std::size_t size() const { return head_size + get(key_size_field) + tail_size(has_fee(), is_wide()); }
  std::string_view bytes() const { return {bytes_, size()}; }

  /// Empty for a row with no key.
  std::string_view key() const { return {bytes_ + head_size, get(key_size_field)}; }
  std::uint32_t hash() const { return static_cast<std::uint32_t>(get(hash_field)); }
  std::uint32_t file() const { return static_cast<std::uint32_t>(get(file_field)); }
  std::uint32_t line() const { return static_cast<std::uint32_t>(get(line_field)); }
  std::uint64_t place() const { return (get(file_field) << 32) | line(); }
  Label currency() const { return static_cast<Label>(get(currency_field)); }
  Label status() const { return static_cast<Label>(get(status_field)); }
  Kind kind() const { return static_cast<Kind>(get(kind_field)); }
  Instant time() const { return {static_cast<std::int64_t>(load_word(bytes_ + 8))}; }
  bool has_fee() const { return get(has_fee_field) != 0; }
  Decimal amount() const { return {units(bytes_, 0), static_cast<int>(get(scale_field))}; }
  Decimal fee() const { return {units(bytes_ + size() - 9, 8), bytes_[size() - 1]}; }

 private:
  static constexpr std::size_t head_size = 32;

  struct BitField {
    std::size_t word_offset;
    int shift;
    int width;

    template <class T>
    constexpr std::uint64_t of(T value) const {
      return static_cast<std::uint64_t>(value) << shift;
    }
  };
  static constexpr BitField line_field{16, 0, 32};
  static constexpr BitField hash_field{16, 32, hash_bits};
  static constexpr BitField scale_field{16, 59, 5};
  static constexpr BitField key_size_field{24, 0, 25};
  static constexpr BitField file_field{24, 25, 13};
  static constexpr BitField currency_field{24, 38, Labels::bits};
  static constexpr BitField status_field{24, 48, Labels::bits};
  static constexpr BitField kind_field{24, 58, 3};
  static constexpr BitField has_fee_field{24, 61, 1};
  static constexpr BitField wide_field{24, 62, 1};

  template <class T>
  static void store(char* out, T value) {
    std::memcpy(out, &value, sizeof value);
  }
  static bool fits_a_word(const Decimal& value) { return static_cast<std::int64_t>(value.units) == value.units; }

  /// The upper halves of the amount and the fee if either needs one, then the fee and its scale.
  static std::size_t tail_size(bool has_fee, bool wide) { return (has_fee ? 9U : 0U) + (wide ? 16U : 0U); }

  std::uint64_t get(BitField field) const {
    return (load_word(bytes_ + field.word_offset) >> field.shift) & ((std::uint64_t{1} << field.width) - 1);
  }
  bool is_wide() const { return get(wide_field) != 0; }

  Int128 units(const char* lower_half, std::size_t upper_half_offset) const {
    if (!is_wide()) [[likely]] {
      return static_cast<std::int64_t>(load_word(lower_half));
    }
    return (Int128{static_cast<std::int64_t>(load_word(key().end() + upper_half_offset))} << 64) |
           load_word(lower_half);
  }

  const char* bytes_ = nullptr;
};

/// Calls `visit` with each record of a run of them.
template <class Visit>
void for_each_record(std::string_view run, Visit visit) {
  for (const char* at = run.begin(); at != run.end();) {
    const PackedRecord record(at);
    at += record.size();
    visit(record);
  }
}

}  // namespace clearday
