// Start here. A file of payments in any format, as batches of the same typed records.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/decimal.h"
#include "core/file.h"
#include "core/time.h"
#include "formats/bad_rows.h"
#include "formats/labels.h"
#include "formats/table.h"

namespace clearday {

enum class Kind : std::uint8_t { payment, refund, chargeback, fee, payout, other };
inline constexpr std::array<std::string_view, 6> kind_names = {"payment", "refund", "chargeback",
                                                               "fee",     "payout", "other"};

/// The currencies and statuses that a run's files use. Label zero is "none" in both.
struct Vocabulary {
  static constexpr Label none = 0;
  static constexpr Label success = 1;
  static constexpr Label pending = 2;
  static constexpr Label failed = 3;

  Labels currencies{""};
  Labels statuses{"", "success", "pending", "failed"};
};

inline constexpr Instant no_time{std::numeric_limits<std::int64_t>::min()};

/// Few enough records that their text and columns stay in a core's first cache.
struct RecordBatch {
  static constexpr std::size_t capacity = 128;
  template <class T>
  using Values = std::array<T, capacity>;

  std::size_t size = 0;
  Values<std::uint32_t> line{};
  /// Refunds are negative.
  Values<Decimal> amount{};
  Values<Decimal> fee{};
  Values<bool> has_fee{};
  Values<Label> currency{};
  Values<Label> status{};
  Values<Kind> kind{};
  Values<Instant> time{};
  /// One for each text field asked for, such as the keys. They may be read beyond their ends, as RowBlock allows.
  std::vector<Values<std::string_view>> texts;
};

/// How to read the files of one source.
struct SourceLayout {
  ReadOptions read;
  /// From a field's name to the file's name for it.
  std::map<std::string, std::string> columns;
  /// Fields that the files do not have, or that are not to be read.
  std::set<std::string> omitted;
  /// For files with no currency column.
  std::string currency;
  /// From the file's word, in lower case, to ours.
  std::map<std::string, std::string> statuses;
  std::map<std::string, Kind> kinds;

  const std::string& column_of(const std::string& field) const;
};

/// What a file's format says about its records.
struct FormatTraits {
  std::string_view format;
  bool has_fee = false;
  bool has_kind = false;
  std::optional<bool> lists_failures;
};

/// A figure that a file states about itself, and the one that its rows give.
struct FailedControl {
  std::string what;
  std::string stated;
  std::string computed;
};

class Decoder;

class RecordFile {
 public:
  /// Recognises the format by content. `texts` names the text fields that each batch is to carry.
  RecordFile(const Path& path, const SourceLayout& layout, const std::vector<std::string>& texts,
             Vocabulary& vocabulary, std::atomic<std::uint64_t>* progress = nullptr);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  const FormatTraits& traits() const;

  /// Roughly how many bytes of text it holds. Nothing for a pipe, which cannot be opened again.
  std::optional<std::uint64_t> expected_size() const { return expected_size_; }

  /// Passes batches to `consume` until the file ends or it returns false. Threads that call this share the work.
  /// A batch holds default values for rows that go to `bad_rows`.
  void read(BadRows& bad_rows, const std::function<bool(const RecordBatch&)>& consume);

  /// Once every `read` has returned: refuses a file whose rows do not give the totals that it states.
  void check_controls() const;

 private:
  std::unique_ptr<Decoder> decoder_;
  std::size_t text_count_;
  std::optional<std::uint64_t> expected_size_;
  std::mutex mutex_;
  std::vector<Decimal> tallies_;
};

}  // namespace clearday
