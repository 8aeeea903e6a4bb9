#include "query/trace.h"

#include <ranges>

#include "corrections/record.h"
#include "daily/item_file.h"
#include "daily/refunds.h"
#include "daily/state.h"
#include "reconcile/routes.h"
#include "statements/statements.h"

namespace clearday {
namespace {

using enum ListColumn::Type;

/// A batch counts on the day of its first row.
constexpr int longest_batch_days = 35;

/// Tells whether a leg takes a record, as the run did.
class LegFilter {
 public:
  explicit LegFilter(const Spec& spec) : spec_(spec), routes_(routes_of(spec, vocabulary_)) {}

  bool takes(const Leg& leg, std::size_t side, const FoundRecord& record) const {
    if (record.file->source != leg.sides[side].source ||
        (!record.file->open_on.empty() && record.file->open_on != leg.name))
      return false;
    const SourceRoutes& source = routes_[spec_.source_index(record.file->source)];
    return std::ranges::any_of(source.routes, [&](const Route& route) {
      return &spec_.legs[route.leg] == &leg && route.side == side &&
             (!route.customers_only || record.kind <= Kind::chargeback) &&
             std::ranges::all_of(route.filters, [&](const Filter& filter) { return passes(filter, source, record); });
    });
  }

 private:
  bool passes(const Filter& filter, const SourceRoutes& source, const FoundRecord& record) const {
    if (filter.on == Filter::On::text) return filter.accepts(record.text(source.request.texts[filter.field]));
    return std::ranges::any_of(filter.labels, [&](Label label) {
      if (filter.on == Filter::On::kind) return label == static_cast<Label>(record.kind);
      return filter.on == Filter::On::currency ? vocabulary_.currencies.texts()[label] == record.currency
                                               : vocabulary_.statuses.texts()[label] == record.status;
    });
  }

  const Spec& spec_;
  Vocabulary vocabulary_;
  std::vector<SourceRoutes> routes_;
};

class Tracer {
 public:
  Tracer(Book& book, const std::string& key)
      : book_(book),
        database_(book.database()),
        files_(database_),
        related_(book.files(), files_.live(), {key}),
        records_(related_.of(key)),
        keys_{key},
        state_(RunState::read(database_, last_seq(database_, "runs"))) {
    for (const FoundRecord* record : records_) keys_.insert_range(record->keys);
    keys_.erase("");
  }

  std::vector<NamedTable> run() && {
    list_records();
    list_outcomes();
    list_breaks();
    list_corrections();
    list_refunds();
    list_entries();
    return std::move(tables_);
  }

 private:
  std::vector<TextRow>& table(std::string name, std::vector<ListColumn> columns) {
    return tables_.emplace_back(std::move(name), std::move(columns)).rows;
  }

  void list_records() {
    auto& rows = table("records", {{"source"},
                                   {"day"},
                                   {"file", count},
                                   {"line", count},
                                   {"keys"},
                                   {"type"},
                                   {"currency"},
                                   {"amount", amount},
                                   {"fee", amount},
                                   {"status"},
                                   {"time"}});
    for (const FoundRecord* record : records_) {
      const auto keys = record->keys | std::views::filter([](const std::string& key) { return !key.empty(); }) |
                        std::views::join_with(' ');
      rows.push_back({record->file->source, to_string(record->file->day), std::to_string(record->file->id),
                      std::to_string(record->line), std::ranges::to<std::string>(auto(keys)),
                      std::string(name_among(record->type(), kind_names)), record->currency, to_string(record->amount),
                      record->fee ? to_string(*record->fee) : "", record->status,
                      record->time == no_time ? "" : to_string(record->time)});
    }
  }

  std::vector<Item> items_of(const Leg& leg, const std::string& key, const std::set<Date>& days) const {
    std::vector<Item> items;
    const std::int64_t identity = identity_of(leg.name, key);
    for (const Date day : days) {
      const auto state = state_.days.find(day);
      if (state == state_.days.end() || state->second.file.empty()) continue;
      for_each_item_with(book_.files().path(state->second.file), {&identity, 1},
                         [&](const Item& item) { items.push_back(item); });
    }
    return items;
  }

