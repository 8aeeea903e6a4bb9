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
  [[gnu::flatten]] void decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const override {
    Cells& cells = state.cells;
    const auto each = [&](std::optional<Column> column, auto read) {
      if (!column) return;
      cells.raws(rows, *column, state.column.data());
      for (std::size_t i = 0; i < rows.size(); ++i) read(i, *column, state.column[i]);
    };

    for (std::size_t field = 0; field < texts_.size(); ++field)
      cells.ids(rows, texts_[field], batch.texts[field].data());
    each(amount_, [&](std::size_t i, Column column, std::string_view cell) {
      cells.read(rows[i], column, cell, batch.amount[i]);
    });
    if (!currency_) batch.currency.fill(fixed_currency_);
    each(currency_, [&](std::size_t i, Column column, std::string_view cell) {
      batch.currency[i] = currency(state, rows[i], column, cell);
    });
    each(status_, [&](std::size_t i, Column column, std::string_view cell) {
      batch.status[i] = state.statuses.get(cell, [&] { return new_status(cells, rows[i], column); });
    });
    each(time_, [&](std::size_t i, Column column, std::string_view cell) {
      // An attempt that has not been paid has no time of payment.
      const bool unpaid =
          cell.empty() && (batch.status[i] == Vocabulary::failed || batch.status[i] == Vocabulary::pending);
      unpaid ? void(batch.time[i] = no_time) : cells.read(rows[i], column, cell, batch.time[i]);
    });
    each(fee_, [&](std::size_t i, Column column, std::string_view cell) {
      batch.has_fee[i] = !cell.empty();
      if (!cell.empty()) cells.read(rows[i], column, cell, batch.fee[i]);
    });
    each(kind_, [&](std::size_t i, Column /*column*/, std::string_view cell) {
      batch.kind[i] = static_cast<Kind>(state.kinds.get(cell, [&] { return new_kind(cell); }));
      if (batch.kind[i] == Kind::refund) batch.amount[i] = -abs(batch.amount[i]);
    });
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

  [[gnu::noinline]] std::optional<Label> new_status(Cells& cells, Row row, Column column) const {
    const std::string word = lower_case(cells.text(row, column));
    if (word.empty()) cells.reject(row, column, "is empty; give a status such as success or failed");
    const auto mapped = layout_.statuses.find(word);
    const Label label =
        cells.take(row, column, vocabulary().statuses.label(mapped == layout_.statuses.end() ? word : mapped->second));
    return cells.is_rejected(row) ? std::nullopt : std::optional(label);
  }

  [[gnu::noinline]] std::optional<Label> new_kind(std::string_view cell) const {
    const auto mapped = layout_.kinds.find(lower_case(cell));
    if (mapped != layout_.kinds.end()) return static_cast<Label>(mapped->second);
    return static_cast<Label>(parse_enum<Kind>(cell, kind_names).value_or(Kind::payment));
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
