#include "cli/commands.h"
#include "cli/file_report.h"
#include "cli/progress_line.h"
#include "cli/reconcile_options.h"

namespace clearday::cli {
namespace {

template <bool Deletes>
Status amend(const Invocation& given) {
  Book book = given.open_book(Access::write);
  print_added(given.json(), amend_file(book, {given.number("id"), given.value("file"), Deletes, given.all("--key"),
                                              given.read_settings()}));
  return Status::done;
}

Status withdraw(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const std::int64_t id = given.number("id");
  Change change = book.change(fmt::format("files withdraw {}", id));
  const FileList files(change.database());
  if (files[id].making == StoredFile::Making::from_the_ledger)
    throw Error(Code::bad_usage, "file {} is a copy of the ledger; correct its entries", id);
  const bool is_new = withdraw_file(change, files[id], given.text("--reason").value_or(""));
  change.commit();
  print_result(given.json(), Object().add("id", static_cast<std::uint64_t>(id)).add_flag("already_withdrawn", !is_new),
               fmt::format("File {} is withdrawn.", id));
  return Status::done;
}

Status reread(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const unsigned workers = budget_from(given, book.home()).workers;
  const std::size_t count =
      with_progress([&](Progress& progress) { return reread_files(book, workers, progress); }).size();
  print_result(given.json(), Object().add("files", count), fmt::format("Read {} again.", counted(count, "file")));
  return Status::done;
}

}  // namespace

std::vector<Command> files_change_commands() {
  using enum Option::Use;
  const Options id = Options{{"id", "NUMBER", "The stored file", required}} + book_options();
  const Options key =
      Options{{"--key", "FIELD",
               "What names a record; repeat it for several parts (default: txn_id, or else the source's first key)",
               repeated}} +
      file_options();
  return {
      {"files update", "Put new rows in the place of a stored file's records", "3 changed.csv",
       id + Options{{"file", "FILE", "Whole rows, laid out as the source's files are", required}} + key, amend<false>},
      {"files delete", "Delete records of a stored file", "3 keys.csv",
       id + Options{{"file", "FILE", "A table of their keys; optionally their line", required}} + key, amend<true>},
      {"files withdraw", "Take a stored file's records out of the reconciliation", "3 --reason \"Test data\"",
       id + Options{{"--reason", "TEXT", "Why"}}, withdraw},
      {"files reread", "Store again, from their originals, the files that the spec now reads in another way",
       "--home book", budget_options() + book_options(), reread}};
}

}  // namespace clearday::cli
