#include "windows/windows.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <ranges>

#include "core/sorter.h"

namespace clearday {
namespace {

constexpr std::size_t entries_per_part = 4096;

/// A key whose rows are in several zones may have several windows with one start.
using ByEnd = std::vector<std::pair<Instant, Aggregate>>;

void add_to(ByEnd& by_end, Instant end, const Aggregate& aggregate) {
  const auto at = std::ranges::lower_bound(by_end, end, {}, &ByEnd::value_type::first);
  if (at != by_end.end() && at->first == end) {
    at->second += aggregate;
  } else {
    by_end.emplace(at, end, aggregate);
  }
}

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
    file.read(
        bad_rows,
        [&](EventBatch& batch) {
          if (!bad_rows.any()) tumbler.add(batch);
          if (tumbler.bytes_held() > memory_bytes / tumblers_.size())
            throw Error(Code::over_limit,
                        "the windows need more memory than they may use; raise --memory, take larger windows, or use "
                        "--live, which keeps only the open ones");
          return !stop.stop_requested();
        },
        TimeTexts::not_needed);
    tumbler.finish();
  });
  bad_rows.refuse_if_any();
  file.check_controls();
}

std::vector<std::vector<std::uint32_t>> WindowResults::rank_keys() {
  struct Key {
    SortRank rank;
    std::uint32_t worker;
    std::uint32_t number;
  };
  const auto text_of = [&](const Key& key) { return tumblers_[key.worker].keys()[key.number]; };
  const auto comes_before = [&](const Key& a, const Key& b) {
    return a.rank != b.rank ? a.rank < b.rank : text_of(a) < text_of(b);
  };
  std::vector<std::vector<Key>> sorted(tumblers_.size());
  run_workers(static_cast<unsigned>(tumblers_.size()), [&](unsigned worker, const std::stop_token&) {
    std::vector<Key>& own = sorted[worker];
    for (const std::string_view key : tumblers_[worker].keys())
      own.emplace_back(SortRank::of_text(key), worker, static_cast<std::uint32_t>(own.size()));
    boost::sort::pdqsort(own.begin(), own.end(), comes_before);
  });
  std::vector<Key> keys;
  std::vector<std::vector<std::uint32_t>> ranks;
  for (const std::vector<Key>& own : sorted) {
    ranks.emplace_back(own.size());
    keys.append_range(own);
    std::ranges::inplace_merge(keys, keys.end() - std::ssize(own), comes_before);
  }
  // The texts are copied in order, since that is how they are written out.
  std::vector<std::size_t> starts;
  for (const Key& key : keys) {
    if (starts.empty() || std::string_view(key_text_).substr(starts.back()) != text_of(key)) {
      starts.push_back(key_text_.size());
      key_text_ += text_of(key);
    }
    ranks[key.worker][key.number] = static_cast<std::uint32_t>(starts.size() - 1);
  }
  starts.push_back(key_text_.size());
  for (const auto [start, end] : starts | std::views::pairwise)
    keys_.push_back(std::string_view(key_text_).substr(start, end - start));
  return ranks;
}

void WindowResults::sort() {
  const std::vector<std::vector<std::uint32_t>> ranks = rank_keys();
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
void WindowResults::for_each_in(std::size_t part, const Visit& visit) const {
  std::vector<std::span<const Entry>> runs;
  for (const std::vector<Entry>& entries : sorted_) {
    const auto from = [&](std::size_t start) {
      return std::ranges::lower_bound(entries, part_starts_[start], std::less());
    };
    runs.emplace_back(part == 0 ? entries.begin() : from(part - 1),
                      part == part_starts_.size() ? entries.end() : from(part));
  }
  ByEnd by_end;
  for (;;) {
    const Entry* least = nullptr;
    for (const std::span<const Entry>& run : runs) {
      if (!run.empty() && (least == nullptr || run.front() < *least)) least = run.data();
    }
    if (least == nullptr) return;
    by_end.clear();
    for (const auto& [run, tumbler] : std::views::zip(runs, tumblers_)) {
      for (; !run.empty() && !(*least < run.front()); run = run.subspan(1)) {
        const WindowCell& ahead = tumbler.cells()[run[std::min<std::size_t>(run.size() - 1, 12)].cell];
        __builtin_prefetch(&ahead.window);
        __builtin_prefetch(&ahead.scale);
        const WindowCell& cell = tumbler.cells()[run.front().cell];
        add_to(by_end, cell.window.end, tumbler.aggregate_of(cell));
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
