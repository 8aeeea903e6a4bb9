#include "files/lookup.h"

#include <ranges>

#include "files/pieces.h"

namespace clearday {
namespace {

constexpr std::size_t most_found = 200'000;
/// From a provider's id to the order, from that to its other attempts, and from those to their providers' rows.
constexpr int rounds = 3;

void read_found(const FileStore& store, const StoredFile& file, std::size_t piece, std::span<const std::uint32_t> rows,
                const KeySet& keys, std::vector<FoundRecord>& records) {
  Vocabulary vocabulary;
  KeyJoiner joiner;
  PieceReader(store, file, piece, file.shape.texts, false, vocabulary).read_rows(rows, [&](const RecordBatch& batch) {
    for (const std::uint8_t row : rows_in(batch)) {
      FoundRecord record{&file,
                         batch.line[row],
                         {},
                         batch.kind[row],
                         vocabulary.currencies.texts()[batch.currency[row]],
                         batch.amount[row],
                         batch.has_fee[row] ? std::optional(batch.fee[row]) : std::nullopt,
                         vocabulary.statuses.texts()[batch.status[row]],
                         batch.time[row]};
      for (std::size_t field = 0; field < file.shape.texts.size(); ++field)
        record.texts.emplace_back(batch.texts[field][row]);
      for (const KeyFields& key : file.shape.keys)
        record.keys.emplace_back(joiner.of(batch.texts, file.shape.positions_of(key), {&row, 1})[row]);
      if (std::ranges::any_of(record.keys, [&](const std::string& key) { return keys.contains(key); }))
        records.push_back(std::move(record));
    }
    if (records.size() > most_found)
      throw Error(Code::over_limit, "over {} records have that key; use clearday sql", grouped(most_found));
  });
}

bool comes_before(const FoundRecord& a, const FoundRecord& b) {
  return std::tie(a.file->day, a.file->source, a.file->part, a.line) <
         std::tie(b.file->day, b.file->source, b.file->part, b.line);
}

}  // namespace

std::string_view FoundRecord::key(const KeyFields& fields) const {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(file->shape.keys, fields) - file->shape.keys.begin());
  return position < keys.size() ? keys[position] : std::string_view();
}

std::string_view FoundRecord::text(const std::string& field) const {
  const std::size_t position = file->shape.positions_of({field}).front();
  return position < texts.size() ? texts[position] : std::string_view();
}

std::vector<FoundRecord> find_records(const FileStore& store, const StoredFiles& files, const KeySet& keys) {
  KeySearch search{.wanted = keys | std::views::transform(fingerprint_of) | std::ranges::to<std::vector>()};
  for (const StoredFile* file : files) {
    for (std::size_t piece = 0; piece < file->pieces.size(); ++piece) {
      for (const KeyFields& key : file->shape.keys) search.searched.push_back(store.path(file->index_name(piece, key)));
    }
  }
  const KeysFound found = search_indexes(search, 1);
  auto next = found.rows.begin();
  std::vector<FoundRecord> records;
  for (const StoredFile* file : files) {
    for (std::size_t piece = 0; piece < file->pieces.size(); ++piece) {
      std::set<std::uint32_t> rows;
      for (std::size_t key = 0; key < file->shape.keys.size(); ++key) rows.insert_range(*next++);
      if (!rows.empty()) read_found(store, *file, piece, std::ranges::to<std::vector>(rows), keys, records);
    }
  }
  std::ranges::stable_sort(records, comes_before);
  return records;
}

RelatedRecords::RelatedRecords(const FileStore& store, const StoredFiles& files, const KeySet& keys) {
  KeySet searched;
  KeySet next = keys;
  for (int round = 0; round < rounds && !next.empty(); ++round) {
    std::vector<FoundRecord> found = find_records(store, files, next);
    std::erase_if(found, [&](const FoundRecord& record) {
      return std::ranges::any_of(record.keys, [&](const std::string& key) { return searched.contains(key); });
    });
    searched.insert_range(std::exchange(next, {}));
    for (FoundRecord& record : found) {
      for (const std::string& key : record.keys) {
        if (!key.empty() && !searched.contains(key)) next.insert(key);
      }
      records_.push_back(std::move(record));
    }
  }
  std::ranges::stable_sort(records_, comes_before);
  for (const FoundRecord& record : records_) {
    for (const std::string& key : record.keys) {
      if (!key.empty()) by_key_.emplace(key, &record);
    }
  }
}

std::vector<const FoundRecord*> RelatedRecords::of(std::string_view key) const {
  std::set<const FoundRecord*> found;
  std::set<std::string_view> keys = {key};
  for (int round = 0; round < rounds; ++round) {
    for (const std::string_view one : std::exchange(keys, {})) {
      const auto [first, end] = by_key_.equal_range(one);
      for (const FoundRecord* record : std::ranges::subrange(first, end) | std::views::values) {
        if (found.insert(record).second) keys.insert_range(record->keys);
      }
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace clearday
