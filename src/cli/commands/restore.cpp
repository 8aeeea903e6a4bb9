#include "cli/commands.h"
#include "cli/output.h"
#include "cli/reports.h"
#include "store/backup.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  if (!std::filesystem::exists(Path(given.value("folder")) / "book.sqlite"))
    throw Error(Code::no_book, "there is no backup in {}", given.value("folder"));
  const BookAddress target = given.address(Access::create);
  print_copy(given.json(), copy_book({given.value("folder")}, target, given.text("--files").value_or("")),
             "Restored to", target.home);
  return Status::done;
}

}  // namespace

Command restore_command() {
  return {"restore", "Make a book from a backup, on SQLite or PostgreSQL", "backups/2026-03-08 --home book",
          Options{{"folder", "DIR", "What backup wrote", Option::Use::required}} + files_option() + book_options(),
          run};
}

}  // namespace clearday::cli
