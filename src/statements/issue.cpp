// Issuing statements from the roll-ups, so that the cost does not depend on how many entries an account has.
#include <ranges>

#include "ledger/terms.h"
#include "statements/stored.h"

namespace clearday {
namespace {

class Issuer {
 public:
  Issuer(Book& book, Change& change)
      : settings_(book.settings()),
        change_(change),
        database_(change.database()),
        accounts_(book),
        last_entry_(last_entry(database_)) {
    follow_tzdata(change, accounts_);
  }

  const Accounts& accounts() const { return accounts_; }

  /// Goes forward in time, so that each period opens on a closing that is already right.
  void revise_stale(const std::optional<Period>& asked, StatementRun& run) {
    const std::map<AccountNumber, Date> late = late_accounts(database_);
    if (late.empty()) return;
    for (const Period& period : issued_periods(database_, std::ranges::min(late | std::views::values))) {
      AccountSet touched(accounts_);
      for (const auto& [account, day] : late) {
        if (day < period.end) touched.add(account);
      }
      std::vector<Statement> before = latest_statements(database_, touched, period);
      if (period != asked) add_passed_over(before, touched, period);
      (period == asked ? run.revised : run.revised_in_other_periods) += write(period, before);
    }
    database_.execute("DELETE FROM late_accounts");
    accounts_.day_starts().record(change_);
  }

  void issue(const Period& period, const Ending& ending, StatementRun& run) {
    const Instant through = std::min(change_.now(), ending.through.value_or(change_.now()));
    AccountSet issued(accounts_);
    database_.scan("SELECT account FROM statements WHERE day = $1 AND unit = $2",
                   {period.first, std::to_underlying(period.unit)},
                   [&](const ResultRow& row) { issued.add(row.integer(0)); });
    run.unchanged = issued.numbers().size() - run.revised;

    const Period days = days_covered(period, settings_);
    std::vector<Statement> due;
    for (const Account& account : accounts_) {
      if (issued.has(account.number)) continue;
      const Interval bounds = accounts_.bounds(account, days);
      // A date that the zone skips has no statement.
      if (bounds.empty() || bounds.end <= ending.after) continue;
      if (bounds.end <= through) {
        due.push_back({.account = account.number, .bounds = bounds});
      } else {
        run.waiting_until = run.waiting++ == 0 ? bounds.end : std::max(run.waiting_until, bounds.end);
      }
    }
    if (due.empty()) return;
    run.issued = write(period, due);
    const Instant end =
        std::ranges::max(due | std::views::transform([](const Statement& one) { return one.bounds.end; }));
    note_issued(period, end);
    accounts_.day_starts().record(change_);
  }

 private:
  /// An account that was opened after the period was run has no statement for it, and its late entries need one.
  void add_passed_over(std::vector<Statement>& before, const AccountSet& touched, const Period& period) {
    const auto known = std::ssize(before);
    const Instant passed = issued_through(database_, period);
    for (const AccountNumber account : touched.numbers()) {
      if (std::ranges::binary_search(before.begin(), before.begin() + known, account, {}, &Statement::account))
        continue;
      const Interval bounds = accounts_.bounds(accounts_[account], days_covered(period, settings_));
      // Its zone may end the period later than any that the book had then.
      if (bounds.empty() || bounds.end > std::max(passed, statements_issued_until(database_))) continue;
      before.push_back({.account = account, .bounds = bounds});
      if (bounds.end > passed) note_issued(period, bounds.end);
    }
  }

  void note_issued(const Period& period, Instant end) {
    database_.execute(
        "INSERT INTO statement_periods VALUES ($1, $2, $3) ON CONFLICT (day, unit) DO UPDATE SET ends = excluded.ends "
        "WHERE excluded.ends > statement_periods.ends",
        {period.first, std::to_underlying(period.unit), end});
  }

