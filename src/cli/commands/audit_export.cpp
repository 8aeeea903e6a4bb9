#include "cli/commands.h"
#include "cli/output.h"
#include "corrections/corrections.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const List::Style style = List::style_for(given.json());
  print_or_save(given, [&](const Sink& write) {
    List list(audit_columns(), style == List::Style::table ? List::Style::csv : style, write);
    for_each_audit_row(book, [&](std::span<const std::string_view> row) { list.add_row(row); });
    list.finish();
  });
  return Status::done;
}

}  // namespace

Command audit_export_command() {
  return {"audit export", "Write who did what, when and why, for every link of the chain", "--out audit.csv",
          Options{{"--out", "FILE", "Where to write it (default: standard output)"}} + book_options(), run};
}

}  // namespace clearday::cli
