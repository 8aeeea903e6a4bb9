#include "cli/commands.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

enum class Declares : std::uint8_t { nothing, completeness };

Command import_command(const std::string& what, std::string_view columns,
                       ImportCounts (*import)(Book&, const ImportRequest&), Declares declares = Declares::nothing) {
  const auto run = [what, import](const Invocation& given) {
    Book book = given.open_book(Access::write);
    const ImportCounts counts =
        import(book, {given.value("file"), given.read_options(), given.instant("--complete-through")});
    Object object = Object().add("added", counts.added).add("unchanged", counts.unchanged);
    std::string sentence = fmt::format("Imported {}: {} added, {} already in the book.", what, grouped(counts.added),
                                       grouped(counts.unchanged));
    if (counts.booked_later > 0) {
      object.add("booked_later", counts.booked_later);
      sentence += fmt::format(" Dated in a locked month, and so booked after it: {}.", grouped(counts.booked_later));
    }
    print_result(given.json(), object, sentence);
    return Status::done;
  };
  Options options = {{"file", "FILE", "A CSV, xlsx, JSON Lines or Parquet file", Option::Use::required}};
  if (declares == Declares::completeness)
    options.emplace_back("--complete-through", "INSTANT", "With this file, the book has all that is dated before this");
  return {"import " + what, fmt::format("Import {}: {}", what, columns), what + ".csv",
          options + book_options() + file_options(), run};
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
                     import_transfers, Declares::completeness),
      import_command("entries",
                     "a row for each leg, of id, account, amount, time; optionally kind, reference, description",
                     import_entries, Declares::completeness),
      import_command("instruments", "symbol, mode, base, quote, contract_size, point, days_in_year, triple_day",
                     import_instruments),
      import_command("positions", "id, account, symbol, side, lots, open_price, opened, closed", import_positions,
                     Declares::completeness),
      import_command("rates", "date, symbol, long, short, price", import_rates),
      import_command("fx", "date, from, to, rate", import_fx),
  };
}

}  // namespace clearday::cli
