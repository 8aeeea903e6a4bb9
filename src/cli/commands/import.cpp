#include "cli/commands.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

Options complete_through() {
  return {{"--complete-through", "INSTANT", "With this file, the book has all that is dated before this"}};
}
Options correct() { return {{"--correct", "", "Let its rows overrule those that the book has", Option::Use::flag}}; }

Command import_command(const std::string& what, std::string_view columns,
                       ImportCounts (*import)(Book&, const ImportRequest&), const Options& extra = {}) {
  const auto run = [what, import](const Invocation& given) {
    Book book = given.open_book(Access::write);
    const ImportCounts counts =
        import(book, {given.value("file"), given.read_options(), given.instant("--complete-through"),
                      given.has("--correct"), given.has("--full")});
    Object object = Object().add("added", counts.added).add("unchanged", counts.unchanged);
    std::string sentence = fmt::format("Imported {}: {} added, {} already in the book.", what, grouped(counts.added),
                                       grouped(counts.unchanged));
    if (counts.booked_later > 0) {
      object.add("booked_later", counts.booked_later);
      sentence += fmt::format(" Dated in a locked month, and so booked after it: {}.", grouped(counts.booked_later));
    }
    if (counts.notes.count > 0) object.add("notes", counts.notes.first);
    print_result(given.json(), object, sentence + counts.notes.describe());
    return Status::done;
  };
  const Options options = {{"file", "FILE", "A CSV, xlsx, JSON Lines or Parquet file", Option::Use::required}};
  return {"import " + what, fmt::format("Import {}: {}", what, columns), what + ".csv",
          options + extra + book_options() + file_options(), run};
}

}  // namespace

std::vector<Command> import_commands() {
  return {
      import_command("accounts",
                     "id, currency, timezone; optionally name, type, control, cutoff, cutoff_ends_day, owner, floor",
                     import_accounts),
      import_command("account-changes",
                     "id, effective, and any of name, timezone, cutoff, cutoff_ends_day, owner, floor",
                     import_account_changes),
      import_command("balances", "account, balance, as at the book's start", import_balances),
      import_command("transfers", "id, from, to, amount, currency, time; optionally kind, reference, description",
                     import_transfers, complete_through()),
      import_command("entries",
                     "a row for each leg, of id, account, amount, time; optionally kind, reference, description",
                     import_entries, complete_through()),
      import_command("instruments", "symbol, mode, quote, contract_size, and the columns of its conventions",
                     import_instruments, correct()),
      import_command(
          "groups",
          "group; optionally effective, symbol, markup, markup_percent, swap_free, grace_days, admin_fee, fee_currency",
          import_groups, correct()),
      import_command("account-groups", "account, group; optionally effective, swap_free", import_account_groups,
                     correct()),
      import_command("holidays", "calendar, date; optionally closed", import_holidays, correct()),
      import_command("calendars", "calendar, from, through; optionally weekend", import_calendars, correct()),
      import_command(
          "positions", "id, account, symbol, side, lots, open_price, opened, closed; optionally changed, accrued",
          import_positions,
          complete_through() + Options{{"--full", "", "The file lists every open position", Option::Use::flag}}),
      import_command("position-events",
                     "position, event, time, lots; for an open also account, symbol, side, open_price",
                     import_position_events, complete_through()),
      import_command("rates", "date, symbol, and any of long, short, price, benchmark, next_price, days_between",
                     import_rates, correct()),
      import_command("fx", "date, from, to, rate", import_fx, correct()),
      import_command("funding", "time, symbol, mark, rate", import_funding, correct()),
  };
}

}  // namespace clearday::cli
