#include "reconcile/payouts.h"

#include <algorithm>
#include <ranges>

#include "reconcile/reference_index.h"

namespace clearday {
namespace {

/// A payout or a bank's line.
struct Item {
  std::string_view key;
  Label currency = Vocabulary::none;
  RowGroup rows;
  bool settled = false;
  /// Positions on the other side. Two are as bad as any more.
  std::vector<std::size_t> candidates;

  OwnedRecord record() const {
    return OwnedRecord({.key = key,
                        .file = rows.place.first,
                        .line = rows.place.second,
                        .kind = Kind::payout,
                        .time = rows.time,
                        .values = {rows.total.amount, currency, Vocabulary::none},
                        .amount = &rows.total.amount,
                        .fee = nullptr});
  }
};

bool is_outgoing(const Item& item) { return item.rows.total.amount.units < 0; }

class PayoutMatcher {
 public:
  PayoutMatcher(const PayoutRows& rows, Settler& settler) : settler_(settler), tolerances_(settler.rules().tolerances) {
    for (std::size_t currency = 0; currency < rows.batches.values().size(); ++currency) {
      for (const auto& [id, batch] : rows.batches.values()[currency])
        add_batch(id, static_cast<Label>(currency), batch);
    }
    for (const Transfer& payout : rows.lone_payouts) {
      references_.add(payout.reference, items_[platform].size());
      items_[platform].push_back({payout.reference, payout.currency, payout.row});
    }
    for (const Transfer& line : rows.bank_lines)
      items_[counterparty].push_back({line.reference, line.currency, line.row});
  }

  void run() {
    std::vector<Sides<std::size_t>> named;
    for (std::size_t line = 0; line < items_[counterparty].size(); ++line) {
      for (const std::size_t payout : references_.payouts_named_in(items_[counterparty][line].key)) {
        // Money that went the other way, such as a fee, only mentions the payout.
        if (is_outgoing(items_[platform][payout]) == is_outgoing(items_[counterparty][line]))
          named.push_back({payout, line});
      }
    }
    // A line that names its payout and has its amount is better than one that only names it.
    for (const bool needs_amount : {true, false}) {
      for (const auto [payout, line] : named) {
        Item& ours = items_[platform][payout];
        Item& theirs = items_[counterparty][line];
        if (ours.settled || theirs.settled || (needs_amount && !agree(ours, theirs))) continue;
        ours.candidates.push_back(line);
        theirs.candidates.push_back(payout);
      }
      settle_candidates();
    }
    // One that names a payout belongs to no other.
    for (const auto [payout, line] : named)
      settle_if_open(counterparty, items_[counterparty][line], Outcome::only_counterparty);

    for (const Decimal& tolerance : {Decimal{}, tolerances_.amount}) {
      for (const std::size_t side : {platform, counterparty}) find_by_amount(side, tolerance);
      settle_candidates();
    }
    for (Item& payout : items_[platform]) settle_if_open(platform, payout, Outcome::only_platform);
    for (Item& line : items_[counterparty]) settle_if_open(counterparty, line, Outcome::only_counterparty);
  }

 private:
  void add_batch(std::string_view id, Label currency, const PayoutBatch& batch) {
    const bool has_rows = batch.rows.total.rows > 0;
    const bool has_notice = batch.notices.total.rows > 0;
    Item payout{id, currency, has_rows ? batch.rows : batch.notices};
    if (has_notice) payout.rows.time = batch.notices.time;
    if (has_rows && has_notice) {
      Item notice{id, currency, batch.notices};
      settle_if_open(platform, notice, agree(notice, payout) ? Outcome::payout_notice : Outcome::amount_mismatch);
    }
    // A batch that nets to nothing has carried its balance forward.
    if (id.empty() || (payout.rows.total.amount == Decimal{} && !has_notice)) {
      settle_if_open(platform, payout, Outcome::not_paid_out);
      return;
    }
    references_.add(id, items_[platform].size());
    for (const std::string& reference : batch.references) references_.add(reference, items_[platform].size());
    items_[platform].push_back(std::move(payout));
  }

  bool agree(const Item& a, const Item& b) const {
    return !labels_differ(a.currency, b.currency) &&
           abs(a.rows.total.amount - b.rows.total.amount) <= tolerances_.amount;
  }

  void settle_if_open(std::size_t side, Item& item, Outcome outcome) {
    if (!std::exchange(item.settled, true)) settler_.alone(side, item.record().get(), outcome, item.rows.total.rows);
  }

  /// Pairs those that are each other's only candidate. Any other that has one is ambiguous.
  void settle_candidates() {
    for (Item& payout : items_[platform]) {
      if (payout.candidates.size() != 1) continue;
      Item& line = items_[counterparty][payout.candidates.front()];
      if (line.candidates.size() != 1) continue;
      payout.settled = line.settled = true;
      settler_.pair({payout.record().get(), line.record().get()}, {payout.rows.total.rows, 1});
    }
    for (const std::size_t side : {platform, counterparty}) {
      for (Item& item : items_[side]) {
        if (!std::exchange(item.candidates, {}).empty()) settle_if_open(side, item, Outcome::ambiguous);
      }
    }
  }

  /// Gives each open item of a side up to two candidates, by searching the other side in order of amount and time.
  void find_by_amount(std::size_t side, const Decimal& tolerance) {
    using Key = std::tuple<Label, Decimal, Int128>;
    const std::vector<Item>& others = items_[1 - side];
    const auto key_of = [&](std::size_t i) {
      return Key(others[i].currency, others[i].rows.total.amount, others[i].rows.time.ns);
    };
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (!others[i].settled && others[i].rows.time != no_time) open.push_back(i);
    }
    std::ranges::sort(open, {}, key_of);

    for (Item& item : items_[side]) {
      if (item.settled || item.rows.time == no_time) continue;
      const Int128 earliest = Int128{item.rows.time.ns} - tolerances_.time.ns;
      const Int128 latest = Int128{item.rows.time.ns} + tolerances_.time.ns;
      const Decimal most = item.rows.total.amount + tolerance;
      auto at =
          std::ranges::lower_bound(open, Key(item.currency, item.rows.total.amount - tolerance, earliest), {}, key_of);
      while (at != open.end() && item.candidates.size() < 2) {
        const auto [currency, amount, time] = key_of(*at);
        if (currency != item.currency || amount > most) break;
        if (time >= earliest && time <= latest) {
          item.candidates.push_back(*at++);
        } else {
          at = std::ranges::lower_bound(open, Key(currency, amount, time < earliest ? earliest : Int128{1} << 64), {},
                                        key_of);
        }
      }
    }
  }

  Settler& settler_;
  Tolerances tolerances_;
  Sides<std::vector<Item>> items_;
  ReferenceIndex references_;
};

}  // namespace

void match_payouts(const PayoutRows& rows, Settler& settler) { PayoutMatcher(rows, settler).run(); }

}  // namespace clearday
