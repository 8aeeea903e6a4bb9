#include <ranges>

#include "cli/break_options.h"
#include "cli/commands.h"
#include "cli/list_file.h"
#include "cli/output.h"
#include "daily/listing.h"

namespace clearday::cli {
namespace {

/// All the columns would not fit a terminal.
constexpr std::array<std::string_view, 11> brief_columns = {
    "id",    "day",      "leg",     "kind", "key", "currency", "platform_amount", "counterparty_amount",
    "state", "age_days", "assignee"};

Status list_breaks(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  BreakFilter filter = break_filter_from(given, book.database(), {BreakState::open});
  filter.after = given.optional_number("--after");
  filter.limit = given.optional_number("--limit");
  filter.order =
      given
          .parsed("--sort",
                  [](std::string_view text) { return parse_enum<BreakFilter::Order>(text, BreakFilter::order_names); })
          .value_or(filter.order);

  std::vector<std::size_t> shown = std::views::iota(0UZ, break_columns().size()) | std::ranges::to<std::vector>();
  if (!given.has("--out") && List::style_for(given.json()) == List::Style::table) {
    shown.clear();
    for (const std::string_view name : brief_columns)
      shown.push_back(static_cast<std::size_t>(std::ranges::find(break_columns(), name, &ListColumn::name) -
                                               break_columns().begin()));
  }
  const auto those_shown = [&](const auto& all) {
    return shown | std::views::transform([&](std::size_t i) { return all[i]; }) | std::ranges::to<std::vector>();
  };
  const Date today = Date::in_utc(book.now());
  print_or_save_list(given, "breaks", those_shown(break_columns()), [&](const TextRowSink& add) {
    for_each_break(book.database(), filter, [&](const Break& one) { add(those_shown(break_row(one, today))); });
  });
  return Status::done;
}

Status count_chosen(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const auto count = static_cast<std::uint64_t>(
      count_breaks(book.database(), break_filter_from(given, book.database(), {BreakState::open})));
  print_result(given.json(), Object().add("count", count), std::to_string(count));
  return Status::done;
}

Status show(const Invocation& given) {
  using enum ListColumn::Type;
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const std::int64_t id = given.number("id");
  const Break one = breaks_numbered(book.database(), {&id, 1}).front();
  Record record(given.json());
  record.add("id", static_cast<std::uint64_t>(id));
  for (const auto& [column, cell] : std::views::zip(break_columns(), break_row(one, Date::in_utc(book.now())))) {
    if (column.name != "id" && !column.name.starts_with("platform_") && !column.name.starts_with("counterparty_"))
      record.add(column.name, cell);
  }
  List& rows = record.list("rows", {{"side"},
                                    {"file", count},
                                    {"line", count},
                                    {"day"},
                                    {"currency"},
                                    {"amount", amount},
                                    {"fee", amount},
                                    {"status"},
                                    {"time"}});
  for (const ItemRow& row : one.item.rows)
    rows.add({side_names[row.side], std::to_string(row.file), std::to_string(row.line), to_string(row.day),
              row.currency, to_string(row.amount), row.fee ? to_string(*row.fee) : "", row.status,
              row.time == no_time ? "" : to_string(row.time)});
  List& history = record.list("history", {{"time"}, {"user"}, {"event"}, {"state"}, {"note"}});
  const Provenance opened = provenance_of(book.database(), "runs", one.run);
  history.add({to_string(opened.recorded), opened.actor, "found", "open", fmt::format("by run {}", one.run)});
  for (const BreakEvent& event : history_of(book.database(), id))
    history.add({to_string(event.time), event.actor, event.event, event.state, event.note});
  record.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> breaks_list_commands() {
  const Options paging =
      Options{{"--sort", "ORDER", "oldest (the default), newest, largest or smallest"}} + page_options("NUMBER");
  return {{"breaks list", "List the open breaks, or others", "--leg provider --kind amount_mismatch --limit 50",
           break_filter_options() + paging + list_file_options() + book_options(), list_breaks},
          {"breaks count", "Count the open breaks, or others", "--leg provider",
           break_filter_options() + book_options(), count_chosen},
          {"breaks show", "Show a break, with its rows and its history", "12",
           Options{{"id", "NUMBER", "The break", Option::Use::required}} + book_options(), show}};
}

}  // namespace clearday::cli
