#include "daily/breaks.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/number_text.h"
#include "daily/state.h"

namespace clearday {
namespace {

Decimal size_of(const Break& one) {
  Decimal size;
  for (const Decimal& part : one.remaining() | std::views::values) size = std::max(size, abs(part));
  return size;
}

/// Whether its stored size is all that remains of it, in its own currency, and small enough to be summed in SQL.
bool is_size_exact(const Break& one) {
  const std::map<std::string, Decimal> rest = one.remaining();
  const Decimal size = size_of(one);
  return rest.size() == 1 && rest.contains(one.currency()) && size < Decimal{1'000'000'000} &&
         size == Decimal{in_millionths(size), break_size_scale};
}

}  // namespace

/// It stops at the largest number.
std::int64_t in_millionths(const Decimal& amount) {
  constexpr int scale = break_size_scale;
  const Decimal size = std::min(abs(amount), Decimal{std::numeric_limits<std::int64_t>::max(), scale});
  return static_cast<std::int64_t>(size.scale > scale ? size.units / power_of_ten(size.scale - scale)
                                                      : size.units * power_of_ten(scale - size.scale));
}

std::string_view Break::kind() const {
  const bool is_in_vain = !is_live && state != BreakState::cleared && state != BreakState::superseded;
  return is_in_vain ? corrected_in_vain : item.kind();
}

std::map<std::string, Decimal> Break::remaining() const {
  std::map<std::string, Decimal> rest = is_live ? item.difference() : std::map<std::string, Decimal>();
  rest[moved == Decimal{} ? currency() : moved_currency] += -moved;
  return rest;
}

Date Break::since() const {
  const Instant time = item.rows.front().time;
  return time != no_time && Date::in_utc(time) < item.day() - 1 ? Date::in_utc(time) : item.day();
}

KeySet keys_of(std::span<const Break> breaks) {
  KeySet keys;
  for (const Break& one : breaks) keys.insert(one.item.key);
  return keys;
}

Decimal stored_amount(std::string_view text) {
  const std::optional<Decimal> amount = parse_scientific(text);
  if (!amount) throw Error(Code::storage, "the stored amount \"{}\" is damaged; run clearday verify", excerpt(text));
  return *amount;
}

Break break_in(const ResultRow& row) {
  Break one{row.integer(0),
            {},
            parsed_or_refuse(parse_enum<BreakState>(row.text(3), break_state_names), "a break's state", row.text(3),
                             Code::storage),
            row.string(8),
            row.integer(9) != 0,
            row.integer(10) != 0,
            row.integer(11),
            stored_amount(row.text(12)),
            row.string(13),
            row.integer(14)};
  std::string_view bytes = row.text(16);
  unpack_item(bytes, one.item);
  return one;
}

void add_row(Rows& rows, const Break& one) {
  std::string item;
  pack_item(item, one.item);
  rows.add({one.id, one.item.identity(), one.item.day(), one.state_name(), one.item.leg, one.kind(), one.currency(),
            in_millionths(size_of(one)), one.assignee, one.is_live, one.is_flagged, one.group, to_string(one.moved),
            one.moved_currency, one.run, is_size_exact(one), Value(item, Value::Type::blob)});
}

void for_each_break(Database& database, std::string_view condition, Database::Parameters parameters,
                    const BreakVisitor& visit) {
  database.scan(fmt::format("SELECT * FROM breaks WHERE {}", condition), parameters,
                [&](const ResultRow& row) { visit(break_in(row)); });
}

std::vector<Break> breaks_with(Database& database, std::string_view column, std::span<const std::int64_t> keys) {
  std::vector<Break> found;
  database.query_among(
      fmt::format("SELECT * FROM breaks WHERE {}{}", column == "grouped" ? "grouped > 0 AND " : "", column), {},
      std::vector<Value>(keys.begin(), keys.end()), [&](const ResultRow& row) { found.push_back(break_in(row)); });
  std::ranges::sort(found, {}, &Break::id);
  found.erase(std::ranges::unique(found, {}, &Break::id).begin(), found.end());
  return found;
}

std::vector<Break> breaks_numbered(Database& database, std::span<const std::int64_t> ids) {
  std::vector<Break> found = breaks_with(database, "id", ids);
  for (const std::int64_t id : ids) {
    if (!std::ranges::binary_search(found, id, {}, &Break::id))
      throw Error(Code::not_found, "the book has no break {}; see clearday breaks list", id);
  }
  return found;
}

std::vector<BreakEvent> history_of(Database& database, std::int64_t id) {
  std::vector<BreakEvent> events;
  database.query(
      "SELECT event, note, correction, moved, actor, state, time, content FROM break_events WHERE break = $1 ORDER BY "
      "seq",
      {id}, [&](const ResultRow& row) {
        events.push_back({row.string(0), row.string(1), row.is_null(2) ? std::nullopt : std::optional(row.integer(2)),
                          row.is_null(3) ? std::nullopt : std::optional(stored_amount(row.text(3))), row.string(4),
                          row.string(5), row.instant(6), row.integer(7)});
      });
  return events;
}

void BreakWriter::open(const Break& one) {
  add_row(opened_, one);
  change_.database().insert_if_full("breaks", opened_);
}

void BreakWriter::update(const Break& one) {
  updated_[one.id] = one;
  if (updated_.size() >= 8192) flush();
}

void BreakWriter::record(const Break& one, const BreakEvent& event) {
  update(one);
  events_.append({one.id, event.event, one.state_name(), change_.now(),
                  event.actor.empty() ? change_.provenance().actor : event.actor, event.note, one.item.content(),
                  event.correction, event.moved.transform([](const Decimal& amount) { return to_string(amount); })});
}

void BreakWriter::flush() {
  change_.database().insert("breaks", opened_.values());
  opened_.clear();
  Rows rows;
  for (const Break& one : std::exchange(updated_, {}) | std::views::values) add_row(rows, one);
  change_.database().upsert("breaks", 1, rows.values());
  events_.flush();
}

void BreakWriter::finish() {
  flush();
  events_.finish();
}

}  // namespace clearday
