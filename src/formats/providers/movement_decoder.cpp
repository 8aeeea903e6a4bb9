#include "formats/providers/movement_decoder.h"

#include <ranges>

#include "core/period.h"
#include "formats/tables/delimited.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view Movement::*>, 4> text_fields = {
    {{"txn_id", &Movement::txn_id},
     {"order_id", &Movement::order_id},
     {"batch", &Movement::batch},
     {"payout_reference", &Movement::payout_reference}}};

}  // namespace

MovementDecoder::MovementDecoder(std::unique_ptr<Table> rows, const DecodeRequest& request)
    : Decoder(request),
      settlements_(request.records.settlements),
      reads_times_(!layout().omitted.contains("time")),
      reads_statuses_(!layout().omitted.contains("status")) {
  table = std::move(rows);
  for (const std::string& field : request.records.texts) {
    const std::string& name = layout().column_of(field);
    const auto* own = std::ranges::find(text_fields, name, [](const auto& entry) { return entry.first; });
    if (own != text_fields.end()) {
      texts_.emplace_back(own->second);
    } else if (request.records.optional_texts.contains(name) && !table->find(name)) {
      texts_.emplace_back(nullptr);
    } else {
      texts_.emplace_back(table->require(name, "use txn_id, order_id, batch or one of the file's columns"));
    }
  }
  for (const std::string field : {"amount", "currency", "status", "time", "fee", "kind"}) {
    if (!layout().columns.contains(field)) continue;
    throw Error(Code::bad_spec,
                "{} is of a built-in format, which decides its {}; remove columns.{}, or set format = \"csv\"",
                table->name(), field, field);
  }
  if (!layout().statuses.empty() || !layout().kinds.empty() || !layout().currency.empty() || !layout().debits.empty() ||
      layout().implied_decimals != 0 || layout().fees_are_negative) {
    throw Error(Code::bad_spec,
                "{} is of a built-in format, which decides its amounts, currencies, statuses and kinds; remove those "
                "settings, or set format = \"csv\"",
                table->name());
  }
  traits = {.has_fee = !layout().omitted.contains("fee"),
            .has_kind = !layout().omitted.contains("kind"),
            .has_own_movements = true,
            .lists_failures = false};
}

std::optional<Column> MovementDecoder::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const std::optional<Column> column = table->find(name)) return column;
  }
  return std::nullopt;
}

Column MovementDecoder::need(std::initializer_list<std::string_view> names) const {
  if (const std::optional<Column> column = find(names)) return *column;
  return table->require(*names.begin(), "download the report with it, and use the file as it comes");
}

void MovementDecoder::decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const {
  state.last_kept = empty_cell;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Movement movement;
    read(state, rows[i], movement);
    if (settlements_ && pays_out_each_day_ && times.zone && movement.time != no_time) {
      movement.batch = state.keep(to_string(LocalDays{*times.zone, {}}.day_of(movement.time)));
    }
    batch.amount[i] = movement.amount;
    batch.fee[i] = movement.fee.value_or(Decimal{});
    batch.has_fee[i] = movement.fee && traits.has_fee;
    batch.currency[i] = movement.currency;
    batch.status[i] = reads_statuses_ ? movement.status : Vocabulary::none;
    batch.kind[i] = movement.kind;
    batch.time[i] = reads_times_ ? movement.time : no_time;
    if (settlements_)
      batch.settlement[i] =
          movement.settlement.value_or(Settlement{movement.amount - batch.fee[i], movement.currency, movement.time});
    for (std::size_t field = 0; field < texts_.size(); ++field) {
      const Column* column = std::get_if<Column>(&texts_[field]);
      if (column == nullptr && std::get<1>(texts_[field]) == nullptr) continue;
      batch.texts[field][i] =
          column != nullptr ? state.cells.id(rows[i], *column) : movement.*std::get<1>(texts_[field]);
    }
  }
}

std::unique_ptr<Table> open_report(Input text, const DecodeRequest& request, const std::vector<std::string>& columns,
                                   char field_prefix) {
  if (request.workbook != nullptr) return open_workbook(*request.workbook, {request.layout.read, columns});
  return open_delimited(
      std::move(text),
      {.wanted_columns = columns, .separator = request.layout.read.separator, .field_prefix = field_prefix});
}

bool has_columns(std::string_view head, std::initializer_list<std::string_view> names) {
  for (const auto line : std::views::split(head, '\n') | std::views::take(12)) {
    const std::string folded = folded_name(std::string_view(line));
    if (std::ranges::all_of(names, [&](std::string_view name) { return folded.contains(folded_name(name)); }))
      return true;
  }
  return false;
}

bool has_blanks_at(std::string_view line, std::initializer_list<std::size_t> offsets) {
  return std::ranges::all_of(offsets, [&](std::size_t at) { return at < line.size() && line[at] == ' '; });
}

std::string chinese_text(std::string_view bytes) {
  return is_utf8(bytes) ? std::string(bytes) : CellDecoder("GB18030")(bytes).value_or("");
}

}  // namespace clearday
