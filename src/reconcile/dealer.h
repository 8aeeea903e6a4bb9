// Turns batches of a source's records into the packed records of its legs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/records.h"
#include "reconcile/intake.h"

namespace clearday {

/// One for each thread.
class Dealer {
 public:
  Dealer(Partitions& partitions, std::size_t sources, std::size_t legs)
      : partitions_(partitions), sources_(sources), leg_totals_(legs), payout_rows_(legs) {}

  void deal(const RecordBatch& batch, std::uint32_t file, std::size_t source, const SourceRoutes& routes);

  void hand_over(Intake& intake) &&;

 private:
  using Keys = RecordBatch::Values<std::string_view>;

  std::span<std::uint8_t> select(const RecordBatch& batch, const Route& route);
  void gather_payouts(const RecordBatch& batch, std::uint32_t file, const Route& route,
                      std::span<const std::uint8_t> rows);
  const Keys& joined_keys(const RecordBatch& batch, const Route& route, std::span<const std::uint8_t> rows);
  void send(const RecordBatch& batch, std::uint32_t file, const Route& route, std::span<const std::uint8_t> rows);

  Partitions& partitions_;
  std::vector<SourceRead> sources_;
  std::vector<Sides<ByCurrency<Total>>> leg_totals_;
  std::vector<PayoutRows> payout_rows_;
  std::map<const Filter*, LabelCache> accepted_;
  RecordBatch::Values<std::uint8_t> selected_{};
  RecordBatch::Values<PackedRecord::Values> values_{};
  RecordBatch::Values<std::uint32_t> streams_{};
  std::string key_text_;
  Keys keys_{};
};

}  // namespace clearday
