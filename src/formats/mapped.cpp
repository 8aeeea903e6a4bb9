// Records from any table whose columns have our names, or are given them by a spec.
#include "formats/decoder.h"

namespace clearday {
namespace {

bool is_optional(const std::string& field, const DecodeRequest& request) {
  return request.records.optional_texts.contains(field) && !request.layout.columns.contains(field);
}

class MappedDecoder final : public Decoder {
 public:
  MappedDecoder(std::unique_ptr<Table> rows, const DecodeRequest& request)
      : Decoder(request), settlements_(request.records.settlements) {
    table = std::move(rows);
    for (const std::string& field : request.records.texts)
      texts_.push_back(is_optional(field, request) ? if_present(field) : expected(field));
    find_amounts();
    if (layout().currency.empty()) {
      currency_ = expected("currency");
    } else {
      fixed_currency_ = currency(layout().currency);
    }
    status_ = expected("status");
    time_ = if_present("time", "date");
    if (!time_) time_ = expected("time");
    kind_ = if_present("kind", "type");
    if (!kind_ && !layout().kinds.empty()) kind_ = expected("kind");

    traits.has_fee = fee_.has_value();
    traits.has_kind = kind_.has_value();
    if (time_) use_declared_zone(*time_);
    screens_every_row = !layout().read.skip.empty();
  }

  bool is_other(const RowBlock& block, Row row) const override { return layout().read.skips(block.cell(row, 0)); }

  // A column at a time: each loop is short, and its branches go the same way for the whole batch.
  [[gnu::flatten]] void decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const override {
    Cells& cells = state.cells;
    const auto unless_typed = [&](std::optional<Column> column, auto& values) {
      return column && cells.read_typed(rows, *column, values.data()) ? std::nullopt : column;
    };
    for (std::size_t field = 0; field < texts_.size(); ++field) {
      if (const std::optional<Column> column = texts_[field]) cells.ids(rows, *column, batch.texts[field].data());
    }
    each(state, rows, unless_typed(amount_, batch.amount), [&](std::size_t i, Column column, std::string_view cell) {
      cells.read(rows[i], column, cell, batch.amount[i]);
    });
    if (!currency_) batch.currency.fill(fixed_currency_);
    each(state, rows, currency_, [&](std::size_t i, Column column, std::string_view cell) {
      batch.currency[i] = currency(state, rows[i], column, cell);
    });
    each(state, rows, status_, [&](std::size_t i, Column column, std::string_view cell) {
      batch.status[i] = state.statuses.get(cell, [&] { return new_status(cells, rows[i], column); });
    });
    each(state, rows, unless_typed(time_, batch.time), [&](std::size_t i, Column column, std::string_view cell) {
      // An attempt that has not been paid has no time of payment.
      const bool unpaid =
          cell.empty() && (batch.status[i] == Vocabulary::failed || batch.status[i] == Vocabulary::pending);
      unpaid ? void(batch.time[i] = no_time) : cells.read(rows[i], column, cell, batch.time[i]);
    });
    const std::optional<Column> fee_texts = unless_typed(fee_, batch.fee);
    if (fee_ && !fee_texts) batch.has_fee.fill(true);
    each(state, rows, fee_texts, [&](std::size_t i, Column column, std::string_view cell) {
      batch.has_fee[i] = !cell.empty();
      if (!cell.empty()) cells.read(rows[i], column, cell, batch.fee[i]);
    });
    if (credit_ || direction_ || layout().implied_decimals != 0 || layout().fees_are_negative)
      adjust_amounts(state, rows, batch);
    each(state, rows, kind_, [&](std::size_t i, Column /*column*/, std::string_view cell) {
      batch.kind[i] = static_cast<Kind>(state.kinds.get(cell, [&] { return new_kind(cell); }));
      if (batch.kind[i] == Kind::refund) batch.amount[i] = -abs(batch.amount[i]);
    });
    if (settlements_) settle(state, rows, batch);
  }

 private:
  template <class Read>
  static void each(DecodeState& state, std::span<const Row> rows, std::optional<Column> column, Read read) {
    if (!column) return;
    state.cells.raws(rows, *column, state.column.data());
    for (std::size_t i = 0; i < rows.size(); ++i) read(i, *column, state.column[i]);
  }

  /// Needed unless the spec says that there is none, so that a misnamed column cannot go uncompared.
  std::optional<Column> expected(const std::string& field) const {
    if (layout().omitted.contains(field) && field != "amount") return std::nullopt;
    const bool may_be_omitted = field == "currency" || field == "status" || field == "time" || field == "reference";
    return table->require(
        layout().column_of(field),
        fmt::format(
            "add it, or name the file's own in a spec (columns.{} = \"...\"{}), which clearday inspect proposes", field,
            may_be_omitted ? ", or false if it has none" : ""));
  }

  std::optional<Column> if_present(const std::string& field, std::string_view other_name = {}) const {
    if (layout().omitted.contains(field) || layout().columns.contains(field)) return expected(field);
    return table->find(field).or_else([&] { return table->find(other_name); });
  }

  void find_amounts() {
    const bool in_two_columns =
        layout().columns.contains("credit") || layout().columns.contains("debit") ||
        (!table->find(layout().column_of("amount")) && table->find("credit") && table->find("debit"));
    if (in_two_columns) {
      credit_ = expected("credit");
      debit_ = expected("debit");
    } else {
      amount_ = expected("amount");
    }
    if (!layout().debits.empty()) direction_ = expected("direction");
    fee_ = if_present("fee");
    if (settlements_) net_ = if_present("net");

    std::vector<Column> columns;
    for (const std::optional<Column> column : {amount_, credit_, debit_, fee_, net_}) {
      if (column) columns.push_back(*column);
    }
    numbers = table->number_style(columns, layout().read);
    if (debit_ || direction_) debits_are_negative_ = layout().debits_are_negative.value_or(first_debits_are_negative());
  }

