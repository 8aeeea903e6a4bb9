// A command of the command line: its options, and a function that parses them, calls the library and prints.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/period.h"
#include "formats/table.h"
#include "store/book.h"

namespace clearday {
class Cluster;
}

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

/// Someone who runs a command through the server.
struct Caller {
  User user;
  BookAddress address;
  std::string replica;
  Clock clock;
  /// See Book::guard_commits.
  std::function<void(Book&)> guard;
};

/// The values of each option that was given.
using Arguments = std::map<std::string, std::vector<std::string>, std::less<>>;

/// What the user typed.
class Invocation {
 public:
  explicit Invocation(Arguments given, const Caller* caller = nullptr) : given_(std::move(given)), caller_(caller) {}

  /// Set by a front that has one, such as the Spark job.
  Cluster* cluster = nullptr;

  /// Null on the command line.
  const Caller* caller() const { return caller_; }

  bool has(std::string_view option) const { return !all(option).empty(); }
  const std::vector<std::string>& all(std::string_view option) const;
  const std::string& value(std::string_view option) const { return all(option).at(0); }

  /// The option as `parse` reads it, if it was given.
  template <class Parse>
  auto parsed(std::string_view option, Parse parse) const -> std::optional<typename decltype(parse(""))::value_type> {
    if (!has(option)) return std::nullopt;
    return parsed_or_refuse(parse(value(option)), option, value(option));
  }

  /// These two are for an option that is there.
  Date date(std::string_view option) const;
  std::int64_t number(std::string_view option) const;
  std::optional<std::int64_t> optional_number(std::string_view option) const {
    return has(option) ? std::optional(number(option)) : std::nullopt;
  }
  /// In --zone if it has no offset.
  std::optional<Instant> instant(std::string_view option) const;
  /// A time to wait.
  Duration span(std::string_view option, Duration usual) const;
  /// Text that is to be stored.
  std::optional<std::string> text(std::string_view option) const;
  bool json() const { return has("--json"); }

  /// From `period_options`.
  Period period() const;

  /// Only reading goes to a replica.
  BookAddress address(Access access) const;
  /// The system's clock, or --now, which only a sandbox takes.
  Clock clock() const;
  Book open_book(Access access) const;

  /// From `file_options`.
  ReadOptions read_options() const;
  std::map<std::string, std::string> read_settings() const;

  std::string or_environment(std::string_view option, const char* variable) const;

 private:
  Arguments given_;
  const Caller* caller_;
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

/// Sends what `produce` writes to the file of --out, whole or not at all, or else to standard output.
void print_or_save(const Invocation& given, const std::function<void(const Sink&)>& produce);

void print_saved(const Invocation& given);

/// Empty if it is not set.
std::string environment(const char* name);

Options book_options();
Options files_option();
Options file_options();
Options day_options();
Options period_options();
Options as_of_options();
/// `last` is what --after takes.
Options page_options(const std::string& last);
Options newest_first_option();

}  // namespace clearday::cli
