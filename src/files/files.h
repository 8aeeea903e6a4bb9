// Taking files into the book, and changing which of their records are live.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/progress.h"
#include "files/file_list.h"
#include "store/settings.h"

namespace clearday {

struct FileRequest {
  Path path;
  std::string source;
  Date day;
  std::string part;
  std::optional<std::int64_t> replaces;
  /// See StoredFile.
  std::string open_on;
  bool keeps_original = true;
  bool checks_dates = true;
  ReadSettings settings;
  /// In the place of `path`, in the book's list.
  std::string origin;
};

struct FileAdded {
  StoredFile file;
  /// False if the book had these bytes already.
  bool is_new = false;
};

/// Checks the whole file first. One that is at fault is refused, and set aside with the reason.
FileAdded add_file(Book& book, const FileRequest& request, unsigned workers, Progress& progress);

struct RejectedFile {
  std::string source;
  std::string day;
  Path path;
  std::string reason;
};

/// Keeps the reason beside a copy of `bytes`, unless that is empty.
void set_aside(const Book& book, const FileRequest& request, const Path& bytes, std::string_view reason);
std::vector<RejectedFile> rejected_files(const Book& book);

/// Stores each of FileList::to_reread again from its original, where it has one. Gives the new versions.
std::vector<StoredFile> reread_files(Book& book, unsigned workers, Progress& progress);

struct Amendment {
  std::int64_t file = 0;
  /// Rows to put in the place of those with their keys, or else the keys of rows to delete.
  Path path;
  bool deletes = false;
  /// By default txn_id where a leg joins on it, or else the source's first key.
  KeyFields key;
  ReadSettings settings;
};

/// Makes a new version of the file. Each row of the amendment must name exactly one of its records.
FileAdded amend_file(Book& book, const Amendment& amendment);

/// Brings the files of each source that is the ledger up to date with its entries.
void copy_ledger_sources(Book& book);

Parsed<std::string> parse_folder_setting(std::string_view text);
inline constexpr Setting inbox_setting{"inbox", "", "A folder that workers watch, with a folder in it for each source",
                                       parse_folder_setting};
inline constexpr Setting inbox_quiet_setting{
    "inbox_quiet", "60s", "How long a file in the inbox must lie unchanged before it is taken", parse_duration_setting};

struct InboxResult {
  Path path;
  /// added, unchanged, rejected or waiting.
  std::string_view outcome;
  std::string detail;
};

bool has_ready_files(Database& database, const Path& inbox);
/// Adds each file that is complete, and moves it out of the way.
std::vector<InboxResult> take_inbox(Book& book, const Path& inbox, unsigned workers, Progress& progress);

}  // namespace clearday
