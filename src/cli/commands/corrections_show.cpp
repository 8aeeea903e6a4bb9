#include "cli/commands.h"
#include "cli/correction_report.h"
#include "cli/output.h"
#include "corrections/corrections.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  Correction correction = correction_named(book.database(), given.value("id"));
  const std::string note = review(book, correction);
  print_correction(given, correction, Shown::everything, note);
  return Status::done;
}

}  // namespace

Command corrections_show_command() {
  return {"corrections show", "Show a correction's effect and its history", "fix-1",
          Options{{"id", "ID", "The correction", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
