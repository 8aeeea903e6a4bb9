// Records from any table whose columns have our names, or are given them by a spec.
#include "formats/decoder.h"
#include "formats/delimited.h"

namespace clearday {
namespace {

class MappedDecoder final : public Decoder {
 public:
  MappedDecoder(Input text, const DecodeRequest& request) : Decoder(request.vocabulary), layout_(request.layout) {
    std::vector<std::string> wanted;
    for (const std::string& field : request.texts) wanted.push_back(layout_.column_of(field));
    for (const std::string field : {"amount", "currency", "status", "time"}) {
      if (!layout_.omitted.contains(field)) wanted.push_back(layout_.column_of(field));
    }
    table = open_delimited(std::move(text), {.wanted_columns = wanted, .separator = layout_.read.separator});

    for (const std::string& field : request.texts) texts_.push_back(required(field));
    amount_ = required("amount");
    if (layout_.currency.empty()) {
      currency_ = expected("currency");
    } else {
      fixed_currency_ = parsed_or_refuse(vocabulary().currencies.label(layout_.currency), "currency", layout_.currency);
    }
    status_ = expected("status");
    time_ = expected("time");
    fee_ = if_present("fee");
    kind_ = if_present("kind");
    if (!kind_ && !layout_.omitted.contains("kind")) kind_ = table->find("type");
    if (!kind_ && !layout_.kinds.empty()) kind_ = required("kind");

    traits = {.format = "csv", .has_fee = fee_.has_value(), .has_kind = kind_.has_value()};
    numbers = table->number_style(std::array{amount_, fee_.value_or(amount_)}, layout_.read);
    times = layout_.read.time;
  }

  // A column at a time: each loop is short, and its branches go the same way for the whole batch.
  void decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const override {
    Cells& cells = state.cells;
    for (std::size_t field = 0; field < texts_.size(); ++field) {
      const Column column = texts_[field];
      RecordBatch::Values<std::string_view>& values = batch.texts[field];
      for (std::size_t i = 0; i < rows.size(); ++i) values[i] = cells.id(rows[i], column);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) batch.amount[i] = cells.decimal(rows[i], amount_);
    if (currency_) {
      for (std::size_t i = 0; i < rows.size(); ++i) batch.currency[i] = currency(state, rows[i], *currency_);
    } else {
      batch.currency.fill(fixed_currency_);
    }
    if (status_) decode_statuses(state, rows, *status_, batch);
    if (time_) decode_times(cells, rows, *time_, batch);
    if (fee_) decode_fees(cells, rows, *fee_, batch);
    if (kind_) decode_kinds(state, rows, *kind_, batch);
  }

 private:
  Column required(const std::string& field, std::string_view or_else = "") const {
    return table->require(
        layout_.column_of(field),
        fmt::format("add it, or name the file's own in a spec (columns.{} = \"...\"{})", field, or_else));
  }

  /// Needed unless the spec says that there is none, so that a misnamed column cannot go uncompared.
  std::optional<Column> expected(const std::string& field) const {
    if (layout_.omitted.contains(field)) return std::nullopt;
    return required(field, ", or false if it has none");
  }

  std::optional<Column> if_present(const std::string& field) const {
    if (layout_.omitted.contains(field)) return std::nullopt;
    return layout_.columns.contains(field) ? required(field) : table->find(field);
  }

  std::optional<Label> new_status(Cells& cells, Row row, Column column) const {
    const std::string word = lower_case(cells.text(row, column));
    if (word.empty()) cells.reject(row, column, "is empty; give a status such as success or failed");
    const auto mapped = layout_.statuses.find(word);
    const Label label =
        cells.take(row, column, vocabulary().statuses.label(mapped == layout_.statuses.end() ? word : mapped->second));
    return cells.is_rejected(row) ? std::nullopt : std::optional(label);
  }

  void decode_statuses(DecodeState& state, std::span<const Row> rows, Column column, RecordBatch& batch) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      batch.status[i] = state.statuses.get(state.cells.raw(rows[i], column),
                                           [&] { return new_status(state.cells, rows[i], column); });
    }
  }

  static void decode_times(Cells& cells, std::span<const Row> rows, Column column, RecordBatch& batch) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string_view cell = cells.raw(rows[i], column);
      // An attempt that has not been paid has no time of payment.
      const bool unpaid =
          cell.empty() && (batch.status[i] == Vocabulary::failed || batch.status[i] == Vocabulary::pending);
      batch.time[i] = unpaid ? no_time : cells.instant(rows[i], column, cell);
    }
  }

  static void decode_fees(Cells& cells, std::span<const Row> rows, Column column, RecordBatch& batch) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string_view cell = cells.raw(rows[i], column);
      batch.has_fee[i] = !cell.empty();
      if (!cell.empty()) batch.fee[i] = cells.decimal(rows[i], column, cell);
    }
  }

  void decode_kinds(DecodeState& state, std::span<const Row> rows, Column column, RecordBatch& batch) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string_view cell = state.cells.raw(rows[i], column);
      batch.kind[i] = static_cast<Kind>(state.kinds.get(cell, [&] {
        const auto mapped = layout_.kinds.find(lower_case(cell));
        const Kind kind =
            mapped != layout_.kinds.end() ? mapped->second : parse_enum<Kind>(cell, kind_names).value_or(Kind::payment);
        return std::optional(static_cast<Label>(kind));
      }));
      if (batch.kind[i] == Kind::refund) batch.amount[i] = -abs(batch.amount[i]);
    }
  }

  const SourceLayout& layout_;
  std::vector<Column> texts_;
  Column amount_ = 0;
  std::optional<Column> currency_;
  Label fixed_currency_ = Vocabulary::none;
  std::optional<Column> status_;
  std::optional<Column> time_;
  std::optional<Column> fee_;
  std::optional<Column> kind_;
};

}  // namespace

std::unique_ptr<Decoder> open_mapped(Input text, const DecodeRequest& request) {
  return std::make_unique<MappedDecoder>(std::move(text), request);
}

}  // namespace clearday
