#include "store/book.h"

#include <fstream>

#include "store/schema.h"
#include "store/settings.h"

namespace clearday {
namespace {

constexpr std::string_view database_name = "book.sqlite";
/// Ties a folder to its database, so that two books never share one.
constexpr std::string_view marker_name = "book.id";

bool is_there(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::string id_of_home(const Path& home) {
  std::string id;
  std::ifstream(home / marker_name) >> id;
  return id;
}

[[noreturn]] void refuse_missing(const BookAddress& address) {
  if (!address.url.empty()) throw Error(Code::no_book, "the database holds no book; make one with clearday init");
  throw Error(Code::no_book, "there is no book in {0}; make one with: clearday init --home {0}", address.home.string());
}

void refuse_if_anothers(const Path& home, const std::string& id) {
  if (const std::string found = id_of_home(home); found.empty() || found == id) return;
  throw Error(Code::no_book, "{} is the folder of another book than this database holds; check --home and --db",
              home.string());
}

BookSettings read_settings(Database& database) {
  BookSettings settings{read_date_setting(database, "start"), read_setting(database, "sandbox") == "yes"};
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
  Journal journal(change, "settings");
  journal.append({"id", random_hex(16)});
  journal.append({"sandbox", settings.sandbox ? "yes" : "no"});
  if (settings.start) journal.append({"start", to_string(*settings.start)});
  journal.finish();

  Journal currencies(change, "currencies");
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

Database BookAddress::connect(Access access) const {
  if (url.empty() && !is_there(home / database_name)) {
    if (is_claimed(home))
      throw Error(Code::no_book, "the book in {} has no database there; name it with --db or CLEARDAY_DB",
                  home.string());
    if (access != Access::create) refuse_missing(*this);
  }
  Database database = url.empty() ? Database::sqlite(home / database_name, access) : Database::postgres(url, access);
  if (lock_wait) database.limit_lock_wait(*lock_wait);
  return database;
}

bool is_claimed(const Path& home) { return is_there(home / marker_name); }

void claim_home(const Path& home, const std::string& id) {
  const File lock = File::lock_folder(home);
  refuse_if_anothers(home, id);
  if (is_claimed(home)) return;
  write_whole(home / marker_name, [&](const Sink& write) { write(id + '\n'); });
}

bool Book::create(const BookAddress& address, const BookSettings& settings, Instant now, const std::string& files_uri) {
  const FileStore files(address.home, files_uri);
  const std::optional<std::string> owner = files.owner();
  make_folders(address.home);
  Database database = address.connect(Access::create);
  Change change(database, {[&] { return Provenance{now, "init"}; }});
  const bool is_new = schema_version(database) == 0;
  if (is_new) {
    migrate(database);
    write_settings(change, settings);
    files.record(database);
  }
  const std::string id = read_setting(database, "id").value_or("");
  refuse_if_anothers(address.home, id);
  refuse_if_different(address.home, read_settings(database), settings);
  if (FileStore::of_book(address.home, database).uri() != files_uri)
    throw Error(Code::conflict, "the book was made with another --files; to move them, use backup and restore --files");
  if (owner.value_or(id) != id)
    throw Error(Code::conflict, "{} holds another book's files; name a new place", files.address(""));
  change.commit();
  claim_home(address.home, id);
  files.claim(id);
  return is_new;
}

Book::Book(BookAddress address, Access access, Clock clock)
    : address_(std::move(address)),
      access_(access),
      clock_(std::move(clock)),
      database_(address_.connect(access)),
      files_(home(), {}) {
  const std::size_t version = schema_version(database_);
  if (version == 0) refuse_missing(address_);
  if (version < migrations().size()) {
    Database writer = address_.connect(Access::write);
    Transaction transaction(writer, Transaction::Mode::write);
    migrate(writer);
    transaction.commit();
  }
  id_ = read_setting(database_, "id").value_or("");
  refuse_if_anothers(home(), id_);
  settings_ = read_settings(database_);
  files_ = FileStore::of_book(home(), database_);
  // Each machine then has a folder of its own.
  if (files_.is_remote() && !is_claimed(home())) {
    make_folders(home());
    claim_home(home(), id_);
  }
  // The clock may refuse a book that is no sandbox.
  now();
}

Change Book::change(std::string action, Role needed) {
  ensure(access_ != Access::read, "a book that is open for reading is not changed");
  return {database_,
          {[&] { return Provenance{now(), std::move(action), user(needed)}; },
           [this] {
             if (guard_) guard_(*this);
           }}};
}

Parsed<Currency> Book::currency(std::string_view code) const {
  return parse_currency_code(code).and_then([&](const std::string& upper) -> Parsed<Currency> {
    const auto found = settings_.scales.find(upper);
    if (found != settings_.scales.end()) return Currency{upper, found->second};
    return std::unexpected(
        fmt::format("is not in ISO 4217; correct it, or make the book with init --scale {}=DECIMALS", upper));
  });
}

std::string Book::without_upload_folders(std::string text) const {
  const std::string prefix = uploads().string() + '/';
  for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
    const std::size_t slash = text.find('/', at + prefix.size());
    text.erase(at, slash == std::string::npos ? prefix.size() : slash + 1 - at);
  }
  return text;
}

void Book::refuse_before_start(Date day) const {
  if (settings_.start && day < *settings_.start) {
    throw Error(Code::bad_usage, "{} is before the book's start on {}", to_string(day), to_string(*settings_.start));
  }
}

void Book::check_home() const {
  if (id_of_home(home()) != id_)
    throw Error(Code::no_book, "{} is not this book's folder; every process needs the one that init made",
                home().string());
}

void Book::verify_files(Findings& findings) {
  database_.query("SELECT id, checksum FROM files ORDER BY seq", {}, [&](const ResultRow& row) {
    Digest digest;
    if (!files_.read(row.string(0), [&](std::string_view bytes) { digest.add(bytes); })) {
      findings.add("file {} is missing", row.text(0));
    } else if (std::move(digest).hex() != row.text(1)) {
      findings.add("file {} was edited", row.text(0));
    }
  });
}

}  // namespace clearday
