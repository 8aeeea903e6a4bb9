// The ledger as a source. Each run of new entries becomes a part of its day, and a reversal deletes its entry's record.
#include <fmt/ranges.h>

#include <ranges>

#include "files/files.h"
#include "files/pieces.h"
#include "ledger/entry.h"

namespace clearday {
namespace {

/// Each step is one transaction.
constexpr std::int64_t entries_per_step = 4'000'000;
constexpr std::size_t most_days_per_step = 32;

/// The records of one day, on their way into a file.
class DayPart {
 public:
  DayPart(const Book& book, StoredFile draft) : target(book, std::move(draft)), writer_(target) {
    batch_->texts.resize(target.file.shape.texts.size());
  }

  void add(const StoredEntry& entry, const Account& account, Money amount, std::span<const std::string_view> fields) {
    RecordBatch& batch = *batch_;
    const std::size_t row = batch.size++;
    batch.line[row] = static_cast<std::uint32_t>(entry.seq);
    batch.amount[row] = account.currency.decimal(amount);
    batch.currency[row] =
        parsed_or_refuse(target.vocabulary.currencies.label(account.currency.code), "currency", account.currency.code);
    batch.time[row] = entry.time;
    batch.settlement[row] = {batch.amount[row], batch.currency[row], entry.time};
    for (const auto& [texts, name] : std::views::zip(batch.texts, target.file.shape.texts)) {
      const std::string_view text =
          fields[static_cast<std::size_t>(std::ranges::find(ledger_fields, name) - ledger_fields.begin())];
      texts[row] = std::string_view(kept_.emplace_back(text).append(PackedRecord::slack, '\0')).substr(0, text.size());
    }
    if (batch.size == RecordBatch::capacity) flush();
  }

  void finish() {
    flush();
    writer_.finish();
  }

  NewFile target;

 private:
  void flush() {
    writer_.add(*batch_, rows_in(*batch_));
    batch_->size = 0;
    kept_.clear();
  }

  PieceWriter writer_;
  std::unique_ptr<RecordBatch> batch_ = std::make_unique<RecordBatch>();
  std::deque<std::string> kept_;
};

/// Copies the entries that follow the last one copied.
class CopyStep {
 public:
  CopyStep(Book& book, const SourcePlan& plan)
      : book_(book),
        database_(book.database()),
        plan_(plan),
        days_(plan.source.days()),
        setting_("ledger_source " + plan.source.name),
        mark_(read_setting(database_, setting_).value_or("")),
        starts_over_(!mark_.starts_with(plan.reading)),
        first_(starts_over_ ? 1 : std::stoll(mark_.substr(plan.reading.size())) + 1),
        last_(first_ - 1) {}

  /// Gives the last entry that is now known to be copied.
  std::int64_t run() {
    {
      const Transaction snapshot = book_.snapshot();
      const std::int64_t end = std::min(last_entry(database_), first_ + entries_per_step - 1);
      if (end < first_ && !starts_over_) return last_;
      if (std::cmp_greater(end, std::numeric_limits<std::uint32_t>::max()))
        throw Error(Code::over_limit, "a ledger of over 4 billion entries cannot be a source");
      read_entries(end);
    }
    for (const auto& part : parts_ | std::views::values) part->finish();
    const FileList files(database_);
    std::deque<NewFile> thinned;
    for (const StoredFile* file : own_files(files)) {
      if (!starts_over_) thin(*file, thinned);
    }
    for (NewFile& file : thinned) file.staging.upload();
    for (const auto& part : parts_ | std::views::values) part->target.staging.upload();

    Change change = book_.change("copy the ledger for " + plan_.source.name);
    // Another process has taken this step meanwhile.
    if (read_setting(database_, setting_).value_or("") != mark_) return -1;
    for (const StoredFile* file : own_files(files)) {
      if (starts_over_) withdraw_file(change, *file, "the source's settings changed");
    }
    for (NewFile& file : thinned) file.record(change);
    for (const auto& part : parts_ | std::views::values) {
      part->target.file.origin = fmt::format("entries {} to {}", first_, last_);
      part->target.record(change);
    }
    write_setting(change, setting_, fmt::format("{} {}", plan_.reading, last_));
    change.commit();
    return last_;
  }

 private:
  StoredFiles own_files(const FileList& files) const {
    StoredFiles own = files.live();
    std::erase_if(own, [&](const StoredFile* file) { return file->source != plan_.source.name; });
    return own;
  }

