// Finding stored records by their keys, through the indexes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "files/file_list.h"

namespace clearday {

struct FoundRecord {
  const StoredFile* file = nullptr;
  std::uint32_t line = 0;
  /// For each of the keys of its file's shape.
  std::vector<std::string> keys;
  Kind kind = Kind::payment;
  std::string currency;
  Decimal amount;
  std::optional<Decimal> fee;
  std::string status;
  Instant time;

  /// For each of the texts of its file's shape.
  std::vector<std::string> texts;

  Kind type() const { return type_of(kind, amount); }
  /// These two are empty if it has none.
  std::string_view key(const KeyFields& fields) const;
  std::string_view text(const std::string& field) const;
};

using KeySet = std::set<std::string, std::less<>>;

/// In the order of `files`, and then of lines.
std::vector<FoundRecord> find_records(const FileStore& store, const StoredFiles& files, const KeySet& keys);

/// The records under some keys, and those under the other keys of these, as an order id leads to a transaction id.
class RelatedRecords {
 public:
  RelatedRecords(const FileStore& store, const StoredFiles& files, const KeySet& keys);

  /// For one of those keys.
  std::vector<const FoundRecord*> of(std::string_view key) const;

 private:
  std::vector<FoundRecord> records_;
  std::multimap<std::string_view, const FoundRecord*> by_key_;
};

}  // namespace clearday
