#include "daily/outcomes.h"

#include <ranges>

#include "daily/item_file.h"

namespace clearday {
namespace {

/// Over all the days, after which each writes out what it holds.
constexpr std::size_t most_held_bytes = std::size_t{64} << 20;

/// Marks lone rows whose key the other side has only for another type.
void mark_type_differences(std::span<Item> items) {
  Sides<unsigned> types{};
  for (const Item& item : items) {
    if (item.is_lone()) types[item.rows.front().side] |= 1U << std::to_underlying(item.type);
  }
  for (Item& item : items)
    item.type_differs =
        item.is_lone() && (types[1 - item.rows.front().side] & ~(1U << std::to_underlying(item.type))) != 0;
}

bool concerns_the_database(const Item& item) { return item.is_a_break() || item.refund != 0; }

class OutcomeWorker {
 public:
  OutcomeWorker(const OutcomeJob& job, const Budget& budget, Progress& progress)
      : job_(job),
        basis_(job.basis),
        budget_(budget),
        progress_(progress),
        after_{basis_.run, job.before.days},
        others_(by_bytes, budget.sorter_bytes, budget.spill_folder) {}

  Outcomes run() && {
    const Changes changes =
        job_.changes.value_or(Changes{std::views::iota(0UZ, basis_.live.size()) | std::ranges::to<std::vector>()});
    if (job_.changes) after_.sums = job_.before.sums;
    for (const StoredFile* file : changes.removed) {
      after_.sums.erase(file->id);
      removed_.insert(file->id);
      days_[file->day];
    }
    fresh_ = rematch(basis_, changes, after_.sums, budget_, progress_);
    after_.run.rows_read = fresh_.rows_read;

    progress_.begin("Recording", 0);
    choose_days();
    for (const Date day : days_ | std::views::keys) {
      const auto old = job_.before.days.find(day);
      if (old == job_.before.days.end() || old->second.file.empty()) continue;
      for_each_packed_item(basis_.store.path(old->second.file), [&](std::int64_t identity, std::string_view packed) {
        others_.add(item_rank(identity, ItemAge::old), {packed});
      });
    }
    for (const Item& item : job_.stand_ins) others_.add(item_rank(item.identity(), ItemAge::old), {packed(item)});
    others_.finish();
    merge();
    for (auto& [day, work] : days_) finish(day, work);
    after_.prove();
    return {std::move(after_), days_ | std::views::keys | std::ranges::to<std::set>()};
  }

 private:
  struct DayWork {
    DayState state;
    Staging::Output* output = nullptr;
    std::unique_ptr<ItemFileWriter> writer;
  };

  /// Those whose items may differ: they have rows that were read, or other holds or payouts.
  void choose_days() {
    for (const Date day : fresh_.days) days_[day];
    std::map<Date, std::uint64_t> payouts;
    for (Item& item : fresh_.payout_items) {
      item.hold = basis_.hold_of(item);
      payouts[item.day()] += stable_hash(packed(item));
    }
    for (const auto& [day, hash] : payouts) {
      if (after_.days[day].payouts != hash) days_[day];
    }
    for (const auto& [day, state] : job_.before.days) {
      if (!job_.changes || state.payouts != payouts[day] ||
          (!state.file.empty() && state.waits != basis_.waits_of(day)))
        days_[day];
    }
    for (auto& [day, work] : days_) work.state = {.waits = basis_.waits_of(day), .payouts = payouts[day]};
    for (const Item& item : fresh_.payout_items) {
      if (days_.contains(item.day())) others_.add(item_rank(item.identity(), ItemAge::fresh), {packed(item)});
    }
  }

  const std::string& packed(const Item& item) {
    packed_.clear();
    pack_item(packed_, item);
    return packed_;
  }

  bool is_of_payouts(const Item& item) const { return basis_.run.leg(item.leg).match == Match::payouts; }

  bool still_holds(const Item& old) const {
    if (!job_.changes || is_of_payouts(old)) return false;
    if (std::ranges::any_of(old.rows, [&](const ItemRow& row) { return removed_.contains(row.file); })) return false;
    return old.key.empty() || !std::ranges::binary_search(fresh_.keys, fingerprint_of(old.key));
  }

  void merge() {
    std::vector<const Sorter*> sorters = {&others_};
    for (const Sorter& sorter : fresh_.items) sorters.push_back(&sorter);
    std::vector<Item> items;
    for (SortedItems sorted(sorters); !sorted.empty();) {
      const std::uint64_t rank = sorted.front().rank.high;
      std::size_t count = 0;
      std::uint64_t known = 0;
      bool has_old = false;
      for (; !sorted.empty() && sorted.front().rank.high == rank; sorted.pop()) {
        Item& item = count < items.size() ? items[count] : items.emplace_back();
        std::string_view bytes = sorted.front().bytes;
        unpack_item(bytes, item);
        const bool is_old = sorted.front().rank.low == std::to_underlying(ItemAge::old);
        if (is_old && concerns_the_database(item)) known += stable_hash(sorted.front().bytes);
        if (is_old && !still_holds(item)) continue;
        has_old = has_old || is_old;
        ++count;
      }
      settle(identity_of_rank(rank), std::span(items).first(count), known, has_old);
    }
  }

  /// `known` is a hash of what the database has of this identity.
  void settle(std::int64_t identity, std::span<Item> items, std::uint64_t known, bool has_old) {
    if (!items.empty() && !is_of_payouts(items.front())) {
      for (Item& item : items) item.hold = basis_.hold_of(item);
      // Only a key that was matched again has all its items here, whatever their days.
      if (!has_old) mark_type_differences(items);
    }
    std::uint64_t now = 0;
    for_database_.clear();
    for (const Item& item : items) {
      const std::string& bytes = packed(item);
      write(identity, item, bytes);
      if (!concerns_the_database(item)) continue;
      now += stable_hash(bytes);
      for_database_ += bytes;
    }
    if (now != known && job_.changed) job_.changed(identity, for_database_);
  }

  void write(std::int64_t identity, const Item& item, std::string_view bytes) {
    DayWork& work = days_.at(item.day());
    work.state.add(item, bytes);
    if (job_.staging == nullptr) return;
    if (!work.writer) {
      work.state.file = fmt::format("items/{}/{}.parquet", to_string(item.day()), job_.staging->token());
      work.output = &job_.staging->create(work.state.file);
      work.writer =
          std::make_unique<ItemFileWriter>([output = work.output](std::string_view piece) { output->write(piece); });
    }
    work.writer->add(identity, bytes);
    held_bytes_ += bytes.size();
    if (held_bytes_ < most_held_bytes) return;
    held_bytes_ = 0;
    for (const DayWork& other : days_ | std::views::values) {
      if (other.writer) other.writer->flush();
    }
  }

  void finish(Date day, DayWork& work) {
    DayState& state = after_.days[day];
    if (work.writer) {
      work.writer->finish();
      if (work.state.content == state.content) {
        work.output->discard();
        work.state.file = state.file;
      }
      work.output->close();
    }
    state = std::move(work.state);
  }

  const OutcomeJob& job_;
  Basis& basis_;
  const Budget& budget_;
  Progress& progress_;
  RunState after_;
  Rematch fresh_;
  std::set<std::int64_t> removed_;
  std::map<Date, DayWork> days_;
  /// The days' old items, and the new ones of payouts.
  Sorter others_;
  std::string packed_;
  std::string for_database_;
  std::size_t held_bytes_ = 0;
};

}  // namespace

Outcomes work_out(const OutcomeJob& job, const Budget& budget, Progress& progress) {
  return OutcomeWorker(job, budget, progress).run();
}

}  // namespace clearday
