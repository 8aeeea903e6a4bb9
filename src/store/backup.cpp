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

void copy_checked(const Path& from_home, const Path& to_home, const Path& name, std::string_view checksum) {
  if (name.is_absolute() || std::ranges::contains(name, ".."))
    throw Error(Code::bad_file, "the book lists {}, which is outside its folder", excerpt(name.string()));
  const Path from = from_home / name;
  make_folders((to_home / name).parent_path());
  const StagedFile staged(to_home / name);
  std::error_code failure;
  std::filesystem::copy_file(from, staged.staging_path(), std::filesystem::copy_options::overwrite_existing, failure);
  if (failure) throw Error(Code::storage, "cannot copy {}: {}", from.string(), failure.message());
  if (digest_of_file(staged.staging_path()) != checksum)
    throw Error(Code::storage, "{} is not the file that the book lists; put the right one back", from.string());
  StagedFile::publish({&staged});
}

}  // namespace

BookCopy copy_book(const BookAddress& source, const BookAddress& target) {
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
  if (is_new) migrate(to, migrations().first(version));
  // Anything else in a database is not the book's.
  std::vector<std::string> tables = from.tables();
  std::erase_if(tables, [own = to.tables()](const std::string& table) {
    return table == "schema_versions" || !std::ranges::contains(own, table);
  });
  if (is_new ? is_claimed(target.home)
             : chain_head(to) != copy.chain_head || checksum_of(to, tables) != checksum_of(from, tables)) {
    throw Error(Code::conflict, "{} already holds a book, which is never overwritten; name a new place",
                is_new ? target.home.string() : to.name());
  }
  for (const std::string& table : is_new ? tables : std::vector<std::string>())
    copy.rows += copy_table(from, to, table);
  from.query("SELECT id, checksum FROM files", {}, [&](const ResultRow& row) {
    copy_checked(source.home, target.home, row.text(0), row.text(1));
    ++copy.files;
  });
  transaction.commit();
  claim_home(target.home, id);
  return copy;
}

}  // namespace clearday
