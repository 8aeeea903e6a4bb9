#include "swap/market.h"

#include <ranges>

namespace clearday {
namespace {

std::string name_of(Quoted what, std::string_view symbol) {
  return fmt::format("{} of {}", name_among(what, quoted_names), symbol);
}
std::string name_of_pair(std::string_view from, std::string_view to) {
  return fmt::format("rate from {} to {}", from, to);
}

bool is_far_from(const Decimal& value, const Decimal& before, std::int64_t factor) {
  if (factor == 0 || value.units == 0 || before.units == 0) return false;
  const Figure small(std::min(abs(value), abs(before)), "");
  return !(Figure(std::max(abs(value), abs(before)), "") - small * Figure({factor}, "")).is_negative();
}

}  // namespace

// Here and below, rows come in the order in which they overrule each other.
std::map<std::string, Instrument, std::less<>> instruments_on(Database& database, Date night, std::int64_t link) {
  std::map<std::string, Instrument, std::less<>> instruments;
  database.query("SELECT * FROM instruments WHERE seq <= $1 ORDER BY effective, seq",
                 {last_seq_at(database, "instruments", link)}, [&](const ResultRow& row) {
                   const ResultRow fields{row.values.subspan(3)};
                   if (fields.date(1) <= night || !instruments.contains(fields.text(0)))
                     instruments.insert_or_assign(fields.string(0), Instrument::from_row(fields));
                 });
  return instruments;
}

Market::Market(Database& database, const Accounts& accounts, Date night, std::int64_t link)
    : night_(night), jump_(rate_jump_setting.count(database)), classes_(accounts.size()) {
  const auto before = instruments_on(database, night - 1, link);
  for (auto& [symbol, instrument] : instruments_on(database, night, link)) {
    const Instant cutoff = instrument.cutoff.of(night);
    const bool has_terms = instrument.effective <= night;
    listings_.emplace(symbol,
                      Listing{std::move(instrument), has_terms, cutoff, before.at(symbol).cutoff.of(night - 1)});
  }
  read_quotes(database, link);
  calendars_.by_name = read_calendars(database, link, night_);
  read_funding(database, link);
  read_groups(database, accounts, link);
  database.query("SELECT surprise FROM swap_confirmations WHERE day = $1", {night},
                 [&](const ResultRow& row) { confirmed_.insert(row.string(0)); });
}

void Market::read_quotes(Database& database, std::int64_t link) {
  const auto read = [&](std::string_view columns, std::string_view table, const RowVisitor& visit) {
    database.query(fmt::format("SELECT day, {} FROM {} WHERE day BETWEEN $1 AND $2 AND seq + 0 <= $3 ORDER BY day, seq",
                               columns, table),
                   {night_ - longest_closure_days, night_, last_seq_at(database, table, link)}, visit);
  };
  read("symbol, long, short, price, benchmark, next_price, days_between", "rates", [&](const ResultRow& row) {
    for (std::size_t field = 0; field < quoted_names.size(); ++field) {
      Series& series = series_[name_of(static_cast<Quoted>(field), row.text(1))];
      series.erase(row.date(0));
      if (const std::optional<Decimal> value = decimal_in(row, 2 + field)) series.emplace(row.date(0), *value);
    }
  });
  read("from_currency, to_currency, rate", "fx", [&](const ResultRow& row) {
    series_[name_of_pair(row.text(1), row.text(2))][row.date(0)] = stored_decimal(row.text(3));
  });
}

void Market::read_funding(Database& database, std::int64_t link) {
  std::map<std::pair<std::string, Instant>, Funding> latest;
  database.query(
      "SELECT symbol, time, rate, intervals, mark FROM funding WHERE time BETWEEN $1 AND $2 AND seq + 0 <= $3 ORDER BY "
      "time, seq",
      {(night_ - 3).utc_midnight(), (night_ + 3).utc_midnight(), last_seq_at(database, "funding", link)},
      [&](const ResultRow& row) {
        latest[{row.string(0), row.instant(1)}] = {row.instant(1), stored_decimal(row.text(2)), row.integer(3),
                                                   stored_decimal(row.text(4))};
      });
  for (const auto& [key, funding] : latest) {
    Listing& listing = listings_.at(key.first);
    if (funding.time > listing.cutoff || funding.time <= listing.instrument.cutoff.of(night_ - 2)) continue;
    if (funding.time > listing.previous_cutoff) {
      listing.funding.push_back(funding);
    } else {
      listing.previous_funding.push_back(funding);
    }
  }
}

void Market::read_groups(Database& database, const Accounts& accounts, std::int64_t link) {
  std::map<std::pair<std::string, std::string>, Rows> latest;
  database.query(
      "SELECT name, symbol, markup, markup_percent, swap_free, grace_days, admin_fee, fee_currency FROM swap_groups "
      "WHERE effective <= $1 AND seq <= $2 ORDER BY effective, seq",
      {night_, last_seq_at(database, "swap_groups", link)},
      [&](const ResultRow& row) { (latest[{row.string(0), row.string(1)}] = {}).add(row.values); });
  // A group's general row sorts first, and gives a symbol's row what that leaves empty.
  for (const auto& [key, values] : latest) {
    const ResultRow row{values.values()};
    ClientTerms terms = groups_.try_emplace({key.first, ""}, key.first).first->second;
    terms.markup = decimal_in(row, 2).value_or(terms.markup);
    terms.markup_percent = decimal_in(row, 3).value_or(terms.markup_percent);
    if (!row.is_null(4)) terms.swap_free = row.integer(4) != 0;
    if (!row.is_null(5)) terms.grace_days = static_cast<int>(row.integer(5));
    terms.admin_fee = decimal_in(row, 6).value_or(terms.admin_fee);
    if (!row.is_null(7)) terms.fee_currency = row.text(7);
    groups_[key] = std::move(terms);
  }
  std::map<AccountNumber, Membership> members;
  database.scan(
      "SELECT account, name, swap_free FROM account_groups WHERE effective <= $1 AND seq <= $2 ORDER BY effective, seq",
      {night_, last_seq_at(database, "account_groups", link)}, [&](const ResultRow& row) {
        members[row.integer(0)] = {row.string(1), row.is_null(2) ? std::nullopt : std::optional(row.integer(2) != 0)};
      });
  std::map<std::tuple<const Currency*, std::string_view, std::optional<bool>>, std::uint32_t> numbers;
  const Membership none;
  for (const Account& account : accounts) {
    const auto member = members.find(account.number);
    const Membership& membership = member != members.end() ? member->second : none;
    const auto [found, is_new] =
        numbers.try_emplace({&account.currency, membership.group, membership.swap_free}, memberships_.size());
    if (is_new) memberships_.push_back(membership);
    classes_[account.number] = found->second;
  }
}

ClientTerms Market::terms_of(AccountNumber account, const std::string& symbol) const {
  const Membership& membership = memberships_[class_of(account)];
  auto found = groups_.find({membership.group, symbol});
  if (found == groups_.end()) found = groups_.find({membership.group, ""});
  ClientTerms terms = found != groups_.end() ? found->second : ClientTerms{membership.group};
  terms.swap_free = membership.swap_free.value_or(terms.swap_free);
  return terms;
}

void Market::doubt(std::string surprise, Lacks& lacks) const {
  if (!confirmed_.contains(surprise)) lacks.unconfirmed.insert(std::move(surprise));
}

void Market::check_funding(const Listing& listing, Lacks& lacks) const {
  const std::string symbol = excerpt(listing.instrument.symbol);
  const std::vector<Funding>& before = listing.previous_funding;
  if (listing.funding.empty() && before.empty())
    lacks.missing.insert(fmt::format("the funding rates of {} (import funding)", symbol));
  if (before.empty()) return;
  if (listing.funding.size() < before.size() && (jump_ != 0 || listing.funding.empty()))
    doubt(fmt::format("{} has {}, and the night before it had {}", symbol,
                      counted(listing.funding.size(), "funding instant"), before.size()),
          lacks);

  // Funding swings about zero, so a rate is held against the last night's largest, or 0.02%.
  Decimal usual{2, 4};
  for (const Funding& funding : before) usual = std::max(usual, abs(funding.rate));
  for (const Funding& funding : listing.funding) {
    if ((abs(funding.rate) > usual && is_far_from(funding.rate, usual, jump_)) ||
        is_far_from(funding.mark, before.back().mark, jump_))
      doubt(fmt::format("the funding of {} at {} is {} on a mark of {}, after {} on {}", symbol,
                        to_string(funding.time), to_string(funding.rate), to_string(funding.mark),
                        to_string(before.back().rate), to_string(before.back().mark)),
            lacks);
  }
}

std::optional<Figure> Market::latest(const std::string& name, const std::function<bool(Date)>& is_closed,
                                     std::string_view label, bool may_jump, Lacks& lacks) const {
  const auto series = series_.find(name);
  if (series == series_.end() || series->second.empty()) return std::nullopt;
  const auto last = series->second.rbegin();
  const auto& [day, value] = *last;
  for (Date since = night_; since > day; since = since - 1) {
    if (!is_closed(since)) return std::nullopt;
  }
  if (day < night_) return Figure(value, fmt::format("{} (of {})", label, to_string(day)));
  const auto before = std::find_if(std::next(last), series->second.rend(),
                                   [](const auto& earlier) { return earlier.second.units != 0; });
  if (!may_jump && before != series->second.rend() && is_far_from(value, before->second, jump_)) {
    doubt(fmt::format("the {} is {}, and on {} it was {}", excerpt(name, 100), to_string(value),
                      to_string(before->first), to_string(before->second)),
          lacks);
  }
  return Figure(value, label);
}

Figure Market::quoted(const Instrument& instrument, Quoted what, std::string_view label, Lacks& lacks) const {
  const auto is_closed = [&](Date day) {
    return !instrument.calendar.empty() && !calendars_.is_open(instrument.calendar, day, lacks);
  };
  const std::string name = name_of(what, instrument.symbol);
  if (std::optional<Figure> found = latest(name, is_closed, label, what == Quoted::days_between, lacks))
    return *std::move(found);
  lacks.missing.insert(fmt::format("the {} (import rates)", what <= Quoted::short_rate
                                                                ? "swap rates of " + excerpt(instrument.symbol)
                                                                : excerpt(name, 100)));
  return {{1}, label};
}

Figure Market::converted(const Figure& amount, const std::string& from, const std::string& to, Lacks& lacks) const {
  if (from == to) return amount;
  const std::function<bool(Date)> never = [](Date) { return false; };
  const std::function<bool(Date)> by_calendar = [&](Date day) {
    return calendars_.is_known_closed(from, day) || calendars_.is_known_closed(to, day);
  };
  for (const auto& is_closed : {never, by_calendar}) {
    if (const auto direct = latest(name_of_pair(from, to), is_closed, fmt::format("{} per {}", to, from), false, lacks))
      return amount * *direct;
    if (const auto inverse =
            latest(name_of_pair(to, from), is_closed, fmt::format("{} per {}", from, to), false, lacks))
      return amount / *inverse;
  }
  lacks.missing.insert(fmt::format("the {} (import fx)", name_of_pair(from, to)));
  return amount;
}

}  // namespace clearday
