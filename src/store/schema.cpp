#include "store/schema.h"

#include "core/error.h"

namespace clearday {
namespace {

// A journal table starts with `seq`, which counts its rows from 1 with no gaps, and `seal`, a checksum of the row.
// Other tables refer to its rows by `seq`. `id` is the caller's id or the natural key. Times are nanoseconds and
// days are days, both since 1970; amounts are minor units.
constexpr std::string_view version_1 = R"sql(
CREATE TABLE schema_versions (version BIGINT PRIMARY KEY);

CREATE TABLE chain (
  link INTEGER PRIMARY KEY, table_name TEXT NOT NULL, last_seq BIGINT NOT NULL, recorded BIGINT NOT NULL,
  action TEXT NOT NULL, hash TEXT NOT NULL);

CREATE TABLE settings (seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, value TEXT NOT NULL);

CREATE TABLE currencies (seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, scale BIGINT NOT NULL);

CREATE TABLE files (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, checksum TEXT NOT NULL);

CREATE TABLE accounts (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, currency TEXT NOT NULL,
  timezone TEXT NOT NULL, cutoff BIGINT NOT NULL);

-- `legs` is "account:amount account:amount ...", so that one row and one seal hold the whole entry.
CREATE TABLE entries (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, time BIGINT NOT NULL,
  legs TEXT NOT NULL);

-- The day comes first in these keys, so that a day's writes touch the same few pages however long the history is.
CREATE TABLE postings (
  day BIGINT NOT NULL, account BIGINT NOT NULL, entry BIGINT NOT NULL, leg BIGINT NOT NULL, time BIGINT NOT NULL,
  amount BIGINT NOT NULL, PRIMARY KEY (day, account, entry, leg)) WITHOUT ROWID;

CREATE TABLE rollups (
  day BIGINT NOT NULL, account BIGINT NOT NULL, kind TEXT NOT NULL, credits BIGINT NOT NULL, debits BIGINT NOT NULL,
  count BIGINT NOT NULL, PRIMARY KEY (day, account, kind)) WITHOUT ROWID;

CREATE TABLE balances (account INTEGER PRIMARY KEY, balance BIGINT NOT NULL);

CREATE TABLE statements (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, day BIGINT NOT NULL, account BIGINT NOT NULL, revision BIGINT NOT NULL,
  starts BIGINT NOT NULL, ends BIGINT NOT NULL, opening BIGINT NOT NULL, credits BIGINT NOT NULL,
  debits BIGINT NOT NULL, count BIGINT NOT NULL, closing BIGINT NOT NULL, last_entry BIGINT NOT NULL,
  timezone TEXT NOT NULL, tzdata TEXT NOT NULL, UNIQUE (day, account, revision));

-- Each day that has statements, and the last entry that they are known to reflect.
CREATE TABLE statement_days (day INTEGER PRIMARY KEY, last_entry BIGINT NOT NULL);

CREATE TABLE instruments (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, mode TEXT NOT NULL, base TEXT NOT NULL,
  quote TEXT NOT NULL, contract_size TEXT NOT NULL, point TEXT NOT NULL, days_in_year BIGINT NOT NULL,
  triple_day TEXT NOT NULL);

CREATE TABLE rates (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, day BIGINT NOT NULL, symbol TEXT NOT NULL,
  long TEXT NOT NULL, short TEXT NOT NULL, price TEXT);
CREATE INDEX rates_by_day ON rates (day);

CREATE TABLE fx (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, day BIGINT NOT NULL,
  from_currency TEXT NOT NULL, to_currency TEXT NOT NULL, rate TEXT NOT NULL);
CREATE INDEX fx_by_day ON fx (day);

CREATE TABLE positions (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, account BIGINT NOT NULL,
  symbol TEXT NOT NULL, side TEXT NOT NULL, open_price TEXT NOT NULL);

-- `lots` is positive for an open and negative for a close.
CREATE TABLE position_events (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, position BIGINT NOT NULL,
  time BIGINT NOT NULL, lots TEXT NOT NULL);
CREATE INDEX position_events_by_position ON position_events (position);

CREATE TABLE swap_nights (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, day BIGINT NOT NULL UNIQUE, cutoff BIGINT NOT NULL,
  file TEXT NOT NULL);
)sql";

constexpr std::array migrations = {version_1};

std::size_t version_of(Database& database) {
  if (!database.has_table("schema_versions")) return 0;
  const auto version =
      static_cast<std::size_t>(database.integer("SELECT max(version) FROM schema_versions").value_or(0));
  if (version > migrations.size()) {
    throw Error(Code::no_book, "the book has schema version {} and this Clearday knows up to {}; upgrade Clearday",
                version, migrations.size());
  }
  return version;
}

}  // namespace

bool needs_migration(Database& database) { return version_of(database) < migrations.size(); }

void migrate(Database& database) {
  for (std::size_t version = version_of(database); version < migrations.size(); ++version) {
    database.define(migrations[version]);
    database.execute("INSERT INTO schema_versions VALUES ($1)", {static_cast<std::int64_t>(version + 1)});
  }
}

}  // namespace clearday
