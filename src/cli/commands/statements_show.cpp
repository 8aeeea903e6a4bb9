#include "cli/account_options.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "close/swap_links.h"

namespace clearday::cli {
namespace {

DocumentFormat format_from(const Invocation& given) {
  const auto parse = [](std::string_view text) { return parse_enum<DocumentFormat>(text, document_format_names); };
  if (const std::optional<DocumentFormat> named = given.parsed("--format", parse)) {
    if (named == DocumentFormat::pdf && !given.has("--out") && is_terminal())
      throw Error(Code::bad_usage, "a PDF is not for a terminal; give --out FILE");
    return *named;
  }
  if (given.has("--out")) {
    const std::string ending = Path(given.value("--out")).extension().string();
    if (const Parsed<DocumentFormat> format = parse(ending.substr(ending.empty() ? 0 : 1))) return *format;
    throw Error(Code::bad_usage, "end the name of --out with .pdf, .csv, .json or .txt, or give --format");
  }
  if (given.json()) return DocumentFormat::json;
  return is_terminal() ? DocumentFormat::txt : DocumentFormat::csv;
}

Status run(const Invocation& given) {
  if (given.has("account") == given.has("--owner"))
    throw Error(Code::bad_usage, "name either an account or an --owner");
  if (given.has("--owner") && given.has("--revision"))
    throw Error(Code::bad_usage, "each account counts its own revisions, so --revision needs an account");
  const DocumentFormat format = format_from(given);
  const Period period = given.period();
  Book book = given.open_book(Access::read);
  Documents documents(book, swap_itemiser(book));
  documents.has_lines = !given.has("--no-lines");
  const AccountChoice choice(given, documents.accounts(), book.now());
  documents.may_show = [&](const Account& account) { return choice.may_see(account, period); };
  const Document document =
      given.has("--owner") ? documents.of_owner(given.value("--owner"), period)
                           : documents.of_account(given.value("account"), period, given.optional_number("--revision"));
  print_or_save(given, [&](const Sink& write) { documents.render(document, format, write); });
  return Status::done;
}

}  // namespace

Command statements_show_command() {
  return {"statements show", "Show one statement with its lines, as text, CSV, JSON or PDF",
          "hudson --day 2026-03-08 --out hudson.pdf",
          Options{{"account", "ID", "The account"},
                  {"--owner", "NAME", "Or all the accounts of an owner, in one document"},
                  {"--revision", "N", "An earlier revision (default: the latest)"},
                  {"--no-lines", "", "Only the totals", Option::Use::flag},
                  {"--format", "NAME", "txt, csv, json or pdf (default: by the name of --out)"},
                  {"--out", "FILE", "Where to write it (default: standard output)"}} +
              period_options(),
          run};
}

}  // namespace clearday::cli
