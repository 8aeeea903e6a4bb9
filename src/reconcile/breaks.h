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

 private:
  /// A bit for each line of a platform file.
  struct BrokenLines {
    std::vector<std::uint64_t> once;
    std::vector<std::uint64_t> again;
  };

  bool is_shared(PackedRecord record) const;

  std::deque<Sorter> sorters_;
  std::vector<BrokenLines> broken_lines_;
};

}  // namespace clearday
