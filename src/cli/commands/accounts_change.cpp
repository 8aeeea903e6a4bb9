#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/terms.h"

namespace clearday::cli {
namespace {

TermsChange terms_from(const Invocation& given, const Currency& currency) {
  TermsChange terms{given.text("--name"), given.parsed("--zone", Zone::find),
                    given.parsed("--cutoff", parse_time_of_day), given.parsed("--cutoff-ends-day", parse_yes_no),
                    given.text("--owner")};
  if (terms.owner == no_value) terms.owner = "";
  terms.floor = given.parsed("--floor", [&](std::string_view text) -> Parsed<std::optional<Money>> {
    if (text == no_value) return std::nullopt;
    return parse_decimal(text).and_then([&](const Decimal& floor) { return currency.exactly(floor); });
  });
  return terms;
}

Status run(const Invocation& given) {
  const Date from = given.date("--from");
  Book book = given.open_book(Access::write);
  const bool is_new = change_terms(book, given.value("account"), from,
                                   [&](const Account& account) { return terms_from(given, account.currency); });
  print_result(given.json(), Object().add_flag("changed", is_new),
               fmt::format("{} {} from {}.", is_new ? "Changed" : "Already changed", excerpt(given.value("account")),
                           to_string(from)));
  return Status::done;
}

}  // namespace

Command accounts_change_command() {
  return {"accounts change", "Change an account's zone, cut-off, name, owner or floor from a day on",
          "hudson --from 2026-04-01 --zone Europe/Berlin",
          Options{{"account", "ID", "The account", Option::Use::required},
                  {"--from", "DATE", "The first day of the new terms; it starts where the day before ends",
                   Option::Use::required},
                  {"--zone", "ZONE", "An IANA zone"},
                  {"--cutoff", "HH:MM", "The wall time that parts its days"},
                  {"--cutoff-ends-day", "yes|no", "Whether the cut-off ends the day"},
                  {"--name", "TEXT", "The name on its statements"},
                  {"--owner", "TEXT", "Whose document it is in, or none"},
                  {"--floor", "AMOUNT", "Its lowest balance, or none"}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
