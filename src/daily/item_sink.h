// Turns the matcher's verdicts into items.
#pragma once

#include <mutex>

#include "daily/rematch.h"
#include "reconcile/settler.h"

namespace clearday {

class ItemSink final : public VerdictSink {
 public:
  ItemSink(const Basis& basis, const Budget& budget, Rematch& result);

  void add(unsigned worker, const Verdict& found) override;
  void finish(unsigned worker) override { result_.items[worker].finish(); }

  /// For the next verdict of Outcome::refund_settled.
  std::int64_t settling_refund = 0;

 private:
  struct alignas(64) Scratch {
    Item item;
    std::string packed;
  };

  bool is_only_counted(const Verdict& found) const;
  ItemRow row_of(std::size_t side, PackedRecord record, std::uint64_t rows) const;
  void keep(unsigned worker, std::size_t leg, const Item& item);

  const Basis& basis_;
  Rematch& result_;
  std::vector<Scratch> scratch_;
  std::mutex mutex_;
};

}  // namespace clearday
