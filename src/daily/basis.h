// All that outcomes depend on: the live files, the spec, people's decisions and the time.
#pragma once

#include <set>

#include "daily/refunds.h"
#include "daily/state.h"
#include "files/deliveries.h"

namespace clearday {

class Basis {
 public:
  /// As the book was at that link. Inside a transaction.
  Basis(Book& book, std::int64_t link, Instant as_of);
  Basis(const Basis&) = delete;
  Basis& operator=(const Basis&) = delete;

  std::string book_id;
  FileStore store;
  /// Without the legs of a source that is optional and has no file yet.
  Spec spec;
  FileList files;
  Deliveries deliveries;
  /// Of the sources that are on a leg. A record's `file` is a position in this.
  StoredFiles live;

  Vocabulary vocabulary;
  std::vector<SourceFacts> facts;
  std::vector<SourceRoutes> routes;
  std::vector<LegRules> rules;
  /// It has no number yet.
  DailyRun run;

  std::vector<Refund> refunds;
  /// The contents of the pairs that people have taken apart.
  std::set<std::int64_t> unpaired;

  Hold hold_of(const Item& item);
  /// Changes whenever a hold of one of the day's items might.
  std::uint64_t waits_of(Date day);

 private:
  /// What becomes of a lone row of one side of a leg, on one day.
  struct Waiting {
    bool is_in_window = false;
    /// For a row with one of these times, the partner's file is missing.
    std::vector<Interval> missing;
    bool own_day_is_missing = false;
  };

  void choose_files();
  void describe_run();
  const Waiting& waiting(std::size_t leg, std::size_t side, Date day);

  std::vector<std::int32_t> months_;
  std::map<std::tuple<std::size_t, std::size_t, Date>, Waiting> waiting_;
};

}  // namespace clearday
