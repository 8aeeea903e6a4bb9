#include "cli/commands.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  using enum ListColumn::Type;
  Book book = given.open_book(Access::read);
  Database& database = book.database();
  const Transaction snapshot = book.snapshot();
  List list(
      {{"run", count}, {"as_of"}, {"user"}, {"sources_version", count}, {"last_file", count}, {"rows_read", count}},
      List::style_for(given.json()));
  database.query("SELECT seq, as_of, link, rows_read FROM runs ORDER BY seq", {}, [&](const ResultRow& row) {
    list.add({std::to_string(row.integer(0)), to_string(row.instant(1)),
              provenance_of(database, "runs", row.integer(0)).actor,
              std::to_string(last_seq_at(database, "specs", row.integer(2))),
              std::to_string(last_seq_at(database, "source_files", row.integer(2))), std::to_string(row.integer(3))});
  });
  list.finish();
  return Status::done;
}

}  // namespace

Command runs_list_command() {
  return {"runs list", "List the runs that have changed the reconciliation", "--home book", book_options(), run};
}

}  // namespace clearday::cli
