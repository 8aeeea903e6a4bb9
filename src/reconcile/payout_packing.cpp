#include <ranges>

#include "core/packed.h"
#include "reconcile/payout_rows.h"

namespace clearday {
namespace {

enum class Part : std::uint8_t { batch, lone_payout, bank_line };

std::string head_of(Part part, std::string_view currency, std::string_view name) {
  std::string out;
  pack_as_number(out, part);
  pack_text(out, currency);
  pack_text(out, name);
  return out;
}

void pack_group(std::string& out, const RowGroup& group) {
  pack_as_number(out, group.total.rows);
  pack_decimal(out, group.total.amount);
  pack(out, group.place.second);
  pack(out, group.time.ns);
}

RowGroup unpack_group(std::string_view& bytes, std::uint32_t file) {
  const RowGroup group{{unpack_as<std::uint64_t>(bytes), unpack_decimal(bytes)},
                       {file, unpack_as<std::uint32_t>(bytes)},
                       {unpack(bytes)}};
  return group.total.rows > 0 ? group : RowGroup();
}

}  // namespace

std::string pack_payouts(const PayoutRows& rows, const Vocabulary& vocabulary) {
  const std::vector<std::string>& currencies = vocabulary.currencies.texts();
  std::vector<std::string> parts;
  for (const auto& [currency, batches] : std::views::zip(currencies, rows.batches.values())) {
    for (const auto& [id, batch] : batches) {
      std::string& out = parts.emplace_back(head_of(Part::batch, currency, id));
      pack_group(out, batch.rows);
      pack_group(out, batch.notices);
      pack(out, std::ssize(batch.references));
      for (const std::string& reference : batch.references) pack_text(out, reference);
    }
  }
  for (const Part part : {Part::lone_payout, Part::bank_line}) {
    for (const Transfer& one : part == Part::bank_line ? rows.bank_lines : rows.lone_payouts)
      pack_group(parts.emplace_back(head_of(part, currencies[one.currency], one.reference)), one.row);
  }
  // The same rows give the same bytes, whichever thread read them.
  std::ranges::sort(parts);
  return parts | std::views::join | std::ranges::to<std::string>();
}

PayoutRows unpack_payouts(std::string_view bytes, std::uint32_t file, Vocabulary& vocabulary) {
  PayoutRows rows;
  while (!bytes.empty()) {
    const auto part = unpack_as<Part>(bytes);
    const std::string code(unpack_text(bytes));
    const Label currency = parsed_or_refuse(vocabulary.currencies.label(code), "currency", code, Code::over_limit);
    const std::string name(unpack_text(bytes));
    if (part != Part::batch) {
      (part == Part::bank_line ? rows.bank_lines : rows.lone_payouts)
          .emplace_back(unpack_group(bytes, file), currency, name);
      continue;
    }
    PayoutBatch& batch = rows.batches[currency][name] = {unpack_group(bytes, file), unpack_group(bytes, file)};
    for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left)
      batch.references.emplace(unpack_text(bytes));
  }
  return rows;
}

}  // namespace clearday
