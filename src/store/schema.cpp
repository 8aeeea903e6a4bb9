#include "store/schema.h"

#include <algorithm>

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
  action TEXT NOT NULL, actor TEXT NOT NULL, hash TEXT NOT NULL);
CREATE INDEX chain_by_row ON chain (table_name, last_seq);

-- The last row of a name holds.
CREATE TABLE settings (seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL);
CREATE INDEX settings_by_name ON settings (name, seq);

CREATE TABLE currencies (seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, scale BIGINT NOT NULL);

CREATE TABLE files (seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, checksum TEXT NOT NULL);

CREATE TABLE accounts (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, currency TEXT NOT NULL, type TEXT NOT NULL,
  control TEXT, name TEXT NOT NULL, timezone TEXT NOT NULL, cutoff BIGINT NOT NULL, cutoff_ends_day BIGINT NOT NULL,
  owner TEXT, floor BIGINT);

-- A null leaves its field as it was.
CREATE TABLE account_changes (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, account BIGINT NOT NULL, effective BIGINT NOT NULL, name TEXT,
  timezone TEXT, cutoff BIGINT, cutoff_ends_day BIGINT, owner TEXT, has_floor BIGINT, floor BIGINT);

-- Each boundary between days that the book has relied on. The last row for a day, zone and cut-off holds.
CREATE TABLE day_starts (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, timezone TEXT NOT NULL, cutoff BIGINT NOT NULL, day BIGINT NOT NULL,
  starts BIGINT NOT NULL, tzdata TEXT NOT NULL);
CREATE INDEX day_starts_by_day ON day_starts (day, seq);

-- `legs` is "account:amount account:amount ...", so that one row and one seal hold the whole entry.
-- `booked` is set only where `time` lay in a locked period.
CREATE TABLE entries (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, time BIGINT NOT NULL,
  legs TEXT NOT NULL, reference TEXT, description TEXT, reverses BIGINT, booked BIGINT);
CREATE UNIQUE INDEX entries_reversed_once ON entries (reverses) WHERE reverses IS NOT NULL;

-- The next four are derived from the entries. The day comes first in their keys, so that a day's writes touch the same
-- few pages however long the history is. ledger/postings.cpp has the format of `packed`.
CREATE TABLE postings (
  day BIGINT NOT NULL, account BIGINT NOT NULL, kind TEXT NOT NULL, first_entry BIGINT NOT NULL, packed BLOB NOT NULL,
  PRIMARY KEY (day, account, kind, first_entry)) WITHOUT ROWID;

CREATE TABLE rollups (
  day BIGINT NOT NULL, account BIGINT NOT NULL, kind TEXT NOT NULL, credits BIGINT NOT NULL, debits BIGINT NOT NULL,
  count BIGINT NOT NULL, PRIMARY KEY (day, account, kind)) WITHOUT ROWID;

-- `volume` adds up the sizes of all amounts, and stops at the largest number.
CREATE TABLE balances (
  account INTEGER PRIMARY KEY, balance BIGINT NOT NULL, volume BIGINT NOT NULL) /* often updated */;

-- Accounts whose statements from `day` on may be stale.
CREATE TABLE late_accounts (account INTEGER PRIMARY KEY, day BIGINT NOT NULL);

-- `day` is the period's first, and `kinds` has a line of "credits debits count kind" for each kind of entry.
CREATE TABLE statements (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, unit BIGINT NOT NULL, day BIGINT NOT NULL, account BIGINT NOT NULL,
  revision BIGINT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, opening BIGINT NOT NULL,
  credits BIGINT NOT NULL, debits BIGINT NOT NULL, count BIGINT NOT NULL, closing BIGINT NOT NULL, kinds TEXT NOT NULL,
  last_entry BIGINT NOT NULL, timezone TEXT NOT NULL, tzdata TEXT NOT NULL, UNIQUE (day, unit, account, revision));

-- Each period that has statements, and when the last of them ends.
CREATE TABLE statement_periods (
  day BIGINT NOT NULL, unit BIGINT NOT NULL, ends BIGINT NOT NULL, PRIMARY KEY (day, unit));
CREATE INDEX statement_periods_by_end ON statement_periods (ends);

-- `due` is when the job may next be claimed: the end of a wait or a lease, or null once it is done or dead.
CREATE TABLE jobs (
  number INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT NOT NULL, day BIGINT, detail TEXT NOT NULL,
  state TEXT NOT NULL, due BIGINT, failures BIGINT NOT NULL, fence BIGINT NOT NULL, message TEXT NOT NULL);
CREATE INDEX jobs_by_due ON jobs (due) WHERE due IS NOT NULL;
CREATE INDEX jobs_by_state ON jobs (state, kind);

CREATE TABLE job_events (
  job BIGINT NOT NULL, number BIGINT NOT NULL, time BIGINT NOT NULL, state TEXT NOT NULL, worker TEXT NOT NULL,
  message TEXT NOT NULL, PRIMARY KEY (job, number)) WITHOUT ROWID;

-- The first day that is not yet enqueued, for each kind of job, zone and cut-off.
CREATE TABLE schedule (
  kind TEXT NOT NULL, timezone TEXT NOT NULL, cutoff BIGINT NOT NULL, day BIGINT NOT NULL,
  PRIMARY KEY (kind, timezone, cutoff));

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

constexpr std::array all_migrations = {version_1};

}  // namespace

Migrations migrations() { return all_migrations; }

std::size_t schema_version(Database& database, Migrations known) {
  if (!std::ranges::contains(database.tables(), "schema_versions")) return 0;
  const auto version =
      static_cast<std::size_t>(database.integer("SELECT max(version) FROM schema_versions").value_or(0));
  if (version > known.size()) {
    throw Error(Code::no_book, "the book has schema version {} and this Clearday knows up to {}; upgrade Clearday",
                version, known.size());
  }
  return version;
}

void migrate(Database& database, Migrations known) {
  for (std::size_t version = schema_version(database, known); version < known.size(); ++version) {
    database.define(known[version]);
    database.execute("INSERT INTO schema_versions VALUES ($1)", {version + 1});
  }
}

}  // namespace clearday
