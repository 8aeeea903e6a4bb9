#include "cli/commands.h"
#include "cli/output.h"
#include "close/settings.h"
#include "files/files.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  if (given.caller() != nullptr && folded_name(given.value("name")) == inbox_setting.name)
    throw Error(Code::forbidden, "the inbox is a folder of the server's, so it is set on the command line there");
  Book book = given.open_book(Access::write);
  const auto [name, value] = change_setting(book, given.value("name"), given.value("value"));
  print_result(given.json(), Object().add(name, value), fmt::format("{} is {}", name, excerpt(value, 200)));
  return Status::done;
}

}  // namespace

Command settings_set_command() {
  return {"settings set", "Change one of the book's settings", "grace 30m",
          Options{{"name", "NAME", "One that settings list shows", Option::Use::required},
                  {"value", "VALUE", "Its new value", Option::Use::required}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
