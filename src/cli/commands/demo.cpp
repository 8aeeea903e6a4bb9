#include "demo/demo.h"

#include "cli/commands.h"
#include "cli/reports.h"
#include "files/files.h"

namespace clearday::cli {
namespace {

/// Makes sure that the demo overwrites no files but its own.
void claim(const Path& folder) {
  const Path marker = folder / ".clearday-demo";
  make_folders(folder);
  if (!std::filesystem::exists(marker) && !std::filesystem::is_empty(folder)) {
    throw Error(Code::bad_usage, "{} holds other files; name a new folder with --out", folder.string());
  }
  File::create(marker);
}

void import_all(Book& book, const Path& files) {
  import_accounts(book, {files / "accounts.csv"});
  import_transfers(book, {files / "transfers.csv"});
  import_instruments(book, {files / "instruments.csv"});
  import_positions(book, {files / "positions.csv"});
  import_rates(book, {files / "rates.csv"});
  import_fx(book, {files / "fx.csv"});
}

void print_statements(Book& book) {
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const Period day = Period::day(demo_day());
  using enum ListColumn::Type;
  List list({{"seller"}, {"zone"}, {"day starts"}, {"hours", count}, {"entries", count}, {"closing", amount}},
            List::Style::table);
  for (const Statement& statement : latest_statements(book.database(), AccountSet::all_of(accounts), day)) {
    const Account& account = accounts[statement.account];
    const std::string& zone = account.first_terms.days.zone.name();
    if (zone == "UTC") continue;
    list.add({account.id, zone, to_string(statement.bounds.start).substr(5, 11) + 'Z',
              std::to_string((statement.bounds.end.ns - statement.bounds.start.ns) / hour.ns),
              std::to_string(statement.turnover.count),
              account.currency.format(statement.closing) + ' ' + account.currency.code});
  }
  list.finish("  ");
}

Status run(const Invocation& given) {
  const Path folder = given.has("--out") ? given.value("--out") : "clearday-demo";
  const Path files = folder / "files";
  const Path home = folder / "book";
  claim(folder);
  write_demo_files(files);
  // By now no row is still in transit.
  const Instant week_after = (demo_day() + 7).utc_midnight();
  Book::create({home}, {.sandbox = true}, week_after);
  Book book({home}, Access::write, [&](const BookSettings&) { return week_after; });
  import_all(book, files);

  Progress progress;
  apply_spec(book, files / "sources.toml");
  for (const std::string name : {"platform.csv", "channel.csv", "provider.csv", "bank.sta"})
    add_file(book, {files / name, Path(name).stem(), demo_day()}, 1, progress);
  const DayClose closed = close_day(book, demo_day(), usual_budget(book), progress);
  const Verification verified = verify(book);
  const std::string day = to_string(demo_day());
  if (given.json()) {
    print(Object().add("day", day).add("files", files.string()).add("home", home.string()).text() + '\n');
    return status_for(verified.findings.count > 0);
  }

  print(fmt::format("A ticket marketplace closes Friday {}, when Cairo's clocks go forward.\n\n", day));
  print_report(closed);
  print_statements(book);
  print(fmt::format("Verified {}: {}.{}\n", counted(static_cast<std::uint64_t>(verified.entries), "entry", "entries"),
                    counted(verified.findings.count, "finding"), verified.findings.describe()));
  print(fmt::format(R"(
The input files are in {0}, and the book in {1}. Try:
  {3} statements list --day {2} --home {1}
  {3} breaks list --home {1}
  {3} reports month-end --month {4} --home {1}
)",
                    files.string(), home.string(), day, program_invocation_name, month_name(demo_day())));
  return status_for(verified.findings.count > 0);
}

}  // namespace

Command demo_command() {
  return {"demo",
          "Close a day of a small made-up business",
          "--out demo",
          {{"--out", "DIR", "Where to put its files and its book (default: clearday-demo)"}},
          run};
}

}  // namespace clearday::cli
