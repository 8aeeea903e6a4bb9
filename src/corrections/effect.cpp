#include "corrections/effect.h"

#include <ranges>

#include "statements/statements.h"

namespace clearday {
namespace {

constexpr std::size_t most_shown = 20;
constexpr std::size_t most_largest = 5;
constexpr std::size_t entries_per_post = 65'536;

Floors floors_for(const Correction& correction) {
  return correction.parameter("allow-negative") ? Floors::passed : Floors::clients_at_zero;
}

/// What a correction does to each balance.
class Movements {
 public:
  explicit Movements(const Accounts& accounts) : accounts_(accounts) {}

  void add(const EntryLeg& leg, Instant booked) {
    for (const Account* account = &accounts_[leg.account]; account != nullptr; account = account->control) {
      const auto index = static_cast<std::size_t>(account->number);
      if (index >= by_number_.size()) by_number_.resize(accounts_.size() + 1);
      Movement& movement = by_number_[index];
      if (!movement.earliest) moved_.push_back(account->number);
      movement = {movement.net + leg.amount.minor_units, std::min(movement.earliest.value_or(booked), booked)};
    }
  }

  const std::vector<AccountNumber>& moved() const { return moved_; }
  Instant earliest(AccountNumber account) const {
    return by_number_[static_cast<std::size_t>(account)].earliest.value_or({});
  }

  /// Visits the first `most` accounts with their balances before and after, by whether the book has the entries yet.
  void for_each_balance(Database& database, bool is_posted, std::size_t most,
                        const std::function<void(const Account&, Money, Money)>& visit) const {
    AccountSet wanted(accounts_);
    for (const AccountNumber account : moved_ | std::views::take(most)) wanted.add(account);
    const ByAccount<Money> stored = balances(database, accounts_, wanted);
    for (const AccountNumber account : wanted.numbers()) {
      const Int128 net = by_number_[static_cast<std::size_t>(account)].net;
      const Int128 before = stored[account].minor_units - (is_posted ? net : 0);
      visit(accounts_[account], Money::from_wide(before), Money::from_wide(before + net));
    }
  }

 private:
  struct Movement {
    Int128 net = 0;
    std::optional<Instant> earliest;
  };

  const Accounts& accounts_;
  std::vector<Movement> by_number_;
  std::vector<AccountNumber> moved_;
};

std::vector<std::string> balance_row(const Account& account, Money before, Money after) {
  return {account.id, account.currency.code, account.currency.format(before), account.currency.format(after)};
}

class Forecaster {
 public:
  Forecaster(Book& book, const Correction& correction)
      : book_(book), correction_(correction), accounts_(book), movements_(accounts_) {}

  Forecast run() && {
    const CorrectionType& type = correction_type(correction_.type);
    const std::size_t batches = type.batches != nullptr ? type.batches(book_.database(), correction_) : 1;
    for (std::size_t batch = 0; batch < batches; ++batch) {
      Plan plan(book_, accounts_, nullptr, correction_, batch,
                [&](const Entry& entry, Instant booked, bool is_dated) { take(entry, booked, is_dated); });
      type.plan(plan);
      for (const std::string& effect : plan.effects()) tables_["effects"].push_back({effect});
      result_.digests.push_back(plan.digest());
    }
    if (result_.preview.entries == 0 && (type.apply == nullptr || batches == 0))
      throw Error(Code::stale, "that would post nothing, so there is nothing to correct");
    sum_up();
    look_at_accounts();
    return std::move(result_);
  }

 private:
  struct Sums {
    Int128 credits = 0;
    Int128 debits = 0;
    Int128 gross = 0;
    /// By size.
    std::multimap<Money, std::vector<std::string>> largest;
  };

  void take(const Entry& entry, Instant booked, bool is_dated) {
    ++result_.preview.entries;
    const bool is_shown = shown_ < most_shown;
    for (const EntryLeg& leg : entry.legs) {
      const Account& account = accounts_[leg.account];
      const auto row = [&]() -> std::vector<std::string> {
        return {account.id, account.currency.format(leg.amount), account.currency.code,
                is_dated ? to_string(booked) : "at execution",
                entry.is_reversal() ? "reverses " + entry.reference : entry.kind};
      };
      movements_.add(leg, booked);
      if (is_shown && shown_++ < 5 * most_shown) tables_["postings"].push_back(row());
      Sums& sums = sums_[&account.currency];
      const Turnover side = Turnover::of(leg.amount);
      sums.gross += side.credits.minor_units;
      if (!account.is_client()) continue;
      sums.credits += side.credits.minor_units;
      sums.debits += side.debits.minor_units;
      const Money size = side.credits + side.debits;
      if (sums.largest.size() == most_largest && size <= sums.largest.begin()->first) continue;
      sums.largest.emplace(size, row());
      if (sums.largest.size() > most_largest) sums.largest.erase(sums.largest.begin());
    }
    is_cut_short_ = is_cut_short_ || !is_shown || shown_ > 5 * most_shown;
  }

