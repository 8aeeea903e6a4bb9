// The breaks of a run, from the threads that find them to breaks.csv.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "core/progress.h"
#include "core/sorter.h"
#include "reconcile/intake.h"
#include "reconcile/settler.h"

namespace clearday {

/// Platform rows that break on more than one leg, which points at the platform itself.
struct SharedBreaks {
  static constexpr std::size_t most_listed = 100;

  struct OnLeg {
    std::size_t leg;
    Outcome outcome;
    std::string key;
  };

  std::uint64_t count = 0;
  /// The first rows, by file number and line.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<OnLeg>> listed;
};

/// Their names, each after a space unless it starts the cell that begins at `cell_start`.
void append_differences(std::string& out, Differences differences, std::size_t cell_start = 0);

struct ListedBreak {
  const Verdict& verdict;
  bool is_on_another_leg;
  std::span<const FileRead> files;
  const Vocabulary& vocabulary;
};
using BreakVisit = std::function<void(const ListedBreak&)>;

class Breaks final : public VerdictSink {
 public:
  explicit Breaks(const Budget& budget);

  /// Before the breaks of files that have just been read are added.
  void expect_from(const Intake& intake);

  void add(unsigned worker, const Verdict& found) override;
  void finish(unsigned worker) override { sorters_[worker].finish(); }

  /// Writes them in the order of leg, kind and key.
  SharedBreaks write_csv(File& out, const Spec& spec, const Intake& intake, const Vocabulary& vocabulary,
                         Progress& progress) const;
  SharedBreaks for_each(const BreakVisit& visit, const Intake& intake, const Vocabulary& vocabulary) const;

 private:
  /// A bit for each line of a platform file.
  struct BrokenLines {
    std::vector<std::uint64_t> once;
    std::vector<std::uint64_t> again;
  };

  bool is_shared(PackedRecord record) const;
  SharedBreaks count_shared() const;
  std::vector<const Sorter*> all_sorters() const;

  std::deque<Sorter> sorters_;
  std::vector<BrokenLines> broken_lines_;
};

}  // namespace clearday
