#include "daily/rematch.h"

#include <ranges>

#include "daily/cluster_book.h"
#include "daily/payout_sums.h"
#include "reconcile/matcher.h"

namespace clearday {
namespace {

constexpr std::uint64_t rows_per_task = 524'288;
constexpr std::uint64_t rows_per_cluster_task = 4 * rows_per_task;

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
        outcomes_(spec_.legs.size()),
        dealer_(basis),
        rows_per_task_(budget.cluster != nullptr ? rows_per_cluster_task : rows_per_task) {}

  Rematch run(const Changes& changes) && {
    intake_.facts.resize(spec_.sources.size());
    for (const std::size_t file : changes.added) plan_whole(file);
    plan_affected(changes);
    budget_.cluster != nullptr ? match_on_cluster() : match_here();
    prove();
    return std::move(result_);
  }

 private:
  void match_here() {
    lay_out(intake_, spec_, basis_.routes, budget_);
    for (const std::vector<std::size_t>& legs : waves()) {
      progress_.begin("Reading", tasks_.size());
      read(legs);
      dealer_.settle_refunds(std::exchange(held_, {}), intake_, sink_, outcomes_);
      match(legs);
    }
  }

  void match_on_cluster() {
    progress_.begin("Matching on the cluster", 0);
    rematch_on_cluster(*budget_.cluster, basis_, tasks_, intake_.facts, std::bind_front(&Rematcher::take, this),
                       result_.items.front(), outcomes_);
    // Only the payouts are left.
    lay_out_unparted(intake_, spec_, basis_.routes, budget_);
    match(every_leg(spec_));
  }

  void match(std::span<const std::size_t> legs) {
    for (Partitions& worker : intake_.partitions) worker.seal();
    gather_payouts(legs);
    std::uint64_t partitions = 0;
    for (const std::size_t leg : legs) partitions += intake_.leg_streams[leg].partitions();
    progress_.begin("Matching", partitions);
    match_legs({spec_, intake_, basis_.vocabulary, budget_, basis_.rules, sink_}, legs, outcomes_,
               [&] { ++progress_.done; });
    for (const std::size_t leg : legs) release_leg(intake_, leg);
  }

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

  void add_task(PieceTask task, std::uint64_t rows) {
    const StoredFile& file = *basis_.live[task.file];
    tasks_.push_back(std::move(task));
    result_.days.insert(file.day);
    result_.rows_read += rows;
    intake_.facts[source_of(file)].expected_bytes += text_bytes_of(rows);
  }

  void plan_whole(std::size_t position) {
    const StoredFile& file = *basis_.live[position];
    sums_[file.id] = {file.day};
    for (std::size_t piece = 0; piece < file.pieces.size(); ++piece) {
      const std::uint64_t rows = file.pieces[piece].rows;
      const std::size_t shares = (rows / rows_per_task_) + 1;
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
      for (const KeyFields* key : keys) visit(piece, *key, basis_.store.path(file.index_name(piece, *key)));
    }
  }

  void plan_affected(const Changes& changes) {
    KeySearch search{.wanted = changes.keys};
    const auto want = [&](std::size_t, const KeyFields&, const Path& index) { search.wanted_from.push_back(index); };
    for (const StoredFile* file : changes.removed) for_each_index(*file, want);
    std::vector<PieceTask> candidates;
    for (std::size_t file = 0; file < basis_.live.size(); ++file) {
      if (std::ranges::binary_search(changes.added, file)) {
        for_each_index(*basis_.live[file], want);
        continue;
      }
      for_each_index(*basis_.live[file], [&](std::size_t piece, const KeyFields& key, const Path& index) {
        search.searched.push_back(index);
        candidates.push_back({.file = file, .piece = piece, .key = key});
      });
    }
    progress_.begin("Looking for earlier rows", 0);
    KeysFound found = search_indexes(search, budget_.workers);
    result_.keys = std::move(found.fingerprints);
    for (auto [task, rows] : std::views::zip(candidates, found.rows)) {
      for (const std::span<const std::uint32_t> some : rows | std::views::chunk(rows_per_task_)) {
        add_task({.file = task.file, .piece = task.piece, .key = task.key, .rows = {some.begin(), some.end()}},
                 some.size());
      }
    }
  }

  void read(std::span<const std::size_t> legs) {
    std::atomic<std::size_t> next = 0;
    run_workers(budget_.workers, [&](unsigned worker, const std::stop_token& stop) {
      for (std::size_t task = next++; task < tasks_.size() && !stop.stop_requested(); task = next++) {
        take(dealer_.deal(tasks_[task], legs, intake_.partitions[worker]));
        ++progress_.done;
      }
    });
  }

  void take(PieceReport report) {
    const std::scoped_lock lock(mutex_);
    const std::int64_t file = basis_.live[report.file]->id;
    for (const auto& [of, totals] : report.taken) {
      add_to(taken_[of], totals);
      if (report.is_of_a_new_file) add_to(sums_[file].totals[{spec_.legs[of.first].name, of.second}], totals);
    }
    for (auto& [leg, rows] : report.payouts) new_payouts_[{file, leg}].take(std::move(rows));
    held_.append_range(report.held | std::views::as_rvalue);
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
  PieceDealer dealer_;
  std::uint64_t rows_per_task_;
  std::vector<PieceTask> tasks_;
  Intake intake_;

  std::mutex mutex_;
  std::map<LegSideIndex, MoneyTotals> taken_;
  std::vector<HeldRecord> held_;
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
