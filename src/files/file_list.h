// Start here. The files that a book has taken in.
//
// A stored file never changes. Its records lie in Parquet pieces, each with an index for each key. It is live until a
// later one replaces it or it is withdrawn, so the list as of any link of the chain gives the state at that link.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files/money_totals.h"
#include "files/sources.h"

namespace clearday {

/// The text fields of a source that is the ledger.
inline constexpr std::array<std::string_view, 7> ledger_fields = {"txn_id",    "order_id",   "merchant", "id",
                                                                  "reference", "entry_kind", "account"};

/// The text field by which a topic's record is updated or deleted.
inline constexpr const char* message_key_field = "message_key";

/// An empty part, which says that the source's topics are complete for its day.
inline constexpr std::string_view last_topic_part = "kafka-end";

/// Those of ReadOptions, by name.
using ReadSettings = std::map<std::string, std::string>;

struct StoredFile {
  enum class Making : std::uint8_t { added, updated, thinned, from_the_ledger, from_a_topic };
  struct Piece {
    std::uint64_t rows = 0;
    /// Its amounts are wide decimals.
    bool is_wide = false;
  };

  std::int64_t id = 0;
  std::string source;
  Date day;
  std::string part;
  std::optional<std::int64_t> replaces;
  /// For items that were open at go-live: the one leg that they are on.
  std::string open_on;
  /// These three are of the user's file.
  std::string origin;
  std::string checksum;
  std::uint64_t bytes = 0;
  /// Where the book keeps those bytes, if it does.
  std::string original;

  Making making = Making::added;
  std::string token;
  std::string format;
  /// With no format.
  FormatTraits traits;
  RecordShape shape;
  std::string reading;
  ReadSettings settings;
  std::vector<Piece> pieces;
  MoneyTotals totals;

  std::optional<std::int64_t> replaced_by;
  bool is_withdrawn = false;

  bool is_live() const { return !replaced_by && !is_withdrawn; }
  bool is_from_a_topic() const { return std::ranges::contains(shape.texts, message_key_field); }
  std::string_view state() const;
  std::uint64_t rows() const;
  /// These two are relative to the book.
  std::string piece_name(std::size_t piece) const;
  std::string index_name(std::size_t piece, const KeyFields& key) const;
};

using StoredFiles = std::vector<const StoredFile*>;

class FileList {
 public:
  explicit FileList(Database& database, std::int64_t link = latest_link);

  const std::vector<StoredFile>& all() const { return files_; }
  /// Refuses with Code::not_found.
  const StoredFile& operator[](std::int64_t id) const;

  /// In the order of day, source and part, which does not depend on when they came.
  StoredFiles live() const;
  /// The live files that the spec would now read or store in another way.
  StoredFiles to_reread(const Spec& spec) const;

 private:
  std::vector<StoredFile> files_;
};

/// Gives it its id.
void record_file(Change& change, StoredFile& file);

/// False if it was withdrawn before. Refuses one that is replaced.
bool withdraw_file(Change& change, const StoredFile& file, std::string_view reason);

}  // namespace clearday
