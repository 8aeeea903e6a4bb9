#include "swap/positions.h"

#include <ranges>

#include "core/packed.h"
#include "ledger/postings.h"
#include "swap/instrument.h"

namespace clearday {
namespace {

constexpr std::int64_t blocks_per_read = 64;

void pack_position(std::string& out, const Position& position) {
  pack(out, position.number % positions_per_block);
  pack_text(out, position.id);
  pack(out, position.account);
  pack_text(out, position.symbol);
  pack(out, position.is_short ? 1 : 0);
  pack_decimal(out, position.open_price);
  pack(out, position.opened.ns);
  pack_decimal(out, position.lots);
  pack(out, position.brought.minor_units);
  pack(out, std::ssize(position.closes));
  for (const PositionClose& close : position.closes) {
    pack(out, close.seq);
    pack(out, close.time.ns);
    pack_decimal(out, close.lots.value_or({}));
  }
}

void unpack_position(std::string_view& bytes, std::int64_t block, const PositionsKnown& known, Position& position) {
  position.number = (block * positions_per_block) + unpack(bytes);
  position.id = unpack_text(bytes);
  position.account = unpack(bytes);
  position.symbol = unpack_text(bytes);
  position.is_short = unpack(bytes) != 0;
  position.open_price = unpack_decimal(bytes);
  position.opened = {unpack(bytes)};
  position.lots = unpack_decimal(bytes);
  position.brought = {unpack(bytes)};
  position.closes.clear();
  for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left) {
    PositionClose close{unpack(bytes), {unpack(bytes)}};
    if (const Decimal lots = unpack_decimal(bytes); lots.units != 0) close.lots = lots;
    if (close.seq <= known.closes) position.closes.push_back(close);
  }
}

/// How many positions, and their bytes, by block and day.
using Blocks = std::map<std::pair<std::int64_t, Date>, std::pair<std::int64_t, std::string>>;

Blocks build_blocks(Database& database, std::int64_t first_block, std::int64_t last_block) {
  Blocks blocks;
  read_positions(database, {first_block * positions_per_block, ((last_block + 1) * positions_per_block) - 1}, {},
                 [&](const Position& position) {
                   // Swap that a position brought must be taken in, however long ago it ended.
                   const std::optional<Instant> ended = position.brought == Money{} ? position.ended() : std::nullopt;
                   auto& [count, bytes] =
                       blocks[{block_of(position.number), ended ? Date::in_utc(*ended) : after_all_days - 1}];
                   ++count;
                   pack_position(bytes, position);
                 });
  return blocks;
}

}  // namespace

Decimal Position::left_at(Instant at) const {
  Decimal left = lots;
  for (const PositionClose& close : closes) {
    if (close.time >= at) continue;
    if (!close.lots) return {};
    left += -*close.lots;
  }
  return left;
}

std::optional<Instant> Position::ended() const {
  if (closes.empty()) return std::nullopt;
  const Instant last = std::ranges::max(closes, {}, &PositionClose::time).time;
  return left_at(last + nanosecond).units == 0 ? std::optional(last) : std::nullopt;
}

PositionsKnown PositionsKnown::at_link(Database& database, std::int64_t link) {
  return {last_seq_at(database, "positions", link), last_seq_at(database, "position_closes", link)};
}

void read_positions(Database& database, PositionRange range, const PositionsKnown& known,
                    const PositionVisitor& visit) {
  std::map<std::int64_t, std::vector<PositionClose>> closes;
  database.query(
      "SELECT position, seq, time, lots FROM position_closes WHERE position BETWEEN $1 AND $2 ORDER BY position, seq",
      {range.first, range.last}, [&](const ResultRow& row) {
        if (row.integer(1) <= known.closes)
          closes[row.integer(0)].emplace_back(row.integer(1), row.instant(2), decimal_in(row, 3));
      });
  database.query(
      "SELECT seq, id, account, symbol, side, open_price, opened, lots, accrued FROM positions WHERE seq BETWEEN $1 "
      "AND $2 ORDER BY seq",
      {range.first, std::min(range.last, known.positions)}, [&](const ResultRow& row) {
        Position position{row.integer(0),
                          row.text(1),
                          row.integer(2),
                          row.text(3),
                          row.text(4) == "short",
                          stored_decimal(row.text(5)),
                          row.instant(6),
                          stored_decimal(row.text(7)),
                          row.money(8)};
        if (const auto own = closes.find(position.number); own != closes.end())
          position.closes = std::move(own->second);
        visit(position);
      });
}

