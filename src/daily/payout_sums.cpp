#include "daily/payout_sums.h"

#include <ranges>

namespace clearday {

Sides<MoneyTotals> totals_of(const PayoutRows& rows, const Vocabulary& vocabulary) {
  const std::vector<std::string>& currencies = vocabulary.currencies.texts();
  Sides<MoneyTotals> totals;
  const auto add = [&](std::size_t side, const std::string& currency, Kind type, const RowGroup& group) {
    if (group.total.rows > 0)
      totals[side][{currency, Standing::paid, type}] +=
          {static_cast<std::int64_t>(group.total.rows), group.total.amount};
  };
  for (const auto& [currency, batches] : std::views::zip(currencies, rows.batches.values())) {
    for (const PayoutBatch& batch : batches | std::views::values) {
      add(platform, currency, Kind::payment, batch.rows);
      add(platform, currency, Kind::payout, batch.notices);
    }
  }
  for (const Transfer& payout : rows.lone_payouts) add(platform, currencies[payout.currency], Kind::payout, payout.row);
  for (const Transfer& line : rows.bank_lines) add(counterparty, currencies[line.currency], Kind::payment, line.row);
  return totals;
}

}  // namespace clearday
