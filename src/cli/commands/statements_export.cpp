#include "cli/commands.h"
#include "cli/output.h"
#include "close/swap_links.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const DocumentFormat format =
      given
          .parsed("--format",
                  [](std::string_view text) { return parse_enum<DocumentFormat>(text, document_format_names); })
          .value_or(DocumentFormat::pdf);
  const Period period = given.period();
  Book book = given.open_book(Access::read);
  const std::string& folder = given.value("--out");
  const std::size_t count = Documents(book, swap_itemiser(book)).export_all(period, format, folder);
  print_result(given.json(), Object().add("documents", count).add("folder", folder),
               fmt::format("Wrote {} to {}", counted(count, "document"), folder));
  return Status::done;
}

}  // namespace

Command statements_export_command() {
  return {"statements export", "Write a period's statements, one document for each owner",
          "--month 2026-03 --out statements",
          Options{{"--out", "DIR", "The folder to write them to", Option::Use::required},
                  {"--format", "NAME", "pdf (the default), csv, json or txt"}} +
              period_options(),
          run};
}

}  // namespace clearday::cli
