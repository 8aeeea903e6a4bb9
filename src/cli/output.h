// Printing: a table on a terminal, CSV when piped, or JSON.
#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/file.h"
#include "core/listing.h"

namespace clearday::cli {

/// Everything on standard output goes through these two. A failed write is an error.
void print(std::string_view text);
void flush_output();

bool is_terminal();

/// While it lives, it takes all that its thread would print.
class Capture {
 public:
  struct Targets {
    Sink text;
    Sink notes;
    /// With none, lists are printed as text.
    ListStarter list;
  };

  explicit Capture(Targets targets);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  static bool is_on();

 private:
  Targets targets_;
};

/// A line on standard error.
void print_note(std::string_view text);
void print_error(const Error& error, bool json);

class List {
 public:
  enum class Style : std::uint8_t { table, csv, json, captured };

  /// JSON if asked for, and otherwise by whether standard output is a terminal.
  static Style style_for(bool json);

  List(std::vector<ListColumn> columns, Style style, Sink write = print);

  void add(std::initializer_list<std::string_view> cells) { add_row(cells); }
  void add_row(std::span<const std::string_view> cells);
  void add_texts(std::span<const std::string> cells) {
    add_row(std::vector<std::string_view>(cells.begin(), cells.end()));
  }

  bool empty() const { return rows_ == (style_ == Style::table || style_ == Style::csv ? 1U : 0U); }

  /// `indent` is for a table.
  void finish(std::string_view indent = "");

 private:
  void print_table(std::string_view indent) const;

  std::vector<ListColumn> columns_;
  Style style_;
  Sink write_;
  TextRowSink captured_;
  std::uint64_t rows_ = 0;
  std::string line_;
  std::vector<std::string> table_cells_;
};

/// A JSON object, built without the JSON library's header.
class Object {
 public:
  Object& add(std::string_view name, std::string_view text);
  Object& add(std::string_view name, std::uint64_t count) { return add_json(name, std::to_string(count)); }
  Object& add(std::string_view name, const std::vector<std::string>& texts);
  Object& add(std::string_view name, const Object& object) { return add_json(name, object.text()); }
  Object& add_flag(std::string_view name, bool flag) { return add_json(name, flag ? "true" : "false"); }
  Object& add_json(std::string_view name, std::string_view json);

  std::string text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

/// One thing's fields and lists: a JSON object, or a line for each field that is not empty and then the tables.
class Record {
 public:
  explicit Record(bool json) : json_(json) {}

  Record& add(std::string_view name, std::string_view text);
  Record& add(std::string_view name, std::uint64_t count);
  /// An object in JSON, and otherwise a line for each.
  Record& add_group(std::string_view name, const std::map<std::string, std::string, std::less<>>& fields);
  List& list(std::string_view name, std::vector<ListColumn> columns);
  void finish();

 private:
  struct NamedList {
    std::string name;
    std::string text;
    std::optional<List> list;
  };

  bool json_;
  Object object_;
  std::string lines_;
  std::deque<NamedList> lists_;
};

/// Prints the object if JSON was asked for, and otherwise the sentence.
void print_result(bool json, const Object& object, std::string_view sentence);

}  // namespace clearday::cli
