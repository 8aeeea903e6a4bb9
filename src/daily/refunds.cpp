#include "daily/refunds.h"

#include "core/packed.h"

namespace clearday {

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
        while (!bytes.empty()) refund.earlier.insert({unpack(bytes)});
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
    std::string state = refund.batch ? "exported" : "approved";
    if (is_settled) state = "settled";
    rows.push_back({std::to_string(refund.id), refund.source, refund.payment, to_string(refund.amount), refund.currency,
                    std::to_string(refund.break_id), refund.is_undone ? "undone" : state, refund.batch.value_or(""),
                    is_settled ? std::to_string(place->second.first) : "",
                    is_settled ? std::to_string(place->second.second) : ""});
  }
  return rows;
}

std::vector<Refund> export_refunds(Book& book, const std::string& batch) {
  Change change = book.change("refunds export " + excerpt(batch, 200));
  std::vector<Refund> refunds = read_refunds(change.database());
  if (!std::ranges::contains(refunds, batch, &Refund::batch)) {
    // One that the provider has already made, unasked, must not be made again.
    const auto settled = settled_refunds(change.database(), refunds);
    Journal events(change, "refund_events");
    for (Refund& refund : refunds) {
      if (!refund.is_undone && !refund.batch && !settled.contains(refund.id))
        events.append({refund.id, "exported", refund.batch.emplace(batch)});
    }
    events.finish();
    change.commit();
  }
  std::erase_if(refunds, [&](const Refund& refund) { return refund.batch != batch; });
  return refunds;
}

const Refund* ReturnFinder::take(std::string_view currency, const Decimal& amount, Standing standing, Instant time) {
  const auto found = std::ranges::find_if(waiting_, [&](const Refund* refund) {
    return standing == Standing::paid && refund->currency == currency && refund->amount == -amount &&
           !refund->earlier.contains(time);
  });
  if (found == waiting_.end()) return nullptr;
  const Refund* refund = *found;
  waiting_.erase(found);
  return refund;
}

}  // namespace clearday