  /// From the day before's statement where there is one, so that catching up costs the same for each day.
  ByAccount<Money> openings(const AccountSet& wanted, Date day) {
    ByAccount<std::pair<std::int64_t, Money>> latest(accounts_.size());
    wanted.query(database_, "SELECT account, revision, closing FROM statements WHERE day = $1 AND unit = $2",
                 {day - 1, std::to_underlying(PeriodUnit::day)}, [&](const ResultRow& row) {
                   latest[row.integer(0)] = std::max(latest[row.integer(0)], {row.integer(1), row.money(2)});
                 });
    AccountSet others(accounts_);
    for (const AccountNumber account : wanted.numbers()) {
      if (latest[account].first == 0) others.add(account);
    }
    ByAccount<Money> result =
        others.empty() ? ByAccount<Money>(accounts_.size()) : balances_before(database_, accounts_, others, day);
    for (const AccountNumber account : wanted.numbers()) {
      if (!others.has(account)) result[account] = latest[account].second;
    }
    return result;
  }

  /// Appends the next revision of each of `before` whose figures differ now. Revision 0 stands for none.
  std::uint64_t write(const Period& period, std::span<const Statement> before) {
    if (before.empty()) return 0;
    AccountSet wanted(accounts_);
    for (const Statement& statement : before) wanted.add(statement.account);
    const Period days = days_covered(period, settings_);
    const ByAccount<Money> opening = openings(wanted, days.first);
    ByAccount<KindTotals> totals(accounts_.size());
    for (const Date day : days_with_postings(database_, days.first, days.end)) {
      for_each_rollup(database_, wanted, day,
                      [&](AccountNumber account, std::string_view kind, const Turnover& turnover) {
                        totals[account].add(kind, turnover);
                      });
    }

    Journal journal(change_, "statements");
    std::uint64_t written = 0;
    for (const Statement& old : before) {
      const AccountNumber account = old.account;
      const Turnover turnover = totals[account].total();
      const std::string kinds = totals[account].encoded();
      if (old.revision > 0 && old.opening == opening[account] && old.kinds == kinds) continue;
      journal.append({std::to_underlying(period.unit), period.first, account, old.revision + 1, old.bounds.start,
                      old.bounds.end, opening[account], turnover.credits, turnover.debits, turnover.count,
                      opening[account] + turnover.net(), kinds, last_entry_,
                      accounts_[account].terms_on(period.end - 1).days.zone.name(), tzdata_version()});
      ++written;
    }
    journal.finish();
    return written;
  }

  const BookSettings& settings_;
  Change& change_;
  Database& database_;
  Accounts accounts_;
  std::int64_t last_entry_;
};

}  // namespace

std::string StatementRun::why_waiting() const {
  return fmt::format("the period has not ended for {}; the last ends at {}", counted(waiting, "account"),
                     to_string(waiting_until));
}

std::string StatementRun::describe() const {
  return fmt::format(
      "Statements: {} issued, {} revised, {} unchanged{}.", grouped(issued), grouped(revised), grouped(unchanged),
      revised_in_other_periods == 0 ? ""
                                    : fmt::format("; {} of other periods revised", grouped(revised_in_other_periods)));
}

StatementRun run_statements(Book& book, std::optional<Period> period, const Ending& ending) {
  if (period) book.refuse_before_start(period->end - 1);
  Change change = book.change(period ? "statements run " + period->name() : "statements run");
  StatementRun run;
  Issuer issuer(book, change);
  issuer.revise_stale(period, run);
  if (period) issuer.issue(*period, ending, run);
  change.commit();
  return run;
}

bool lock_month(Book& book, Date month) {
  Change change = book.change("periods lock " + month_name(month));
  const bool is_new = lock_month(book, change, month);
  change.commit();
  return is_new;
}

bool lock_month(Book& book, Change& change, Date month) {
  const Date end = month.first_of_next_month();
  book.refuse_before_start(end - 1);
  if (end - 1 <= locked_through(change.database())) return false;
  Issuer issuer(book, change);
  const Accounts& accounts = issuer.accounts();
  Instant last_end = end.utc_midnight();
  for (const Account& account : accounts) {
    const Instant own_end = accounts.start_of(account, end);
    last_end = account.number == 1 ? own_end : std::max(last_end, own_end);
  }
  if (last_end > change.now())
    throw Error(Code::not_due, "{} does not end for every account until {}", month_name(month), to_string(last_end));
  // No revision may come after the lock.
  StatementRun run;
  issuer.revise_stale({}, run);
  accounts.day_starts().record(change);
  set_locked_through(change, end - 1);
  return true;
}

}  // namespace clearday
