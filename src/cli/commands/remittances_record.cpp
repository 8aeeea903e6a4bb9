#include "cli/commands.h"
#include "cli/output.h"
#include "core/number_text.h"
#include "query/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  if (given.has("--remitted") == given.has("--recovered"))
    throw Error(Code::bad_usage, "give either --remitted AMOUNT or --recovered AMOUNT");
  const std::string_view option = given.has("--remitted") ? "--remitted" : "--recovered";
  const Decimal amount = parsed_or_refuse(parse_decimal(given.value(option)), option, given.value(option));
  if (amount.units <= 0)
    throw Error(Code::bad_usage, "{} must be above zero; to take a record back, record the opposite", option);
  Book book = given.open_book(Access::write);
  const Remittance remittance{
      given.text("--id").value_or(""),
      given.value("--leg"),
      given.period().first,
      parsed_or_refuse(parse_currency_code(given.value("--currency")), "--currency", given.value("--currency")),
      given.has("--remitted") ? amount : -amount,
      given.text("--reference").value_or("")};
  const bool is_new = record_remittance(book, remittance);
  print_result(given.json(), Object().add("id", remittance.id).add_flag("added", is_new),
               fmt::format("{} {}.", excerpt(remittance.id), is_new ? "is recorded" : "was recorded before"));
  return Status::done;
}

}  // namespace

Command remittances_record_command() {
  using enum Option::Use;
  return {"remittances record", "Record what was remitted or recovered for a month's differences",
          "--id r-1 --leg provider --month 2026-03 --currency USD --recovered 12.40",
          Options{{"--id", "ID", "Your name for this record", required},
                  {"--leg", "NAME", "The leg", required},
                  {"--month", "MONTH", "The month whose report is to show it", required},
                  {"--currency", "CODE", "The currency", required},
                  {"--remitted", "AMOUNT", "What the platform paid"},
                  {"--recovered", "AMOUNT", "Or what it got"},
                  {"--reference", "TEXT", "Such as that of the bank transfer"}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
