#include "reconcile/rules.h"

namespace clearday {
namespace {

std::vector<std::size_t> ranks_of(const Labels& labels) {
  std::vector<std::size_t> ranks;
  for (const std::string& text : labels.texts()) {
    ranks.push_back(static_cast<std::size_t>(
        std::ranges::count_if(labels.texts(), [&](const std::string& other) { return other < text; })));
  }
  return ranks;
}

bool numbers_differ(const Decimal& a, const Decimal& b, const Decimal& tolerance) {
  return a != b && (tolerance.units == 0 || abs(a - b) > tolerance);
}

}  // namespace

Differences LegRules::differences(PackedRecord a, PackedRecord b) const {
  Differences found = 0;
  if (labels_differ(a.currency(), b.currency())) found |= bit_of(Field::currency);
  if (numbers_differ(a.amount(), b.amount(), tolerances.amount)) found |= bit_of(Field::amount);
  if (labels_differ(a.status(), b.status())) found |= bit_of(Field::status);
  if (a.time() != no_time && b.time() != no_time && further_apart(a.time(), b.time(), tolerances.time))
    found |= bit_of(Field::time);
  if (a.has_fee() && b.has_fee() && numbers_differ(a.fee(), b.fee(), tolerances.fee)) found |= bit_of(Field::fee);
  return found;
}

RecordOrder::RecordOrder(const Vocabulary& vocabulary)
    : currency_ranks_(ranks_of(vocabulary.currencies)), status_ranks_(ranks_of(vocabulary.statuses)) {}

std::strong_ordering RecordOrder::compare_values(PackedRecord a, PackedRecord b, bool across_sides) const {
  const auto differ = [&](Label x, Label y) { return across_sides ? labels_differ(x, y) : x != y; };
  if (differ(a.currency(), b.currency())) return currency_ranks_[a.currency()] <=> currency_ranks_[b.currency()];
  if (const auto order = a.amount() <=> b.amount(); std::is_neq(order)) return order;
  if (differ(a.status(), b.status())) return status_ranks_[a.status()] <=> status_ranks_[b.status()];
  if (a.time() != b.time()) return a.time() <=> b.time();
  return a.has_fee() && b.has_fee() ? a.fee() <=> b.fee()
                                    : static_cast<int>(a.has_fee()) <=> static_cast<int>(b.has_fee());
}

bool RecordOrder::operator()(PackedRecord a, PackedRecord b) const {
  if (const auto order = compare_keys(a, b); std::is_neq(order)) return std::is_lt(order);
  if (const auto order = compare_values(a, b, false); std::is_neq(order)) return std::is_lt(order);
  return a.place() < b.place();
}

}  // namespace clearday
