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
-- With no row, they are in the book's folder. A copy of the book has its own.
CREATE TABLE file_store (uri TEXT PRIMARY KEY);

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
-- `booked` is set only where it is not `time`. ledger/lineage.h says what `follows` and `step` are.
CREATE TABLE entries (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, time BIGINT NOT NULL,
  legs TEXT NOT NULL, reference TEXT, description TEXT, follows BIGINT, step BIGINT, booked BIGINT);
CREATE UNIQUE INDEX entries_followed_once ON entries (follows) WHERE follows IS NOT NULL;
-- A function here, even LIKE, would have SQLite copy each page that an insert touches.
CREATE INDEX entries_by_reference ON entries (reference)
  WHERE reference IS NOT NULL AND (id < 'clearday:' OR id >= 'clearday;');

CREATE TABLE imports (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, kind TEXT NOT NULL, file TEXT NOT NULL, first_entry BIGINT NOT NULL,
  last_entry BIGINT NOT NULL);

-- The next four are derived from the entries. The day comes first in their keys, so that a day's writes touch the same
-- few pages however long the history is. ledger/postings.cpp has the format of `packed`.
CREATE TABLE postings (
  day BIGINT NOT NULL, account BIGINT NOT NULL, kind TEXT NOT NULL, first_entry BIGINT NOT NULL, packed BLOB NOT NULL,
  PRIMARY KEY (day, account, kind, first_entry)) WITHOUT ROWID;

CREATE TABLE rollups (
  day BIGINT NOT NULL, account BIGINT NOT NULL, kind TEXT NOT NULL, credits BIGINT NOT NULL, debits BIGINT NOT NULL,
  count BIGINT NOT NULL, PRIMARY KEY (day, account, kind)) WITHOUT ROWID;

-- `volume` adds up the sizes of all amounts, and stops at the largest number. `latest` is its last booked time.
CREATE TABLE balances (
  account INTEGER PRIMARY KEY, balance BIGINT NOT NULL, volume BIGINT NOT NULL,
  latest BIGINT NOT NULL) /* often updated */;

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
-- `offered` says that Kafka has been told of it since it last changed.
CREATE TABLE jobs (
  number INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT NOT NULL, day BIGINT, detail TEXT NOT NULL,
  state TEXT NOT NULL, due BIGINT, failures BIGINT NOT NULL, fence BIGINT NOT NULL, message TEXT NOT NULL,
  offered BIGINT NOT NULL);
CREATE INDEX jobs_by_due ON jobs (due) WHERE due IS NOT NULL;
CREATE INDEX jobs_by_state ON jobs (state, kind);

CREATE TABLE job_events (
  job BIGINT NOT NULL, number BIGINT NOT NULL, time BIGINT NOT NULL, state TEXT NOT NULL, worker TEXT NOT NULL,
  message TEXT NOT NULL, PRIMARY KEY (job, number)) WITHOUT ROWID;

-- The first day that is not yet enqueued, for each kind of job, zone and cut-off.
CREATE TABLE schedule (
  kind TEXT NOT NULL, timezone TEXT NOT NULL, cutoff BIGINT NOT NULL, day BIGINT NOT NULL,
  PRIMARY KEY (kind, timezone, cutoff));

-- In the next eight, the last row of an id holds.
CREATE TABLE instruments (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, symbol TEXT NOT NULL, effective BIGINT NOT NULL,
  mode TEXT NOT NULL, base TEXT NOT NULL, quote TEXT NOT NULL, margin_currency TEXT NOT NULL,
  contract_size TEXT NOT NULL, point TEXT, pip TEXT, days_in_year BIGINT NOT NULL, weekdays TEXT,
  spot_days BIGINT NOT NULL, skips_usd_holiday BIGINT NOT NULL, fee_weekdays TEXT, markup TEXT NOT NULL,
  admin_fee TEXT NOT NULL, timezone TEXT NOT NULL, cutoff BIGINT NOT NULL, calendar TEXT NOT NULL,
  holidays TEXT NOT NULL, rounding TEXT NOT NULL, posting TEXT NOT NULL);
