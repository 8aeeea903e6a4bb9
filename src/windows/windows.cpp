#include "windows/windows.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <ranges>

#include "core/sorter.h"

namespace clearday {
namespace {

constexpr std::size_t entries_per_part = 4096;

}  // namespace

WindowResults::WindowResults(EventFile& file, unsigned threads, std::uint64_t memory_bytes)
    : tumblers_(threads), sorted_(threads) {
  read(file, memory_bytes);
  sort();
}

void WindowResults::read(EventFile& file, std::uint64_t memory_bytes) {
  BadRows bad_rows;
  run_workers(static_cast<unsigned>(tumblers_.size()), [&](unsigned worker, const std::stop_token& stop) {
    Tumbler& tumbler = tumblers_[worker];
    file.read(bad_rows, [&](EventBatch& batch) {
      if (!bad_rows.any()) tumbler.add(batch);
      if (tumbler.bytes_held() > memory_bytes / tumblers_.size())
        throw Error(Code::over_limit,
                    "the windows need more memory than they may use; raise --memory, take larger windows, or use "
                    "--live, which keeps only the open ones");
      return !stop.stop_requested();
    });
    tumbler.finish();
  });
  bad_rows.refuse_if_any();
  file.check_controls();
}

void WindowResults::sort() {
  struct Key {
    SortRank rank;
    std::uint32_t worker;
    std::uint32_t number;
  };
  const auto text_of = [&](const Key& key) { return tumblers_[key.worker].keys()[key.number]; };
  std::vector<Key> keys;
  std::vector<std::vector<std::uint32_t>> ranks;
  for (std::uint32_t worker = 0; worker < tumblers_.size(); ++worker) {
    const std::vector<std::string_view>& own = tumblers_[worker].keys();
    ranks.emplace_back(own.size());
    for (std::uint32_t number = 0; number < own.size(); ++number)
      keys.emplace_back(SortRank::of_text(own[number]), worker, number);
  }
  boost::sort::pdqsort(keys.begin(), keys.end(), [&](const Key& a, const Key& b) {
    return a.rank != b.rank ? a.rank < b.rank : text_of(a) < text_of(b);
  });
  for (const Key& key : keys) {
    if (keys_.empty() || keys_.back() != text_of(key)) keys_.push_back(text_of(key));
    ranks[key.worker][key.number] = static_cast<std::uint32_t>(keys_.size() - 1);
  }

  run_workers(static_cast<unsigned>(tumblers_.size()), [&](unsigned worker, const std::stop_token&) {
    std::vector<Entry>& entries = sorted_[worker];
    entries.reserve(tumblers_[worker].cells().size());
    for (const WindowCell& cell : tumblers_[worker].cells())
      entries.emplace_back(cell.window.start, ranks[worker][cell.key], static_cast<std::uint32_t>(entries.size()));
    const auto order_of = [](const Entry& entry) { return (Int128{entry.start.ns} << 32) | entry.rank; };
    boost::sort::pdqsort_branchless(entries.begin(), entries.end(),
                                    [&](const Entry& a, const Entry& b) { return order_of(a) < order_of(b); });
  });
  for (const std::vector<Entry>& entries : sorted_)
    part_starts_.append_range(entries | std::views::stride(entries_per_part) | std::views::drop(1));
  std::ranges::sort(part_starts_, std::less());
}

template <class Visit>
void WindowResults::for_each_in(std::size_t part, Visit visit) const {
  std::vector<std::span<const Entry>> runs;
  for (const std::vector<Entry>& entries : sorted_) {
    const auto from = [&](std::size_t start) {
      return std::lower_bound(entries.begin(), entries.end(), part_starts_[start]);
    };
    runs.emplace_back(part == 0 ? entries.begin() : from(part - 1),
                      part == part_starts_.size() ? entries.end() : from(part));
  }
  // A key whose rows are in several zones may have several windows with one start.
  std::vector<std::pair<Instant, Aggregate>> by_end;
  for (;;) {
    const Entry* least = nullptr;
    for (const std::span<const Entry>& run : runs) {
      if (!run.empty() && (least == nullptr || run.front() < *least)) least = run.data();
    }
    if (least == nullptr) return;
    by_end.clear();
    for (const auto& [run, tumbler] : std::views::zip(runs, tumblers_)) {
      for (; !run.empty() && !(*least < run.front()); run = run.subspan(1)) {
        if (run.size() > 8) __builtin_prefetch(&tumbler.cells()[run[8].cell]);
        const WindowCell& cell = tumbler.cells()[run.front().cell];
        const auto at = std::ranges::lower_bound(by_end, cell.window.end, {}, &std::pair<Instant, Aggregate>::first);
        at != by_end.end() && at->first == cell.window.end
            ? void(at->second += tumbler.aggregate_of(cell))
            : void(by_end.emplace(at, cell.window.end, tumbler.aggregate_of(cell)));
      }
    }
    for (const auto& [end, aggregate] : by_end) visit(Interval{least->start, end}, keys_[least->rank], aggregate);
  }
}

void WindowResults::for_each(const Visitor& visit) const {
  for (std::size_t part = 0; part <= part_starts_.size(); ++part) for_each_in(part, visit);
}

void WindowResults::write(WindowFormat format, bool has_sums, const Sink& sink) const {
  const bool is_json = format == WindowFormat::json;
  sink(is_json ? "[" : WindowWriter::csv_header(false));
  bool is_first = true;
  write_in_order(
      static_cast<unsigned>(tumblers_.size()), part_starts_.size() + 1,
      [&](std::size_t part, std::string& text) {
        WindowWriter writer(format, has_sums);
        for_each_in(part, [&](Interval window, std::string_view key, const Aggregate& aggregate) {
          writer.append(is_json ? text += ",\n" : text, window, key, aggregate);
        });
      },
      [&](std::string_view text) {
        if (!text.empty()) sink(text.substr(is_json && std::exchange(is_first, false) ? 1 : 0));
      });
  if (is_json) sink("\n]\n");
}

}  // namespace clearday
