// Pricing a run, shard by shard.
#pragma once

#include <functional>
#include <mutex>
#include <span>

#include "swap/lines.h"
#include "swap/runs.h"

namespace clearday {

inline constexpr Setting shard_size_setting{
    "swap_shard_size", "131072", "How many positions one worker prices at a time", parse_count_setting<1, 1'000'000>};

/// A run on the inputs that the book has now. It is not recorded.
Run plan_run(Database& database, Date night, bool may_carry_accruals);

class Night {
 public:
  /// `accounts` holds at least those that the book had at the run's link.
  Night(Book& book, const Accounts& accounts, Run run);

  const Run& run() const { return run_; }
  const Market& market() const { return market_; }

  /// Prices the shards that are `wanted`, on every core and from the last to the first. `take` gets those that lack
  /// no input, or in a run that is not recorded those that have a price. It runs on many threads, and must do all that
  /// touches the book inside `in_turn`.
  using Take = std::function<void(std::size_t shard, std::span<const Line>)>;
  Lacks price(const Take& take, const std::function<bool(std::size_t shard)>& wanted = {});

  void in_turn(const std::function<void()>& work) {
    const std::scoped_lock turn(mutex_);
    work();
  }

 private:
  struct Inputs;
  Inputs read_inputs(PositionRange range);
  void price_shard(Inputs& inputs, Pricer& pricer, Lacks& lacks, std::vector<Line>& lines) const;

  Book& book_;
  const Accounts& accounts_;
  Run run_;
  Market market_;
  PositionsKnown known_;
  /// Positions up to this one have had any swap that they brought taken in.
  std::int64_t taken_in_through_ = 0;
  std::mutex mutex_;
};

void refuse_unless_due(Book& book, Date night);

/// Refuses with Code::missing_input, and lists all that is lacking. An input that awaits confirmation counts.
void refuse_if_lacking(Date night, const Lacks& lacks);

/// The lines of a recorded run.
void for_each_line(Book& book, std::int64_t run, LineFile::Detail detail, const LineVisitor& visit);

}  // namespace clearday
