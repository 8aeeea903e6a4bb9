#include "ledger/rules.h"

#include "store/settings.h"

namespace clearday {
namespace {

/// Whether `time` is past the start of `day` in every zone and with any cut-off.
bool is_well_into(Instant time, Date day) { return time >= (day + 2).utc_midnight(); }

}  // namespace

std::optional<Date> locked_through(Database& database) { return read_date_setting(database, "locked_through"); }

void set_locked_through(Change& change, std::optional<Date> day) {
  write_setting(change, "locked_through", day ? to_string(*day) : "");
}

Instant statements_issued_until(Database& database) {
  return {
      database.integer("SELECT max(ends) FROM statement_periods").value_or(std::numeric_limits<std::int64_t>::min())};
}

std::string opening_entry_id(const Account& account) {
  return fmt::format("{}opening:{}", own_entry_prefix, account.id);
}

PostingRules::PostingRules(Database& database, const Accounts& accounts)
    : database_(database),
      accounts_(accounts),
      start_(read_date_setting(database, "start")),
      locked_through_(locked_through(database)) {}

std::optional<std::string> PostingRules::objection(const Account& account, Instant time) {
  if (account.is_control) return "is a control account, which only sums its sub-accounts; name one of them";
  if (!start_ || is_well_into(time, *start_)) return std::nullopt;
  const Instant start = accounts_.start_of(account, *start_);
  if (time >= start) return std::nullopt;
  const auto [known, is_new] = has_opening_.try_emplace(account.number);
  if (is_new) known->second = find_entry(database_, "id", opening_entry_id(account)).has_value();
  if (!known->second) return std::nullopt;
  return fmt::format("has an opening balance that counts all before {}; leave this out, or date it later",
                     to_string(start));
}

Instant PostingRules::booking_time(const Entry& entry) const {
  Instant booked = entry.book_at.value_or(entry.time);
  if (!locked_through_ || is_well_into(booked, *locked_through_ + 1)) return booked;
  for (const EntryLeg& leg : entry.legs) {
    for (const Account* account = &accounts_[leg.account]; account != nullptr; account = account->control)
      booked = std::max(booked, accounts_.start_of(*account, *locked_through_ + 1));
  }
  return booked;
}

void PostingRules::check_floor(const Account& account, Money before, Money after, Floors floors, Instant now,
                               Findings& too_low) const {
  if (after >= before || floors == Floors::passed || (floors == Floors::clients_at_zero && !account.is_client()))
    return;
  std::optional<Money> floor = accounts_.terms_at(account, now).floor;
  const bool stops_at_zero = floors == Floors::clients_at_zero && !account.is_control && floor < Money{};
  if (stops_at_zero) floor = Money{};
  if (!floor || after >= *floor) return;
  const Currency& currency = account.currency;
  too_low.add("{} would hold {} {}, below {}", excerpt(account.id), currency.format(after), currency.code,
              stops_at_zero ? "zero" : "its floor of " + currency.format(*floor));
}

void refuse_if_too_low(const Findings& too_low, Floors floors) {
  if (too_low.count == 0) return;
  throw Error(Code::below_floor, "a balance would go too low; {}:{}",
              floors == Floors::held ? "add the missing credits, or lower the floor"
                                     : "if this is meant, propose it with --allow-negative",
              too_low.describe());
}

}  // namespace clearday
