#include "daily/basis.h"

#include <fmt/ranges.h>

#include <ranges>

#include "files/key_index.h"

namespace clearday {
namespace {

constexpr Instant end_of_time{std::numeric_limits<std::int64_t>::max()};

}  // namespace

Basis::Basis(Book& book, std::int64_t link, Instant as_of)
    : book_id(book.id()),
      store(book.files()),
      spec(book_spec(book.database(), link)),
      files(book.database(), link),
      deliveries(book, spec, files, link),
      facts(spec.sources.size()),
      run{.link = link, .as_of = as_of},
      refunds(read_refunds(book.database(), link)) {
  choose_files();
  routes = routes_of(spec, vocabulary);
  fit_routes(spec, facts, routes);
  for (const Leg& leg : spec.legs) {
    rules.push_back(rules_of(spec, leg, facts));
    if (!months_.empty() && months_.front() != months_.back()) rules.back().periods = months_;
  }
  describe_run();
  book.database().query("SELECT content FROM break_events WHERE event = 'unpaired' AND seq <= $1",
                        {last_seq_at(book.database(), "break_events", link)},
                        [&](const ResultRow& row) { unpaired.insert(row.integer(0)); });
}

void Basis::choose_files() {
  std::erase_if(spec.legs, [&](const Leg& leg) {
    return std::ranges::any_of(spec.sources_of(leg), [&](std::size_t source) { return deliveries.is_dormant(source); });
  });
  std::map<std::string_view, SourcePlan> plans;
  for (const Leg& leg : spec.legs) {
    for (const std::size_t source : spec.sources_of(leg)) plans.try_emplace(spec.sources[source].name, spec, source);
  }
  for (const StoredFile* file : files.live()) {
    if (!plans.contains(file->source)) continue;
    if (!file->pieces.empty() && !file->shape.covers(plans.at(file->source).shape))
      throw Error(Code::missing_input,
                  "file {} was stored without a field or key that the sources now need; run clearday files reread",
                  file->id);
    live.push_back(file);
    months_.push_back(file->day.first_of_month().days_since_1970);
    // A file with no rows says nothing about its source.
    if (file->rows() == 0) continue;
    SourceFacts& of_source = facts[spec.source_index(file->source)];
    of_source.add(file->traits, 0);
    of_source.has_failed_rows |=
        std::ranges::contains(file->totals | std::views::keys, Standing::failed, &MoneyClass::standing);
  }
  if (live.size() > PackedRecord::max_files)
    throw Error(Code::over_limit, "a book reconciles at most {} live files", grouped(PackedRecord::max_files));
}

void Basis::describe_run() {
  std::string text;
  for (const auto& [leg, of_leg] : std::views::zip(spec.legs, rules)) {
    const Source& theirs = spec.sources[spec.sources_of(leg)[counterparty]];
    run.legs.push_back({leg.name,
                        {leg.sides[platform].source, theirs.name},
                        theirs.role.value_or(SourceRole::provider),
                        leg.match,
                        of_leg.counterparty_lists_failures});
    text += fmt::format("{} {} {} {} {}\n", leg.name, leg.text, run.legs.back().sources, of_leg.tolerances.time.ns,
                        of_leg.counterparty_lists_failures);
  }
  for (const SourceRoutes& source : routes) {
    for (const Route& route : source.routes) {
      text += fmt::format("{} {} {} {} {} {}\n", route.leg, route.side, std::to_underlying(route.kind_rule),
                          route.customers_only, route.compares_fees,
                          route.fees | std::views::transform([](const FeeRoute& fee) { return fee.from.ns; }));
    }
  }
  run.rules = digest_of(text).substr(0, 32);
}

const Basis::Waiting& Basis::waiting(std::size_t leg, std::size_t side, Date day) {
  const auto [entry, is_new] = waiting_.try_emplace({leg, side, day});
  Waiting& result = entry->second;
  if (!is_new) return result;
  const std::size_t other = spec.sources_of(spec.legs[leg])[1 - side];
  const LocalDays& days = deliveries.days(other);
  const auto arrival = [&](Date of) { return deliveries.arrival(other, deliveries.file_day(other, of), run.as_of); };
  const int window = spec.legs[leg].window_days.value_or(
      spec.legs[leg].match == Match::payouts ? std::max(spec.window_days, 5) : spec.window_days);

  const Date last = deliveries.file_day(other, day + window);
  result.is_in_window = run.as_of < days.start_of(last + 1);
  result.own_day_is_missing = arrival(day) == Arrival::missing;
  // Only of a source that says when its files are due is it sure that the next day has one too.
  const Duration reach =
      spec.sources[other].delivery.due ? std::min(rules[leg].tolerances.time, window * twenty_four_hours) : Duration{};
  for (Date other_day = day - window; other_day <= day + window; other_day = other_day + 1) {
    result.is_in_window |= arrival(other_day) == Arrival::awaited;
    if (arrival(other_day) != Arrival::missing) continue;
    result.missing.push_back({other_day == day - window ? no_time : days.start_of(other_day) - reach,
                              other_day == day + window ? end_of_time : days.start_of(other_day + 1)});
  }
  return result;
}

Hold Basis::hold_of(const Item& item) {
  const auto leg = static_cast<std::size_t>(std::ranges::find(spec.legs, item.leg, &Leg::name) - spec.legs.begin());
  const bool is_for_payouts = spec.legs.at(leg).match == Match::payouts;
  if (!item.is_lone() || item.is_unpaired || (item.key.empty() && !is_for_payouts)) return Hold::none;
  const ItemRow& row = item.rows.front();
  // A payout may be due days after its first row.
  const Waiting& of_day = waiting(
      leg, row.side, is_for_payouts && row.time != no_time ? std::max(row.day, Date::in_utc(row.time)) : row.day);
  if (row.time == no_time ? of_day.own_day_is_missing
                          : std::ranges::any_of(of_day.missing, [&](Interval times) { return times.holds(row.time); }))
    return Hold::missing_file;
  return of_day.is_in_window ? Hold::in_transit : Hold::none;
}

std::uint64_t Basis::waits_of(Date day) {
  std::string text;
  for (std::size_t leg = 0; leg < spec.legs.size(); ++leg) {
    for (const std::size_t side : {platform, counterparty}) {
      const Waiting& of_day = waiting(leg, side, day);
      text += fmt::format("\n{:d}{:d}", of_day.is_in_window, of_day.own_day_is_missing);
      for (const Interval times : of_day.missing) text += fmt::format(" {} {}", times.start.ns, times.end.ns);
    }
  }
  return stable_hash(text);
}

}  // namespace clearday
