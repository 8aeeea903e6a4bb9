#include "daily/state.h"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "core/packed.h"
#include "files/key_index.h"

namespace clearday {
namespace {

Value blob(const std::string& bytes) { return {bytes, Value::Type::blob}; }
std::string unpack_string(std::string_view& bytes) { return std::string(unpack_text(bytes)); }

std::string packed(const DailyRun& run) {
  std::string out;
  for (const RunLeg& leg : run.legs) {
    for (const std::string& text : {leg.name, leg.sources[platform], leg.sources[counterparty]}) pack_text(out, text);
    pack_as_number(out, leg.role);
    pack_as_number(out, leg.match);
    pack_as_number(out, leg.counterparty_lists_failures);
  }
  return out;
}

std::string packed(const DayState& day) {
  std::string out;
  pack(out, std::ssize(day.counts));
  for (const auto& [of, count] : day.counts) {
    pack_text(out, of.first);
    pack_text(out, of.second);
    pack(out, count);
  }
  for (const auto& [of, sum] : day.totals) {
    pack_text(out, of.leg);
    pack_text(out, of.kind);
    pack_as_number(out, of.type_differs);
    pack_as_number(out, of.side);
    pack(out, of.row_day.days_since_1970);
    pack_text(out, of.currency);
    pack_as_number(out, of.standing);
    pack_sum(out, sum);
  }
  return out;
}

void unpack_into(DayState& day, std::string_view bytes) {
  for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left) {
    const std::pair<std::string, std::string> of{unpack_text(bytes), unpack_text(bytes)};
    day.counts[of] = unpack(bytes);
  }
  while (!bytes.empty()) {
    const ItemClass of{unpack_string(bytes),          unpack_string(bytes), unpack_as<bool>(bytes),
                       unpack_as<std::size_t>(bytes), unpack_date(bytes),   unpack_string(bytes),
                       unpack_as<Standing>(bytes)};
    day.totals[of] = unpack_sum(bytes);
  }
}

std::string packed(const FileSums& sums) {
  std::string out;
  pack(out, sums.day.days_since_1970);
  pack(out, std::ssize(sums.totals));
  for (const auto& [of, totals] : sums.totals) {
    pack_text(out, of.first);
    pack_as_number(out, of.second);
    pack_totals(out, totals);
  }
  for (const auto& [leg, rows] : sums.payouts) {
    pack_text(out, leg);
    pack_text(out, rows);
  }
  return out;
}

void unpack_into(FileSums& sums, std::string_view bytes) {
  sums.day = unpack_date(bytes);
  for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left) {
    const std::pair<std::string, std::size_t> of{unpack_text(bytes), unpack_as<std::size_t>(bytes)};
    sums.totals[of] = unpack_totals(bytes);
  }
  while (!bytes.empty()) {
    const std::string leg = unpack_string(bytes);
    sums.payouts[leg] = unpack_text(bytes);
  }
}

bool holds(const Period& days, Date day) { return days.first <= day && day < days.end; }

/// Where rows are only counted, their fees are of no concern.
MoneySum without_fee(const MoneySum& sum) { return {sum.rows, sum.amount}; }

}  // namespace

const RunLeg& DailyRun::leg(std::string_view name) const {
  const auto found = std::ranges::find(legs, name, &RunLeg::name);
  if (found != legs.end()) return *found;
  if (number == 0)
    throw Error(Code::not_found, "the book has reconciled nothing yet; run clearday reconcile --day DATE");
  throw Error(Code::not_found, "the last run has no leg \"{}\"; it has {}", excerpt(name),
              fmt::join(legs | std::views::transform(&RunLeg::name), ", "));
}

void DayState::add(const Item& item, std::string_view packed) {
  content += stable_hash(packed);
  ++counts[{item.leg, std::string(item.kind())}];
  for (const ItemRow& row : item.rows)
    totals[{item.leg, std::string(item.kind()), item.type_differs, row.side, row.day, row.currency,
            standing_of(row.status)}] += {row.rows, row.amount, row.fee.value_or(Decimal{})};
}

