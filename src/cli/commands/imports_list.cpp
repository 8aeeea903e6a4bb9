#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/entry_files.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  using enum ListColumn::Type;
  List list({{"import", count}, {"kind"}, {"file"}, {"entries", count}, {"time"}, {"user"}},
            List::style_for(given.json()));
  for (const EntryImport& one : entry_imports(book.database(), 1, last_seq(book.database(), "imports"))) {
    const Provenance provenance = provenance_of(book.database(), "imports", one.number);
    list.add({std::to_string(one.number), name_among(one.kind, entry_file_names), one.file,
              std::to_string(one.last_entry - one.first_entry + 1), to_string(provenance.recorded), provenance.actor});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command imports_list_command() {
  return {"imports list", "List the imports that added entries, by the numbers that corrections use", "--home book",
          book_options(), run};
}

}  // namespace clearday::cli