  void read_entries(std::int64_t end) {
    const Accounts accounts(book_);
    const AccountSet clearing = accounts_of(plan_.source, accounts);
    // A step ends where it has met enough days, since each day's file takes memory.
    constexpr std::int64_t run_size = 4096;
    while (last_ < end && parts_.size() < most_days_per_step) {
      const std::int64_t from = std::exchange(last_, std::min(end, last_ + run_size)) + 1;
      std::set<std::int64_t> reversed_in_step;
      database_.query("SELECT follows FROM entries WHERE follows BETWEEN $1 AND $2 AND seq <= $3", {from, last_, end},
                      [&](const ResultRow& row) { reversed_in_step.insert(row.integer(0)); });
      for_each_entry(database_, from, last_, [&](const StoredEntry& entry) {
        if (!std::ranges::any_of(entry.legs, [&](const EntryLeg& leg) { return clearing.has(leg.account); })) return;
        if (!entry.is_reversal()) {
          if (!reversed_in_step.contains(entry.seq)) add(entry, accounts, clearing);
        } else if (const auto original =
                       entry.follows < first_ ? find_entry(database_, "seq", entry.follows) : std::nullopt) {
          reversed_[days_.day_of(original->time)].insert(original->seq);
        }
      });
    }
  }

  std::string first_id_of(const StoredEntry& entry) const {
    const auto before = entry.follows ? find_entry(database_, "seq", entry.follows) : std::nullopt;
    return before ? first_id_of(*before) : entry.id;
  }

  void add(const StoredEntry& entry, const Accounts& accounts, const AccountSet& clearing) {
    const std::string id = first_id_of(entry);
    if (id.starts_with(own_entry_prefix)) return;
    std::map<AccountNumber, Money> paid_in;
    EntryLeg largest;
    for (const EntryLeg& leg : entry.legs) {
      if (clearing.has(leg.account)) {
        paid_in[leg.account] += -leg.amount;
      } else if (largest.account == 0 || std::abs(leg.amount.minor_units) > std::abs(largest.amount.minor_units)) {
        largest = leg;
      }
    }
    const Date day = days_.day_of(entry.time);
    std::unique_ptr<DayPart>& part = parts_[day];
    if (!part) {
      part = std::make_unique<DayPart>(book_, StoredFile{.source = plan_.source.name,
                                                         .day = day,
                                                         .part = fmt::format("{:010}", first_),
                                                         .making = StoredFile::Making::from_the_ledger,
                                                         .format = "ledger",
                                                         .traits = {.lists_failures = false},
                                                         .shape = plan_.shape,
                                                         .reading = plan_.reading});
    }
    const std::string_view key = entry.reference.empty() ? id : entry.reference;
    const std::string_view merchant = largest.account == 0 ? std::string_view() : accounts[largest.account].id;
    for (const auto& [account, amount] : paid_in) {
      const std::array<std::string_view, ledger_fields.size()> fields = {
          key, key, merchant, id, entry.reference, entry.kind, accounts[account].id};
      part->add(entry, accounts[account], amount, fields);
    }
  }

  void thin(const StoredFile& file, std::deque<NewFile>& thinned) const {
    const auto of_day = reversed_.find(file.day);
    if (of_day == reversed_.end()) return;
    const std::set<std::int64_t>& reversed = of_day->second;
    const auto first_reversed = reversed.lower_bound(std::stoll(file.part));
    if (first_reversed == reversed.end() || *first_reversed > std::stoll(file.origin.substr(file.origin.rfind(' '))))
      return;
    NewFile& target = thinned.emplace_back(book_, next_version_of(file));
    PieceWriter writer(target);
    copy_records(book_.files(), file, target, writer,
                 [&](const RecordBatch& batch, std::size_t row) { return !reversed.contains(batch.line[row]); });
    writer.finish();
  }

  Book& book_;
  Database& database_;
  const SourcePlan& plan_;
  LocalDays days_;
  std::string setting_;
  /// The source's reading, and the last entry that was copied with it.
  std::string mark_;
  bool starts_over_;
  std::int64_t first_;
  std::int64_t last_;
  std::map<Date, std::unique_ptr<DayPart>> parts_;
  std::map<Date, std::set<std::int64_t>> reversed_;
};

}  // namespace

void copy_ledger_sources(Book& book) {
  const Spec spec = book_spec(book.database());
  for (std::size_t source = 0; source < spec.sources.size(); ++source) {
    if (spec.sources[source].role != SourceRole::ledger) continue;
    const SourcePlan plan(spec, source);
    // Entries that come meanwhile wait for the next run, or a busy ledger would never let this end.
    const std::int64_t target = last_entry(book.database());
    for (std::int64_t copied = -1; copied < target;) copied = CopyStep(book, plan).run();
  }
}

}  // namespace clearday