DailyRun read_run(Database& database, std::int64_t number) {
  DailyRun run;
  database.query(
      "SELECT link, as_of, rules, rows_read, legs FROM runs WHERE seq = $1", {number}, [&](const ResultRow& row) {
        run = {number, row.integer(0), row.instant(1), {}, row.string(2), static_cast<std::uint64_t>(row.integer(3))};
        for (std::string_view bytes = row.text(4); !bytes.empty();)
          run.legs.push_back({unpack_string(bytes),
                              {unpack_string(bytes), unpack_string(bytes)},
                              unpack_as<SourceRole>(bytes),
                              unpack_as<Match>(bytes),
                              unpack_as<bool>(bytes)});
      });
  if (run.number != number) throw Error(Code::not_found, "the book has no run {}; see clearday runs list", number);
  return run;
}

RunState RunState::read(Database& database, std::optional<std::int64_t> run) {
  RunState state{run ? read_run(database, *run) : last_run(database)};
  database.query(
      "SELECT day, file, content, waits, payouts, packed FROM run_days WHERE seq IN (SELECT max(seq) FROM run_days "
      "WHERE run <= $1 GROUP BY day)",
      {state.run.number}, [&](const ResultRow& row) {
        const auto hash = [&](std::size_t column) { return static_cast<std::uint64_t>(row.integer(column)); };
        unpack_into(state.days[row.date(0)] = {row.string(1), hash(2), hash(3), hash(4)}, row.text(5));
      });
  if (!run)
    database.query("SELECT file, packed FROM file_sums", {},
                   [&](const ResultRow& row) { unpack_into(state.sums[row.integer(0)], row.text(1)); });
  return state;
}

MoneyTotals RunState::taken(std::string_view leg, std::size_t side, const Period& days) const {
  MoneyTotals result;
  const std::pair wanted(std::string(leg), side);
  for (const FileSums& file : sums | std::views::values) {
    if (!holds(days, file.day) || !file.totals.contains(wanted)) continue;
    for (const auto& [of, sum] : file.totals.at(wanted)) result[of] += sum;
  }
  return result;
}

ByStanding RunState::in_no_item(std::string_view leg, std::size_t side, const Period& days) const {
  ByStanding rest;
  for (const auto& [of, sum] : taken(leg, side, days)) rest[{of.currency, of.standing}] += without_fee(sum);
  for (const DayState& day : this->days | std::views::values) {
    for (const auto& [of, sum] : day.totals) {
      if (holds(days, of.row_day) && of.side == side && of.leg == leg)
        rest[{of.currency, of.standing}] += -without_fee(sum);
    }
  }
  std::erase_if(rest, [](const auto& entry) { return entry.second == MoneySum(); });
  return rest;
}

void RunState::prove() const {
  std::set<Date> months;
  for (const FileSums& file : sums | std::views::values) months.insert(file.day.first_of_month());
  for (const RunLeg& leg : run.legs) {
    for (const Date first : leg.match == Match::payouts ? std::set<Date>() : months) {
      const Period month = Period::holding(PeriodUnit::month, first);
      ByStanding ours = in_no_item(leg.name, platform, month);
      if (!leg.counterparty_lists_failures)
        std::erase_if(ours, [](const auto& entry) { return entry.first.second == Standing::failed; });
      ensure(ours == in_no_item(leg.name, counterparty, month), "the matched rows and amounts of both sides are equal");
    }
  }
}

std::int64_t record_state(Change& change, const RunState& before, const RunState& after) {
  const DailyRun& run = after.run;
  const std::int64_t number = change.append("runs", {run.link, run.as_of, run.rules, run.rows_read, blob(packed(run))});
  Journal days(change, "run_days");
  for (const auto& [day, state] : after.days) {
    const auto old = before.days.find(day);
    const auto marks = [](const DayState& of) { return std::tie(of.file, of.waits, of.payouts); };
    if (old == before.days.end() || marks(old->second) != marks(state))
      days.append({number, day, state.file, state.content, state.waits, state.payouts, blob(packed(state))});
  }
  days.finish();

  for (const std::int64_t file : before.sums | std::views::keys) {
    if (!after.sums.contains(file)) change.database().execute("DELETE FROM file_sums WHERE file = $1", {file});
  }
  Rows rows;
  for (const auto& [file, sums] : after.sums) {
    if (!before.sums.contains(file) || before.sums.at(file) != sums) rows.add({file, blob(packed(sums))});
  }
  change.database().upsert("file_sums", 1, rows.values());
  return number;
}

}  // namespace clearday
