// A command of the command line: its options, and a function that parses them, calls the library and prints.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"
#include "formats/table.h"
#include "store/book.h"

namespace clearday::cli {

enum class Status : std::uint8_t { done = 0, differences = 1, refused = 2, failed = 3 };

inline Status status_for(bool differences_found) { return differences_found ? Status::differences : Status::done; }

struct Option {
  enum class Use : std::uint8_t { optional, required, repeated, flag };

  /// "--day", or a bare word for a positional argument.
  std::string name;
  std::string value_name;
  std::string help;
  Use use = Use::optional;
};

using Options = std::vector<Option>;

inline Options operator+(Options a, const Options& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// What the user typed, and the time at which they did.
class Invocation {
 public:
  Invocation(std::map<std::string, std::vector<std::string>, std::less<>> given, Instant clock)
      : given_(std::move(given)), clock_(clock) {}

  bool has(std::string_view option) const { return !all(option).empty(); }
  const std::vector<std::string>& all(std::string_view option) const;
  const std::string& value(std::string_view option) const { return all(option).at(0); }

  /// The option as `parse` reads it, if it was given.
  template <class Parse>
  auto parsed(std::string_view option, Parse parse) const -> std::optional<typename decltype(parse(""))::value_type> {
    if (!has(option)) return std::nullopt;
    return parsed_or_refuse(parse(value(option)), option, value(option));
  }

  /// A required option such as --day.
  Date date(std::string_view option) const;
  bool json() const { return has("--json"); }

  Path home() const;
  /// The clock, or --now, which only a sandbox takes.
  Instant now(bool sandbox) const;
  Book open_book() const;

  /// From `file_options`.
  ReadOptions read_options() const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
  Instant clock_;
};

struct Command {
  /// "balances", or a group and a name such as "swap run".
  std::string name;
  std::string summary;
  /// What follows the command's name in the help's example.
  std::string example;
  Options options;
  std::function<Status(const Invocation&)> run;
};

Options book_options();
Options file_options();
Options day_options();

Command balances_command();
Command close_command();
Command demo_command();
std::vector<Command> import_commands();
Command init_command();
Command inspect_command();
Command period_command();
Command reconcile_command();
Command statements_list_command();
Command statements_run_command();
Command swap_charges_command();
Command swap_run_command();
Command verify_command();

}  // namespace clearday::cli
