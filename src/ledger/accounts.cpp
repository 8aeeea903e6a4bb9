#include "ledger/accounts.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace clearday {

struct Accounts::Index : boost::unordered_flat_map<std::string_view, const Account*> {};

Accounts::Accounts(Book& book) : index_(std::make_unique<Index>()) {
  std::map<std::string, Zone, std::less<>> zones;
  book.database().query(
      "SELECT seq, id, name, currency, timezone, cutoff FROM accounts ORDER BY seq", {}, [&](const ResultRow& row) {
        auto zone = zones.find(row.text(4));
        if (zone == zones.end()) zone = zones.emplace(row.text(4), Zone::named(row.text(4))).first;
        accounts_.push_back(
            {row.integer(0),
             std::string(row.text(1)),
             std::string(row.text(2)),
             parsed_or_refuse(book.currency(row.text(3)), "the stored currency", row.text(3), Code::storage),
             {zone->second, {row.integer(5)}}});
      });
  index_->reserve(accounts_.size());
  for (const Account& account : accounts_) index_->emplace(account.id, &account);
}

Accounts::~Accounts() = default;

const Account& Accounts::operator[](AccountNumber number) const {
  const auto index = static_cast<std::size_t>(number - 1);
  if (index >= accounts_.size() || accounts_[index].number != number) {
    throw Error(Code::storage, "the book has lost account number {}; run clearday verify", number);
  }
  return accounts_[index];
}

Parsed<const Account*> Accounts::find(std::string_view id) const {
  const auto found = index_->find(id);
  if (found == index_->end()) return std::unexpected("is not an account; import it first");
  return found->second;
}

std::vector<const Account*> Accounts::sorted_by_id() const {
  std::vector<const Account*> sorted;
  sorted.reserve(accounts_.size());
  for (const Account& account : accounts_) sorted.push_back(&account);
  std::ranges::sort(sorted, {}, &Account::id);
  return sorted;
}

Journal account_journal(Change& change) {
  return {change, "accounts", {"id", "name", "currency", "timezone", "cutoff"}};
}

std::vector<Value> account_row(std::string_view id, std::string_view name, const Currency& currency,
                               const LocalDays& days) {
  return {std::string(id), std::string(name), currency.code, days.zone.name(), days.cutoff.ns};
}

}  // namespace clearday
