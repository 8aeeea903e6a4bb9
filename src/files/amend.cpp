// Updates and deletes of single records. They make a whole new version, so that any reader of the Parquet sees them.
#include <fmt/ranges.h>

#include <ranges>

#include "files/files.h"
#include "files/original.h"
#include "ledger/input_table.h"

namespace clearday {
namespace {

constexpr std::size_t most_rows = 2'000'000;

/// A row of the amendment.
struct Mention {
  std::uint32_t line = 0;
  /// What the record must also have.
  std::optional<std::uint32_t> record_line;
  std::optional<Kind> type;
  std::vector<std::uint32_t> lines_found;
};

KeyFields key_at(const RecordBatch& batch, std::span<const std::size_t> positions, std::size_t row) {
  KeyFields key;
  for (const std::size_t position : positions) key.emplace_back(batch.texts[position][row]);
  return key;
}

StoredFile draft_of(const StoredFile& old, const Amendment& amendment) {
  if (old.making == StoredFile::Making::from_the_ledger)
    throw Error(Code::bad_usage, "file {} is a copy of the ledger; correct its entries", old.id);
  StoredFile file = next_version_of(old);
  file.making = amendment.deletes ? StoredFile::Making::thinned : StoredFile::Making::updated;
  return file;
}

/// An order can have several payments.
KeyFields usual_key(const RecordShape& shape) {
  const KeyFields id = {"txn_id"};
  return shape.keys.empty() || std::ranges::contains(shape.keys, id) ? id : shape.keys.front();
}

class Amender {
 public:
  Amender(Book& book, const Amendment& amendment)
      : book_(book),
        amendment_(amendment),
        spec_(book_spec(book.database())),
        old_(FileList(book.database())[amendment.file]),
        plan_(spec_, source_named(spec_, old_.source)),
        target_(book, draft_of(old_, amendment)),
        original_(target_, amendment.path, true),
        key_(amendment.key.empty() ? usual_key(plan_.shape) : amendment.key),
        positions_(old_.shape.positions_of(key_)) {}

  FileAdded run() {
    if (std::ranges::contains(positions_, old_.shape.texts.size()))
      throw Error(Code::bad_usage, "--key takes the fields that file {} has: {}", old_.id,
                  fmt::join(old_.shape.texts, ", "));
    original_.take();
    if (std::optional<StoredFile> done = done_before(book_.database())) return {*std::move(done)};
    if (amendment_.deletes) {
      read_deletes();
    } else {
      read_updates([&](const RecordBatch& batch) {
        for (std::size_t row = 0; row < batch.size; ++row)
          mention(key_at(batch, positions_, row), {batch.line[row], {}, type_of(batch.kind[row], batch.amount[row])});
      });
    }
    problems_.refuse_if_any();
    if (mentions_.empty()) throw Error(Code::bad_file, "{} has no rows", amendment_.path.string());
    PieceWriter writer(target_);
    copy_records(book_.files(), old_, target_, writer,
                 [&](const RecordBatch& batch, std::size_t row) { return !is_mentioned(batch, row); });
    refuse_unless_each_names_one();
    if (!amendment_.deletes) read_updates([&](const RecordBatch& batch) { add_updates(batch, writer); });
    writer.finish();
    original_.refuse_if_changed();

    target_.staging.upload();
    Change change = book_.change(fmt::format("files {} {}", amendment_.deletes ? "delete" : "update", old_.id));
    if (std::optional<StoredFile> done = done_before(change.database())) return {*std::move(done)};
    target_.record(change);
    change.commit();
    return {target_.file, true};
  }

 private:
  std::optional<StoredFile> done_before(Database& database) const {
    const FileList files(database);
    const StoredFile& old = files[old_.id];
    if (old.is_live()) return std::nullopt;
    if (!old.replaced_by) throw Error(Code::stale, "file {} is withdrawn", old.id);
    const StoredFile& next = files[*old.replaced_by];
    if (next.checksum == target_.file.checksum && next.making == target_.file.making) return next;
    throw Error(Code::stale, "file {} was replaced by file {}; amend that one", old.id, next.id);
  }

  void mention(KeyFields key, Mention row) {
    if (mentions_.size() == most_rows)
      throw Error(Code::over_limit, "an amendment has at most {} rows; add a new version of the file instead",
                  grouped(most_rows));
    if (std::ranges::all_of(key, &std::string::empty))
      problems_.add(amendment_.path.string(), row.line,
                    fmt::format("has no {}; fill it in, or name another field with --key", fmt::join(key_, " or ")));
    first_parts_.insert(key.front());
    mentions_.emplace(std::move(key), std::move(row));
  }

