#include "formats/banks/statement_table.h"

namespace clearday {

StatementTable::StatementTable(std::string name, const DecodeRequest& request)
    : BuiltTable(std::move(name)), zone_(request.layout.read.time.zone.value_or(Zone::named("UTC"))) {}

void StatementTable::start() {
  BuiltTable::start({"txn_id", "order_id", "bank_reference", "reference", "account", "kind", "status", "currency",
                     "amount", "net", "fee", "time"});
}

void StatementTable::add(RowBlock& block, const BankEntry& entry, bool continues) {
  // Statements do not declare their encoding, and their text is no reason to refuse one.
  const auto add_text = [&](std::string_view text) {
    is_ascii(text) ? block.add_cell(text) : block.add_cell(as_valid_utf8(text));
  };
  const auto add_value = [&](const auto& value) {
    cell_.clear();
    append_to(cell_, value);
    block.add_cell(cell_);
  };
  add_text(entry.customer_reference.empty() ? entry.bank_reference : entry.customer_reference);
  add_text(entry.customer_reference);
  add_text(entry.bank_reference);
  cell_.clear();
  for (const std::string_view part :
       {trimmed(entry.customer_reference), trimmed(entry.bank_reference), trimmed(entry.text)}) {
    if (!part.empty()) cell_.append(part).append(" ");
  }
  add_text(cell_);
  add_text(entry.account);
  block.add_cell(entry.is_charge ? "fee" : "payment");
  block.add_cell("success");
  block.add_cell(entry.currency);
  add_value(entry.amount);
  block.add_cell(cell_);
  entry.fee ? add_value(*entry.fee) : block.add_cell("");
  add_value(entry.time);
  block.end_row(entry.line);
  further_parts_ += continues ? 1 : 0;
}

std::unique_ptr<Decoder> StatementTable::into_decoder(std::unique_ptr<StatementTable> table,
                                                      const DecodeRequest& request) {
  std::unique_ptr<Decoder> decoder = open_mapped(std::move(table), request);
  // The cells are our own, whatever was declared for other files.
  decoder->numbers = {};
  decoder->times = {};
  decoder->traits = {
      .has_fee = decoder->traits.has_fee, .lists_failures = false, .time_tolerance = 5 * twenty_four_hours};
  return decoder;
}

}  // namespace clearday
