// Start here. A book is a folder that holds a database and the Parquet files that the database lists.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/file.h"
#include "core/money.h"
#include "core/time.h"
#include "store/database.h"
#include "store/journal.h"

namespace clearday {

/// Fixed when the book is made.
struct BookSettings {
  /// Days before it cannot be run.
  std::optional<Date> start;
  /// May be run with any time as the present.
  bool sandbox = false;
  /// Decimals of currencies that ISO 4217 lacks, or is not to decide.
  std::map<std::string, int> scales;
};

class Book {
 public:
  /// False if the book was already there with these settings. One with others is refused.
  static bool create(const Path& home, const BookSettings& settings, Instant now);

  /// `clock` gives the present, which dates what is written and decides which days have ended.
  Book(Path home, const std::function<Instant(const BookSettings&)>& clock);

  const Path& home() const { return home_; }
  Instant now() const { return now_; }
  Database& database() { return database_; }
  const BookSettings& settings() const { return settings_; }

  /// `action` is what the chain says of the change.
  Change change(std::string action) { return {database_, now_, std::move(action)}; }
  Transaction snapshot() { return {database_, Transaction::Mode::snapshot}; }

  Parsed<Currency> currency(std::string_view code) const;
  void refuse_before_start(Date day) const;

  /// Has `write` make a file, makes that durable, and lists it. The file counts only once the change commits.
  /// `name` is relative to the book.
  void add_file(Change& change, const std::string& name, const std::function<void(const Path&)>& write) const;
  void verify_files(Findings& findings);

 private:
  Path home_;
  Instant now_;
  Database database_;
  BookSettings settings_;
};

}  // namespace clearday
