#include "cli/command.h"

#include <algorithm>
#include <cstdlib>

#include "cli/output.h"
#include "core/machine.h"
#include "core/time_text.h"

namespace clearday::cli {
std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): only main sets the environment.
  return value != nullptr ? value : "";
}

Options book_options() {
  return {{"--home", "DIR", "The book's folder (default: $CLEARDAY_HOME)"},
          {"--db", "URL", "The book's PostgreSQL database (default: $CLEARDAY_DB, or SQLite in the folder)"},
          {"--read-db", "URL", "A replica of it, for commands that only read (default: $CLEARDAY_READ_DB)"},
          {"--now", "INSTANT", "The time to take as the present; for a sandbox book only"}};
}

Options files_option() {
  return {{"--files", "URI", "Keep the book's files there, like s3://bucket/book, and not in its folder"}};
}

Options day_options() {
  return Options{{"--day", "DATE", "The day, like 2026-03-08", Option::Use::required}} + book_options();
}

Options period_options() {
  return Options{{"--day", "DATE", "The day, like 2026-03-08"}, {"--month", "MONTH", "Or the month, like 2026-03"}} +
         book_options();
}

Options as_of_options() {
  return Options{{"--at", "INSTANT", "Count only the entries dated before this"},
                 {"--known-at", "INSTANT", "Count only the entries that were recorded by then"},
                 {"--zone", "ZONE", "The zone of these, if they have no offset"}} +
         book_options();
}

Options page_options(const std::string& last) {
  return {{"--limit", "N", "The most to list"}, {"--after", last, "Go on after this one, the last of a page"}};
}

Options newest_first_option() { return {{"--newest-first", "", "Start with the newest", Option::Use::flag}}; }

Options file_options() {
  return {{"--format", "NAME", "The file's format, where it is not to be told by content"},
          {"--member", "NAME", "The file to read in a zip, or a part of its name"},
          {"--sheet", "NAME", "The sheet to read in a workbook"},
          {"--file-date", "DATE", "The day that a file is for, where its rows have no year"},
          {"--zone", "ZONE", "The IANA zone of times that have no offset"},
          {"--time-format", "FORMAT", "A pattern like \"%d/%m/%Y %H:%M\", or epoch_s, epoch_ms, epoch_us or epoch_ns"},
          {"--decimal-mark", "MARK", "A point or a comma"},
          {"--separator", "CHAR", "The character between fields, or tab"},
          {"--encoding", "NAME", "The encoding of text that is not Unicode, like windows-1252 or GB18030"}};
}

const std::vector<std::string>& Invocation::all(std::string_view option) const {
  static const std::vector<std::string> none;
  const auto found = given_.find(option);
  return found == given_.end() ? none : found->second;
}

Date Invocation::date(std::string_view option) const {
  return parsed_or_refuse(parse_date(value(option)), option, value(option));
}

std::optional<Instant> Invocation::instant(std::string_view option) const {
  return parsed(option,
                [&](std::string_view text) { return parse_instant(text, {.zone = parsed("--zone", Zone::find)}); });
}

std::optional<std::string> Invocation::text(std::string_view option) const {
  if (!has(option)) return std::nullopt;
  return std::string(parsed_or_refuse(parse_storable(value(option)), option, excerpt(value(option))));
}

std::int64_t Invocation::number(std::string_view option) const {
  return parsed_or_refuse(parse_integer(value(option), 1, std::numeric_limits<std::int64_t>::max()), option,
                          value(option));
}

Duration Invocation::span(std::string_view option, Duration usual) const {
  const Duration value = parsed(option, parse_duration).value_or(usual);
  if (value < 10 * millisecond || value > twenty_four_hours)
    throw Error(Code::bad_usage, "{} must be from 10ms to 24h", option);
  return value;
}

Period Invocation::period() const {
  if (has("--day") == has("--month")) throw Error(Code::bad_usage, "give either --day DATE or --month MONTH");
  const std::optional<Date> month = parsed("--month", parse_month);
  return month ? Period::holding(PeriodUnit::month, *month) : Period::day(date("--day"));
}

std::string Invocation::or_environment(std::string_view option, const char* variable) const {
  return has(option) ? value(option) : environment(variable);
}

BookAddress Invocation::address(Access access) const {
  BookAddress address =
      caller_ != nullptr ? caller_->address
                         : BookAddress{or_environment("--home", "CLEARDAY_HOME"), or_environment("--db", "CLEARDAY_DB"),
                                       Credential::of_token(environment("CLEARDAY_TOKEN"))};
  if (address.home.empty())
    throw Error(Code::bad_usage, "name the book's folder with --home DIR, or set CLEARDAY_HOME");
  const std::string replica = caller_ != nullptr ? caller_->replica : or_environment("--read-db", "CLEARDAY_READ_DB");
  if (access == Access::read && !replica.empty()) address.url = replica;
  return address;
}

Clock Invocation::clock() const {
  if (caller_ != nullptr) return caller_->clock;
  return [fixed = parsed("--now", [](std::string_view text) { return parse_instant(text); })](
             const BookSettings& settings) {
    if (fixed && !settings.sandbox)
      throw Error(Code::bad_usage, "only a sandbox book takes --now; make one with init --sandbox");
    return fixed.value_or(system_time());
  };
}

Book Invocation::open_book(Access access) const {
  Book book(address(access), access, clock());
  if (caller_ != nullptr) book.guard_commits(caller_->guard);
  return book;
}

void print_or_save(const Invocation& given, const std::function<void(const Sink&)>& produce) {
  if (!given.has("--out")) {
    produce(print);
    return;
  }
  const Path path = given.value("--out");
  make_folders(std::filesystem::absolute(path).parent_path());
  write_whole(path, produce);
  print_saved(given);
}

void print_saved(const Invocation& given) {
  print_result(given.json(), Object().add("file", given.value("--out")), "Wrote " + given.value("--out"));
}

std::map<std::string, std::string> Invocation::read_settings() const {
  std::map<std::string, std::string> settings;
  for (const Option& option : file_options()) {
    std::string name = option.name.substr(2);
    std::ranges::replace(name, '-', '_');
    if (has(option.name)) settings[name] = value(option.name);
  }
  return settings;
}

ReadOptions Invocation::read_options() const { return ReadOptions().with(read_settings()); }

}  // namespace clearday::cli
