// Rows, amounts and fees, by currency and by whether money moved.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>

#include "formats/records.h"
#include "reconcile/outcome.h"

namespace clearday {

enum class Standing : std::uint8_t { paid, pending, failed };

inline Standing standing_of(std::string_view status) {
  if (status == "failed") return Standing::failed;
  return status == "pending" ? Standing::pending : Standing::paid;
}

inline Standing standing_of(Label status) {
  if (status == Vocabulary::failed) return Standing::failed;
  return status == Vocabulary::pending ? Standing::pending : Standing::paid;
}

/// A negative payment is a refund.
inline Kind type_of(Kind kind, const Decimal& amount) {
  return kind == Kind::payment && amount.units < 0 ? Kind::refund : kind;
}

struct MoneySum {
  std::int64_t rows = 0;
  Decimal amount;
  Decimal fee;

  MoneySum& operator+=(const MoneySum& other) {
    return *this = {rows + other.rows, amount + other.amount, fee + other.fee};
  }
  MoneySum operator-() const { return {-rows, -amount, -fee}; }
  friend bool operator==(const MoneySum&, const MoneySum&) = default;
};

struct MoneyClass {
  std::string currency;
  Standing standing = Standing::paid;
  Kind type = Kind::payment;

  friend auto operator<=>(const MoneyClass&, const MoneyClass&) = default;
};

using MoneyTotals = std::map<MoneyClass, MoneySum>;

void pack_sum(std::string& out, const MoneySum& sum);
MoneySum unpack_sum(std::string_view& bytes);
void pack_totals(std::string& out, const MoneyTotals& totals);
MoneyTotals unpack_totals(std::string_view& bytes);

class MoneyCounter {
 public:
  void add(const RecordBatch& batch, std::span<const std::uint8_t> rows);
  /// `currencies` is by label.
  void add_to(MoneyTotals& totals, std::span<const std::string> currencies) const;

 private:
  ByCurrency<std::array<std::array<MoneySum, kind_names.size()>, 3>> sums_;
};

}  // namespace clearday
