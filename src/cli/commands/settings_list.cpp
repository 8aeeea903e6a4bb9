#include "cli/commands.h"
#include "cli/output.h"
#include "close/settings.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  List list({{"name"}, {"value"}, {"meaning"}}, List::style_for(given.json()));
  for (const Setting* setting : user_settings())
    list.add({setting->name, setting->read(book.database()), setting->meaning});
  list.finish();
  return Status::done;
}

}  // namespace

Command settings_list_command() {
  return {"settings list", "List the book's settings", "--home book", book_options(), run};
}

}  // namespace clearday::cli
