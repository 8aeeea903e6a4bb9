#include "store/backup.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  print_copy(given.json(), copy_book(given.address(Access::read), {given.value("folder")}),
             "Backed up to " + given.value("folder"));
  return Status::done;
}

}  // namespace

Command backup_command() {
  return {"backup", "Copy one consistent state of the book, with its files, into a new folder", "backups/2026-03-08",
          Options{{"folder", "DIR", "A folder that holds no book", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
