#include "streams/dead_letters.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "core/number_text.h"

namespace clearday::cli {
namespace {

constexpr std::size_t most_shown_bytes = 4096;

Status list(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  using enum ListColumn::Type;
  List list({{"letter", count},
             {"state"},
             {"topic"},
             {"partition", count},
             {"offset", count},
             {"sent"},
             {"reason"},
             {"key"},
             {"value"},
             {"note"}},
            List::style_for(given.json()));
  const Page page{given.optional_number("--after"), given.optional_number("--limit"), given.has("--newest-first")};
  for_each_dead_letter(book.database(), !given.has("--all"), page, [&](const DeadLetter& letter) {
    const kafka::Message& message = letter.message;
    list.add({std::to_string(letter.number), letter.state, message.place.topic, std::to_string(message.place.partition),
              std::to_string(message.offset), to_string(message.sent), letter.reason,
              excerpt(message.key, most_shown_bytes), excerpt(message.value, most_shown_bytes), letter.note});
  });
  list.finish();
  return Status::done;
}

Status resolve(const Invocation& given) {
  std::vector<std::int64_t> numbers;
  for (const std::string& text : given.all("letter"))
    numbers.push_back(parsed_or_refuse(parse_integer(text, 1, std::numeric_limits<std::int64_t>::max()),
                                       "the dead letter", excerpt(text)));
  if (numbers.empty()) throw Error(Code::bad_usage, "name the dead letters by their numbers");
  Book book = given.open_book(Access::write);
  const std::uint64_t count = resolve_dead_letters(book, numbers, given.text("--reason").value_or(""));
  print_result(given.json(), Object().add("resolved", count),
               fmt::format("Resolved {}.", counted(count, "dead letter")));
  return Status::done;
}

Status retry(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const std::int64_t number = given.number("letter");
  const bool is_new = retry_dead_letter(book, number);
  print_result(given.json(),
               Object().add("letter", static_cast<std::uint64_t>(number)).add_flag("already_taken", !is_new),
               fmt::format("The book has taken the message of dead letter {}.", number));
  return Status::done;
}

}  // namespace

std::vector<Command> dead_letters_commands() {
  using enum Option::Use;
  return {{"dead-letters list", "List the messages that the book could not take", "--all",
           Options{{"--all", "", "Also those that are resolved or taken", flag}} + newest_first_option() +
               page_options("NUMBER") + book_options(),
           list},
          {"dead-letters resolve", "Record that someone has seen to them, so that days can close",
           "3 4 --reason \"Sent again\"",
           Options{{"letter", "NUMBER", "The dead letters", repeated},
                   {"--reason", "TEXT", "What was done about them", required}} +
               book_options(),
           resolve},
          {"dead-letters retry", "Give a message to the book again, once what it lacked is there", "3",
           Options{{"letter", "NUMBER", "The dead letter", required}} + book_options(), retry}};
}

}  // namespace clearday::cli
