// Turns batches of a source's records into the packed records of its legs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/keys.h"
#include "formats/records.h"
#include "reconcile/intake.h"

namespace clearday {

/// Sees what a Dealer's legs take, and may keep rows of money going back out of the matching.
class DealWatcher {
 public:
  virtual ~DealWatcher() = default;
  virtual void took(const RecordBatch& batch, const Route& route, std::span<const std::uint8_t> rows) = 0;
  virtual bool may_hold() const = 0;
  virtual bool holds(const Route& route, const PackedRecord::Parts& row) = 0;
};

/// One for each thread.
class Dealer {
 public:
  Dealer(Partitions& partitions, const Spec& spec, Vocabulary& vocabulary, DealWatcher* watcher = nullptr)
      : partitions_(partitions),
        vocabulary_(vocabulary),
        watcher_(watcher),
        sources_(spec.sources.size()),
        has_failed_rows_(spec.sources.size()),
        leg_totals_(spec.legs.size()),
        payout_rows_(spec.legs.size()) {}

  void deal(const RecordBatch& batch, std::uint32_t file, std::size_t source, const SourceRoutes& routes);

  /// By leg.
  std::vector<PayoutRows>& payout_rows() { return payout_rows_; }
  void hand_over(Intake& intake) &&;

 private:
  std::span<std::uint8_t> select(const RecordBatch& batch, const Route& route);
  void gather_payouts(const RecordBatch& batch, std::uint32_t file, const Route& route,
                      std::span<const std::uint8_t> rows);
  void expect_fees(const RecordBatch& batch, const Route& route, std::span<const std::uint8_t> rows);
  void send(const RecordBatch& batch, std::uint32_t file, const Route& route, std::span<const std::uint8_t> rows);

  Partitions& partitions_;
  Vocabulary& vocabulary_;
  DealWatcher* watcher_;
  std::vector<SourceRead> sources_;
  std::vector<bool> has_failed_rows_;
  std::vector<Sides<ByCurrency<Total>>> leg_totals_;
  std::vector<PayoutRows> payout_rows_;
  std::map<const Filter*, LabelCache> accepted_;
  RecordBatch::Values<std::uint8_t> selected_{};
  RecordBatch::Values<PackedRecord::Values> values_{};
  RecordBatch::Values<std::uint32_t> streams_{};
  RecordBatch::Values<Decimal> fees_{};
  RecordBatch::Values<bool> has_fees_{};
  /// By currency.
  std::vector<std::optional<int>> scales_;
  KeyJoiner keys_;
};

}  // namespace clearday