  void sum_up() {
    for (const auto& [currency, sums] : sums_) {
      result_.gross[currency->code] = {sums.gross, currency->scale};
      tables_["totals"].push_back({currency->code, to_string(Decimal{sums.credits, currency->scale}),
                                   to_string(Decimal{sums.debits, currency->scale})});
      if (is_cut_short_) tables_["largest"].append_range(sums.largest | std::views::values | std::views::reverse);
    }
    std::ranges::sort(tables_["totals"]);
    std::ranges::stable_sort(tables_["largest"], {}, [](const std::vector<std::string>& row) { return row[2]; });
  }

  void look_at_accounts() {
    Database& database = book_.database();
    const PostingRules rules(database, accounts_);
    const Instant now = book_.now();
    const Instant issued_until = statements_issued_until(database);
    Findings too_low;
    std::map<AccountNumber, Instant> late;
    movements_.for_each_balance(
        database, false, accounts_.size(), [&](const Account& account, Money before, Money after) {
          if (tables_["balances"].size() < most_shown)
            tables_["balances"].push_back(balance_row(account, before, after));
          rules.check_floor(account, before, after, Floors::clients_at_zero, now, too_low);
          if (!account.is_house()) result_.accounts.push_back(account.number);
          if (const Instant earliest = movements_.earliest(account.number); earliest < issued_until)
            late.emplace(account.number, earliest);
        });
    std::ranges::sort(result_.accounts);
    if (floors_for(correction_) != Floors::passed) refuse_if_too_low(too_low, Floors::clients_at_zero);
    const Findings statements = statements_touched(database, accounts_, late);
    result_.preview.statements_revised = statements.count;
    for (const auto& [name, findings] : {std::pair("goes_below", too_low), std::pair("statements", statements)}) {
      for (const std::string& finding : findings.first) tables_[name].push_back({finding});
      if (findings.count > findings.first.size())
        tables_[name].push_back({fmt::format("and {} more", grouped(findings.count - findings.first.size()))});
    }
  }

  Book& book_;
  const Correction& correction_;
  Accounts accounts_;
  Movements movements_;
  Forecast result_;
  std::map<std::string, TextTable>& tables_ = result_.preview.tables;
  std::map<const Currency*, Sums> sums_;
  std::size_t shown_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace

Forecast forecast(Book& book, const Correction& correction) {
  const Transaction snapshot = book.snapshot();
  return Forecaster(book, correction).run();
}

void refuse_as_stale(const Correction& correction) {
  throw Error(Code::stale, "{} would now do something other than what was proposed; reject it, and propose it again",
              excerpt(correction.id));
}

std::int64_t post_next_batch(Book& book, Change& change, Accounts& accounts, Correction& correction,
                             std::optional<std::int64_t> prepared) {
  const CorrectionType& type = correction_type(correction.type);
  Movements movements(accounts);
  // Made late, since the plan may open an account of the house.
  std::optional<LedgerWriter> ledger;
  std::vector<Entry> entries;
  const auto post = [&] {
    LedgerWriter& writer = ledger ? *ledger : ledger.emplace(change, accounts, floors_for(correction));
    if (!std::ranges::all_of(writer.post(entries), &Appended::is_new)) refuse_as_stale(correction);
    entries.clear();
  };
  const std::size_t batch = correction.posted_batches().size();
  Plan plan(book, accounts, &change, correction, batch, [&](Entry&& entry, Instant booked, bool) {
    for (const EntryLeg& leg : entry.legs) movements.add(leg, booked);
    entries.push_back(std::move(entry));
    if (entries.size() == entries_per_post) post();
  });
  plan.prepared = prepared;
  type.plan(plan);
  if (plan.digest() != correction.digests.at(batch)) refuse_as_stale(correction);
  post();
  if (ledger) ledger->finish();

  const bool is_last = batch + 1 == correction.digests.size();
  CorrectionEvent event{.state = is_last ? CorrectionState::done : CorrectionState::running,
                        .entries = {{plan.first_entry, last_entry(book.database())}}};
  if (correction.digests.size() > 1) event.note = fmt::format("batch {} of {}", batch + 1, correction.digests.size());
  if (correction.digests.size() == 1 && !plan.effects().empty()) event.note = plan.effects().back();
  movements.for_each_balance(book.database(), true, correction.digests.size() == 1 ? 1000 : 3,
                             [&](const Account& account, Money before, Money after) {
                               event.balances.push_back(balance_row(account, before, after));
                             });
  for (const auto& work : plan.afterwards()) work(change);
  if (type.apply != nullptr) type.apply(plan, change);
  const std::int64_t count = last_entry(book.database()) + 1 - plan.first_entry;
  add_event(change, correction, std::move(event));
  return count;
}

}  // namespace clearday
