#include <ranges>

#include "daily/breaks.h"
#include "daily/daily.h"
#include "daily/outcomes.h"

namespace clearday {
namespace {

struct BreakHistory {
  std::string state = "open";
  Decimal moved;
};

std::uint64_t hash_of(const Item& item) {
  std::string bytes;
  pack_item(bytes, item);
  return stable_hash(bytes);
}

}  // namespace

RunState reproduce(Book& book, std::int64_t run, const Budget& budget, Progress& progress, Findings& findings,
                   const std::function<void(const Item&)>& take_break) {
  const Transaction snapshot = book.snapshot();
  RunState stored = RunState::read(book.database(), run);
  Basis basis(book, stored.run.link, stored.run.as_of);
  Item item;
  const auto take = [&](std::int64_t, std::string_view packed) {
    while (take_break && !packed.empty()) {
      unpack_item(packed, item);
      if (item.is_a_break()) take_break(item);
    }
  };
  RunState again = work_out({.basis = basis, .before = {}, .changed = take}, budget, progress).state;
  for (const Date day : again.days | std::views::keys) stored.days[day];
  for (const auto& [day, state] : stored.days) {
    if (again.days[day].content != state.content)
      findings.add("run {} gave other outcomes for {} than its files give now", run, to_string(day));
    again.days[day].file = state.file;
  }
  again.run = stored.run;
  return again;
}

void verify_reconciliation(Book& book, const Budget& budget, Findings& findings) {
  Database& database = book.database();
  const RunState stored = RunState::read(database);
  if (stored.run.number == 0) return;
  Progress progress;
  std::map<Date, std::uint64_t> unmatched;
  const RunState again = reproduce(book, stored.run.number, budget, progress, findings,
                                   [&](const Item& item) { unmatched[item.day()] += hash_of(item); });
  if (again.sums != stored.sums)
    findings.add("the sums of the reconciled files are not those of their rows; run reconcile --afresh");

  std::map<std::int64_t, BreakHistory> histories;
  database.scan("SELECT break, state, moved FROM break_events ORDER BY seq", {}, [&](const ResultRow& row) {
    BreakHistory& history = histories[row.integer(0)];
    history = {row.string(1), row.is_null(2) ? history.moved : history.moved + stored_amount(row.text(2))};
  });
  std::int64_t expected = 1;
  database.scan("SELECT * FROM breaks ORDER BY id", {}, [&](const ResultRow& row) {
    const Break one = break_in(row);
    if (std::exchange(expected, one.id + 1) != one.id) findings.add("a break before break {} was deleted", one.id);
    if (one.is_live) unmatched[one.item.day()] -= hash_of(one.item);
    const BreakHistory history = histories.contains(one.id) ? histories.at(one.id) : BreakHistory();
    Rows as_written;
    add_row(as_written, one);
    if (history.state != one.state_name() || history.moved != one.moved ||
        !std::ranges::equal(as_written.values(), row.values))
      findings.add("break {} is not as its history left it", one.id);
  });
  for (const auto& [day, hash] : unmatched) {
    if (hash != 0) findings.add("the breaks of {} are not those that its rows give", to_string(day));
  }
}

}  // namespace clearday