  void read_deletes() {
    InputTable table(original_.readable(), ReadOptions().with(amendment_.settings), {key_, {"line"}});
    const std::optional<Column> line = table.optional_column("line");
    while (table.cells().next_block()) {
      for (const Row row : table.cells().rows()) {
        KeyFields key;
        for (const std::string& field : key_) key.emplace_back(table.cells().id(row, table.column(field)));
        const auto number = table.maybe(row, line, [](std::string_view text) {
          return parse_integer(text, 1, std::numeric_limits<std::uint32_t>::max());
        });
        mention(std::move(key), {row.line, number});
      }
    }
    table.refuse_if_bad();
  }

  void read_updates(const BatchVisitor& visit) {
    // Its options are its own, and do not pass to later amendments.
    StoredFile as_read = old_;
    for (const auto& [name, value] : amendment_.settings) as_read.settings[name] = value;
    const SourceLayout layout = layout_for(plan_.source, as_read);
    const RecordRequest request{old_.shape.texts, plan_.request.optional_texts, old_.shape.settlements,
                                old_.shape.whole_entries};
    if (old_.is_from_a_topic())
      throw Error(Code::bad_usage, "file {} came from a topic; send the update there, or delete the row and add a file",
                  old_.id);
    RecordFile records(open_file(original_.open(), layout.read), layout, request, target_.vocabulary);
    if ((old_.traits.has_fee && !records.traits().has_fee) || old_.traits.has_kind != records.traits().has_kind)
      throw Error(Code::bad_file,
                  "{} needs the same fee and kind columns as file {}, since its rows replace whole records",
                  amendment_.path.string(), old_.id);
    BadRows bad_rows;
    records.read(bad_rows, [&](const RecordBatch& batch) {
      visit(batch);
      return true;
    });
    bad_rows.refuse_if_any();
  }

  bool is_mentioned(const RecordBatch& batch, std::size_t row) {
    if (!first_parts_.contains(batch.texts[positions_.front()][row])) return false;
    const auto [first, end] = mentions_.equal_range(key_at(batch, positions_, row));
    const Kind type = type_of(batch.kind[row], batch.amount[row]);
    bool is_taken = false;
    for (Mention& one : std::ranges::subrange(first, end) | std::views::values) {
      if (one.record_line.value_or(batch.line[row]) != batch.line[row] || one.type.value_or(type) != type) continue;
      if (is_taken)
        problems_.add(amendment_.path.string(), one.line, "names the same record as an earlier row; keep one");
      one.lines_found.push_back(batch.line[row]);
      is_taken = true;
    }
    return is_taken;
  }

  void refuse_unless_each_names_one() {
    for (const auto& [key, one] : mentions_) {
      if (one.lines_found.size() == 1) continue;
      const std::string name = excerpt(fmt::to_string(fmt::join(key, "|")));
      problems_.add(
          amendment_.path.string(), one.line,
          one.lines_found.empty()
              ? fmt::format("file {} has no such record under \"{}\"; add new rows as a --part", old_.id, name)
              : fmt::format(
                    "file {} has \"{}\" on lines {}; name a finer --key, or delete one by its key and a line column",
                    old_.id, name, fmt::join(one.lines_found | std::views::take(10), ", ")));
    }
    problems_.refuse_if_any();
  }

  /// Each takes the line of the record that it replaces.
  void add_updates(const RecordBatch& batch, PieceWriter& writer) {
    const auto moved = std::make_unique<RecordBatch>(batch);
    for (std::size_t row = 0; row < batch.size; ++row) {
      const auto [first, end] = mentions_.equal_range(key_at(batch, positions_, row));
      for (const Mention& one : std::ranges::subrange(first, end) | std::views::values) {
        if (one.line == batch.line[row]) moved->line[row] = one.lines_found.front();
      }
    }
    writer.add(*moved, rows_in(batch));
  }

  Book& book_;
  const Amendment& amendment_;
  Spec spec_;
  StoredFile old_;
  SourcePlan plan_;
  NewFile target_;
  Original original_;
  KeyFields key_;
  std::vector<std::size_t> positions_;
  std::multimap<KeyFields, Mention> mentions_;
  std::set<std::string, std::less<>> first_parts_;
  BadRows problems_;
};

}  // namespace

FileAdded amend_file(Book& book, const Amendment& amendment) {
  book.user(Role::operator_role);
  return Amender(book, amendment).run();
}

}  // namespace clearday
