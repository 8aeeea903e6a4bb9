#include "streams/windows.h"

#include "core/packed.h"
#include "streams/feeds.h"
#include "windows/events.h"

namespace clearday {
namespace {

/// It sorts as the instant does.
std::string sortable(Instant at) {
  return fmt::format("{:016x}", static_cast<std::uint64_t>(at.ns) ^ (std::uint64_t{1} << 63));
}

struct Totals {
  Interval window;
  std::string key;
  Aggregate aggregate;

  std::string id() const { return fmt::format("{}{}\x01{}", sortable(window.start), key, sortable(window.end)); }

  /// This is a stored format.
  std::string packed() const {
    std::string out;
    for (const std::int64_t number : {window.start.ns, window.end.ns, aggregate.count}) pack(out, number);
    for (const Decimal& amount : {aggregate.sum, aggregate.min, aggregate.max}) pack_decimal(out, amount);
    return out += key;
  }

  static Totals from(std::string_view bytes) {
    const Interval window{{unpack(bytes)}, {unpack(bytes)}};
    const Aggregate aggregate{unpack(bytes), unpack_decimal(bytes), unpack_decimal(bytes), unpack_decimal(bytes)};
    return {window, std::string(bytes), aggregate};
  }
};

}  // namespace

void add_to_windows(Change& change, const FedRows& fed) {
  const Topic& topic = fed.topic;
  const EventSpec spec{fed.options(), topic.windowing, topic.time, topic.key, topic.sum, topic.zone_column};
  TextMap<Totals> by_id;
  BadRows bad_rows(fed.rows.pass_on);
  EventFile({.rows = fed.rows.table()}, spec).read(bad_rows, [&](EventBatch& batch) {
    for (std::size_t row = 0; row < batch.size; ++row) {
      if (const Parsed<std::string_view> key = parse_storable(batch.key[row]); !key) {
        fed.rows.pass_on(batch.line[row], "the key " + key.error());
        continue;
      }
      const Totals empty{batch.window_of(row), std::string(batch.key[row])};
      by_id.try_emplace(empty.id(), empty).first->second.aggregate += Aggregate::of(batch.amount[row]);
    }
    return true;
  });

  change.database().query_among(
      "SELECT id, packed FROM topic_windows WHERE topic = $1 AND id", {topic.name},
      by_id | std::views::keys | std::ranges::to<std::vector<Value>>(),
      [&](const ResultRow& row) { by_id.find(row.text(0))->second.aggregate += Totals::from(row.text(1)).aggregate; });
  Rows rows;
  for (const auto& [id, totals] : by_id) rows.add({topic.name, id, Value(totals.packed(), Value::Type::blob)});
  change.database().upsert("topic_windows", 2, rows.values());
}

void for_each_window(Database& database, const Topic& topic, Interval starts,
                     const std::function<void(Interval, std::string_view, const Aggregate&)>& visit) {
  database.scan("SELECT packed FROM topic_windows WHERE topic = $1 AND id >= $2 AND id < $3 ORDER BY id",
                {topic.name, sortable(starts.start), sortable(starts.end)}, [&](const ResultRow& row) {
                  const Totals totals = Totals::from(row.text(0));
                  visit(totals.window, totals.key, totals.aggregate);
                });
}

}  // namespace clearday
