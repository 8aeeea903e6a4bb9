#include "store/backup.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/reports.h"
#include "store/digest.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  // A caller of the server does not choose where it writes.
  const Path folder =
      given.caller() == nullptr
          ? Path(given.value("folder"))
          : std::filesystem::absolute(given.caller()->address.home) / "backups" /
                fmt::format("{}-{}", to_string(Date::in_utc(given.open_book(Access::read).now())), random_hex(4));
  print_copy(given.json(), copy_book(given.address(Access::read), {folder}), "Backed up to", folder);
  return Status::done;
}

}  // namespace

Command backup_command() {
  return {"backup", "Copy one consistent state of the book, with its files, into a new folder", "backups/2026-03-08",
          Options{{"folder", "DIR", "A folder that holds no book", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
