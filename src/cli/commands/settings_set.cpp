#include "cli/commands.h"
#include "cli/output.h"
#include "close/settings.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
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
