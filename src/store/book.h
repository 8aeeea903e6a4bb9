// Start here. A book is a database, and a folder of the Parquet files that the database lists.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/file.h"
#include "core/money.h"
#include "core/time.h"
#include "store/file_store.h"
#include "store/identity.h"
#include "store/journal.h"

namespace clearday {

struct BookAddress {
  Path home;
  /// Of a PostgreSQL database. With none, the database is a SQLite file in `home`.
  std::string url;
  /// Says who is writing, in a book that has users.
  Credential credential;
  /// How long a change waits for other writers before it fails with Code::busy. By default, as long as it takes.
  std::optional<Duration> lock_wait;

  Database connect(Access access) const;
};

/// Fixed when the book is made.
struct BookSettings {
  /// Days before it cannot be run.
  std::optional<Date> start;
  /// May be run with any time as the present.
  bool sandbox = false;
  /// Decimals of currencies that ISO 4217 lacks, or is not to decide.
  std::map<std::string, int> scales;
};

/// Gives the present, which dates what is written and decides which days have ended.
using Clock = std::function<Instant(const BookSettings&)>;

class Book {
 public:
  /// False if the book was already there with these settings. One with others is refused.
  static bool create(const BookAddress& address, const BookSettings& settings, Instant now,
                     const std::string& files_uri = {});

  Book(BookAddress address, Access access, Clock clock);

  /// A second connection to the same book, for another thread.
  Book reopened(Access access) const { return {address_, access, clock_}; }

  const Path& home() const { return address_.home; }
  const FileStore& files() const { return files_; }
  /// Holds a folder for each file that the server has been sent, until the work on it is done.
  Path uploads() const { return std::filesystem::absolute(home() / "uploads").lexically_normal(); }
  /// With each such file called by its sender's name for it.
  std::string without_upload_folders(std::string text) const;
  const std::string& id() const { return id_; }
  Instant now() const { return clock_(settings_); }
  Database& database() { return database_; }
  const BookSettings& settings() const { return settings_; }

  /// `action` is what the chain says of the change.
  Change change(std::string action, Role needed = Role::operator_role);
  /// The name under which a change would be made, or the refusal that it would meet.
  std::string user(Role needed) { return identify(database_, address_.credential, needed); }
  Transaction snapshot() { return {database_, Transaction::Mode::snapshot}; }

  /// `guard` runs before each commit, under the lock, and stops it by throwing.
  void guard_commits(std::function<void(Book&)> guard) { guard_ = std::move(guard); }

  Parsed<Currency> currency(std::string_view code) const;
  void refuse_before_start(Date day) const;

  /// Refuses unless `home` is the folder that this database belongs to.
  void check_home() const;
  void verify_files(Findings& findings);

 private:
  BookAddress address_;
  Access access_;
  Clock clock_;
  Database database_;
  std::string id_;
  BookSettings settings_;
  FileStore files_;
  std::function<void(Book&)> guard_;
};

/// Marks the folder as that of the book with this id, or refuses if it is another's.
void claim_home(const Path& home, const std::string& id);
bool is_claimed(const Path& home);

}  // namespace clearday
