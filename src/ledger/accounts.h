// The book's accounts, read into memory, and the days that each of them keeps.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/machine.h"
#include "core/money.h"
#include "core/period.h"
#include "ledger/day_starts.h"
#include "store/book.h"

namespace clearday {

/// Counts from 1 with no gaps.
using AccountNumber = std::int64_t;

/// Starts the ids of the accounts that the book opens for itself.
inline constexpr std::string_view house_prefix = "house:";

enum class AccountType : std::uint8_t { asset, liability, equity, income, expense };
inline constexpr std::array<std::string_view, 5> account_type_names = {"asset", "liability", "equity", "income",
                                                                       "expense"};

/// What may change about an account, from a day on.
struct Terms {
  LocalDays days;
  std::string name;
  /// Accounts with one owner share a statement document.
  std::string owner;
  /// No change may leave the balance lower than it found it and below this.
  std::optional<Money> floor;
  /// It makes no difference to `days` while the cut-off is midnight.
  bool cutoff_ends_day = false;
};

/// What is not given stays as it was.
struct TermsChange {
  std::optional<std::string> name;
  std::optional<Zone> zone;
  std::optional<Duration> cutoff;
  std::optional<bool> cutoff_ends_day;
  std::optional<std::string> owner;
  std::optional<std::optional<Money>> floor;

  Terms applied_to(Terms terms) const;
  friend bool operator==(const TermsChange&, const TermsChange&) = default;
};

/// All that posting looks at is in its first cache line.
struct alignas(64) Account {
  struct Later {
    Date effective;
    TermsChange change;
    Terms terms;
  };

  AccountNumber number = 0;
  std::string id;
  const Currency& currency;
  /// The account that sums this one and its siblings, and takes no entries of its own.
  const Account* control = nullptr;
  bool is_control = false;
  AccountType type = AccountType::liability;
  /// In the order of their days.
  std::vector<Later> later;
  Terms first_terms;

  const Terms& terms_on(Date day) const;
  bool is_house() const { return id.starts_with(house_prefix); }
  bool is_client() const { return type == AccountType::liability && !is_house(); }
};

/// A value for each account.
template <class T>
class ByAccount {
 public:
  explicit ByAccount(std::size_t accounts) {
    reserve_in_huge_pages(values_, accounts);
    values_.resize(accounts);
  }

  T& operator[](AccountNumber number) { return values_.at(static_cast<std::size_t>(number - 1)); }
  const T& operator[](AccountNumber number) const { return values_.at(static_cast<std::size_t>(number - 1)); }

 private:
  std::vector<T> values_;
};

/// As they were when it was made, so make it inside the transaction that uses it. For one thread at a time, but for
/// the lookups by number and id.
class Accounts {
 public:
  explicit Accounts(Book& book);
  ~Accounts();

  /// Whether the book still has what it read, so that a later transaction may use it.
  bool is_current() const { return last_rows() == read_through_; }

  std::size_t size() const { return accounts_.size(); }
  auto begin() const { return accounts_.begin(); }
  auto end() const { return accounts_.end(); }

  const Account& operator[](AccountNumber number) const {
    const auto index = static_cast<std::size_t>(number - 1);
    if (index >= accounts_.size()) fail_for_lost(number);
    return accounts_[index];
  }
  Parsed<const Account*> find(std::string_view id) const;
  /// Refuses with Code::not_found.
  const Account& named(std::string_view id) const;
  /// As `named` does, also for an account that someone may not know of.
  [[noreturn]] static void refuse_unknown(std::string_view id);
  std::vector<const Account*> sorted_by_id() const;

  /// A change of zone or cut-off keeps the start of its first day, so that the account's days go on tiling time.
  Instant start_of(const Account& account, Date day) const;
  Interval bounds(const Account& account, const Period& period) const {
    return {start_of(account, period.first), start_of(account, period.end)};
  }
  Date day_of(const Account& account, Instant at) const;
  const Terms& terms_at(const Account& account, Instant at) const;
  DayStarts& day_starts() const { return day_starts_; }

  /// The book's own account for a purpose such as "swap", opened if need be. Call it before making any ByAccount.
  /// With no change, it is opened in memory only.
  const Account& house(Change* change, std::string_view purpose, AccountType type, const Currency& currency);

  /// Records the change and nothing more; see `change_terms`.
  void append_change(Journal& changes, const Account& account, Date effective, const TermsChange& change);

 private:
  struct Index;
  [[noreturn]] static void fail_for_lost(AccountNumber number);
  std::array<std::int64_t, 3> last_rows() const;
  Account& add(const ResultRow& row);
  void take_change(AccountNumber number, Date effective, const TermsChange& change);

  Book& book_;
  std::array<std::int64_t, 3> read_through_ = last_rows();
  std::map<std::string, Currency, std::less<>> currencies_;
  std::map<std::string, Zone, std::less<>> zones_;
  /// It never grows past the room that it starts with, so an account stays where it is.
  std::vector<Account> accounts_;
  std::unique_ptr<Index> index_;
  mutable DayStarts day_starts_;
};

std::string house_account_id(std::string_view purpose, const Currency& currency);

/// Some of a book's accounts.
class AccountSet {
 public:
  explicit AccountSet(const Accounts& accounts) : members_(accounts.size() + 1) {}
  static AccountSet all_of(const Accounts& accounts);

  void add(AccountNumber number);
  bool has(AccountNumber number) const {
    return static_cast<std::size_t>(number) < members_.size() && members_[static_cast<std::size_t>(number)];
  }
  const std::vector<AccountNumber>& numbers() const { return numbers_; }
  bool empty() const { return numbers_.empty(); }

  /// Runs `sql` for these accounts only. It selects `account` first, and ends with a condition.
  void query(Database& database, std::string_view sql, Database::Parameters parameters, const RowVisitor& visit) const;

 private:
  std::vector<bool> members_;
  std::vector<AccountNumber> numbers_;
};

}  // namespace clearday
