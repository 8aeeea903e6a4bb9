#include "daily/refunds.h"

#include <ranges>

#include "core/packed.h"
#include "daily/daily.h"

namespace clearday {
namespace {

/// Files can change between an approval and its export.
std::map<std::int64_t, std::string> reasons_to_hold(Book& book, std::span<Refund* const> waiting) {
  const auto ids = waiting | std::views::transform(&Refund::break_id) | std::ranges::to<std::set>();
  const std::vector<Break> breaks = breaks_with(book.database(), "id", std::ranges::to<std::vector>(ids));
  const KeySet changed = keys_changed_since_last_run(book, keys_of(breaks));
  const RefundPlanner planner(book, breaks);
  std::map<std::int64_t, std::string> reasons;
  for (const Refund* refund : waiting) {
    const Break& one = *std::ranges::lower_bound(breaks, refund->break_id, {}, &Break::id);
    if (one.state == BreakState::superseded) {
      reasons[refund->id] = fmt::format("the rows of break {} have changed; undo its correction", one.id);
    } else if (changed.contains(one.item.key)) {
      reasons[refund->id] = "its rows have changed since the last run; run clearday reconcile first";
    } else if (!planner.still_covers(one, *refund)) {
      reasons[refund->id] = fmt::format("the files no longer show that much left of payment {}; undo its correction",
                                        excerpt(refund->payment));
    }
  }
  return reasons;
}

}  // namespace

std::vector<Refund> read_refunds(Database& database, std::int64_t link) {
  std::vector<Refund> refunds;
  database.query(
      "SELECT seq, correction, break, source, currency, amount, packed FROM refunds WHERE seq <= $1 ORDER BY seq",
      {last_seq_at(database, "refunds", link)}, [&](const ResultRow& row) {
        std::string_view bytes = row.text(6);
        Refund& refund =
            refunds.emplace_back(row.integer(0), row.integer(1), row.integer(2), row.string(3),
                                 std::string(unpack_text(bytes)), row.string(4), stored_amount(row.text(5)));
        for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left)
          refund.keys.insert(std::pair<std::string, std::string>{unpack_text(bytes), unpack_text(bytes)});
        while (!bytes.empty()) refund.earlier.insert(Instant{unpack(bytes)});
      });
  database.query("SELECT refund, state, batch FROM refund_events WHERE seq <= $1",
                 {last_seq_at(database, "refund_events", link)}, [&](const ResultRow& row) {
                   Refund& refund = refunds.at(static_cast<std::size_t>(row.integer(0)) - 1);
                   refund.is_undone = row.text(1) == "undone";
                   if (!refund.is_undone) refund.batch = row.string(2);
                 });
  return refunds;
}

void record_refund(Change& change, const Refund& refund) {
  std::string bytes;
  pack_text(bytes, refund.payment);
  pack(bytes, std::ssize(refund.keys));
  for (const auto& [leg, key] : refund.keys) {
    pack_text(bytes, leg);
    pack_text(bytes, key);
  }
  for (const Instant time : refund.earlier) pack(bytes, time.ns);
  change.append("refunds", {refund.correction, refund.break_id, refund.source, refund.currency,
                            to_string(refund.amount), Value(bytes, Value::Type::blob)});
}

void record_undone(Change& change, const Refund& refund) { change.append("refund_events", {refund.id, "undone", ""}); }

std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> settled_refunds(Database& database,
                                                                              std::span<const Refund> refunds) {
  std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> settled;
  database.query(
      "SELECT r.refund, r.file, r.line, f.source FROM refund_returns r JOIN source_files f ON f.seq = r.file", {},
      [&](const ResultRow& row) {
        const auto refund = std::ranges::lower_bound(refunds, row.integer(0), {}, &Refund::id);
        if (refund != refunds.end() && refund->id == row.integer(0) && refund->source == row.text(3))
          settled[refund->id] = {row.integer(1), row.integer(2)};
      });
  return settled;
}

std::string_view Refund::state(bool is_settled) const {
  if (is_undone) return "undone";
  if (is_settled) return "settled";
  return batch ? "exported" : "approved";
}

const std::vector<ListColumn>& refund_columns() {
  using enum ListColumn::Type;
  static const std::vector<ListColumn> columns = {
      {"refund", count}, {"source"}, {"payment"}, {"amount", amount},         {"currency"},
      {"break", count},  {"state"},  {"batch"},   {"settled_in_file", count}, {"settled_on_line", count}};
  return columns;
}

std::vector<TextRow> refund_rows(Database& database, std::span<const Refund> refunds) {
  const auto settled = settled_refunds(database, refunds);
  std::vector<TextRow> rows;
  for (const Refund& refund : refunds) {
    const auto place = settled.find(refund.id);
    const bool is_settled = place != settled.end();
    rows.push_back({std::to_string(refund.id), refund.source, refund.payment, to_string(refund.amount), refund.currency,
                    std::to_string(refund.break_id), std::string(refund.state(is_settled)), refund.batch.value_or(""),
                    is_settled ? std::to_string(place->second.first) : "",
                    is_settled ? std::to_string(place->second.second) : ""});
  }
  return rows;
}

RefundExport export_refunds(Book& book, const std::string& batch) {
  Change change = book.change("refunds export " + excerpt(batch, 200));
  RefundExport result{read_refunds(change.database())};
  // One that the provider has already made, unasked, must not be made again.
  const auto settled = settled_refunds(change.database(), result.refunds);
  std::vector<Refund*> waiting;
  for (Refund& refund : result.refunds) {
    if (!refund.is_undone && !refund.batch && !settled.contains(refund.id)) waiting.push_back(&refund);
  }
  if (!waiting.empty() && !std::ranges::contains(result.refunds, batch, &Refund::batch)) {
    const std::map<std::int64_t, std::string> reasons = reasons_to_hold(book, waiting);
    for (const auto& [id, reason] : reasons)
      result.held_back.push_back(fmt::format("refund {} is held back: {}", id, reason));
    Journal events(change, "refund_events");
    for (Refund* refund : waiting) {
      if (!reasons.contains(refund->id)) events.append({refund->id, "exported", refund->batch.emplace(batch)});
    }
    events.finish();
    change.commit();
  }
  std::erase_if(result.refunds, [&](const Refund& refund) { return refund.batch != batch; });
  return result;
}

const Refund* ReturnFinder::take(const Row& row) {
  if (row.type != Kind::refund || row.standing != Standing::paid) return nullptr;
  Seen& seen = seen_.try_emplace({row.time, row.amount}, row.file).first->second;
  // A later file may repeat a row.
  if (row.time != no_time && seen.first_file != row.file) return nullptr;
  ++seen.rows;
  const auto found = std::ranges::find_if(waiting_, [&](const Refund* refund) {
    return refund->currency == row.currency && refund->amount == -row.amount &&
           refund->earlier.count(row.time) < seen.rows;
  });
  if (found == waiting_.end()) return nullptr;
  const Refund* refund = *found;
  waiting_.erase(found);
  return refund;
}

}  // namespace clearday
