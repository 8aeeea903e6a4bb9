#include "daily/items.h"

#include <bit>

#include "core/packed.h"
#include "files/key_index.h"
#include "reconcile/breaks.h"

namespace clearday {
namespace {

void pack_values(std::string& out, const ItemRow& row, Decimal (*spelled)(Decimal)) {
  pack_as_number(out, row.side);
  pack(out, row.rows);
  pack_text(out, row.currency);
  pack_decimal(out, spelled(row.amount));
  pack_text(out, row.status);
  pack(out, row.time.ns);
  pack_as_number(out, row.fee.has_value());
  if (row.fee) pack_decimal(out, spelled(*row.fee));
}

}  // namespace

std::string Item::differences_text() const {
  std::string text = type_differs ? "type" : "";
  append_differences(text, differences);
  return text;
}

std::span<const ItemRow> Item::rows_of_side(std::size_t side) const {
  return std::ranges::equal_range(rows, side, {}, &ItemRow::side);
}

std::int64_t identity_of(std::string_view leg, std::string_view key) {
  return static_cast<std::int64_t>(stable_hash(key, stable_hash(leg)));
}

std::int64_t Item::identity() const { return key.empty() ? content() : identity_of(leg, key); }

std::int64_t Item::content() const {
  std::string bytes;
  pack_text(bytes, key);
  pack_as_number(bytes, type);
  pack_as_number(bytes, outcome);
  for (const ItemRow& row : rows) pack_values(bytes, row, normalized);
  return identity_of(leg, bytes);
}

std::map<std::string, Decimal> Item::difference() const {
  std::map<std::string, Decimal> by_currency;
  for (const ItemRow& row : rows) {
    const Decimal net = outcome == Outcome::fee_mismatch ? row.money() - row.fee.value_or(Decimal{}) : row.money();
    by_currency[row.currency] += Decimal{0, row.amount.scale} + (row.side == platform ? -net : net);
  }
  return by_currency;
}

void pack_item(std::string& out, const Item& item) {
  pack_text(out, item.leg);
  pack_text(out, item.key);
  for (const std::int64_t number :
       std::initializer_list<std::int64_t>{std::to_underlying(item.type), std::to_underlying(item.outcome),
                                           item.differences, std::to_underlying(item.hold), item.type_differs ? 1 : 0,
                                           item.is_unpaired ? 1 : 0, item.refund, std::ssize(item.rows)})
    pack(out, number);
  for (const ItemRow& row : item.rows) {
    pack(out, row.file);
    pack(out, row.line);
    pack(out, row.day.days_since_1970);
    pack_values(out, row, [](Decimal as_written) { return as_written; });
  }
}

void unpack_item(std::string_view& bytes, Item& item) {
  item.leg = unpack_text(bytes);
  item.key = unpack_text(bytes);
  item.type = unpack_as<Kind>(bytes);
  item.outcome = unpack_as<Outcome>(bytes);
  item.differences = unpack_as<Differences>(bytes);
  item.hold = unpack_as<Hold>(bytes);
  item.type_differs = unpack_as<bool>(bytes);
  item.is_unpaired = unpack_as<bool>(bytes);
  item.refund = unpack(bytes);
  const auto count = unpack_as<std::size_t>(bytes);
  if (count == 0 || count > bytes.size() || std::to_underlying(item.type) >= kind_names.size() ||
      index_of(item.outcome) >= outcome_names.size() || item.differences >> field_names.size() != 0 ||
      std::to_underlying(item.hold) >= hold_names.size())
    throw Error(Code::storage, "a break is damaged; restore the book from a backup");
  item.rows.resize(count);
  for (ItemRow& row : item.rows) {
    row.file = unpack(bytes);
    row.line = unpack_as<std::uint32_t>(bytes);
    row.day = unpack_date(bytes);
    row.side = unpack_as<std::size_t>(bytes) % 2;
    row.rows = unpack(bytes);
    row.currency = unpack_text(bytes);
    row.amount = unpack_decimal(bytes);
    row.status = unpack_text(bytes);
    row.time = {unpack(bytes)};
    row.fee = unpack_as<bool>(bytes) ? std::optional(unpack_decimal(bytes)) : std::nullopt;
  }
}

}  // namespace clearday
