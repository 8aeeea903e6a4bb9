// Start here. A file of payments in any format, as batches of the same typed records.
#pragma once

#include <array>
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

struct Settlement {
  /// After fees and conversion.
  Decimal net;
  Label currency = Vocabulary::none;
  /// When the payout is to reach the bank, or else the record's own time.
  Instant due = no_time;
};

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
  /// What each record adds to its payout. Filled only on request.
  Values<Settlement> settlement{};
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
  /// The words of a `direction` column that mean money out, in lower case.
  std::set<std::string> debits;
  /// For amounts that are written as whole minor units.
  int implied_decimals = 0;
  bool fees_are_negative = false;
  std::optional<bool> debits_are_negative;
  /// For times that have no offset, where no zone is declared and the format has none.
  std::optional<Zone> fallback_zone;

  const std::string& column_of(const std::string& field) const;
};

/// What a file's format says about its records.
struct FormatTraits {
  std::string_view format;
  bool has_fee = false;
  bool has_kind = false;
  /// It also lists the provider's own movements, such as fees and payouts, which a platform has no row for.
  bool has_own_movements = false;
  /// Its times were read in the layout's `fallback_zone`.
  bool used_fallback_zone = false;
  std::optional<bool> lists_failures;
  /// Where its times are not those of the payments.
  std::optional<Duration> time_tolerance;
};

/// What the batches are to carry besides their usual columns.
struct RecordRequest {
  /// Names of text fields.
  std::vector<std::string> texts;
  /// Those of them that are empty if the file lacks them.
  std::set<std::string> optional_texts;
  bool settlements = false;
  /// A bank's batch entry stays one record.
  bool whole_entries = false;
};

/// Running totals for a file's controls: a few for each group, such as a currency or a batch.
using Tallies = std::map<std::string, std::vector<Decimal>, std::less<>>;

struct OpenedFile;
class Decoder;

class RecordFile {
 public:
  /// `layout` must outlive it.
  RecordFile(OpenedFile file, const SourceLayout& layout, const RecordRequest& request, Vocabulary& vocabulary);
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;
  ~RecordFile();

  const FormatTraits& traits() const;

  /// See Table. A built-in format is never cut, since its controls span the file.
  std::vector<FileStretch> cut(std::uint64_t bytes);
  void keep_to(const FileStretch& stretch);

  /// Passes batches to `consume` until the file ends or it returns false. Threads that call this share the work.
  /// A batch holds default values for rows that go to `bad_rows`.
  void read(BadRows& bad_rows, const std::function<bool(const RecordBatch&)>& consume);

  /// These three are for when every `read` has returned.
  Controls controls() const;
  /// Refuses a file that fails its controls, or that lacks its trailer.
  void check_controls() const;
  /// See Table.
  std::uint64_t further_parts() const;

 private:
  std::unique_ptr<Decoder> decoder_;
  std::size_t text_count_;
  bool is_built_in_;
  std::mutex mutex_;
  Tallies tallies_;
  /// By line.
  std::map<std::uint32_t, FailedControl> failed_rows_;
  std::uint64_t failed_row_count_ = 0;
};

}  // namespace clearday
