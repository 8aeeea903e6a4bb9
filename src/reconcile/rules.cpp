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

Differences LegRules::differences(PackedRecord ours, PackedRecord theirs) const {
  Differences found = 0;
  if (labels_differ(ours.currency(), theirs.currency())) found |= bit_of(Field::currency);
  if (numbers_differ(ours.amount(), theirs.amount(), tolerances.amount)) found |= bit_of(Field::amount);
  // A row with no status, from a counterparty that lists no failures, did not fail.
  const bool only_ours_failed = theirs.status() == Vocabulary::none && is_failed_attempt(platform, ours);
  if (labels_differ(ours.status(), theirs.status()) || only_ours_failed) found |= bit_of(Field::status);
  const bool has_times = compares_times && ours.time() != no_time && theirs.time() != no_time;
  if (has_times && further_apart(ours.time(), theirs.time(), tolerances.time)) found |= bit_of(Field::time);
  if (ours.has_fee() && theirs.has_fee() && numbers_differ(ours.fee(), theirs.fee(), tolerances.fee))
    found |= bit_of(Field::fee);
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