  void list_outcomes() {
    auto& rows = table("outcomes", {{"leg"}, {"key"}, {"outcome"}, {"differences"}});
    const Spec spec = book_spec(database_, state_.run.link);
    const LegFilter filter(spec);
    for (const RunLeg& run_leg : state_.run.legs) {
      const Leg& leg = leg_named(spec, run_leg.name);
      std::map<std::string, Sides<std::vector<const FoundRecord*>>> by_key;
      for (const FoundRecord* record : records_) {
        for (const std::size_t side : {platform, counterparty}) {
          const std::string key(leg.match == Match::payouts ? record->text("batch") : record->key(leg.sides[side].key));
          if (filter.takes(leg, side, *record) && !key.empty()) by_key[key][side].push_back(record);
        }
      }
      for (const auto& [key, sides] : by_key) add_outcomes(leg, run_leg, key, sides, rows);
    }
  }

  void add_outcomes(const Leg& leg, const RunLeg& run_leg, const std::string& key,
                    Sides<std::vector<const FoundRecord*>> sides, std::vector<TextRow>& rows) const {
    std::set<Date> days;
    for (const FoundRecord* record : sides | std::views::join) {
      for (int back = 0; back <= (leg.match == Match::payouts ? longest_batch_days : 0); ++back)
        days.insert(record->file->day - back);
    }
    const std::int64_t last_file = last_seq_at(database_, "source_files", state_.run.link);
    const auto is_new = [&](const FoundRecord* record) { return record->file->id > last_file; };
    if (std::erase_if(sides[platform], is_new) + std::erase_if(sides[counterparty], is_new) > 0)
      rows.push_back({leg.name, key, "not_reconciled_yet", ""});
    for (const Item& item : items_of(leg, key, days)) {
      rows.push_back({leg.name, key, std::string(item.kind()), item.differences_text()});
      for (const ItemRow& row : item.rows)
        std::erase_if(sides[row.side], [&](const FoundRecord* record) {
          return record->file->id == row.file && record->line == row.line;
        });
    }
    if (leg.match == Match::payouts) return;
    const auto has_failed = [&](const FoundRecord* record) {
      return record->status == "failed" && !run_leg.counterparty_lists_failures;
    };
    const std::size_t failed = std::erase_if(sides[platform], has_failed);
    rows.insert(rows.end(), std::min(sides[platform].size(), sides[counterparty].size()),
                {leg.name, key, "matched", ""});
    rows.insert(rows.end(), failed, {leg.name, key, "failed_attempt", ""});
  }

  void list_breaks() {
    auto& rows = table("breaks", {{"id", count}, {"leg"}, {"key"}, {"kind"}, {"day"}, {"state"}, {"assignee"}});
    std::vector<std::int64_t> identities;
    for (const auto& [leg, key] : std::views::cartesian_product(state_.run.legs, keys_))
      identities.push_back(identity_of(leg.name, key));
    for (const Break& one : breaks_with(database_, "identity", identities)) {
      rows.push_back({std::to_string(one.id), one.item.leg, one.item.key, std::string(one.kind()),
                      to_string(one.item.day()), std::string(one.state_name()), one.assignee});
      breaks_.insert(one.id);
      for (const BreakEvent& event : history_of(database_, one.id)) {
        if (event.correction) corrections_.insert(*event.correction);
      }
    }
  }

  /// Those that were posted for the payment, and all that has followed each.
  void find_entries() {
    const auto keep = [&](const StoredEntry& entry) { entries_.emplace(entry.seq, entry); };
    for (const std::string& key : keys_) {
      if (!parse_storable(key)) continue;
      if (const auto entry = find_entry(database_, "id", key)) keep(*entry);
      std::vector<Value> numbers;
      database_.query(
          "SELECT seq FROM entries WHERE reference = $1 AND reference IS NOT NULL AND (id < 'clearday:' OR id >= "
          "'clearday;')",
          {key}, [&](const ResultRow& row) { numbers.emplace_back(row.integer(0)); });
      for_each_entry_with(database_, "seq", numbers, keep);
    }
    for (const std::int64_t seq : entries_ | std::views::keys) {
      const auto follower = find_entry(database_, "follows", seq);
      if (!follower) continue;
      keep(*follower);
      if (const auto by = database_.integer(
              "SELECT correction FROM correction_events WHERE first_entry <= $1 AND last_entry >= $1", {follower->seq}))
        corrections_.insert(*by);
    }
  }

