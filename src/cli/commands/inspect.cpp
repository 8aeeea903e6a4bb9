#include "inspect/inspect.h"

#include <fmt/ranges.h>

#include <ranges>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/machine.h"
#include "files/sources.h"
#include "reconcile/spec.h"

namespace clearday::cli {
namespace {

constexpr std::array<std::string_view, 9> record_columns = {"line",     "key",    "kind", "amount", "fee",
                                                            "currency", "status", "time", "batch"};

std::array<std::string, record_columns.size()> cells_of(const Inspection::Record& record) {
  return {std::to_string(record.line),
          record.key,
          std::string(kind_names[static_cast<std::size_t>(record.kind)]),
          to_string(record.amount),
          record.fee ? to_string(*record.fee) : "",
          record.currency,
          record.status,
          record.time == no_time ? "" : to_string(record.time),
          record.batch};
}

std::string_view verdict(const Controls& controls) {
  if (controls.failed_count > 0) return "failed";
  return controls.any ? "ok" : "none";
}

void print_json(const Inspection& found) {
  Object totals;
  for (const auto& [currency, sums] : found.totals)
    totals.add(currency, Object().add("credits", to_string(sums.credits)).add("debits", to_string(sums.debits)));
  std::vector<std::string> failures;
  for (const FailedControl& control : found.controls.failed) {
    failures.push_back(
        Object().add("what", control.what).add("stated", control.stated).add("computed", control.computed).text());
  }
  std::vector<std::string> rows;
  for (const Inspection::Record& record : found.first_rows) {
    Object row;
    row.add("line", record.line);
    const auto cells = cells_of(record);
    for (std::size_t i = 1; i < cells.size(); ++i) row.add(record_columns[i], cells[i]);
    rows.push_back(row.text());
  }
  Object object;
  object.add("format", found.format)
      .add("rows", found.rows)
      .add("controls", verdict(found.controls))
      .add("totals", totals);
  object.add_json("failed_controls", fmt::format("[{}]", fmt::join(failures, ", "))).add("notes", found.controls.notes);
  object.add_json("first_rows", fmt::format("[{}]", fmt::join(rows, ", ")));
  if (!found.proposed_spec.empty()) object.add("proposed_spec", found.proposed_spec);
  print(object.text() + '\n');
}

void print_text(const Inspection& found) {
  using enum ListColumn::Type;
  print(fmt::format("Format: {}\nRows: {}\nControls: {}{}\n", found.format, grouped(found.rows),
                    verdict(found.controls), found.controls.describe_failures()));
  for (const std::string& note : found.controls.notes) print(fmt::format("Note: {}\n", note));
  if (!found.first_rows.empty()) {
    print("\n");
    List totals({{"currency"}, {"credits", amount}, {"debits", amount}}, List::Style::table);
    for (const auto& [currency, sums] : found.totals)
      totals.add({currency, to_string(sums.credits), to_string(sums.debits)});
    totals.finish();

    print("\n");
    std::vector<ListColumn> columns;
    for (const std::string_view name : record_columns)
      columns.push_back({std::string(name), name == "line" || name == "amount" || name == "fee" ? amount : text});
    List rows(columns, List::Style::table);
    for (const Inspection::Record& record : found.first_rows)
      rows.add_row(std::ranges::to<std::vector<std::string_view>>(cells_of(record)));
    rows.finish();
  }
  if (!found.proposed_spec.empty())
    print("\n# Its columns were guessed. Check this spec, and give it to reconcile with --spec.\n" +
          found.proposed_spec);
}

SourceLayout layout_in_book(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Spec spec = book_spec(book.database());
  SourceLayout layout = spec.sources[source_named(spec, given.value("--source"))].layout;
  layout.read = layout.read.with(given.read_settings());
  return layout;
}

SourceLayout layout_from(const Invocation& given) {
  if (!given.has("--spec"))
    return given.has("--source") ? layout_in_book(given) : SourceLayout{.read = given.read_options()};
  const Spec spec = read_spec(given.value("--spec"), given.read_options());
  const std::size_t index = given.has("--source") ? spec.source_index(given.value("--source")) : 0;
  if (index >= spec.sources.size() || (!given.has("--source") && spec.sources.size() > 1))
    throw Error(Code::bad_usage, "name one of the spec's sources with --source");
  return spec.sources[index].layout;
}

Status run(const Invocation& given) {
  const Inspection found =
      inspect(given.value("file"), layout_from(given), given.has("--spec") || given.has("--source"), usable_cores());
  given.json() ? print_json(found) : print_text(found);
  return status_for(found.controls.failed_count > 0);
}

}  // namespace

Command inspect_command() {
  return {"inspect", "Show what a file is, its totals and its first rows", "statement.xml",
          Options{{"file", "FILE", "A report, a statement or any table", Option::Use::required},
                  {"--spec", "FILE", "A spec that says how to read it"},
                  {"--source", "NAME", "Which source it is of, in that spec or else in the book's"}} +
              file_options() + book_options(),
          run};
}

}  // namespace clearday::cli