CREATE INDEX instruments_by_id ON instruments (id);

CREATE TABLE rates (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, day BIGINT NOT NULL, symbol TEXT NOT NULL,
  long TEXT, short TEXT, price TEXT, benchmark TEXT, next_price TEXT, days_between TEXT);
CREATE INDEX rates_by_id ON rates (id);
CREATE INDEX rates_by_day ON rates (day, seq);

CREATE TABLE fx (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, day BIGINT NOT NULL, from_currency TEXT NOT NULL,
  to_currency TEXT NOT NULL, rate TEXT NOT NULL);
CREATE INDEX fx_by_id ON fx (id);
CREATE INDEX fx_by_day ON fx (day, seq);

CREATE TABLE funding (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, time BIGINT NOT NULL, symbol TEXT NOT NULL,
  rate TEXT NOT NULL, intervals BIGINT NOT NULL, mark TEXT NOT NULL);
CREATE INDEX funding_by_id ON funding (id);
CREATE INDEX funding_by_time ON funding (time, seq);

CREATE TABLE holidays (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, day BIGINT NOT NULL, calendar TEXT NOT NULL,
  closed BIGINT NOT NULL);
CREATE INDEX holidays_by_id ON holidays (id);

-- `weekend` has a bit for each weekday, Monday's the lowest.
CREATE TABLE calendars (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, first_day BIGINT NOT NULL, last_day BIGINT NOT NULL,
  calendar TEXT NOT NULL, weekend BIGINT NOT NULL);
CREATE INDEX calendars_by_id ON calendars (id);

CREATE TABLE swap_groups (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, effective BIGINT NOT NULL, name TEXT NOT NULL,
  symbol TEXT NOT NULL, markup TEXT, markup_percent TEXT, swap_free BIGINT, grace_days BIGINT, admin_fee TEXT,
  fee_currency TEXT);
CREATE INDEX swap_groups_by_id ON swap_groups (id);

CREATE TABLE account_groups (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL, effective BIGINT NOT NULL, account BIGINT NOT NULL,
  name TEXT NOT NULL, swap_free BIGINT);
CREATE INDEX account_groups_by_id ON account_groups (id);

CREATE TABLE positions (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, account BIGINT NOT NULL,
  symbol TEXT NOT NULL, side TEXT NOT NULL, open_price TEXT NOT NULL, opened BIGINT NOT NULL, lots TEXT NOT NULL,
  accrued BIGINT);

-- A close with no `lots` is of all that was left.
CREATE TABLE position_closes (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT, position BIGINT NOT NULL, time BIGINT NOT NULL, lots TEXT);
CREATE INDEX position_closes_by_position ON position_closes (position, seq);

-- Derived; see swap/positions.h.
CREATE TABLE position_blocks (
  day BIGINT NOT NULL, block BIGINT NOT NULL, positions BIGINT NOT NULL, packed BLOB NOT NULL, PRIMARY KEY (day, block));
CREATE INDEX position_blocks_by_block ON position_blocks (block);

-- Open in the book, and not in the last full snapshot.
CREATE TABLE vanished_positions (position INTEGER PRIMARY KEY);

CREATE TABLE swap_confirmations (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, day BIGINT NOT NULL, surprise TEXT NOT NULL);
CREATE INDEX swap_confirmations_by_day ON swap_confirmations (day);

-- swap/runs.h describes the next four.
CREATE TABLE swap_runs (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, day BIGINT NOT NULL, link BIGINT NOT NULL,
  carries_accruals BIGINT NOT NULL, base BIGINT, shard_ends TEXT NOT NULL);
CREATE INDEX swap_runs_by_day ON swap_runs (day, seq);

CREATE TABLE swap_shards (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, run BIGINT NOT NULL, shard BIGINT NOT NULL, file TEXT NOT NULL,
  lines BIGINT NOT NULL, accruing BIGINT NOT NULL, UNIQUE (run, shard));

