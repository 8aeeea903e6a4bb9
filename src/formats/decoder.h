// What a file format implements: rows of a Table into records.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/cells.h"
#include "formats/records.h"

namespace clearday {

class ZipArchive;

struct DecodeRequest {
  const SourceLayout& layout;
  const RecordRequest& records;
  Vocabulary& vocabulary;
  /// In the place of the input, for a report that came as xlsx.
  const ZipArchive* workbook = nullptr;
};

/// One thread's state while it decodes a file.
struct DecodeState {
  Cells cells;
  /// They are added up over the threads.
  Tallies tallies;
  /// The first rows whose own figures disagree, by line, and a count of all.
  std::map<std::uint32_t, FailedControl> failed_rows;
  std::uint64_t failed_row_count = 0;
  /// Room for the cells of one column of a batch.
  RecordBatch::Values<std::string_view> column;
  /// Room to build the name of a group of tallies.
  std::string group;
  /// Reset for each batch.
  std::string_view last_kept = empty_cell;
  LabelCache currencies;
  LabelCache statuses;
  LabelCache kinds;
  LabelCache other_words;

  std::span<Decimal> tally(std::string_view group, std::size_t size) {
    auto found = tallies.find(group);
    if (found == tallies.end()) found = tallies.emplace(group, size).first;
    return found->second;
  }

  /// A cell of our own making. Runs of rows share one copy.
  std::string_view keep(std::string_view text) { return last_kept = text == last_kept ? last_kept : cells.keep(text); }

  void fail(Row row, std::string_view what, const Decimal& stated, const Decimal& computed);
};

/// Shared by the threads that read one file.
class Decoder {
 public:
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Fills all but the size and lines of the batch, one record for each row. Columns that it never sets keep their
  /// defaults.
  virtual void decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const = 0;

  /// Whether a row is something other than data, such as a trailer. It is asked about each row that does not fit the
  /// header, or about every row if `screens_every_row` is set. `take_other` then gets it, one thread at a time.
  virtual bool is_other(const RowBlock& /*block*/, Row /*row*/) const { return false; }
  virtual void take_other(const RowBlock& /*block*/, Row /*row*/) {}

  virtual Controls check(const Tallies& /*tallies*/) const { return table->controls(); }

  std::unique_ptr<Table> table;
  FormatTraits traits;
  NumberStyle numbers;
  TimeStyle times;
  bool screens_every_row = false;

 protected:
  explicit Decoder(const DecodeRequest& request) : layout_(request.layout), vocabulary_(request.vocabulary) {}

  Label currency(DecodeState& state, const Row& row, Column column, std::string_view cell) const {
    return state.currencies.get(cell, [&] { return new_currency(state.cells, row, column); });
  }
  Label currency(DecodeState& state, const Row& row, Column column) const {
    return currency(state, row, column, state.cells.raw(row, column));
  }
  Label currency(const std::string& code) const;

  /// The declared zone, or else the fallback, for a file whose times are in `column`.
  void use_declared_zone(Column column);

  const SourceLayout& layout() const { return layout_; }
  Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  std::optional<Label> new_currency(Cells& cells, Row row, Column column) const;

  const SourceLayout& layout_;
  Vocabulary& vocabulary_;
};

/// What a general format is asked for, so that `open_mapped` finds its columns.
TableRequest table_request_for(const DecodeRequest& request);

/// Any table, by the names of its columns.
std::unique_ptr<Decoder> open_mapped(std::unique_ptr<Table> table, const DecodeRequest& request);

}  // namespace clearday