  [[gnu::noinline]] std::optional<Label> new_status(Cells& cells, Row row, Column column) const {
    const std::string word = lower_case(cells.text(row, column));
    if (word.empty()) cells.reject(row, column, "is empty; give a status such as success or failed");
    const auto mapped = layout().statuses.find(word);
    const Label label =
        cells.take(row, column, vocabulary().statuses.label(mapped == layout().statuses.end() ? word : mapped->second));
    return cells.is_rejected(row) ? std::nullopt : std::optional(label);
  }

  [[gnu::noinline]] std::optional<Label> new_kind(std::string_view cell) const {
    const auto mapped = layout().kinds.find(lower_case(cell));
    if (mapped != layout().kinds.end()) return static_cast<Label>(mapped->second);
    return static_cast<Label>(parse_enum<Kind>(cell, kind_names).value_or(Kind::payment));
  }

  void imply_decimals(Cells& cells, Row row, Column column, Decimal& value) const {
    if (layout().implied_decimals == 0) return;
    if (value.scale != 0) cells.reject(row, column, "has decimals of its own; remove implied_decimals from the spec");
    value.scale = layout().implied_decimals;
  }

  /// Some files write debits with a minus sign and others without. The other sign then marks a reversal, or a mistake.
  Decimal as_debit(Cells& cells, Row row, Column column, const Decimal& written) const {
    if (!layout().debits_are_negative && written.units != 0 && (written.units < 0) != debits_are_negative_) {
      cells.reject(row, column,
                   "has another sign than the first debits; set debits_are_negative to true or false in a spec");
    }
    return debits_are_negative_ ? written : -written;
  }

  bool first_debits_are_negative() const {
    const RowBlock& sample = table->sample();
    for (const Row row : sample.rows()) {
      if (!table->fits(sample, row) ||
          (direction_ && !layout().debits.contains(lower_case(sample.cell(row, *direction_)))))
        continue;
      const Decimal debit =
          parse_decimal(sample.cell(row, debit_.value_or(amount_.value_or(0))), numbers).value_or(Decimal{});
      if (debit.units != 0) return debit.units < 0;
    }
    return false;
  }

  /// The ways of writing an amount other than as one signed number.
  [[gnu::noinline]] void adjust_amounts(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const {
    Cells& cells = state.cells;
    each(state, rows, credit_, [&](std::size_t i, Column column, std::string_view cell) {
      batch.amount[i] = cell.empty() ? Decimal{} : cells.decimal(rows[i], column);
    });
    each(state, rows, debit_, [&](std::size_t i, Column column, std::string_view cell) {
      if (!cell.empty() || cells.raw(rows[i], credit_.value_or(column)).empty())
        batch.amount[i] += as_debit(cells, rows[i], column, cells.decimal(rows[i], column));
    });
    each(state, rows, direction_, [&](std::size_t i, Column /*column*/, std::string_view cell) {
      const Label is_debit =
          state.other_words.get(cell, [&] { return std::optional<Label>(layout().debits.contains(lower_case(cell))); });
      if (is_debit != 0 && amount_) batch.amount[i] = as_debit(cells, rows[i], *amount_, batch.amount[i]);
    });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      imply_decimals(cells, rows[i], amount_.value_or(credit_.value_or(0)), batch.amount[i]);
      if (!batch.has_fee[i]) continue;
      imply_decimals(cells, rows[i], fee_.value_or(0), batch.fee[i]);
      if (layout().fees_are_negative) batch.fee[i] = -batch.fee[i];
    }
  }

  [[gnu::noinline]] void settle(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Decimal net = batch.has_fee[i] ? batch.amount[i] - batch.fee[i] : batch.amount[i];
      if (net_) {
        net = state.cells.decimal(rows[i], *net_);
        imply_decimals(state.cells, rows[i], *net_, net);
      }
      batch.settlement[i] = {net, batch.currency[i], batch.time[i]};
    }
  }

  bool settlements_;
  bool debits_are_negative_ = false;
  std::vector<std::optional<Column>> texts_;
  std::optional<Column> amount_;
  std::optional<Column> credit_;
  std::optional<Column> debit_;
  std::optional<Column> direction_;
  std::optional<Column> fee_;
  std::optional<Column> net_;
  std::optional<Column> currency_;
  Label fixed_currency_ = Vocabulary::none;
  std::optional<Column> status_;
  std::optional<Column> time_;
  std::optional<Column> kind_;
};

}  // namespace

TableRequest table_request_for(const DecodeRequest& request) {
  const SourceLayout& layout = request.layout;
  TableRequest wanted{layout.read};
  std::vector<std::string> fields = request.records.texts;
  fields.append_range(std::array{layout.columns.contains("credit") ? "credit" : "amount", "status", "time"});
  if (layout.currency.empty()) fields.emplace_back("currency");
  for (const std::string& field : fields) {
    if (!layout.omitted.contains(field))
      (is_optional(field, request) ? wanted.optional : wanted.needed).push_back(layout.column_of(field));
  }
  for (const std::string field : {"credit", "debit", "direction", "fee", "net", "kind", "type", "date"})
    wanted.optional.push_back(layout.column_of(field));
  return wanted;
}

std::unique_ptr<Decoder> open_mapped(std::unique_ptr<Table> table, const DecodeRequest& request) {
  return std::make_unique<MappedDecoder>(std::move(table), request);
}

}  // namespace clearday
