#include "ledger/import.h"

#include <ranges>

#include "store/settings.h"

namespace clearday {
namespace {

std::string setting_for(Feed feed) { return fmt::format("{}_complete_through", name_among(feed, feed_names)); }

}  // namespace

std::optional<Instant> declared_complete(Database& database, Feed feed) {
  return read_instant_setting(database, setting_for(feed));
}

Import::Import(Book& book, std::string_view what, const ImportRequest& request, const ImportColumns& columns,
               std::optional<Feed> feed)
    : InputTable(request.rows ? Input{.rows = request.rows} : open_input(request.path), request.options, columns,
                 request.pass_on),
      corrects_(request.corrects),
      goes_past_bad_rows_(request.pass_on != nullptr),
      finish_(request.finish),
      change_(book.change(fmt::format("import {} {}", what, excerpt(request.path.filename().string(), 200)))) {
  if (!feed || !request.complete_through) return;
  if (*request.complete_through > change_.now())
    throw Error(Code::bad_usage, "no file can be complete through {}, which has not come",
                to_string(*request.complete_through));
  if (declared_complete(change_.database(), *feed) < request.complete_through)
    write_setting(change_, setting_for(*feed), to_string(*request.complete_through));
}

bool Import::count(const Appended& outcome) {
  if (outcome.conflict.empty()) ++(outcome.is_new ? counts_.added : counts_.unchanged);
  return outcome.conflict.empty();
}

void Import::account_for(Row row, const Appended& outcome, Column column) {
  if (count(outcome)) return;
  const bool is_in_file = column != columns<1>()[0];
  cells().reject(row, column,
                 fmt::format("{} what was already given under the same id; {}",
                             is_in_file ? "differs from" : fmt::format("differs in its {} from", outcome.conflict),
                             conflict_remedy));
}

void Import::append_each_row(std::string_view table, const std::function<void(Row, Rows&)>& read, Rule rule) {
  if (rule == Rule::last_version_holds) conflict_remedy = "if the book has it wrong, import this with --correct";
  Journal journal(change_, table);
  Rows values;
  while (cells().next_block()) {
    std::vector<Row> rows;
    values.clear();
    for (const Row row : cells().rows()) {
      const std::size_t size_before = values.values().size();
      read(row, values);
      if (cells().is_rejected(row)) values.keep_first(size_before);
      if (values.values().size() > size_before) rows.push_back(row);
    }
    const std::vector<Appended> outcomes =
        rule == Rule::once ? journal.append_once(values.values()) : journal.append_versions(values.values(), corrects_);
    for (const auto [row, outcome] : std::views::zip(rows, outcomes)) {
      account_for(row, outcome,
                  outcome.conflict.empty() ? Column{} : optional_column(outcome.conflict).value_or(columns<1>()[0]));
    }
  }
  refuse_if_bad();
  journal.finish();
}

ImportCounts Import::commit(const std::function<void()>& finish) {
  refuse_if_bad();
  if (finish) finish();
  if (finish_) finish_(change_);
  change_.commit();
  return counts_;
}

}  // namespace clearday
