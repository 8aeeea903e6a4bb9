#include "statements/stored.h"

#include <charconv>
#include <ranges>

namespace clearday {
namespace {

Period period_of(const ResultRow& row, std::size_t unit_column) {
  const bool is_month = row.integer(unit_column) == std::to_underlying(PeriodUnit::month);
  return Period::holding(is_month ? PeriodUnit::month : PeriodUnit::day, row.date(unit_column + 1));
}

}  // namespace

void KindTotals::add(std::string_view kind, const Turnover& turnover) {
  auto found = std::ranges::lower_bound(items_, kind, {}, &Item::first);
  if (found == items_.end() || found->first != kind) found = items_.emplace(found, kind, Turnover{});
  found->second += turnover;
}

Turnover KindTotals::total() const {
  Turnover sum;
  for (const auto& [kind, turnover] : items_) sum += turnover;
  return sum;
}

std::string KindTotals::encoded() const {
  std::string text;
  for (const auto& [kind, turnover] : items_) {
    if (!text.empty()) text += '\n';
    for (const std::int64_t number : {turnover.credits.minor_units, turnover.debits.minor_units, turnover.count})
      text.append(fmt::format_int(number).c_str()).push_back(' ');
    text += kind;
  }
  return text;
}

KindTotals KindTotals::decoded(std::string_view text) {
  KindTotals totals;
  for (const auto line : std::views::split(text, '\n')) {
    Turnover turnover;
    const char* rest = line.begin();
    for (std::int64_t* number : {&turnover.credits.minor_units, &turnover.debits.minor_units, &turnover.count}) {
      rest = std::from_chars(rest, line.end(), *number).ptr;
      if (rest != line.end()) ++rest;
    }
    totals.add({rest, line.end()}, turnover);
  }
  return totals;
}

Period days_covered(Period period, const BookSettings& settings) {
  period.first = std::max(period.first, settings.start.value_or(period.first));
  return period;
}

Statement statement_of(const ResultRow& row) {
  return {.seq = row.integer(1),
          .period = period_of(row, 2),
          .account = row.integer(0),
          .revision = row.integer(4),
          .bounds = {row.instant(5), row.instant(6)},
          .opening = row.money(7),
          .turnover = {row.money(8), row.money(9), row.integer(10)},
          .closing = row.money(11),
          .kinds = row.string(12),
          .last_entry = row.integer(13)};
}

std::vector<Statement> all_revisions(Database& database, const AccountSet& accounts, const Period& period) {
  std::vector<Statement> found;
  accounts.query(database, fmt::format("{} WHERE day = $1 AND unit = $2", select_statements),
                 {period.first, std::to_underlying(period.unit)},
                 [&](const ResultRow& row) { found.push_back(statement_of(row)); });
  std::ranges::sort(found, {},
                    [](const Statement& statement) { return std::pair(statement.account, statement.revision); });
  return found;
}

std::vector<Statement> latest_statements(Database& database, const AccountSet& accounts, const Period& period) {
  std::vector<Statement> found = all_revisions(database, accounts, period);
  const auto superseded = std::ranges::unique(found | std::views::reverse, {}, &Statement::account);
  found.erase(found.begin(), found.begin() + std::ssize(superseded));
  return found;
}

std::vector<Period> issued_periods(Database& database, Date first) {
  std::vector<Period> periods;
  database.query("SELECT unit, day FROM statement_periods WHERE day >= $1 ORDER BY day, unit", {first - 31},
                 [&](const ResultRow& row) {
                   if (const Period period = period_of(row, 0); period.end > first) periods.push_back(period);
                 });
  return periods;
}

Instant issued_through(Database& database, const Period& period) {
  return {database
              .integer("SELECT ends FROM statement_periods WHERE day = $1 AND unit = $2",
                       {period.first, std::to_underlying(period.unit)})
              .value_or(std::numeric_limits<std::int64_t>::min())};
}

std::map<AccountNumber, Date> late_accounts(Database& database) {
  std::map<AccountNumber, Date> late;
  database.query("SELECT account, day FROM late_accounts", {},
                 [&](const ResultRow& row) { late.emplace(row.integer(0), row.date(1)); });
  return late;
}

Findings statements_touched(Database& database, const Accounts& accounts,
                            const std::map<AccountNumber, Instant>& earliest) {
  Findings touched;
  if (earliest.empty()) return touched;
  AccountSet wanted(accounts);
  for (const AccountNumber account : earliest | std::views::keys) wanted.add(account);
  for (const Period& period :
       issued_periods(database, Date::in_utc(std::ranges::min(earliest | std::views::values)) - 2)) {
    for (const Statement& statement : latest_statements(database, wanted, period)) {
      if (earliest.at(statement.account) < statement.bounds.end)
        touched.add("{} {}", excerpt(accounts[statement.account].id), period.name());
    }
  }
  return touched;
}

bool has_stale_statements(Database& database) {
  return database.integer("SELECT min(account) FROM late_accounts").has_value();
}

}  // namespace clearday
