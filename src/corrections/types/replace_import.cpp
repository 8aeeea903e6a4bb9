// Rows that are as the book has them are left alone. Changed ones are superseded, new ones added, and lost ones
// reversed.
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "core/packed.h"
#include "corrections/types/imports.h"

namespace clearday {
namespace {

void pack_entry(std::string& out, const Entry& entry) {
  std::string legs;
  encode_legs(entry.legs, legs);
  for (const std::string_view text :
       std::array<std::string_view, 5>{entry.id, entry.kind, entry.reference, entry.description, legs})
    pack_text(out, text);
  pack(out, entry.time.ns);
}

std::vector<Entry> unpack_entries(std::string_view bytes) {
  std::vector<Entry> entries;
  while (!bytes.empty()) {
    Entry& entry = entries.emplace_back();
    for (std::string* text : {&entry.id, &entry.kind, &entry.reference, &entry.description}) *text = unpack_text(bytes);
    decode_legs(unpack_text(bytes), entry.legs);
    entry.time = {unpack(bytes)};
  }
  return entries;
}

void read_file(Book& book, Correction& correction, const Path& path, const ReadOptions& options) {
  const EntryFile kind = import_of(book.database(), correction).kind;
  InputTable table(path, options, columns_of(kind));
  const Accounts accounts(book);
  PostingRules rules(book.database(), accounts);
  const EntrySource source = read_entry_file(kind, table, accounts, rules, book.home());
  boost::unordered_flat_map<std::string, std::size_t> contents;
  EntryBatch batch;
  for (source(batch); batch.size > 0; batch.size = 0, source(batch)) {
    std::string& bytes = correction.rows.emplace_back();
    for (const auto [entry, line] : std::views::zip(batch.kept(), batch.lines)) {
      const std::size_t start = bytes.size();
      pack_entry(bytes, entry);
      const std::size_t content = std::hash<std::string_view>()(std::string_view(bytes).substr(start));
      const auto [first, is_new] = contents.try_emplace(entry.id, content);
      if (!is_new) bytes.resize(start);
      if (first->second != content)
        table.reject_line(line, fmt::format("id \"{}\" comes twice, with different rows; keep one", excerpt(entry.id)));
    }
  }
  table.refuse_if_bad();
}

class Replacement {
 public:
  explicit Replacement(Plan& plan) : plan_(plan), ranges_(ranges_of_import(plan.database, plan.correction)) {}

  void take_rows(std::vector<Entry> rows) {
    std::map<std::string, StoredEntry, std::less<>> stored;
    for_each_entry_with(plan_.database, "id",
                        rows | std::views::transform(&Entry::id) | std::ranges::to<std::vector<Value>>(),
                        [&](const StoredEntry& entry) { stored.emplace(entry.id, entry); });
    const auto followers =
        last_followers(plan_.database, stored | std::views::values | std::views::transform(&StoredEntry::seq) |
                                           std::ranges::to<std::vector>());
    for (Entry& row : rows) {
      const auto first = stored.find(row.id);
      if (first == stored.end()) {
        ++added_;
        plan_.add_as_given(std::move(row));
        continue;
      }
      const auto follower = followers.find(first->second.seq);
      take_known(std::move(row), first->second, follower == followers.end() ? first->second : follower->second);
    }
  }

  void finish() {
    std::ranges::sort(kept_);
    std::uint64_t removed = 0;
    for (const auto& [first, last] : ranges_) {
      for_each_with_last(plan_.database, first, last, [&](const StoredEntry& entry, const StoredEntry& latest) {
        if (entry.follows || latest.is_reversal() || std::ranges::binary_search(kept_, entry.seq)) return;
        ++removed;
        plan_.reverse(latest);
      });
    }
    plan_.remark(fmt::format("Of the rows of {}: {} changed, {} added, {} removed",
                             import_of(plan_.database, plan_.correction).file, grouped(changed_), grouped(added_),
                             grouped(removed)));
  }

 private:
  void take_known(Entry row, const StoredEntry& first, const StoredEntry& last) {
    kept_.push_back(first.seq);
    if (!last.is_reversal() && same_content(last, row)) return;
    if (std::ranges::none_of(ranges_,
                             [&](const auto& range) { return range.first <= first.seq && first.seq <= range.second; }))
      throw Error(Code::stale, "{} came with another import, and is not as this file has it; correct that one",
                  excerpt(row.id));
    if (was_corrected_alone(last))
      throw Error(Code::stale, "{} was corrected by itself, and this file would overrule that; {}", excerpt(row.id),
                  last.is_reversal() ? "leave its row out, or undo that" : "make its row agree, or undo that");
    ++changed_;
    const Instant place = row.time;
    plan_.supersede(last, std::move(row), place);
  }

  /// By the last correction of its line that still stands.
  bool was_corrected_alone(StoredEntry entry) {
    for (; entry.follows; entry = find_entry(plan_.database, "seq", entry.follows).value_or(StoredEntry{})) {
      if (!entry.id.starts_with(correction_entry_prefix)) return true;
      const auto [known, is_new] = by_itself_.try_emplace(std::stoll(entry.id.substr(correction_entry_prefix.size())));
      if (is_new) {
        const Correction correction = correction_numbered(plan_.database, known->first);
        if (correction.type != "undo" && correction.state() != CorrectionState::undone)
          known->second = correction.subject != import_subject(plan_.correction);
      }
      if (const std::optional<bool> is_alone = known->second) return *is_alone;
    }
    return false;
  }

  Plan& plan_;
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
  std::vector<std::int64_t> kept_;
  /// By correction. Nothing for an undo, or one that is undone.
  std::map<std::int64_t, std::optional<bool>> by_itself_;
  std::uint64_t changed_ = 0;
  std::uint64_t added_ = 0;
};

void plan(Plan& plan) {
  Replacement replacement(plan);
  const std::size_t batches = count_row_batches(plan.database, plan.correction);
  for (std::size_t batch = 0; batch < batches; ++batch)
    replacement.take_rows(unpack_entries(rows_of(plan.database, plan.correction, batch)));
  replacement.finish();
}

}  // namespace

CorrectionType replace_import_type() {
  return {.name = "replace-import",
          .summary = "Put a corrected file in the place of an import, posting only the differences",
          .example = "--import 3 --file fees.csv",
          .parameters = parameter::with_posting({import_parameter}),
          .plan = plan,
          .subject = import_subject,
          .read_file = read_file};
}

}  // namespace clearday
