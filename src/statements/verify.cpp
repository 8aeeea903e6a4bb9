#include "statements/stored.h"

namespace clearday {
namespace {

bool agrees(const Statement& statement, const Period& days, const Replay& replay) {
  KindTotals kinds;
  for (const Replay::Total& total : replay.totals(statement.account, days.first, days.end))
    kinds.add(replay.name_of_kind(total.kind), total.turnover);
  const Money opening = replay.balance_before(statement.account, days.first);
  return statement.opening == opening && statement.turnover == kinds.total() &&
         statement.closing == opening + kinds.total().net() && statement.kinds == kinds.encoded();
}

}  // namespace

void verify_statements(Book& book, const Accounts& accounts, Replay& replay, Findings& findings) {
  Database& database = book.database();
  const auto note = [&](const Statement& statement, std::string_view what) {
    findings.add("revision {} of the statement of {} for {} {}", statement.revision,
                 excerpt(accounts[statement.account].id), statement.period.name(), what);
  };

  // Statements are numbered as they are issued, so `last_entry` never goes back.
  std::map<std::pair<Date, PeriodUnit>, Instant> ends;
  database.scan(fmt::format("{} ORDER BY seq", select_statements), {}, [&](const ResultRow& row) {
    if (!replay.followed().has(row.integer(0))) return;
    const Statement statement = statement_of(row);
    const Period days = days_covered(statement.period, book.settings());
    replay.advance_through(statement.last_entry);
    // One that was issued from a damaged roll-up is answered by its next revision.
    if (!agrees(statement, days, replay) &&
        !database.integer(
            "SELECT seq FROM statements WHERE day = $1 AND unit = $2 AND account = $3 AND revision > $4",
            {statement.period.first, std::to_underlying(statement.period.unit), statement.account, statement.revision}))
      note(statement, "differs from its entries");
    if (statement.bounds != accounts.bounds(accounts[statement.account], days))
      note(statement, "has the wrong start or end");
    Instant& end =
        ends.try_emplace({statement.period.first, statement.period.unit}, statement.bounds.end).first->second;
    end = std::max(end, statement.bounds.end);
  });

  replay.advance_through(last_entry(database));
  const std::map<AccountNumber, Date> late = late_accounts(database);
  for (const auto& [key, end] : ends) {
    const Period period = Period::holding(key.second, key.first);
    if (issued_through(database, period) < end)
      findings.add("statement_periods does not cover the statements for {}", period.name());
    if (findings.count > 0) continue;
    for (const Statement& statement : latest_statements(database, replay.followed(), period)) {
      const auto mark = late.find(statement.account);
      if (mark != late.end() && mark->second < period.end) continue;
      if (!agrees(statement, days_covered(period, book.settings()), replay))
        note(statement, "is stale, and not marked for revision");
    }
  }
}

}  // namespace clearday
