// Reading issued statements back.
#include "core/text.h"
#include "statements/statements.h"

namespace clearday {
namespace {

constexpr std::string_view select_statements =
    "SELECT day, account, revision, starts, ends, opening, credits, debits, count, closing, last_entry FROM statements";

Statement statement_of(const ResultRow& row) {
  return {.day = {static_cast<std::int32_t>(row.integer(0))},
          .account = row.integer(1),
          .revision = row.integer(2),
          .period = {{row.integer(3)}, {row.integer(4)}},
          .opening = {row.integer(5)},
          .turnover = {{row.integer(6)}, {row.integer(7)}, row.integer(8)},
          .closing = {row.integer(9)},
          .last_entry = row.integer(10)};
}

}  // namespace

ByAccount<std::optional<Statement>> latest_statements(Database& database, const Accounts& accounts, Date day) {
  ByAccount<std::optional<Statement>> latest(accounts.size());
  database.query(fmt::format("{} WHERE day = $1 ORDER BY account, revision", select_statements), {day.days_since_1970},
                 [&](const ResultRow& row) { latest[row.integer(1)] = statement_of(row); });
  return latest;
}

void verify_statements(Database& database, const Accounts& accounts, Replay& replay, Findings& findings) {
  // Statements are numbered as they are issued, so `last_entry` never goes back.
  database.query(fmt::format("{} ORDER BY seq", select_statements), {}, [&](const ResultRow& row) {
    const Statement statement = statement_of(row);
    replay.advance_through(statement.last_entry);
    const Money opening = replay.balance_before(statement.account, statement.day);
    const Turnover turnover = replay.turnover(statement.account, statement.day);
    if (statement.opening == opening && statement.turnover == turnover && statement.closing == opening + turnover.net())
      return;
    findings.add("revision {} of the statement of {} for {} differs from its entries", statement.revision,
                 excerpt(accounts[statement.account].id), to_string(statement.day));
  });
}

}  // namespace clearday
