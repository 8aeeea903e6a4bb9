// Issuing statements from the roll-ups, so that the cost does not depend on how many entries an account has.
#include <set>

#include "core/text.h"
#include "statements/statements.h"

namespace clearday {
namespace {

/// The days with statements that an entry posted since they were last checked may have changed.
std::set<Date> possibly_stale_days(Database& database) {
  std::set<Date> days;
  const std::optional<std::int64_t> checked = database.integer("SELECT min(last_entry) FROM statement_days");
  if (!checked) return days;
  const std::optional<std::int64_t> earliest =
      database.integer("SELECT min(time) FROM entries WHERE seq > $1", {*checked});
  if (!earliest) return days;
  // An offset and a cut-off are each less than a day.
  const Date first = Date::in_utc({*earliest}) - 2;
  database.query("SELECT day FROM statement_days WHERE day >= $1", {first.days_since_1970},
                 [&](const ResultRow& row) { days.insert({static_cast<std::int32_t>(row.integer(0))}); });
  return days;
}

class Issuer {
 public:
  Issuer(Book& book, Change& change, Date day)
      : book_(book),
        day_(day),
        accounts_(book),
        journal_(change, "statements",
                 {"day", "account", "revision", "starts", "ends", "opening", "credits", "debits", "count", "closing",
                  "last_entry", "timezone", "tzdata"}),
        last_entry_(last_entry(book.database())),
        opening_(balances(book.database(), accounts_)),
        turnover_(accounts_.size()) {}

  /// Goes back from the present balances through the roll-ups, and settles each day on the way.
  StatementRun run() {
    std::set<Date> days = possibly_stale_days(book_.database());
    days.insert(day_);
    const auto settle_days_after = [&](Date reached) {
      for (; !days.empty() && *days.rbegin() > reached; days.erase(*days.rbegin())) settle(*days.rbegin());
    };
    const Date first = *days.begin();
    for_each_rollup(book_.database(), first, [&](Date day, AccountNumber account, const Turnover& turnover) {
      settle_days_after(day);
      opening_[account] += -turnover.net();
      if (day == *days.rbegin()) turnover_[account] += turnover;
    });
    settle_days_after(first - 1);
    journal_.finish();

    if (result_.issued > 0)
      book_.database().execute("INSERT INTO statement_days VALUES ($1, $2) ON CONFLICT DO NOTHING",
                               {day_.days_since_1970, last_entry_});
    book_.database().execute("UPDATE statement_days SET last_entry = $1 WHERE last_entry <> $1", {last_entry_});
    return result_;
  }

 private:
  void settle(Date day) {
    const ByAccount<std::optional<Statement>> latest = latest_statements(book_.database(), accounts_, day);
    std::vector<Value> rows;
    for (const Account& account : accounts_) {
      const std::optional<Statement>& before = latest[account.number];
      const Money opening = opening_[account.number];
      const Turnover turnover = std::exchange(turnover_[account.number], {});
      const Interval period = before ? before->period : account.days.bounds(day);
      if (before && before->opening == opening && before->turnover == turnover) {
        result_.unchanged += day == day_ ? 1U : 0U;
        continue;
      }
      if (before) {
        ++(day == day_ ? result_.revised : result_.revised_on_other_days);
      } else if (day != day_ || !is_due(period)) {
        continue;
      }
      add_row(rows, day.days_since_1970, account.number, before ? before->revision + 1 : 1, period.start.ns,
              period.end.ns, opening.minor_units, turnover.credits.minor_units, turnover.debits.minor_units,
              turnover.count, (opening + turnover.net()).minor_units, last_entry_, account.days.zone.name(),
              tzdata_version());
    }
    journal_.append(std::move(rows));
  }

  /// Counts the first statement of a period as issued or waiting. A date that the zone skips has none.
  bool is_due(Interval period) {
    if (period.empty()) return false;
    if (period.end <= book_.now()) {
      ++result_.issued;
      return true;
    }
    result_.waiting_until = result_.waiting++ == 0 ? period.end : std::max(result_.waiting_until, period.end);
    return false;
  }

  Book& book_;
  Date day_;
  Accounts accounts_;
  Journal journal_;
  std::int64_t last_entry_;
  ByAccount<Money> opening_;
  ByAccount<Turnover> turnover_;
  StatementRun result_;
};

}  // namespace

std::string StatementRun::why_waiting() const {
  return fmt::format("the day has not ended for {}; the last ends at {}", counted(waiting, "account"),
                     to_string(waiting_until));
}

StatementRun run_statements(Book& book, Date day) {
  book.refuse_before_start(day);
  Change change = book.change("statements run " + to_string(day));
  const StatementRun result = Issuer(book, change, day).run();
  change.commit();
  return result;
}

}  // namespace clearday
