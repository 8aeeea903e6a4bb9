// Reading stored records into a run's partitions, a task at a time, on this machine or on a cluster's.
#pragma once

#include "daily/item_sink.h"
#include "reconcile/parcels.h"

namespace clearday {

struct PieceTask {
  /// A position in Basis::live.
  std::size_t file = 0;
  std::size_t piece = 0;
  /// For a new file.
  std::size_t share = 0;
  std::size_t shares = 0;
  /// For an older one: the rows that its index of this key has led to.
  KeyFields key;
  std::vector<std::uint32_t> rows;

  bool is_of_a_new_file() const { return key.empty(); }

  std::string packed() const;
  static PieceTask from(std::string_view bytes);
};

using LegSideIndex = std::pair<std::size_t, std::size_t>;

/// What a task has found, besides the records that it has dealt.
struct PieceReport {
  std::size_t file = 0;
  bool is_of_a_new_file = false;
  std::map<LegSideIndex, MoneyTotals> taken;
  /// By leg.
  std::map<std::size_t, PayoutRows> payouts;
  /// Each may be one of the book's refunds coming back. They travel with the parcels, and are not packed.
  std::vector<HeldRecord> held;

  std::string packed(const Vocabulary& vocabulary) const;
  static PieceReport from(std::string_view bytes, Vocabulary& vocabulary);
};

class PieceDealer {
 public:
  explicit PieceDealer(Basis& basis);

  /// Any thread may call it.
  PieceReport deal(const PieceTask& task, std::span<const std::size_t> legs, Partitions& partitions) const;

  /// Settles those that are refunds, and puts the others into the intake. All the rows of their keys are among them.
  void settle_refunds(std::vector<HeldRecord> held, Intake& intake, ItemSink& sink,
                      std::span<LegOutcomes> outcomes) const;

  /// By leg and key.
  using RefundsByKey = std::map<std::pair<std::size_t, std::string>, std::vector<const Refund*>>;

 private:
  Basis& basis_;
  RefundsByKey refunds_;
};

}  // namespace clearday
