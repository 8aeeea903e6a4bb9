// One night's instruments, rates and account terms, as the book had them at one link of its chain.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ledger/accounts.h"
#include "store/settings.h"
#include "swap/calendars.h"
#include "swap/figure.h"

namespace clearday {

inline constexpr Setting rate_jump_setting{
    "swap_rate_jump", "5", "A rate that has grown or shrunk by this factor overnight holds the run; 0 for never",
    parse_count_setting<0, 1'000'000>};

/// How far back a closed market carries a rate from, and how far a holiday can move a night's days.
inline constexpr int longest_closure_days = 21;

enum class Quoted : std::uint8_t { long_rate, short_rate, price, benchmark, next_price, days_between };
inline constexpr std::array<std::string_view, 6> quoted_names = {"long",      "short",      "price",
                                                                 "benchmark", "next_price", "days_between"};

struct Funding {
  Instant time;
  /// The rate is this over `intervals`.
  Decimal rate;
  std::int64_t intervals = 1;
  Decimal mark;
};

/// An instrument on one night.
struct Listing {
  Instrument instrument;
  /// False if its first terms take effect after this night.
  bool has_terms = true;
  Instant cutoff;
  Instant previous_cutoff;
  /// After the previous cut-off and up to this one, in order.
  std::vector<Funding> funding;
  std::vector<Funding> previous_funding;
};

/// What an account's group changes.
struct ClientTerms {
  std::string group;
  /// Off the rate, in its own unit; and per cent of its size.
  Decimal markup;
  Decimal markup_percent;
  bool swap_free = false;
  int grace_days = 0;
  /// For each lot and day. With no currency, in the account's.
  Decimal admin_fee;
  std::string fee_currency;
};

/// The version in force on each night, by symbol. Before its first, that one.
std::map<std::string, Instrument, std::less<>> instruments_on(Database& database, Date night, std::int64_t link);

/// Read-only once made, so threads may share it. A lookup that fails is noted in `lacks`, and gives a one.
class Market {
 public:
  Market(Database& database, const Accounts& accounts, Date night, std::int64_t link);

  Date night() const { return night_; }
  const Calendars& calendars() const { return calendars_; }
  const std::map<std::string, Listing, std::less<>>& listings() const { return listings_; }

  Figure quoted(const Instrument& instrument, Quoted what, std::string_view label, Lacks& lacks) const;
  /// At the night's direct rate, or else over its inverse, which is never rounded.
  Figure converted(const Figure& amount, const std::string& from, const std::string& to, Lacks& lacks) const;

  /// Accounts with the same number have the same currency and terms.
  std::uint32_t class_of(AccountNumber account) const { return classes_[account]; }
  ClientTerms terms_of(AccountNumber account, const std::string& symbol) const;

  void check_funding(const Listing& listing, Lacks& lacks) const;

 private:
  using Series = std::map<Date, Decimal>;
  struct Membership {
    std::string group;
    std::optional<bool> swap_free;
  };

  /// Notes `surprise` unless someone has confirmed it for this night.
  void doubt(std::string surprise, Lacks& lacks) const;
  void read_quotes(Database& database, std::int64_t link);

  void read_funding(Database& database, std::int64_t link);
  void read_groups(Database& database, const Accounts& accounts, std::int64_t link);
  /// The night's value, or the last one if `is_closed` for every day since.
  std::optional<Figure> latest(const std::string& name, const std::function<bool(Date)>& is_closed,
                               std::string_view label, bool may_jump, Lacks& lacks) const;

  Date night_;
  std::int64_t jump_;
  Calendars calendars_;
  std::map<std::string, Listing, std::less<>> listings_;
  /// By a name such as "long of EURUSD".
  std::map<std::string, Series> series_;
  std::set<std::string> confirmed_;
  /// By group, and by symbol or an empty one.
  std::map<std::pair<std::string, std::string>, ClientTerms> groups_;
  ByAccount<std::uint32_t> classes_;
  std::vector<Membership> memberships_;
};

}  // namespace clearday
