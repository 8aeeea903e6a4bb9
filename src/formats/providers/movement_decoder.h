// The base of the providers' decoders, each of which says what one row means.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "formats/decoder.h"

namespace clearday {

struct Movement {
  /// The merchant's own number for this movement, and for the order that it belongs to.
  std::string_view txn_id = empty_cell;
  std::string_view order_id = empty_cell;
  /// The payout that it is part of. A payout's own row may also say what the bank will call it.
  std::string_view batch = empty_cell;
  std::string_view payout_reference = empty_cell;
  Kind kind = Kind::payment;
  Label currency = Vocabulary::none;
  Label status = Vocabulary::success;
  Instant time = no_time;
  Decimal amount;
  /// Positive when charged, in the amount's currency.
  std::optional<Decimal> fee;
  /// Where it is not the amount less the fee, at the row's time.
  std::optional<Settlement> settlement;
};

class MovementDecoder : public Decoder {
 public:
  void decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const final;

 protected:
  /// A text field is one of a Movement's, or any of the file's columns.
  MovementDecoder(std::unique_ptr<Table> rows, const DecodeRequest& request);

  /// The first of these columns that the file has.
  Column need(std::initializer_list<std::string_view> names) const;
  std::optional<Column> find(std::initializer_list<std::string_view> names) const;

  static std::string_view id(Cells& cells, Row row, std::optional<Column> column) {
    return column ? cells.id(row, *column) : empty_cell;
  }

  /// Zero for an empty cell or a missing column.
  static Decimal decimal_or_zero(Cells& cells, Row row, std::optional<Column> column) {
    Decimal value;
    const std::string_view cell = column ? cells.raw(row, *column) : empty_cell;
    if (column && !cell.empty()) cells.read(row, *column, cell, value);
    return value;
  }

  /// For a provider whose files are all in one zone, which they do not name.
  void use_zone(std::string_view name) {
    times = {layout().read.time.format, layout().read.time.zone.value_or(Zone::named(name))};
  }

  /// For a provider that names no batches, and settles each day's rows together.
  void pay_out_each_day() { pays_out_each_day_ = true; }

  bool reads_times() const { return reads_times_; }
  bool wants_settlements() const { return settlements_; }

 private:
  virtual void read(DecodeState& state, Row row, Movement& movement) const = 0;

  std::vector<std::variant<Column, std::string_view Movement::*>> texts_;
  bool settlements_;
  bool reads_times_;
  bool reads_statuses_;
  bool pays_out_each_day_ = false;
};

/// A report's table. Its header is the row that has `columns`.
std::unique_ptr<Table> open_report(Input text, const DecodeRequest& request, const std::vector<std::string>& columns,
                                   char field_prefix = '\0');

/// Whether one of the first lines holds all of these names, in any letter case and spacing.
bool has_columns(std::string_view head, std::initializer_list<std::string_view> names);

bool has_blanks_at(std::string_view line, std::initializer_list<std::size_t> offsets);

/// UTF-8 or GB18030, as UTF-8.
std::string chinese_text(std::string_view bytes);

}  // namespace clearday
