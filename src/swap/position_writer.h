// Snapshots and events both come down to opens, and closes that are held against each position's history.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "swap/market_import.h"
#include "swap/position_history.h"

namespace clearday {

/// What one row says of a position's closes.
struct CloseClaim {
  std::uint32_t line = 0;
  std::string position;
  std::optional<CloseEvent> close;
  /// A snapshot's lots, where they are not those that it was opened with, and since when it has had them.
  std::optional<Decimal> lots;
  std::optional<Instant> since;
  /// Whether its row has already added an open.
  bool has_opened = false;
};

class PositionWriter {
 public:
  PositionWriter(Book& book, MarketImport& import, Column id, Column opened);

  /// Small enough to be packed, and for two to be multiplied.
  Decimal size(Row row, std::optional<Column> column, std::string_view name);

  void read_open(Row row);
  /// Whether a night that the book charges lies between the row's open and that time.
  bool spans_a_cutoff(Row row, Instant changed);
  /// Stores the opens that were read. `take` gets each row with what became of it.
  void write_opens(const std::function<void(Row, const Appended&)>& take);
  void account_for(Row row, const Appended& outcome);

  void apply(std::span<CloseClaim> claims);

  /// `listed` has a flag for each position number that the file showed.
  ImportCounts commit(const std::vector<bool>& listed, std::optional<Instant> full_as_of);

 private:
  SwapCutoff cutoff_of(std::string_view symbol) const;
  void touch(std::int64_t position, Instant time);
  std::map<std::string, std::pair<std::int64_t, PositionHistory>> histories_of(std::span<const CloseClaim> claims);
  Parsed<bool> apply(const CloseClaim& claim, std::int64_t number, PositionHistory& history);
  void note_vanished(const std::vector<bool>& listed, std::optional<Instant> full_as_of);

  MarketImport& import_;
  Cells& cells_;
  Database& database_;
  Accounts accounts_;
  std::optional<Date> start_;
  std::map<std::string, Instrument, std::less<>> instruments_ =
      instruments_on(database_, start_.value_or(after_all_days), last_link(database_));
  Column id_;

  Column opened_;
  std::optional<Column> account_ = import_.optional_column("account");
  std::optional<Column> symbol_ = import_.optional_column("symbol");
  std::optional<Column> side_ = import_.optional_column("side");
  std::optional<Column> price_ = import_.optional_column("open_price");
  std::optional<Column> lots_ = import_.optional_column("lots");
  std::optional<Column> accrued_ = import_.optional_column("accrued");
  /// Once a night is settled, the swap that a row brings is no longer news.
  Journal positions_{import_.change(), "positions", last_seq(database_, "swap_settlements") > 0 ? 1U : 0U};
  Journal closes_{import_.change(), "position_closes"};
  Rows opens_;
  std::vector<std::pair<Row, Instant>> open_rows_;
  std::set<std::int64_t> touched_;
  std::set<std::int64_t> ended_;
  std::optional<Instant> earliest_;
};

}  // namespace clearday
