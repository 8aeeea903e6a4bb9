#include "reconcile/breaks.h"

#include <atomic>
#include <bit>
#include <condition_variable>
#include <mutex>
#include <ranges>

#include "formats/csv_writer.h"

namespace clearday {
namespace {

constexpr std::string_view csv_header =
    "leg,kind,key,type,differences,breaks_on_another_leg,platform_file,platform_line,counterparty_file,"
    "counterparty_line,platform_currency,counterparty_currency,platform_amount,counterparty_amount,platform_status,"
    "counterparty_status,platform_time,counterparty_time,platform_fee,counterparty_fee,platform_rows,counterparty_"
    "rows\n";

// A sorted item is a Head and then the records. Its rank is the leg, the outcome and the start of the key.
struct [[gnu::packed]] Head {
  std::uint8_t differences;
  std::uint32_t platform_rows;
  std::uint32_t counterparty_rows;
};

constexpr std::size_t ranked_key_bytes = 13;

SortRank rank_of(const Verdict& found) {
  std::array<char, 16> bytes{static_cast<char>(found.leg >> 8), static_cast<char>(found.leg),
                             static_cast<char>(found.outcome)};
  found.any_record().key().copy(bytes.data() + 3, ranked_key_bytes);
  return {std::byteswap(load_word(bytes.data())), std::byteswap(load_word(bytes.data() + 8))};
}

Verdict unpack(const SortItem& item) {
  Head head{};
  std::memcpy(&head, item.bytes.begin(), sizeof head);
  Verdict found{item.rank.high >> 48,
                static_cast<Outcome>(item.rank.high >> 40),
                head.differences,
                {},
                {head.platform_rows, head.counterparty_rows}};
  std::size_t side = head.platform_rows != 0 ? platform : counterparty;
  for_each_record(item.bytes.substr(sizeof head), [&](PackedRecord record) { found.records[side++] = record; });
  return found;
}

bool key_then_place(const SortItem& a, const SortItem& b) {
  const PackedRecord first(a.bytes.begin() + sizeof(Head));
  const PackedRecord second(b.bytes.begin() + sizeof(Head));
  return std::tuple(first.key(), first.place(), a.bytes) < std::tuple(second.key(), second.place(), b.bytes);
}

/// Texts that many rows repeat, quoted once.
template <class Range>
std::vector<std::string> csv_cells(const Range& texts) {
  std::vector<std::string> cells;
  for (const auto& text : texts) append_csv_text(cells.emplace_back(), text);
  return cells;
}

class RowWriter {
 public:
  RowWriter(const Spec& spec, const Intake& intake, const Vocabulary& vocabulary)
      : legs_(csv_cells(spec.legs | std::views::transform(&Leg::name))),
        files_(
            csv_cells(intake.files | std::views::transform([](const FileRead& file) { return file.path.string(); }))),
        currencies_(csv_cells(vocabulary.currencies.texts())),
        statuses_(csv_cells(vocabulary.statuses.texts())) {}

  void append(std::string& out, const Verdict& found, bool shared) const {
    (out += legs_[found.leg]) += ',';
    (out += outcome_names[index_of(found.outcome)]) += ',';
    append_csv_text(out, found.any_record().key());
    ((out += ',') += kind_names[static_cast<std::size_t>(found.any_record().kind())]) += ',';
    append_differences(out, found.differences, out.size());
    out += shared ? ",yes" : ",no";
    for (const PackedRecord record : found.records) {
      out += ',';
      if (record) out += files_[record.file()];
      out += ',';
      if (record) append_to(out, Decimal{record.line()});
    }
    const auto both_sides = [&](auto append_cell) {
      for (const PackedRecord record : found.records) {
        out += ',';
        if (record) append_cell(record);
      }
    };
    both_sides([&](PackedRecord record) { out += currencies_[record.currency()]; });
    both_sides([&](PackedRecord record) { append_to(out, record.amount()); });
    both_sides([&](PackedRecord record) { out += statuses_[record.status()]; });
    both_sides([&](PackedRecord record) {
      if (record.time() != no_time) append_to(out, record.time());
    });
    both_sides([&](PackedRecord record) {
      if (record.has_fee()) append_to(out, record.fee());
    });
    for (const std::uint64_t rows : found.rows) append_to(out += ',', Decimal{rows});
    out += '\n';
  }

 private:
  std::vector<std::string> legs_;
  std::vector<std::string> files_;
  std::vector<std::string> currencies_;
  std::vector<std::string> statuses_;
};

/// Some items in order, with a copy of their bytes.
struct Stretch {
  static constexpr std::size_t usual_bytes = std::size_t{128} << 10;

  std::string bytes;
  std::vector<SortItem> items;

