#include "reconcile/payout_rows.h"

namespace clearday {

void PayoutRows::add_provider_row(std::string_view batch, std::string_view reference, Kind kind, Label currency,
                                  const RowGroup& row) {
  if (kind == Kind::payout && batch.empty()) {
    lone_payouts.push_back({row, currency, std::string(reference)});
    return;
  }
  auto found = batches[currency].find(batch);
  if (found == batches[currency].end()) found = batches[currency].emplace(batch, PayoutBatch{}).first;
  PayoutBatch& sums = found->second;
  (kind == Kind::payout ? sums.notices : sums.rows) += row;
  if (!reference.empty() && !batch.empty() && !sums.references.contains(reference)) sums.references.emplace(reference);
}

void PayoutRows::take(PayoutRows&& other) {
  for (std::size_t index = 0; index < other.batches.values().size(); ++index) {
    const auto currency = static_cast<Label>(index);
    for (auto& [id, theirs] : other.batches[currency]) {
      PayoutBatch& ours = batches[currency][id];
      ours.rows += theirs.rows;
      ours.notices += theirs.notices;
      ours.references.merge(theirs.references);
    }
  }
  std::ranges::move(other.lone_payouts, std::back_inserter(lone_payouts));
  std::ranges::move(other.bank_lines, std::back_inserter(bank_lines));
}

}  // namespace clearday
