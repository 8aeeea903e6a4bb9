#include "cli/command.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

Command import_command(const std::string& what, std::string_view columns,
                       ImportCounts (*import)(Book&, const ImportRequest&)) {
  const auto run = [what, import](const Invocation& given) {
    Book book = given.open_book();
    const ImportCounts counts = import(book, {given.value("file"), given.read_options()});
    print_result(given.json(), Object().add("added", counts.added).add("unchanged", counts.unchanged),
                 fmt::format("Imported {}: {} added, {} already in the book.", what, grouped(counts.added),
                             grouped(counts.unchanged)));
    return Status::done;
  };
  return {"import " + what, fmt::format("Import {}: {}", what, columns), what + ".csv",
          Options{{"file", "FILE", "A CSV, xlsx, JSON Lines or Parquet file", Option::Use::required}} + book_options() +
              file_options(),
          run};
}

}  // namespace

std::vector<Command> import_commands() {
  return {
      import_command("accounts", "id, currency, timezone, and optionally name and cutoff", import_accounts),
      import_command("transfers", "id, from, to, amount, currency, time", import_transfers),
      import_command("instruments", "symbol, mode, base, quote, contract_size, point, days_in_year, triple_day",
                     import_instruments),
      import_command("positions", "id, account, symbol, side, lots, open_price, opened, closed", import_positions),
      import_command("rates", "date, symbol, long, short, price", import_rates),
      import_command("fx", "date, from, to, rate", import_fx),
  };
}

}  // namespace clearday::cli
