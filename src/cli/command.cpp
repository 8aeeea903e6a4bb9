#include "cli/command.h"

#include <algorithm>
#include <cstdlib>

#include "core/time_text.h"

namespace clearday::cli {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment.
  return value != nullptr ? value : "";
}

}  // namespace

Options book_options() {
  return {{"--home", "DIR", "The book's folder (default: $CLEARDAY_HOME)"},
          {"--now", "INSTANT", "The time to take as the present; for a sandbox book only"}};
}

Options day_options() {
  return Options{{"--day", "DATE", "The day, like 2026-03-08", Option::Use::required}} + book_options();
}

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

Path Invocation::home() const {
  if (!environment("CLEARDAY_DB").empty()) {
    throw Error(Code::bad_usage, "CLEARDAY_DB is set, but this version keeps books in SQLite only; unset it");
  }
  std::string home = has("--home") ? value("--home") : environment("CLEARDAY_HOME");
  if (home.empty()) throw Error(Code::bad_usage, "name the book's folder with --home DIR, or set CLEARDAY_HOME");
  return home;
}

Instant Invocation::now(bool sandbox) const {
  if (has("--now") && !sandbox)
    throw Error(Code::bad_usage, "only a sandbox book takes --now; make one with init --sandbox");
  return parsed("--now", [](std::string_view text) { return parse_instant(text); }).value_or(clock_);
}

Book Invocation::open_book() const {
  return {home(), [this](const BookSettings& settings) { return now(settings.sandbox); }};
}

ReadOptions Invocation::read_options() const {
  ReadOptions options;
  for (const Option& option : file_options()) {
    std::string name = option.name.substr(2);
    std::ranges::replace(name, '-', '_');
    if (has(option.name)) options.set(name, value(option.name));
  }
  return options;
}

}  // namespace clearday::cli