LivePositions::LivePositions(Database& database, PositionRange range, const PositionsKnown& known, Instant since)
    : range_{range.first, std::min(range.last, known.positions)}, known_(known) {
  // A close that is not known yet has moved its position to an earlier day.
  if (const auto earliest = database.integer("SELECT min(time) FROM position_closes WHERE seq > $1", {known.closes}))
    since = std::min(since, Instant{*earliest});
  for (const Date day : days_in(database, "position_blocks", Date::in_utc(since))) {
    database.query("SELECT block, packed FROM position_blocks WHERE day = $1 AND block BETWEEN $2 AND $3",
                   {day, block_of(range_.first), block_of(range_.last)},
                   [&](const ResultRow& row) { blocks_.emplace_back(row.integer(0), row.text(1)); });
  }
}

void LivePositions::for_each(const PositionVisitor& visit) const {
  Position position;
  for (const auto& [block, bytes] : blocks_) {
    for (std::string_view rest = bytes; !rest.empty();) {
      unpack_position(rest, block, known_, position);
      if (range_.first <= position.number && position.number <= range_.last) visit(position);
    }
  }
}

std::vector<std::int64_t> LivePositions::plan_ranges(Database& database, Instant since, std::int64_t size) {
  std::map<std::int64_t, std::int64_t> counts;
  database.scan("SELECT block, positions FROM position_blocks WHERE day >= $1", {Date::in_utc(since)},
                [&](const ResultRow& row) { counts[row.integer(0)] += row.integer(1); });
  const std::int64_t last = last_seq(database, "positions");
  std::vector<std::int64_t> ends;
  std::int64_t gathered = 0;
  for (const auto& [block, count] : counts) {
    gathered += count;
    const std::int64_t end = ((block + 1) * positions_per_block) - 1;
    if (gathered < size || end >= last) continue;
    ends.push_back(end);
    gathered = 0;
  }
  ends.push_back(last);
  return ends;
}

void rebuild_position_blocks(Database& database, const std::set<std::int64_t>& blocks) {
  const auto are_neighbours = [](std::int64_t a, std::int64_t b) { return b == a + 1 && b % blocks_per_read != 0; };
  for (const auto run : blocks | std::views::chunk_by(are_neighbours)) {
    database.execute("DELETE FROM position_blocks WHERE block BETWEEN $1 AND $2", {run.front(), run.back()});
    Rows rows;
    for (const auto& [key, content] : build_blocks(database, run.front(), run.back()))
      rows.add({key.second, key.first, content.first, {content.second, Value::Type::blob}});
    database.insert("position_blocks", rows.values());
  }
}

void verify_position_blocks(Database& database, Findings& findings) {
  const std::int64_t last = block_of(last_seq(database, "positions"));
  for (std::int64_t first = 0; first <= last; first += blocks_per_read) {
    Blocks found;
    database.query("SELECT block, day, positions, packed FROM position_blocks WHERE block BETWEEN $1 AND $2",
                   {first, first + blocks_per_read - 1}, [&](const ResultRow& row) {
                     found[{row.integer(0), row.date(1)}] = {row.integer(2), row.string(3)};
                   });
    if (found != build_blocks(database, first, first + blocks_per_read - 1))
      findings.add("position_blocks {} to {} differ from their positions", first,
                   std::min(last, first + blocks_per_read - 1));
  }
}

}  // namespace clearday
