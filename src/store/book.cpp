#include "store/book.h"

#include "core/time_text.h"
#include "store/schema.h"

namespace clearday {
namespace {

constexpr std::string_view database_name = "book.sqlite";

[[noreturn]] void refuse_missing(const Path& home) {
  throw Error(Code::no_book, "there is no book in {0}; make one with: clearday init --home {0}", home.string());
}

Database open_existing(const Path& home) {
  if (std::error_code ignored; !std::filesystem::exists(home / database_name, ignored)) refuse_missing(home);
  return Database(home / database_name);
}

BookSettings read_settings(Database& database) {
  BookSettings settings;
  database.query("SELECT id, value FROM settings", {}, [&](const ResultRow& row) {
    if (row.text(0) == "start")
      settings.start = parsed_or_refuse(parse_date(row.text(1)), "the book's start", row.text(1), Code::storage);
    if (row.text(0) == "sandbox") settings.sandbox = row.text(1) == "yes";
  });
  database.query("SELECT id, scale FROM currencies", {},
                 [&](const ResultRow& row) { settings.scales.emplace(row.text(0), static_cast<int>(row.integer(1))); });
  return settings;
}

/// The book keeps its own copy of ISO 4217, so that a later edition cannot change what its amounts mean.
BookSettings with_iso_scales(BookSettings settings) {
  settings.scales.merge(iso_4217_scales());
  return settings;
}

void write_settings(Change& change, const BookSettings& settings) {
  Journal journal(change, "settings", {"id", "value"});
  journal.append({"sandbox", settings.sandbox ? "yes" : "no"});
  if (settings.start) journal.append({"start", to_string(*settings.start)});
  journal.finish();

  Journal currencies(change, "currencies", {"id", "scale"});
  for (const auto& [code, scale] : with_iso_scales(settings).scales) currencies.append({code, scale});
  currencies.finish();
}

void refuse_if_different(const Path& home, const BookSettings& stored, const BookSettings& asked) {
  const auto refuse = [&](std::string_view option) {
    throw Error(Code::conflict, "the book in {} was made with another {}; use a new folder", home.string(), option);
  };
  if (stored.start != asked.start) refuse("--start");
  if (stored.sandbox != asked.sandbox) refuse("--sandbox setting");
  if (stored.scales != with_iso_scales(asked).scales) refuse("--scale");
}

}  // namespace

bool Book::create(const Path& home, const BookSettings& settings, Instant now) {
  make_folders(home);
  // Switching a new database to WAL does not wait for another process that is doing the same.
  const File lock = File::lock_folder(home);
  Database database(home / database_name);
  Change change(database, now, "init");
  if (database.has_table("settings")) {
    refuse_if_different(home, read_settings(database), settings);
    return false;
  }
  migrate(database);
  write_settings(change, settings);
  change.commit();
  sync_path(home);
  return true;
}

Book::Book(Path home, const std::function<Instant(const BookSettings&)>& clock)
    : home_(std::move(home)), database_(open_existing(home_)) {
  if (!database_.has_table("settings")) refuse_missing(home_);
  if (needs_migration(database_)) {
    Transaction transaction(database_, Transaction::Mode::write);
    migrate(database_);
    transaction.commit();
  }
  settings_ = read_settings(database_);
  now_ = clock(settings_);
}

Parsed<Currency> Book::currency(std::string_view code) const {
  return parse_currency_code(code).and_then([&](const std::string& upper) -> Parsed<Currency> {
    const auto found = settings_.scales.find(upper);
    if (found != settings_.scales.end()) return Currency{upper, found->second};
    return std::unexpected(
        fmt::format("is not in ISO 4217; correct it, or make the book with init --scale {}=DECIMALS", upper));
  });
}

void Book::refuse_before_start(Date day) const {
  if (settings_.start && day < *settings_.start) {
    throw Error(Code::bad_usage, "{} is before the book's start on {}", to_string(day), to_string(*settings_.start));
  }
}

void Book::add_file(Change& change, const std::string& name, const std::function<void(const Path&)>& write) const {
  const Path path = home_ / name;
  make_folders(path.parent_path());
  const StagedFile staged(path);
  write(staged.staging_path());
  StagedFile::publish({&staged});
  Journal files(change, "files", {"id", "checksum"});
  files.append({name, digest_of_file(path)});
  files.finish();
}

void Book::verify_files(Findings& findings) {
  database_.query("SELECT id, checksum FROM files ORDER BY seq", {}, [&](const ResultRow& row) {
    const Path path = home_ / row.text(0);
    if (!std::filesystem::is_regular_file(path)) {
      findings.add("file {} is missing", row.text(0));
    } else if (digest_of_file(path) != row.text(1)) {
      findings.add("file {} was edited", row.text(0));
    }
  });
}

}  // namespace clearday