CREATE TABLE swap_settlements (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, day BIGINT NOT NULL, run BIGINT, replaced_run BIGINT,
  correction BIGINT, first_entry BIGINT NOT NULL, last_entry BIGINT NOT NULL);
CREATE INDEX swap_settlements_by_day ON swap_settlements (day, seq);

CREATE TABLE swap_doubts (day INTEGER PRIMARY KEY, link BIGINT NOT NULL);

-- The last row of a name holds.
CREATE TABLE users (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, name TEXT NOT NULL, role TEXT NOT NULL, token_hash TEXT NOT NULL,
  owner TEXT, account TEXT);
CREATE INDEX users_by_name ON users (name, seq);
CREATE INDEX users_by_token ON users (token_hash);
-- server/request_log.h describes it.
CREATE TABLE requests (
  id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, time BIGINT NOT NULL, status BIGINT NOT NULL,
  body TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX requests_by_time ON requests (time);
-- What each `verify` that a worker or the server ran has found.
CREATE TABLE verifications (number INTEGER PRIMARY KEY, time BIGINT NOT NULL, findings BIGINT NOT NULL);

-- corrections/record.h describes the next three.
CREATE TABLE corrections (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, parameters TEXT NOT NULL,
  reason TEXT NOT NULL, ticket TEXT NOT NULL, subject TEXT NOT NULL, preview TEXT NOT NULL, digests TEXT NOT NULL,
  accounts BLOB NOT NULL);
CREATE INDEX corrections_by_subject ON corrections (subject, seq);

CREATE TABLE correction_rows (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, correction BIGINT NOT NULL, batch BIGINT NOT NULL,
  packed BLOB NOT NULL, UNIQUE (correction, batch));

CREATE TABLE correction_events (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, correction BIGINT NOT NULL, state TEXT NOT NULL, time BIGINT NOT NULL,
  actor TEXT NOT NULL, note TEXT NOT NULL, first_entry BIGINT, last_entry BIGINT, balances TEXT);
CREATE INDEX correction_events_by_correction ON correction_events (correction, seq);

-- The last one holds.
CREATE TABLE specs (seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, toml TEXT NOT NULL);

-- files/file_list.h describes the next two.
CREATE TABLE source_files (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, source TEXT NOT NULL, day BIGINT NOT NULL, part TEXT NOT NULL,
  replaces BIGINT UNIQUE, open_on TEXT NOT NULL, origin TEXT NOT NULL, checksum TEXT NOT NULL, bytes BIGINT NOT NULL,
  original TEXT NOT NULL, packed BLOB NOT NULL);

CREATE TABLE file_withdrawals (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, file BIGINT NOT NULL UNIQUE, reason TEXT NOT NULL);

-- daily/state.h describes the next three.
CREATE TABLE runs (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, link BIGINT NOT NULL, as_of BIGINT NOT NULL, rules TEXT NOT NULL,
  rows_read BIGINT NOT NULL, legs BLOB NOT NULL);

CREATE TABLE run_days (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, run BIGINT NOT NULL, day BIGINT NOT NULL, file TEXT NOT NULL,
  content BIGINT NOT NULL, waits BIGINT NOT NULL, payouts BIGINT NOT NULL, packed BLOB NOT NULL);
CREATE INDEX run_days_by_day ON run_days (day, seq);

CREATE TABLE file_sums (file INTEGER PRIMARY KEY, packed BLOB NOT NULL);

-- daily/breaks.h describes the next two.
CREATE TABLE breaks (
  id INTEGER PRIMARY KEY, identity BIGINT NOT NULL, day BIGINT NOT NULL, state TEXT NOT NULL, leg TEXT NOT NULL,
  kind TEXT NOT NULL, currency TEXT NOT NULL, size BIGINT NOT NULL, assignee TEXT NOT NULL, is_live BIGINT NOT NULL,
  is_flagged BIGINT NOT NULL, grouped BIGINT NOT NULL, moved TEXT NOT NULL, moved_currency TEXT NOT NULL,
  run BIGINT NOT NULL, size_is_exact BIGINT NOT NULL, item BLOB NOT NULL);
CREATE INDEX breaks_by_identity ON breaks (identity);
CREATE INDEX breaks_by_day ON breaks (day, state, leg, kind);
CREATE INDEX breaks_by_state ON breaks (state, id);
-- It has all that lists are filtered on, so that a count or a page in this order reads nothing else.
CREATE INDEX breaks_by_size ON breaks (state, size DESC, id, day, leg, kind, currency, assignee, is_flagged, size_is_exact);
CREATE INDEX breaks_by_group ON breaks (grouped) WHERE grouped > 0;

CREATE TABLE break_events (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, break BIGINT NOT NULL, event TEXT NOT NULL, state TEXT NOT NULL,
  time BIGINT NOT NULL, actor TEXT NOT NULL, note TEXT NOT NULL, content BIGINT NOT NULL, correction BIGINT,
  moved TEXT);
CREATE INDEX break_events_by_break ON break_events (break, seq);
CREATE INDEX break_events_by_correction ON break_events (correction) WHERE correction IS NOT NULL;
CREATE INDEX break_events_unmatched ON break_events (seq) WHERE event = 'unpaired';

-- daily/refunds.h describes the next three.
CREATE TABLE refunds (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, correction BIGINT NOT NULL, break BIGINT NOT NULL, source TEXT NOT NULL,
  currency TEXT NOT NULL, amount TEXT NOT NULL, packed BLOB NOT NULL);

CREATE TABLE refund_events (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, refund BIGINT NOT NULL UNIQUE, state TEXT NOT NULL, batch TEXT NOT NULL);

CREATE TABLE refund_returns (
  identity BIGINT NOT NULL, day BIGINT NOT NULL, refund BIGINT NOT NULL, file BIGINT NOT NULL, line BIGINT NOT NULL);
CREATE INDEX refund_returns_by_identity ON refund_returns (identity);

-- `day` is the month's first. A positive amount was remitted, and a negative one recovered.
CREATE TABLE remittances (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, id TEXT NOT NULL UNIQUE, leg TEXT NOT NULL, day BIGINT NOT NULL,
  currency TEXT NOT NULL, amount TEXT NOT NULL, reference TEXT NOT NULL);

-- streams/topics.h describes the next three. In the first, the last row of a name holds.
CREATE TABLE topics (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, name TEXT NOT NULL, feed TEXT NOT NULL, settings BLOB NOT NULL);

CREATE TABLE topic_offsets (
  topic TEXT NOT NULL, part BIGINT NOT NULL, next_offset BIGINT NOT NULL, PRIMARY KEY (topic, part)) WITHOUT ROWID;

CREATE TABLE topic_marks (topic TEXT NOT NULL, through BIGINT NOT NULL, ends BLOB NOT NULL, PRIMARY KEY (topic, through));

-- Messages that are taken, and wait to be stored as files by the next reconciliation.
CREATE TABLE topic_records (number INTEGER PRIMARY KEY, source TEXT NOT NULL, packed BLOB NOT NULL);

-- `id` sorts by start, key and end.
CREATE TABLE topic_windows (
  topic TEXT NOT NULL, id TEXT NOT NULL, packed BLOB NOT NULL, PRIMARY KEY (topic, id)) WITHOUT ROWID;

CREATE TABLE dead_letters (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, topic TEXT NOT NULL, part BIGINT NOT NULL, at_offset BIGINT NOT NULL,
  time BIGINT NOT NULL, reason TEXT NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL);
CREATE INDEX dead_letters_by_place ON dead_letters (topic, part, at_offset);

CREATE TABLE dead_letter_resolutions (
  seq INTEGER PRIMARY KEY, seal BIGINT NOT NULL, letter BIGINT NOT NULL UNIQUE, state TEXT NOT NULL, note TEXT NOT NULL);

-- How far each table's rows have been published to Kafka.
CREATE TABLE outbox (name TEXT PRIMARY KEY, published BIGINT NOT NULL) WITHOUT ROWID;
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
