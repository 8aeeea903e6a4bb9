// What a file format implements: rows of a Table into records.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/bytes.h"
#include "formats/cells.h"
#include "formats/records.h"

namespace clearday {

struct DecodeRequest {
  const SourceLayout& layout;
  const std::vector<std::string>& texts;
  Vocabulary& vocabulary;
};

/// One thread's state while it decodes a file.
struct DecodeState {
  Cells cells;
  /// Running totals for the file's controls. They are added up over the threads.
  std::vector<Decimal> tallies;
  /// Room for the cells of one column of a batch.
  RecordBatch::Values<std::string_view> column;
  LabelCache currencies;
  LabelCache statuses;
  LabelCache kinds;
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

  /// Offered each row that does not fit the header, one thread at a time. True if the format has a use for it.
  virtual bool take_misfit(const RowBlock& /*block*/, Row /*row*/) { return false; }

  virtual std::vector<FailedControl> check(std::span<const Decimal> /*tallies*/) const { return {}; }

  std::unique_ptr<Table> table;
  FormatTraits traits;
  NumberStyle numbers;
  TimeStyle times;
  std::size_t tally_count = 0;

 protected:
  explicit Decoder(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  Label currency(DecodeState& state, const Row& row, Column column, std::string_view cell) const {
    return state.currencies.get(cell, [&] { return new_currency(state.cells, row, column); });
  }

  Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  std::optional<Label> new_currency(Cells& cells, Row row, Column column) const;

  Vocabulary& vocabulary_;
};

/// Any table, by the names of its columns.
std::unique_ptr<Decoder> open_mapped(Input text, const DecodeRequest& request);

bool is_wechat_trade_bill(std::string_view head);
std::unique_ptr<Decoder> open_wechat_trade_bill(Input text, const DecodeRequest& request);

}  // namespace clearday
