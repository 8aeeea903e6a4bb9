#include "corrections/types/break_money.h"

#include <fmt/ranges.h>

#include <ranges>

#include "daily/daily.h"

namespace clearday {
namespace {

constexpr std::size_t most_effects_shown = 20;

Parsed<std::set<std::int64_t>> parse_ids(std::string_view text) {
  std::set<std::int64_t> ids;
  for (const auto part : std::views::split(text, ',')) {
    const Parsed<std::int64_t> id =
        parse_integer(trimmed(std::string_view(part)), 1, std::numeric_limits<std::int64_t>::max());
    if (!id) return std::unexpected("is not a list of breaks, like 12,15");
    ids.insert(*id);
  }
  if (ids.empty() || ids.size() > most_breaks_per_correction)
    return std::unexpected(fmt::format("must name from 1 to {} breaks", grouped(most_breaks_per_correction)));
  return ids;
}

Parsed<std::string> as_ids(std::string_view text) {
  return parse_ids(text).transform(
      [](const std::set<std::int64_t>& ids) { return fmt::to_string(fmt::join(ids, ",")); });
}

Parsed<std::string> as_size(std::string_view text) {
  return parse_decimal(text).and_then([](const Decimal& amount) -> Parsed<std::string> {
    if (amount.units <= 0) return std::unexpected("is not above zero");
    return to_string(normalized(amount));
  });
}

Currency currency_named(const Book& book, const std::string& code) {
  return parsed_or_refuse(book.currency(code), "the currency", code);
}

Money money_of(const Book& book, const Break& one, const BreakSum& sum) {
  return parsed_or_refuse(currency_named(book, sum.currency).exactly(sum.surplus),
                          fmt::format("break {}: the amount", one.id), to_string(sum.surplus));
}

void record_move(BreakWriter& writer, Break one, const std::string& currency, const Decimal& difference,
                 BreakState state, const Correction& correction) {
  one.moved += difference;
  one.moved_currency = currency;
  one.is_flagged = false;
  if (one.remaining()[currency] == Decimal{})
    one.state = one.is_live || one.moved != Decimal{} ? state : BreakState::cleared;
  writer.record(one, {correction.type, correction.id, correction.number, difference});
}

}  // namespace

std::vector<CorrectionParameter> break_parameters(std::string_view amount_help, std::string_view account_help) {
  using enum CorrectionParameter::Use;
  return parameter::with_posting({{"breaks", "IDS", "The breaks, like 12 or 12,15", as_ids},
                                  {"amount", "AMOUNT", amount_help, as_size, optional},
                                  {"account", "ID", account_help, parameter::as_text, optional}});
}

std::vector<std::int64_t> breaks_named_by(const Correction& correction) {
  const std::string& text = correction.parameters.at("breaks");
  return std::ranges::to<std::vector>(parsed_or_refuse(parse_ids(text), "--breaks", excerpt(text)));
}

BreakSum sum_of(const Book& book, const Break& one, const RunLeg& leg) {
  if (one.state != BreakState::open)
    throw Error(Code::stale, "break {} is {}, and money moves only for an open one", one.id, one.state_name());
  const std::map<std::string, Decimal> remaining = one.remaining();
  if (remaining.size() > 1)
    throw Error(Code::bad_usage, "break {} is in several currencies; adjust the balances, and explain it", one.id);
  BreakSum sum{remaining.begin()->first, leg.surplus(remaining.begin()->second)};
  if (sum.surplus == Decimal{})
    throw Error(Code::bad_usage, "break {} has no difference in money; explain it instead", one.id);
  money_of(book, one, sum);
  return sum;
}

BreakPlan::BreakPlan(Plan& plan)
    : plan_(plan),
      run_(last_run(plan.database)),
      spec_(book_spec(plan.database)),
      breaks_(breaks_numbered(plan.database, breaks_named_by(plan.correction))) {
  if (plan.correction.parameter("amount") && breaks_.size() > 1)
    throw Error(Code::bad_usage, "--amount is for one break");
  const KeySet changed = keys_changed_since_last_run(plan.book, keys_of(breaks_));
  for (const Break& one : breaks_) {
    if (changed.contains(one.item.key))
      throw Error(Code::stale, "the rows of break {} have changed since the last run; run clearday reconcile first",
                  one.id);
  }
}

BreakSum BreakPlan::sum_for(const Break& one) const {
  BreakSum sum = sum_of(plan_.book, one, leg_of(one));
  const std::optional<Decimal> part = plan_.correction.parameter("amount").transform(stored_amount);
  if (part > abs(sum.surplus))
    throw Error(Code::bad_usage, "--amount is over the {} {} that is left of break {}", to_string(abs(sum.surplus)),
                sum.currency, one.id);
  if (part) sum.surplus = sum.surplus.units < 0 ? -*part : *part;
  return sum;
}

const Account& BreakPlan::clearing_account(const std::string& source, const std::string& currency) const {
  for (const std::string& id : spec_.sources[source_named(spec_, source)].accounts) {
    if (id.contains('*')) continue;
    if (const Account& account = plan_.accounts.named(id); account.currency.code == currency) return account;
  }
  return plan_.accounts.house(plan_.change, "clearing:" + source, AccountType::asset,
                              currency_named(plan_.book, currency));
}

const Account& BreakPlan::other_account(std::string_view purpose, const std::string& currency) const {
  const std::optional<std::string> id = plan_.correction.parameter("account");
  if (!id)
    return plan_.accounts.house(plan_.change, purpose, AccountType::expense, currency_named(plan_.book, currency));
  const Account& account = plan_.accounts.named(*id);
  if (account.currency.code != currency)
    throw Error(Code::bad_usage, "account {} is in {}, and the break in {}", excerpt(*id), account.currency.code,
                currency);
  return account;
}

void BreakPlan::move(const Break& one, const BreakSum& sum, const Account& debited, const Account& credited,
                     std::string kind, BreakState state, const std::string& effect) {
  if (&debited == &credited)
    throw Error(Code::bad_usage, "{} would be on both sides; name another account", excerpt(debited.id));
  const Money amount = money_of(plan_.book, one, sum);
  plan_.add(
      {.kind = std::move(kind),
       .legs = {{-amount, debited.number}, {amount, credited.number}},
       .description = fmt::format("{} (break {}, {})", plan_.correction.reason, one.id, excerpt(one.item.key, 100))});
  plan_.bind(fmt::format("{} {} {} {}", one.id, one.item.content(), to_string(normalized(one.moved)), effect));
  if (plan_.effects().size() < most_effects_shown) plan_.remark(effect);
  if (&one == &breaks_.back() && breaks_.size() > most_effects_shown)
    plan_.remark(fmt::format("and {} more", counted(breaks_.size() - most_effects_shown, "break")));
  plan_.once_posted(
      [one, sum, state, difference = leg_of(one).surplus(sum.surplus), &correction = plan_.correction](Change& change) {
        BreakWriter writer(change);
        record_move(writer, one, sum.currency, difference, state, correction);
        writer.finish();
      });
}

void note_proposal(Change& change, const Correction& correction) {
  BreakWriter writer(change);
  for (const Break& one : breaks_numbered(change.database(), breaks_named_by(correction)))
    writer.record(
        one,
        {.event = "proposed", .note = correction.id, .correction = correction.number, .actor = correction.proposer()});
  writer.finish();
}

void take_back_from_breaks(Plan& plan, Change& change, const Correction& original) {
  std::map<std::int64_t, Decimal> moved;
  plan.database.query(
      "SELECT break, moved FROM break_events WHERE correction = $1 AND correction IS NOT NULL AND moved IS NOT NULL",
      {original.number}, [&](const ResultRow& row) { moved[row.integer(0)] += stored_amount(row.text(1)); });
  BreakWriter writer(change);
  for (const auto& [id, amount] : moved) {
    Break one = breaks_numbered(plan.database, {&id, 1}).front();
    while (one.state == BreakState::superseded) one = breaks_numbered(plan.database, {&one.group, 1}).front();
    if (one.state == BreakState::matched)
      throw Error(Code::stale, "break {} has been matched since; unmatch it first", one.id);
    one.moved += -amount;
    one.state = one.is_live || one.moved != Decimal{} ? BreakState::open : BreakState::cleared;
    writer.record(one, {"undone", plan.correction.id, plan.correction.number, -amount});
    writer.flush();
  }
  writer.finish();
}

}  // namespace clearday
