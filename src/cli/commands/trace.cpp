#include "query/trace.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "daily/daily.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  Record record(given.json());
  record.add("key", given.value("key"));
  for (const NamedTable& table : trace(book, given.value("key"))) {
    List& list = record.list(table.name, table.columns);
    for (const TextRow& row : table.rows) list.add_texts(row);
  }
  if (has_unreconciled_changes(book.database()))
    print_note("the book has changed since its last run, and these outcomes are as of that; run clearday reconcile");
  record.finish();
  return Status::done;
}

}  // namespace

Command trace_command() {
  return {"trace", "Show one payment in every source, with its outcomes, breaks, corrections, entries and statements",
          "T1001", Options{{"key", "KEY", "Its key on any leg", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
