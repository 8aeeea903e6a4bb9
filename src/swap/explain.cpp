#include "swap/settle.h"

namespace clearday {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string why_not_charged(const Position& position, const Listing& listing) {
  if (position.opened >= listing.cutoff) return "it was opened at " + to_string(position.opened);
  if (const std::optional<Instant> ended = position.ended(); ended && *ended < listing.cutoff)
    return "it was closed at " + to_string(*ended);
  return "";
}

/// By the inputs that the book had at a link. Nothing if it did not have the position then.
std::optional<Money> explain_at(Book& book, const Accounts& accounts, std::int64_t number, Date night,
                                std::int64_t link, Facts& facts) {
  const Market market(book.database(), accounts, night, link);
  Lacks lacks;
  Pricer pricer(market, accounts, lacks);
  std::optional<Money> amount;
  read_positions(
      book.database(), {number, number}, PositionsKnown::at_link(book.database(), link), [&](const Position& position) {
        const Listing& listing = pricer.listing_of(position);
        const Account& account = accounts[position.account];
        const Working working = pricer.explain(position, listing);
        refuse_if_lacking(night, {lacks.missing});
        amount = working.price.amount;
        facts.append_range(Facts{{"account", account.id},
                                 {"symbol", listing.instrument.symbol},
                                 {"side", position.is_short ? "short" : "long"},
                                 {"mode", std::string(name_among(listing.instrument.mode, swap_mode_names))},
                                 {"cutoff", to_string(listing.cutoff)},
                                 {"lots", to_string(normalized(position.lots_at(listing.cutoff)))}});
        const std::string absent = working.exact ? "" : why_not_charged(position, listing);
        facts.emplace_back("days",
                           fmt::format("{}, {}", working.price.days, absent.empty() ? working.reason : "as " + absent));
        if (working.exact) {
          facts.emplace_back("formula", working.exact->text());
          facts.emplace_back("exactly", working.exact->value_text(account.currency.scale));
        }
        facts.emplace_back("amount", account.currency.format(working.price.amount));
        facts.emplace_back("currency", account.currency.code);
      });
  return amount;
}

}  // namespace

Facts explain_charge(Book& book, std::string_view position, Date night) {
  const Transaction snapshot = book.snapshot();
  Database& database = book.database();
  std::int64_t number = 0;
  AccountNumber account = 0;
  database.query("SELECT seq, account FROM positions WHERE id = $1", {as_valid_utf8(position)},
                 [&](const ResultRow& row) { std::tie(number, account) = std::pair(row.integer(0), row.integer(1)); });
  if (number == 0) throw Error(Code::not_found, "the book has no position \"{}\"", excerpt(position));
  const Accounts accounts(book);
  const Currency& currency = accounts[account].currency;
  Facts facts = {{"position", std::string(position)}, {"night", to_string(night)}};

  const std::optional<NightSettlement> settlement = current_settlement(database, night);
  const std::optional<Run> run =
      settlement && settlement->run ? std::optional(run_numbered(database, *settlement->run)) : std::nullopt;
  const std::optional<Money> settled = run ? explain_at(book, accounts, number, night, run->link, facts) : std::nullopt;
  if (!run || !settled) {
    explain_at(book, accounts, number, night, last_link(database), facts);
    const char* state = run ? "not charged: it was imported after the night was settled" : "reversed";
    facts.emplace_back("state", settlement ? state : "not settled yet");
    return facts;
  }

  facts.emplace_back("state", settlement->is_correction ? "resettled" : "settled");
  for (const Shard& shard : shards_of(database, run->number)) {
    if (const PositionRange range = run->range_of(shard.index);
        shard.file.empty() || number < range.first || range.last < number)
      continue;
    LineFile(book.files().path(shard.file)).for_account(account, [&](const Line& line) {
      if (line.position != number || (line.posted == line.price.amount && line.accrued == Money{})) return;
      facts.emplace_back("posted", currency.format(line.posted));
      facts.emplace_back("accrued", currency.format(line.accrued));
    });
  }
  Facts unused;
  try {
    const Money today = explain_at(book, accounts, number, night, last_link(database), unused).value_or({});
    if (today != settled) facts.emplace_back("amount_today", currency.format(today));
  } catch (const Error& error) {
    if (error.code() != Code::missing_input) throw;
    facts.emplace_back("note", error.what());
  }
  return facts;
}

}  // namespace clearday
