#include "daily/rematch.h"

#include <ranges>

#include "daily/item_sink.h"
#include "daily/payout_sums.h"
#include "files/pieces.h"
#include "reconcile/dealer.h"
#include "reconcile/matcher.h"

namespace clearday {
namespace {

constexpr std::uint64_t rows_per_task = 524'288;

/// About what a row takes as text, which is how partitions are planned.
constexpr std::uint64_t bytes_per_row = 72;

using LegSideIndex = std::pair<std::size_t, std::size_t>;
/// By leg and key.
using RefundsByKey = std::map<std::pair<std::size_t, std::string>, std::vector<const Refund*>>;
/// By leg, key and side.
using HeldRows = std::map<std::tuple<std::size_t, std::string, std::size_t>, std::vector<OwnedRecord>>;

/// Counts what each leg takes, and holds back what may be one of the book's refunds coming back.
class Watcher final : public DealWatcher {
 public:
  /// What a leg takes of a whole file, if that is every row, was counted when the file was stored.
  Watcher(const RefundsByKey& refunds, bool sees_whole_file) : refunds_(refunds), sees_whole_file_(sees_whole_file) {}

  void took(const RecordBatch& batch, const Route& route, std::span<const std::uint8_t> rows) override {
    if (!route.is_for_payouts && !(sees_whole_file_ && route.takes_every_row()))
      taken[{route.leg, route.side}].add(batch, rows);
  }
  bool may_hold() const override { return !refunds_.empty(); }
  bool holds(const Route& route, const PackedRecord::Parts& row) override {
    if (!refunds_.contains({route.leg, std::string(row.key)})) return false;
    held[{route.leg, std::string(row.key), route.side}].emplace_back(row);
    return true;
  }

  std::map<LegSideIndex, MoneyCounter> taken;
  HeldRows held;

 private:
  const RefundsByKey& refunds_;
  bool sees_whole_file_;
};

/// The request's texts, with no name for those that none of the routes looks at.
std::vector<std::string> texts_used_by(const SourceRoutes& routes) {
  std::vector<std::string> texts(routes.request.texts.size());
  const auto use = [&](std::size_t field) { texts[field] = routes.request.texts[field]; };
  const auto use_filters = [&](const std::vector<Filter>& filters) {
    for (const Filter& filter : filters) {
      if (filter.on == Filter::On::text) use(filter.field);
    }
  };
  for (const Route& route : routes.routes) {
    std::ranges::for_each(route.key, use);
    use_filters(route.filters);
    for (const FeeRoute& fee : route.fees) use_filters(fee.filters);
    if (route.is_for_payouts && route.side == platform) use(route.payout_reference);
  }
  return texts;
}

void add_to(MoneyTotals& totals, const MoneyTotals& more) {
  for (const auto& [of, sum] : more) totals[of] += sum;
}

class Rematcher {
 public:
  Rematcher(Basis& basis, std::map<std::int64_t, FileSums>& sums, const Budget& budget, Progress& progress)
      : basis_(basis),
        spec_(basis.spec),
        sums_(sums),
        budget_(budget),
        progress_(progress),
        sink_(basis, budget, result_),
        outcomes_(spec_.legs.size()) {
    for (const Refund& refund : basis.refunds) {
      for (const auto& [leg_name, key] : refund.keys) {
        const auto leg = std::ranges::find(spec_.legs, leg_name, &Leg::name);
        if (!refund.is_undone && leg != spec_.legs.end()) refunds_[{leg - spec_.legs.begin(), key}].push_back(&refund);
      }
    }
  }

  Rematch run(const Changes& changes) && {
    intake_.facts.resize(spec_.sources.size());
    for (const std::size_t file : changes.added) plan_whole(file);
    plan_affected(changes);
    lay_out(intake_, spec_, basis_.routes, budget_);
    for (const std::vector<std::size_t>& legs : waves()) {
      progress_.begin("Reading", tasks_.size());
      read(legs);
      settle_refunds();
      for (Partitions& worker : intake_.partitions) worker.seal();
      gather_payouts(legs);
      std::uint64_t partitions = 0;
      for (const std::size_t leg : legs) partitions += intake_.leg_streams[leg].partitions();
      progress_.begin("Matching", partitions);
      match_legs({spec_, intake_, basis_.vocabulary, budget_, basis_.rules, sink_}, legs, outcomes_,
                 [&] { ++progress_.done; });
      for (const std::size_t leg : legs) release_leg(intake_, leg);
    }
    prove();
    return std::move(result_);
  }

 private:
  struct Task {
    std::size_t file;
    std::size_t piece;
    /// For a new file.
    std::size_t share = 0;
    std::size_t shares = 0;
    /// For an older one: the rows that its index of this key has led to.
    const KeyFields* key = nullptr;
    std::span<const std::uint32_t> rows;
  };

  std::size_t source_of(const StoredFile& file) const { return spec_.source_index(file.source); }
  const KeyFields& key_of(const Route& route) const { return spec_.legs[route.leg].sides[route.side].key; }