  void list_corrections() {
    find_entries();
    auto& rows = table("corrections", {{"id"}, {"type"}, {"state"}, {"proposer"}, {"reason"}});
    for (const std::int64_t number : corrections_) {
      const Correction correction = correction_numbered(database_, number);
      rows.push_back({correction.id, correction.type, std::string(correction.state_name()), correction.proposer(),
                      correction.reason});
      if (!correction.parameter("breaks")) continue;
      // Its entries are in the order of its breaks.
      std::vector<std::int64_t> moved;
      database_.query(
          "SELECT break FROM break_events WHERE correction = $1 AND correction IS NOT NULL AND moved IS NOT NULL ORDER "
          "BY seq",
          {number}, [&](const ResultRow& row) { moved.push_back(row.integer(0)); });
      for (const auto& [offset, id] : std::views::enumerate(moved)) {
        if (!breaks_.contains(id)) continue;
        for (auto entry = find_entry(database_, "seq", correction.posted_batches().front().first + offset); entry;
             entry = find_entry(database_, "follows", entry->seq))
          entries_.emplace(entry->seq, *entry);
      }
    }
  }

  void list_refunds() {
    auto& rows = table("refunds", refund_columns());
    std::vector<Refund> refunds = corrections_.empty() ? std::vector<Refund>() : read_refunds(database_);
    std::erase_if(refunds, [&](const Refund& refund) { return !breaks_.contains(refund.break_id); });
    if (!refunds.empty()) rows = refund_rows(database_, refunds);
  }

  void list_entries() {
    std::vector<TextRow> entries;
    std::set<TextRow> statements;
    const auto accounts = entries_.empty() ? nullptr : std::make_unique<const Accounts>(book_);
    for (const StoredEntry& entry : entries_ | std::views::values) {
      for (const EntryLeg& leg : entry.legs) {
        const Account& account = (*accounts)[leg.account];
        entries.push_back({entry.id, entry.kind, to_string(entry.booked), account.id,
                           account.currency.format(leg.amount), account.currency.code});
        AccountSet one(*accounts);
        one.add(account.number);
        for (const PeriodUnit unit : {PeriodUnit::day, PeriodUnit::month}) {
          for (const Statement& statement :
               latest_statements(database_, one, Period::holding(unit, accounts->day_of(account, entry.booked)))) {
            if (statement.last_entry >= entry.seq)
              statements.insert({account.id, statement.period.name(), std::to_string(statement.revision)});
          }
        }
      }
    }
    table("entries", {{"id"}, {"kind"}, {"booked"}, {"account"}, {"amount", amount}, {"currency"}}) =
        std::move(entries);
    table("statements", {{"account"}, {"period"}, {"revision", count}}).assign_range(statements);
  }

  Book& book_;
  Database& database_;
  FileList files_;
  RelatedRecords related_;
  std::vector<const FoundRecord*> records_;
  KeySet keys_;
  RunState state_;
  std::set<std::int64_t> breaks_;
  std::set<std::int64_t> corrections_;
  std::map<std::int64_t, StoredEntry> entries_;
  std::vector<NamedTable> tables_;
};

}  // namespace

std::vector<NamedTable> trace(Book& book, const std::string& key) {
  const Transaction snapshot = book.snapshot();
  std::vector<NamedTable> tables = Tracer(book, key).run();
  if (std::ranges::all_of(tables, [](const NamedTable& table) { return table.rows.empty(); }))
    throw Error(Code::not_found,
                "no live record, break or entry has the key \"{}\"; a key of several parts has | between them",
                excerpt(key));
  return tables;
}

}  // namespace clearday
