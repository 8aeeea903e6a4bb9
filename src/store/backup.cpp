#include "store/backup.h"

#include "store/schema.h"
#include "store/settings.h"

namespace clearday {
namespace {

std::uint64_t copy_table(Database& from, Database& to, const std::string& table) {
  std::uint64_t count = 0;
  Rows rows;
  from.scan("SELECT * FROM " + table, {}, [&](const ResultRow& row) {
    rows.add(row.values);
    ++count;
    to.insert_if_full(table, rows);
  });
  to.insert(table, rows.values());
  return count;
}

/// Of all of a book's rows, in any order.
std::uint64_t checksum_of(Database& database, const std::vector<std::string>& tables) {
  std::uint64_t sum = 0;
  std::string bytes;
  for (const std::string& table : tables) {
    database.scan("SELECT * FROM " + table, {}, [&](const ResultRow& row) {
      bytes.clear();
      sum += static_cast<std::uint64_t>(encode_row(bytes, 0, row.values));
    });
  }
  return sum;
}

void copy_checked(const FileStore& from, const FileStore& to, const Path& to_home, const Path& name,
                  std::string_view checksum) {
  if (name.is_absolute() || std::ranges::contains(name, ".."))
    throw Error(Code::bad_file, "the book lists {}, which is outside its folder", excerpt(name.string()));
  const Path path = to_home / (to.is_remote() ? "restoring" : name);
  make_folders(path.parent_path());
  write_whole(path, [&](const Sink& write) {
    Digest digest;
    const auto pass_on = [&](std::string_view bytes) {
      digest.add(bytes);
      write(bytes);
    };
    if (!from.read(name, pass_on)) throw Error(Code::storage, "cannot copy {}: it is missing", from.address(name));
    if (std::move(digest).hex() != checksum)
      throw Error(Code::storage, "{} is not the file that the book lists; put the right one back", from.address(name));
  });
  if (to.is_remote()) to.upload(name, path);
}

}  // namespace

BookCopy copy_book(const BookAddress& source, const BookAddress& target, const std::string& files_uri) {
  Database from = source.connect(Access::read);
  const Transaction snapshot(from, Transaction::Mode::snapshot);
  const std::size_t version = schema_version(from);
  if (version == 0) throw Error(Code::no_book, "{} holds no book, or a copy that was not finished", from.name());
  BookCopy copy{.chain_head = chain_head(from)};
  const std::string id = read_setting(from, "id").value_or("");

  make_folders(target.home);
  Database to = target.connect(Access::create);
  Transaction transaction(to, Transaction::Mode::write);
  const bool is_new = schema_version(to) == 0;
  if (is_new) {
    const FileStore wanted(target.home, files_uri);
    if (wanted.owner())
      throw Error(Code::conflict, "{} already holds a book's files; name a new place", wanted.address(""));
    migrate(to, migrations().first(version));
    wanted.record(to);
  }
  // Anything else in a database is not the book's.
  std::vector<std::string> tables = from.tables();
  std::erase_if(tables, [own = to.tables()](const std::string& table) {
    return table == "schema_versions" || table == "file_store" || !std::ranges::contains(own, table);
  });
  if (is_new ? is_claimed(target.home)
             : chain_head(to) != copy.chain_head || checksum_of(to, tables) != checksum_of(from, tables)) {
    throw Error(Code::conflict, "{} already holds a book, which is never overwritten; name a new place",
                is_new ? target.home.string() : to.name());
  }
  for (const std::string& table : is_new ? tables : std::vector<std::string>())
    copy.rows += copy_table(from, to, table);
  const FileStore from_files = FileStore::of_book(source.home, from);
  const FileStore to_files = FileStore::of_book(target.home, to);
  if (to_files.uri() != files_uri)
    throw Error(Code::conflict, "{} already holds this book, with its files elsewhere; name a new place", to.name());
  from.query("SELECT id, checksum FROM files", {}, [&](const ResultRow& row) {
    copy_checked(from_files, to_files, target.home, row.text(0), row.text(1));
    ++copy.files;
  });
  transaction.commit();
  claim_home(target.home, id);
  to_files.claim(id);
  return copy;
}

}  // namespace clearday
