// The book's accounts, read into memory.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.h"
#include "core/period.h"
#include "store/book.h"

namespace clearday {

/// Counts from 1 with no gaps.
using AccountNumber = std::int64_t;

/// Starts the ids of the accounts that the book opens for itself.
inline constexpr std::string_view house_prefix = "house:";

struct Account {
  AccountNumber number = 0;
  std::string id;
  std::string name;
  Currency currency;
  LocalDays days;
};

/// A value for each account.
template <class T>
class ByAccount {
 public:
  explicit ByAccount(std::size_t accounts) : values_(accounts) {}

  T& operator[](AccountNumber number) { return values_.at(static_cast<std::size_t>(number - 1)); }
  const T& operator[](AccountNumber number) const { return values_.at(static_cast<std::size_t>(number - 1)); }

 private:
  std::vector<T> values_;
};

/// As they were when it was made, so make it inside the transaction that uses it.
class Accounts {
 public:
  explicit Accounts(Book& book);
  ~Accounts();

  std::size_t size() const { return accounts_.size(); }
  auto begin() const { return accounts_.begin(); }
  auto end() const { return accounts_.end(); }

  const Account& operator[](AccountNumber number) const;
  Parsed<const Account*> find(std::string_view id) const;
  std::vector<const Account*> sorted_by_id() const;

 private:
  struct Index;
  std::vector<Account> accounts_;
  std::unique_ptr<Index> index_;
};

Journal account_journal(Change& change);

/// The row of `account_journal` that opens an account.
std::vector<Value> account_row(std::string_view id, std::string_view name, const Currency& currency,
                               const LocalDays& days);

}  // namespace clearday
