#include "cli/commands.h"
#include "cli/output.h"
#include "cli/state_options.h"
#include "files/deliveries.h"
#include "files/files.h"
#include "files/listing.h"

namespace clearday::cli {
namespace {

void for_each_wanted(const Invocation& given, Book& book, const std::function<void(const StoredFile&)>& visit) {
  const Transaction snapshot = book.snapshot();
  const FileList files(book.database(), state_from(given).link(book.database()));
  const std::optional<std::string> source = given.text("--source");
  if (source && !std::ranges::contains(files.all(), *source, &StoredFile::source))
    source_named(book_spec(book.database()), *source);
  for (std::size_t i = 0; i < files.all().size(); ++i) {
    const StoredFile& file = files.all()[given.has("--newest-first") ? files.all().size() - 1 - i : i];
    if ((file.is_live() || given.has("--all")) && file.source == source.value_or(file.source) &&
        (!given.has("--day") || file.day == given.date("--day")))
      visit(file);
  }
}

Status list_files(const Invocation& given) {
  Book book = given.open_book(Access::read);
  List list(file_columns(), List::style_for(given.json()));
  for_each_wanted(given, book, [&](const StoredFile& file) { list.add_texts(file_row(file)); });
  list.finish();
  return Status::done;
}

Status list_paths(const Invocation& given) {
  Book book = given.open_book(Access::read);
  // A reader that takes its types from the first file must not round the amounts of a wider one.
  std::array<std::vector<std::string>, 2> wide_and_narrow;
  for_each_wanted(given, book, [&](const StoredFile& file) {
    for (std::size_t piece = 0; piece < file.pieces.size(); ++piece)
      wide_and_narrow[file.pieces[piece].is_wide ? 0 : 1].push_back(book.files().address(file.piece_name(piece)));
  });
  std::vector<std::string>& paths = wide_and_narrow[0];
  paths.append_range(wide_and_narrow[1]);
  if (given.json()) {
    print(Object().add("paths", paths).text() + '\n');
    return Status::done;
  }
  for (const std::string& path : paths) print(path + '\n');
  return Status::done;
}

Status list_due(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Spec spec = book_spec(book.database());
  const Deliveries deliveries(book, spec, FileList(book.database()));
  const Period days = given.period();
  List list({{"source"}, {"day"}, {"state"}, {"due"}}, List::style_for(given.json()));
  bool any_missing = false;
  for (Date day = days.first; day < days.end; day = day + 1) {
    for (std::size_t source = 0; source < spec.sources.size(); ++source) {
      const Arrival arrival = deliveries.arrival(source, day, book.now());
      any_missing = any_missing || arrival == Arrival::missing;
      list.add({spec.sources[source].name, to_string(day), name_among(arrival, arrival_names),
                arrival == Arrival::not_expected ? "" : to_string(deliveries.due(source, day))});
    }
  }
  list.finish();
  return status_for(any_missing);
}

Status list_rejected(const Invocation& given) {
  List list({{"source"}, {"day"}, {"copy"}, {"reason"}}, List::style_for(given.json()));
  for (const RejectedFile& file : rejected_files(given.open_book(Access::read)))
    list.add({file.source, file.day, std::filesystem::exists(file.path) ? file.path.string() : "", file.reason});
  list.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> files_list_commands() {
  const Options filters =
      Options{{"--source", "NAME", "Only this source's"}, {"--day", "DATE", "Only this day's"}} + state_options();
  return {
      {"files list", "List the live files", "--day 2026-03-08",
       Options{{"--all", "", "Also those that are replaced or withdrawn", Option::Use::flag}} + newest_first_option() +
           filters,
       list_files},
      {"files paths", "Print the Parquet files of the live records, for DuckDB, Polars or Spark", "--source provider",
       filters, list_paths},
      {"files due", "Say which files have come, and which are missing", "--day 2026-03-08", period_options(), list_due},
      {"files rejected", "List the files that were set aside, and why", "--home book", book_options(), list_rejected}};
}

}  // namespace clearday::cli
