#include "daily/refunds.h"

#include "cli/commands.h"
#include "cli/list_file.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

Status list_refunds(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  print_or_save_list(given, "refunds", refund_columns(), [&](const TextRowSink& add) {
    std::ranges::for_each(refund_rows(book.database(), read_refunds(book.database())), add);
  });
  return Status::done;
}

Status export_batch(const Invocation& given) {
  using enum ListColumn::Type;
  const std::string batch = given.text("--id").value_or("");
  if (trimmed(batch).empty()) throw Error(Code::bad_usage, "--id is empty; name the export");
  Book book = given.open_book(Access::write);
  RefundExport made;
  print_or_save_list(given, "refunds", {{"instruction"}, {"source"}, {"payment"}, {"amount", amount}, {"currency"}},
                     [&](const TextRowSink& add) {
                       made = export_refunds(book, batch);
                       for (const Refund& refund : made.refunds)
                         add({fmt::format("refund-{}-{}", book.id().substr(0, 8), refund.id), refund.source,
                              refund.payment, to_string(refund.amount), refund.currency});
                     });
  for (const std::string& reason : made.held_back) print_note(reason);
  return status_for(!made.held_back.empty());
}

}  // namespace

std::vector<Command> refunds_commands() {
  return {{"refunds list", "List the approved refunds, and how far each has come", "--home book",
           list_file_options() + book_options(), list_refunds},
          {"refunds export", "Write the instructions for the approved refunds that have not gone out",
           "--id 2026-03-09 --out refunds.csv",
           Options{{"--id", "ID", "Your name for this export; the same again gives the same instructions",
                    Option::Use::required}} +
               list_file_options() + book_options(),
           export_batch}};
}

}  // namespace clearday::cli