  /// Legs that join the same source on the same key are read together. Each such wave uses the memory of the last.
  std::vector<std::vector<std::size_t>> waves() const {
    std::map<std::pair<std::string, KeyFields>, std::vector<std::size_t>> by_key;
    for (std::size_t leg = 0; leg < spec_.legs.size(); ++leg)
      by_key[{spec_.legs[leg].sides[platform].source, spec_.legs[leg].sides[platform].key}].push_back(leg);
    auto all = by_key | std::views::values | std::ranges::to<std::vector>();
    std::ranges::sort(all, {}, [](const std::vector<std::size_t>& legs) { return legs.back(); });
    return all;
  }

  void add_task(const Task& task, std::uint64_t rows) {
    const StoredFile& file = *basis_.live[task.file];
    tasks_.push_back(task);
    result_.days.insert(file.day);
    result_.rows_read += rows;
    intake_.facts[source_of(file)].expected_bytes += rows * bytes_per_row;
  }

  void plan_whole(std::size_t position) {
    const StoredFile& file = *basis_.live[position];
    sums_[file.id] = {file.day};
    for (std::size_t piece = 0; piece < file.pieces.size(); ++piece) {
      const std::uint64_t rows = file.pieces[piece].rows;
      const std::size_t shares = (rows / rows_per_task) + 1;
      for (std::size_t share = 0; share < shares; ++share)
        add_task({position, piece, share, shares}, (rows + share) / shares);
    }
  }

  /// Each piece of the file, with each different key that a leg joins it on.
  template <class Visit>
  void for_each_index(const StoredFile& file, Visit visit) const {
    std::vector<const KeyFields*> keys;
    for (const Route& route : basis_.routes[source_of(file)].routes) {
      if (!route.is_for_payouts &&
          std::ranges::none_of(keys, [&](const KeyFields* key) { return *key == key_of(route); }))
        keys.push_back(&key_of(route));
    }
    for (std::size_t piece = 0; piece < file.pieces.size(); ++piece) {
      for (const KeyFields* key : keys) visit(piece, *key, basis_.home / file.index_name(piece, *key));
    }
  }

  void plan_affected(const Changes& changes) {
    KeySearch search{.wanted = changes.keys};
    const auto want = [&](std::size_t, const KeyFields&, const Path& index) { search.wanted_from.push_back(index); };
    for (const StoredFile* file : changes.removed) for_each_index(*file, want);
    std::vector<Task> candidates;
    for (std::size_t file = 0; file < basis_.live.size(); ++file) {
      if (std::ranges::binary_search(changes.added, file)) {
        for_each_index(*basis_.live[file], want);
        continue;
      }
      for_each_index(*basis_.live[file], [&](std::size_t piece, const KeyFields& key, const Path& index) {
        search.searched.push_back(index);
        candidates.push_back({.file = file, .piece = piece, .key = &key});
      });
    }
    progress_.begin("Looking for earlier rows", 0);
    KeysFound found = search_indexes(search, budget_.workers);
    result_.keys = std::move(found.fingerprints);
    affected_rows_ = std::move(found.rows);
    for (auto [task, rows] : std::views::zip(candidates, affected_rows_)) {
      for (const std::span<const std::uint32_t> some : rows | std::views::chunk(rows_per_task)) {
        task.rows = some;
        add_task(task, some.size());
      }
    }
  }

  void read(std::span<const std::size_t> legs) {
    std::atomic<std::size_t> next = 0;
    run_workers(budget_.workers, [&](unsigned worker, const std::stop_token& stop) {
      for (std::size_t task = next++; task < tasks_.size() && !stop.stop_requested(); task = next++) {
        read(tasks_[task], legs, intake_.partitions[worker]);
        ++progress_.done;
      }
    });
  }

  void read(const Task& task, std::span<const std::size_t> legs, Partitions& partitions) {
    const StoredFile& file = *basis_.live[task.file];
    SourceRoutes routes = basis_.routes[source_of(file)];
    std::erase_if(routes.routes, [&](const Route& route) {
      if (!std::ranges::contains(legs, route.leg) ||
          (!file.open_on.empty() && spec_.legs[route.leg].name != file.open_on))
        return true;
      return task.key != nullptr && (route.is_for_payouts || key_of(route) != *task.key);
    });
    if (routes.routes.empty()) return;
    Watcher watcher(refunds_, task.key == nullptr);
    Dealer dealer(partitions, spec_, basis_.vocabulary, &watcher);
    const auto deal = [&](const RecordBatch& batch) {
      dealer.deal(batch, static_cast<std::uint32_t>(task.file), source_of(file), routes);
    };
    PieceReader reader(basis_.home, file, task.piece, texts_used_by(routes),
                       std::ranges::contains(routes.routes, true, &Route::is_for_payouts) && routes.request.settlements,
                       basis_.vocabulary);
    task.key != nullptr ? reader.read_rows(task.rows, deal) : reader.read_share(task.share, task.shares, deal);

    const std::vector<std::string> currencies = basis_.vocabulary.currencies.texts_so_far();
    const std::scoped_lock lock(mutex_);
    for (const auto& [of, counter] : watcher.taken) {
      counter.add_to(taken_[of], currencies);
      if (task.key == nullptr)
        counter.add_to(sums_[file.id].totals[{spec_.legs[of.first].name, of.second}], currencies);
    }
    for (auto& [of, rows] : watcher.held) held_[of].append_range(rows);
    for (const Route& route : routes.routes) {
      if (route.takes_every_row() && task.key == nullptr && task.piece + task.share == 0) {
        add_to(taken_[{route.leg, route.side}],
               sums_[file.id].totals[{spec_.legs[route.leg].name, route.side}] = file.totals);
      }
      if (route.is_for_payouts)
        new_payouts_[{file.id, route.leg}].take(std::exchange(dealer.payout_rows()[route.leg], {}));
    }
  }

