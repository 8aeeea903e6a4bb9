#include "files/money_totals.h"

#include <ranges>

#include "core/packed.h"

namespace clearday {

void pack_sum(std::string& out, const MoneySum& sum) {
  pack(out, sum.rows);
  pack_decimal(out, sum.amount);
  pack_decimal(out, sum.fee);
}

MoneySum unpack_sum(std::string_view& bytes) { return {unpack(bytes), unpack_decimal(bytes), unpack_decimal(bytes)}; }

void pack_totals(std::string& out, const MoneyTotals& totals) {
  pack(out, std::ssize(totals));
  for (const auto& [of, sum] : totals) {
    pack_text(out, of.currency);
    pack_as_number(out, of.standing);
    pack_as_number(out, of.type);
    pack_sum(out, sum);
  }
}

MoneyTotals unpack_totals(std::string_view& bytes) {
  MoneyTotals totals;
  for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left) {
    const MoneyClass of{std::string(unpack_text(bytes)), unpack_as<Standing>(bytes), unpack_as<Kind>(bytes)};
    totals[of] = unpack_sum(bytes);
  }
  return totals;
}

void MoneyCounter::add(const RecordBatch& batch, std::span<const std::uint8_t> rows) {
  for (const std::uint8_t row : rows) {
    MoneySum& sum = sums_[batch.currency[row]][std::to_underlying(standing_of(batch.status[row]))]
                         [std::to_underlying(type_of(batch.kind[row], batch.amount[row]))];
    ++sum.rows;
    sum.amount += batch.amount[row];
    if (batch.has_fee[row]) sum.fee += batch.fee[row];
  }
}

void MoneyCounter::add_to(MoneyTotals& totals, std::span<const std::string> currencies) const {
  for (const auto& [currency, by_standing] : std::views::zip(currencies, sums_.values())) {
    for (const auto& [standing, by_type] : std::views::enumerate(by_standing)) {
      for (const auto& [type, sum] : std::views::enumerate(by_type)) {
        if (sum.rows > 0) totals[{currency, static_cast<Standing>(standing), static_cast<Kind>(type)}] += sum;
      }
    }
  }
}

}  // namespace clearday
