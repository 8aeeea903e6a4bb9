#include "cli/commands.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

constexpr int most_decimals = 18;

Status run(const Invocation& given) {
  BookSettings settings{.sandbox = given.has("--sandbox")};
  if (given.has("--start")) settings.start = given.date("--start");
  for (const std::string_view scale : given.all("--scale")) {
    const std::size_t equals = scale.find('=');
    if (equals == std::string_view::npos) throw Error(Code::bad_usage, "--scale \"{}\" is not like BTC=8", scale);
    const std::string code = parsed_or_refuse(parse_currency_code(scale.substr(0, equals)), "--scale", scale);
    settings.scales[code] =
        static_cast<int>(parsed_or_refuse(parse_integer(scale.substr(equals + 1), 0, most_decimals), "--scale", scale));
  }
  const BookAddress address = given.address(Access::create);
  const std::string home = address.home.string();
  const bool created = Book::create(address, settings, given.clock()(settings), given.text("--files").value_or(""));
  print_result(given.json(), Object().add("home", home).add_flag("created", created),
               (created ? "Made a book in " : "The book is already in ") + home);
  return Status::done;
}

}  // namespace

Command init_command() {
  return {"init", "Make a book", "--home book --scale BTC=8",
          Options{{"--start", "DATE", "The first day that can be run"},
                  {"--sandbox", "", "Let commands take --now, for trials and tests", Option::Use::flag},
                  {"--scale", "CODE=N", "The decimals of a currency, where ISO 4217 is not to decide",
                   Option::Use::repeated}} +
              files_option() + book_options(),
          run};
}

}  // namespace clearday::cli