  void settle_refunds() {
    for (auto& [of, held] : std::exchange(held_, {})) {
      const auto& [leg, key, side] = of;
      std::ranges::sort(held, {}, [](const OwnedRecord& row) { return row.get().place(); });
      ReturnFinder returns(refunds_.at({leg, key}));
      Settler settler(leg, basis_.rules[leg], outcomes_[leg], sink_, 0);
      for (const OwnedRecord& owned : held) {
        const PackedRecord row = owned.get();
        const Decimal amount = row.amount();
        if (const Refund* refund =
                returns.take({row.file(), Kind::refund, basis_.vocabulary.currencies.texts()[row.currency()], amount,
                              standing_of(row.status()), row.time()})) {
          sink_.settling_refund = refund->id;
          settler.alone(side, row, Outcome::refund_settled);
          continue;
        }
        const LegStreams& streams = intake_.leg_streams[leg];
        const Decimal fee = row.has_fee() ? row.fee() : Decimal{};
        intake_.partitions.front().add(streams.stream(side, hash_key(key) & (streams.partitions() - 1)),
                                       {row.key(),
                                        row.file(),
                                        row.line(),
                                        row.kind(),
                                        row.time(),
                                        {amount, row.currency(), row.status()},
                                        &amount,
                                        row.has_fee() ? &fee : nullptr});
      }
    }
  }

  void gather_payouts(std::span<const std::size_t> legs) {
    for (const auto& [of, rows] : std::exchange(new_payouts_, {})) {
      FileSums& sums = sums_[of.first];
      const std::string& leg = spec_.legs[of.second].name;
      sums.payouts[leg] = pack_payouts(rows, basis_.vocabulary);
      const Sides<MoneyTotals> totals = totals_of(rows, basis_.vocabulary);
      for (const std::size_t side : {platform, counterparty}) sums.totals[{leg, side}] = totals[side];
    }
    for (const std::size_t leg : legs) {
      if (spec_.legs[leg].match != Match::payouts) continue;
      for (std::uint32_t file = 0; file < basis_.live.size(); ++file) {
        const std::map<std::string, std::string>& payouts = sums_[basis_.live[file]->id].payouts;
        if (payouts.contains(spec_.legs[leg].name))
          intake_.payout_rows[leg].take(unpack_payouts(payouts.at(spec_.legs[leg].name), file, basis_.vocabulary));
      }
      const Sides<MoneyTotals> totals = totals_of(intake_.payout_rows[leg], basis_.vocabulary);
      for (const std::size_t side : {platform, counterparty}) taken_[{leg, side}] = totals[side];
    }
  }

  void prove() {
    for (const auto& [of, totals] : taken_) {
      for (const auto& [label, currency] : std::views::enumerate(basis_.vocabulary.currencies.texts())) {
        Total in;
        for (const auto& [money, sum] : totals) {
          if (money.currency == currency) in += {static_cast<std::uint64_t>(sum.rows), sum.amount};
        }
        outcomes_[of.first].proven_total(in, of.second, static_cast<Label>(label));
      }
    }
  }

  Basis& basis_;
  const Spec& spec_;
  std::map<std::int64_t, FileSums>& sums_;
  const Budget& budget_;
  Progress& progress_;
  Rematch result_;
  ItemSink sink_;
  std::vector<LegOutcomes> outcomes_;
  RefundsByKey refunds_;
  std::vector<Task> tasks_;
  std::vector<std::vector<std::uint32_t>> affected_rows_;
  Intake intake_;

  std::mutex mutex_;
  std::map<LegSideIndex, MoneyTotals> taken_;
  HeldRows held_;
  /// By file and leg.
  std::map<std::pair<std::int64_t, std::size_t>, PayoutRows> new_payouts_;
};

}  // namespace

Rematch rematch(Basis& basis, const Changes& changes, std::map<std::int64_t, FileSums>& sums, const Budget& budget,
                Progress& progress) {
  if (basis.spec.legs.empty()) return {};
  return Rematcher(basis, sums, budget, progress).run(changes);
}

}  // namespace clearday
