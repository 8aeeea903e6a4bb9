// Filtering, counting and adding up breaks.
#include <fmt/ranges.h>

#include <ranges>

#include "daily/breaks.h"
#include "daily/state.h"

namespace clearday {
namespace {

std::string literal_of(std::string_view text) {
  return sql_literal(parsed_or_refuse(parse_storable(text), "the filter", excerpt(text)));
}

std::string condition_of(Database& database, const BreakFilter& filter) {
  std::vector<std::string> tests = {"1 = 1"};
  const auto equals = [&](std::string_view column, const std::optional<std::string>& value) {
    if (value) tests.push_back(fmt::format("{} = {}", column, literal_of(*value)));
  };
  if (!filter.states.empty())
    tests.push_back(fmt::format("state IN ({})", fmt::join(filter.states | std::views::transform([](BreakState state) {
                                                             return literal_of(name_among(state, break_state_names));
                                                           }),
                                                           ", ")));
  if (filter.first_day && filter.first_day == filter.last_day) {
    tests.push_back(fmt::format("day = {}", filter.first_day->days_since_1970));
  } else {
    if (filter.first_day) tests.push_back(fmt::format("day >= {}", filter.first_day->days_since_1970));
    if (filter.last_day) tests.push_back(fmt::format("day <= {}", filter.last_day->days_since_1970));
  }
  equals("leg", filter.leg);
  equals("kind", filter.kind);
  equals("currency", filter.currency);
  equals("assignee", filter.assignee);
  if (filter.at_least) tests.push_back(fmt::format("size >= {}", in_millionths(*filter.at_least)));
  if (filter.is_flagged) tests.emplace_back(*filter.is_flagged ? "is_flagged = 1" : "is_flagged = 0");
  if (filter.key) {
    std::vector<std::int64_t> identities = {0};
    for (const RunLeg& leg : last_run(database).legs) identities.push_back(identity_of(leg.name, *filter.key));
    tests.push_back(fmt::format("identity IN ({})", fmt::join(identities, ", ")));
  }
  return fmt::format("{}", fmt::join(tests, " AND "));
}

/// A last condition, and what follows it. The smallest come in just the opposite order of the largest.
std::string page_by_size(Database& database, const BreakFilter& filter) {
  const bool descends = filter.order == BreakFilter::Order::largest;
  std::string from = "1 = 1";
  if (filter.after) {
    const std::int64_t size = database.integer("SELECT size FROM breaks WHERE id = $1", {filter.after}).value_or(0);
    from = fmt::format("size {0}= {1} AND (size {0} {1} OR id {2} {3})", descends ? '<' : '>', size,
                       descends ? '>' : '<', *filter.after);
  }
  return fmt::format("{} ORDER BY {}{}", from, descends ? "size DESC, id" : "size, id DESC",
                     filter.limit ? fmt::format(" LIMIT {}", *filter.limit) : "");
}

}  // namespace

void for_each_break(Database& database, const BreakFilter& filter, const BreakVisitor& visit) {
  using enum BreakFilter::Order;
  const std::string page = filter.order == oldest || filter.order == newest
                               ? Page{filter.after, filter.limit, filter.order == newest}.sql("id")
                               : page_by_size(database, filter);
  for_each_break(database, fmt::format("{} AND {}", condition_of(database, filter), page), {}, visit);
}

std::int64_t count_breaks(Database& database, const BreakFilter& filter) {
  std::int64_t count = 0;
  database.scan("SELECT count(*) FROM breaks WHERE " + condition_of(database, filter), {},
                [&](const ResultRow& row) { count = row.integer(0); });
  return count;
}

std::map<std::string, MoneySum> money_in_open_breaks(Database& database) {
  std::map<std::string, MoneySum> sums;
  std::vector<std::int64_t> others;
  database.scan("SELECT currency, size, size_is_exact, id FROM breaks WHERE state = 'open'", {},
                [&](const ResultRow& row) {
                  if (row.integer(2) == 0) {
                    others.push_back(row.integer(3));
                    return;
                  }
                  sums[row.string(0)] += {1, {row.integer(1), break_size_scale}};
                });
  for (const std::span<const std::int64_t> some : others | std::views::chunk(8192)) {
    for (const Break& one : breaks_with(database, "id", some)) {
      ++sums[one.currency()].rows;
      for (const auto& [currency, part] : one.remaining()) sums[currency].amount += abs(part);
    }
  }
  return sums;
}

}  // namespace clearday
