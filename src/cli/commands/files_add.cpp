#include "cli/commands.h"
#include "cli/file_report.h"
#include "cli/progress_line.h"
#include "cli/reconcile_options.h"

namespace clearday::cli {
namespace {

FileRequest request_from(const Invocation& given, Date day) {
  return {.path = given.value("file"),
          .source = given.value("--source"),
          .day = day,
          .part = given.text("--part").value_or(""),
          .replaces = given.optional_number("--replaces"),
          .keeps_original = !given.has("--no-original"),
          .checks_dates = !given.has("--any-dates"),
          .settings = given.read_settings()};
}

Status add_to(Book& book, const Invocation& given, const FileRequest& request) {
  given.read_options();
  const unsigned workers = budget_from(given, book.home()).workers;
  print_added(given.json(),
              with_progress([&](Progress& progress) { return add_file(book, request, workers, progress); }));
  return Status::done;
}

Status add(const Invocation& given) {
  Book book = given.open_book(Access::write);
  return add_to(book, given, request_from(given, given.date("--day")));
}

Status add_open_items(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const std::optional<Date> start = book.settings().start;
  if (!start && !given.has("--day"))
    throw Error(Code::bad_usage, "the book has no start; give --day, with the last day before its first files");
  FileRequest request = request_from(given, given.has("--day") ? given.date("--day") : start.value_or(Date{}) - 1);
  request.open_on = given.value("--leg");
  if (request.part.empty() && !request.replaces) request.part = "open on " + request.open_on;
  return add_to(book, given, request);
}

Status take(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const std::string inbox = given.has("folder") ? given.value("folder") : inbox_setting.read(book.database());
  if (inbox.empty())
    throw Error(Code::bad_usage, "name the inbox, or keep it with: clearday settings set inbox FOLDER");
  const unsigned workers = budget_from(given, book.home()).workers;
  const std::vector<InboxResult> results =
      with_progress([&](Progress& progress) { return take_inbox(book, inbox, workers, progress); });
  List list({{"file"}, {"outcome"}, {"detail"}}, List::style_for(given.json()));
  for (const InboxResult& result : results) list.add({result.path.string(), result.outcome, result.detail});
  list.finish();
  return status_for(std::ranges::contains(results, "rejected", &InboxResult::outcome));
}

}  // namespace

std::vector<Command> files_add_commands() {
  using enum Option::Use;
  const Options common = Options{{"file", "FILE", "A file of any format that reconcile reads", required},
                                 {"--source", "NAME", "Its source", required},
                                 {"--part", "NAME", "It adds to the files that the source has for the day"},
                                 {"--replaces", "NUMBER", "It is a new version of that file"},
                                 {"--no-original", "", "Keep its records and checksum, and not its bytes", flag}} +
                         budget_options() + file_options();
  return {
      {"files add", "Check a source's file for a day, and store its records",
       "provider.csv --source provider --day 2026-03-08",
       common + Options{{"--any-dates", "", "Take it though its rows are of other days", flag}} + day_options(), add},
      {"files inbox", "Add every complete file in an inbox, as a worker does", "inbox",
       Options{{"folder", "DIR", "The inbox (default: the setting inbox)"}} + budget_options() + book_options(), take},
      {"import open-items", "Import a source's rows that were still unmatched on one leg at go-live",
       "open.csv --source platform --leg provider",
       common +
           Options{{"--leg", "NAME", "The leg on which they are open", required},
                   {"--day", "DATE", "Their day (default: the one before the book's start)"}} +
           book_options(),
       add_open_items}};
}

}  // namespace clearday::cli