  void take_from(SortedItems& sorted) {
    bytes.clear();
    items.clear();
    // The items point into the bytes, which must not move.
    bytes.reserve(std::max(usual_bytes, sorted.front().bytes.size()));
    for (; !sorted.empty() && bytes.size() + sorted.front().bytes.size() <= bytes.capacity(); sorted.pop()) {
      items.push_back({sorted.front().rank, {bytes.data() + bytes.size(), sorted.front().bytes.size()}});
      bytes += sorted.front().bytes;
    }
  }
};

void list(SharedBreaks& shared, const Verdict& found) {
  const PackedRecord record = found.records[platform];
  const std::pair place(record.file(), record.line());
  if (shared.listed.size() == SharedBreaks::most_listed && place > shared.listed.rbegin()->first) return;
  shared.listed[place].push_back({found.leg, found.outcome, excerpt(record.key(), 200)});
  if (shared.listed.size() > SharedBreaks::most_listed) shared.listed.erase(std::prev(shared.listed.end()));
}

std::uint64_t bit_of_line(std::uint32_t line) { return std::uint64_t{1} << (line % 64); }

}  // namespace

void append_differences(std::string& out, Differences differences, std::size_t cell_start) {
  for (Differences rest = differences; rest != 0; rest &= rest - 1)
    out.append(out.size() > cell_start ? " " : "") += field_names[static_cast<std::size_t>(std::countr_zero(rest))];
}

Breaks::Breaks(const Budget& budget) {
  for (unsigned worker = 0; worker < budget.workers; ++worker) {
    sorters_.emplace_back(key_then_place, budget.sorter_bytes, budget.spill_folder);
  }
}

void Breaks::expect_from(const Intake& intake) {
  broken_lines_.resize(intake.files.size());
  for (const auto [file, lines] : std::views::zip(intake.files, broken_lines_)) {
    if (!file.is_shared_platform) continue;
    lines.once.resize((file.last_line / 64) + 1);
    lines.again.resize(lines.once.size());
  }
}

void Breaks::add(unsigned worker, const Verdict& found) {
  if (!is_break(found.outcome)) return;
  const auto [ours, theirs] = found.records;
  const Head head{static_cast<std::uint8_t>(found.differences), static_cast<std::uint32_t>(found.rows[platform]),
                  static_cast<std::uint32_t>(found.rows[counterparty])};
  sorters_[worker].add(
      rank_of(found),
      {{reinterpret_cast<const char*>(&head), sizeof head}, ours ? ours.bytes() : "", theirs ? theirs.bytes() : ""});

  if (!ours || broken_lines_[ours.file()].once.empty()) return;
  BrokenLines& lines = broken_lines_[ours.file()];
  const std::uint64_t bit = bit_of_line(ours.line());
  if ((std::atomic_ref(lines.once[ours.line() / 64]).fetch_or(bit) & bit) != 0) {
    std::atomic_ref(lines.again[ours.line() / 64]).fetch_or(bit);
  }
}

bool Breaks::is_shared(PackedRecord record) const {
  if (!record) return false;
  const std::vector<std::uint64_t>& again = broken_lines_[record.file()].again;
  return !again.empty() && (again[record.line() / 64] & bit_of_line(record.line())) != 0;
}

SharedBreaks Breaks::count_shared() const {
  SharedBreaks shared;
  for (const BrokenLines& lines : broken_lines_) {
    for (const std::uint64_t word : lines.again) shared.count += static_cast<std::uint64_t>(std::popcount(word));
  }
  return shared;
}

std::vector<const Sorter*> Breaks::all_sorters() const {
  return sorters_ | std::views::transform([](const Sorter& sorter) { return &sorter; }) |
         std::ranges::to<std::vector>();
}

SharedBreaks Breaks::for_each(const BreakVisit& visit, const Intake& intake, const Vocabulary& vocabulary) const {
  SharedBreaks shared = count_shared();
  const std::vector<const Sorter*> sorters = all_sorters();
  for (SortedItems items(sorters); !items.empty(); items.pop()) {
    const Verdict found = unpack(items.front());
    const bool on_another_leg = is_shared(found.records[platform]);
    if (on_another_leg) list(shared, found);
    visit({found, on_another_leg, intake.files, vocabulary});
  }
  return shared;
}

SharedBreaks Breaks::write_csv(File& out, const Spec& spec, const Intake& intake, const Vocabulary& vocabulary,
                               Progress& progress) const {
  SharedBreaks shared = count_shared();
  const RowWriter writer(spec, intake, vocabulary);
  const std::vector<const Sorter*> sorters = all_sorters();
  SortedItems items(sorters);
  out.append(csv_header);
  // Threads take turns to merge a stretch, format it side by side, and write it in the order in which they merged.
  std::mutex merging;
  std::uint64_t stretches_merged = 0;
  std::mutex writing;
  std::condition_variable_any turn;
  std::uint64_t stretches_written = 0;
  run_workers(static_cast<unsigned>(sorters.size()), [&](unsigned /*worker*/, const std::stop_token& stop) {
    Stretch stretch;
    std::string text;
    while (!stop.stop_requested()) {
      std::unique_lock lock(merging);
      if (items.empty()) return;
      const std::uint64_t number = stretches_merged++;
      stretch.take_from(items);
      lock.unlock();

      text.clear();
      std::vector<Verdict> shared_here;
      for (const SortItem& item : stretch.items) {
        const Verdict found = unpack(item);
        const bool on_another_leg = is_shared(found.records[platform]);
        if (on_another_leg) shared_here.push_back(found);
        writer.append(text, found, on_another_leg);
      }

      lock = std::unique_lock(writing);
      if (!turn.wait(lock, stop, [&] { return stretches_written == number; })) return;
      out.append(text);
      for (const Verdict& found : shared_here) list(shared, found);
      progress.done += stretch.items.size();
      ++stretches_written;
      turn.notify_all();
    }
  });
  return shared;
}

}  // namespace clearday
