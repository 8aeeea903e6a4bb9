#include "files/sources.h"

#include "cli/commands.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

Status apply(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const AppliedSpec applied = apply_spec(book, given.value("spec"));
  std::string text =
      fmt::format("The book's sources are {} version {}.", applied.is_new ? "now at" : "already at", applied.version);
  if (applied.files_to_reread > 0)
    text += fmt::format("\nStored under other settings: {}. To read them again, run clearday files reread",
                        counted(applied.files_to_reread, "live file"));
  print_result(given.json(),
               Object()
                   .add("version", static_cast<std::uint64_t>(applied.version))
                   .add_flag("changed", applied.is_new)
                   .add("files_to_reread", applied.files_to_reread),
               text);
  return Status::done;
}

Status show(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const std::int64_t version =
      given.parsed("--version", [](std::string_view text) { return parse_integer(text, 0, 1'000'000'000); })
          .value_or(last_seq(book.database(), "specs"));
  const std::string toml = spec_text(book.database(), version);
  print(given.json() ? Object().add("version", static_cast<std::uint64_t>(version)).add("toml", toml).text() + '\n'
                     : toml);
  return Status::done;
}

Status list_sources(const Invocation& given) {
  Book book = given.open_book(Access::read);
  List list({{"name"}, {"role"}, {"timezone"}}, List::style_for(given.json()));
  for (const Source& source : book_spec(book.database()).sources)
    list.add({source.name, source.role ? name_among(*source.role, source_role_names) : "", source.days().zone.name()});
  list.finish();
  return Status::done;
}

Status list_versions(const Invocation& given) {
  Book book = given.open_book(Access::read);
  List list({{"version", ListColumn::Type::count}, {"applied"}, {"user"}}, List::style_for(given.json()));
  for (std::int64_t version = 1; version <= last_seq(book.database(), "specs"); ++version) {
    const Provenance by = provenance_of(book.database(), "specs", version);
    list.add({std::to_string(version), to_string(by.recorded), by.actor});
  }
  list.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> sources_commands() {
  return {{"sources apply", "Make a spec the book's sources, legs, fees and rules", "sources.toml",
           Options{{"spec", "FILE", "The spec", Option::Use::required}} + book_options(), apply},
          {"sources show", "Print the book's spec", "--version 1",
           Options{{"--version", "N", "An earlier one; 0 is that of a new book"}} + book_options(), show},
          {"sources list", "List the book's sources", "--home book", book_options(), list_sources},
          {"sources history", "List the versions of the book's spec", "--home book", book_options(), list_versions}};
}

}  // namespace clearday::cli
