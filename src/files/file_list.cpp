#include "files/file_list.h"

#include "core/packed.h"

namespace clearday {
namespace {

void pack_texts(std::string& out, const std::vector<std::string>& texts) {
  pack(out, std::ssize(texts));
  for (const std::string& text : texts) pack_text(out, text);
}

/// Calls `read` for each of a list's entries.
template <class Read>
void unpack_list(std::string_view& bytes, Read read) {
  for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left) read();
}

std::vector<std::string> unpack_texts(std::string_view& bytes) {
  std::vector<std::string> texts;
  unpack_list(bytes, [&] { texts.emplace_back(unpack_text(bytes)); });
  return texts;
}

std::string packed(const StoredFile& file) {
  std::string out;
  pack_as_number(out, file.making);
  for (const std::string* text : {&file.token, &file.format, &file.reading}) pack_text(out, *text);
  const FormatTraits& traits = file.traits;
  for (const bool flag :
       {traits.has_fee, traits.has_kind, traits.has_own_movements, file.shape.settlements, file.shape.whole_entries})
    pack_as_number(out, flag);
  pack(out, traits.lists_failures ? std::int64_t{*traits.lists_failures} : -1);
  pack(out, traits.time_tolerance.value_or(Duration{}).ns);
  pack_texts(out, file.shape.texts);
  pack(out, std::ssize(file.shape.keys));
  for (const KeyFields& key : file.shape.keys) pack_texts(out, key);
  pack(out, std::ssize(file.settings));
  for (const auto& [name, value] : file.settings) {
    pack_text(out, name);
    pack_text(out, value);
  }
  pack(out, std::ssize(file.pieces));
  for (const StoredFile::Piece& piece : file.pieces) {
    pack_as_number(out, piece.rows);
    pack_as_number(out, piece.is_wide);
  }
  pack_totals(out, file.totals);
  return out;
}

void unpack_into(StoredFile& file, std::string_view bytes) {
  file.making = unpack_as<StoredFile::Making>(bytes);
  for (std::string* text : {&file.token, &file.format, &file.reading}) *text = unpack_text(bytes);
  FormatTraits& traits = file.traits;
  for (bool* flag : {&traits.has_fee, &traits.has_kind, &traits.has_own_movements, &file.shape.settlements,
                     &file.shape.whole_entries})
    *flag = unpack_as<bool>(bytes);
  if (const std::int64_t lists_failures = unpack(bytes); lists_failures >= 0)
    traits.lists_failures = lists_failures > 0;
  traits.time_tolerance = Duration{unpack(bytes)};
  file.shape.texts = unpack_texts(bytes);
  unpack_list(bytes, [&] { file.shape.keys.push_back(unpack_texts(bytes)); });
  unpack_list(bytes, [&] {
    const std::string name(unpack_text(bytes));
    file.settings[name] = unpack_text(bytes);
  });
  unpack_list(bytes, [&] { file.pieces.push_back({unpack_as<std::uint64_t>(bytes), unpack_as<bool>(bytes)}); });
  file.totals = unpack_totals(bytes);
}

}  // namespace

std::string_view StoredFile::state() const {
  if (replaced_by) return "replaced";
  return is_withdrawn ? "withdrawn" : "live";
}

std::uint64_t StoredFile::rows() const {
  std::uint64_t count = 0;
  for (const Piece& piece : pieces) count += piece.rows;
  return count;
}

std::string StoredFile::piece_name(std::size_t piece) const {
  return fmt::format("records/source={}/day={}/{}-{}.parquet", source, to_string(day), token, piece);
}

std::string StoredFile::index_name(std::size_t piece, const KeyFields& key) const {
  return fmt::format("indexes/{}/{}-{}-{}.keys", to_string(day), token, piece,
                     std::ranges::find(shape.keys, key) - shape.keys.begin());
}

FileList::FileList(Database& database, std::int64_t link) {
  const Transaction snapshot(database, Transaction::Mode::snapshot);
  const auto numbered = [&](std::int64_t id) -> StoredFile& {
    return files_[static_cast<std::size_t>((*this)[id].id) - 1];
  };
  database.query(
      "SELECT seq, source, day, part, replaces, open_on, origin, checksum, bytes, original, packed FROM source_files "
      "WHERE seq <= $1 ORDER BY seq",
      {last_seq_at(database, "source_files", link)}, [&](const ResultRow& row) {
        StoredFile file{row.integer(0),
                        row.string(1),
                        row.date(2),
                        row.string(3),
                        {},
                        row.string(5),
                        row.string(6),
                        row.string(7),
                        static_cast<std::uint64_t>(row.integer(8)),
                        row.string(9)};
        if (file.id != std::ssize(files_) + 1)
          throw Error(Code::storage, "the list of files has lost a row; run clearday verify");
        unpack_into(file, row.text(10));
        if (!row.is_null(4)) numbered(file.replaces.emplace(row.integer(4))).replaced_by = file.id;
        files_.push_back(std::move(file));
      });
  database.query("SELECT file FROM file_withdrawals WHERE seq <= $1", {last_seq_at(database, "file_withdrawals", link)},
                 [&](const ResultRow& row) { numbered(row.integer(0)).is_withdrawn = true; });
}

const StoredFile& FileList::operator[](std::int64_t id) const {
  if (id < 1 || id > std::ssize(files_))
    throw Error(Code::not_found, "the book has no file {}; see clearday files list", id);
  return files_[static_cast<std::size_t>(id) - 1];
}

StoredFiles FileList::live() const {
  StoredFiles files;
  for (const StoredFile& file : files_) {
    if (file.is_live()) files.push_back(&file);
  }
  std::ranges::sort(files, {}, [](const StoredFile* file) { return std::tie(file->day, file->source, file->part); });
  return files;
}

StoredFiles FileList::to_reread(const Spec& spec) const {
  StoredFiles files;
  for (std::size_t index = 0; index < spec.sources.size(); ++index) {
    const SourcePlan plan(spec, index);
    for (const StoredFile& file : files_) {
      if (!file.is_live() || file.source != plan.source.name || file.making == StoredFile::Making::from_the_ledger)
        continue;
      if (file.part == last_topic_part && file.is_from_a_topic()) continue;
      if (file.reading != plan.reading || !file.shape.covers(plan.shape)) files.push_back(&file);
    }
  }
  return files;
}

void record_file(Change& change, StoredFile& file) {
  const std::string bytes = packed(file);
  file.id = change.append("source_files", {file.source, file.day, file.part, file.replaces, file.open_on, file.origin,
                                           file.checksum, file.bytes, file.original, Value(bytes, Value::Type::blob)});
}

bool withdraw_file(Change& change, const StoredFile& file, std::string_view reason) {
  if (file.replaced_by)
    throw Error(Code::stale, "file {} was replaced by file {}; withdraw that one", file.id, *file.replaced_by);
  if (!file.is_withdrawn) change.append("file_withdrawals", {file.id, reason});
  return !file.is_withdrawn;
}

}  // namespace clearday
