#include "demo/demo.h"

#include <fstream>

#include "access/users.h"
#include "cli/commands.h"
#include "cli/reports.h"
#include "core/json.h"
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

/// By role, which is also each user's name. They are kept in a file, so that the demo can be run again.
Json tokens_in(const Path& file) {
  return std::filesystem::exists(file) ? Json::parse(std::ifstream(file), nullptr, false) : Json();
}

Json add_users(Book& book, const Path& file) {
  using enum std::filesystem::perms;
  Json tokens = Json::object();
  for (const Role role : {Role::admin, Role::operator_role, Role::approver}) {
    const std::string name(name_among(role, role_names));
    Book as_admin({book.home(), "", Credential::of_token(tokens.value("admin", ""))}, Access::write,
                  [&](const BookSettings&) { return book.now(); });
    tokens[name] = add_user(as_admin, {name, role});
  }
  File kept = File::create(file);
  std::filesystem::permissions(file, owner_read | owner_write);
  kept.append(to_text(tokens, 2) + '\n');
  return tokens;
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
  Json tokens = tokens_in(folder / "tokens.json");
  Book book({home, "", Credential::of_token(tokens.is_object() ? tokens.value("admin", "") : "")}, Access::write,
            [&](const BookSettings&) { return week_after; });
  import_all(book, files);

  Progress progress;
  apply_spec(book, files / "sources.toml");
  for (const std::string name : {"platform.csv", "channel.csv", "provider.csv", "bank.sta"})
    add_file(book, {files / name, Path(name).stem(), demo_day()}, 1, progress);
  const DayClose closed = close_day(book, demo_day(), usual_budget(book), progress);
  if (read_users(book.database()).empty()) tokens = add_users(book, folder / "tokens.json");
  const Verification verified = verify(book);
  const std::string day = to_string(demo_day());
  if (given.json()) {
    print(Object()
              .add("day", day)
              .add("files", files.string())
              .add("home", home.string())
              .add("now", to_string(week_after))
              .add_json("tokens", to_text(tokens))
              .text() +
          '\n');
    return status_for(verified.findings.count > 0);
  }

  print(fmt::format("A ticket marketplace closes Friday {}, when Cairo's clocks go forward.\n\n", day));
  print_report(closed);
  print_statements(book);
  print(fmt::format("Verified {}: {}.{}\n", counted(static_cast<std::uint64_t>(verified.entries), "entry", "entries"),
                    counted(verified.findings.count, "finding"), verified.findings.describe()));
  print(fmt::format(R"(
The input files are in {0}. To open the book in the console, run this, and sign in with a token from {1}:
  {2} serve --home {3} --now {4}
It is then at http://127.0.0.1:8420. Or try: {2} breaks list --home {3}
)",
                    files.string(), (folder / "tokens.json").string(), program_invocation_name, home.string(),
                    to_string(week_after)));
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
