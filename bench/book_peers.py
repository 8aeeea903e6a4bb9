"""The same work as set-based PostgreSQL, which keeps no chain and, but for swap and corrections, no balances."""

import re
import subprocess
from pathlib import Path

from bench.book_files import NIGHT

ACCOUNTS = 'CREATE TABLE accounts (id text COLLATE "C" PRIMARY KEY, name text, currency text, timezone text, balance numeric DEFAULT 0)'
SETTLE = ["VACUUM ANALYZE", "CHECKPOINT"]
TUNED = ["SET work_mem = '512MB'", "SET jit = off"]


def psql(url: str, *commands: str) -> str:
    arguments = [argument for command in commands for argument in ("-c", command)]
    return subprocess.run(
        ["psql", "-qAt", "-F,", "-v", "ON_ERROR_STOP=1", url, *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def seconds_of(url: str, command: str) -> float:
    return float(re.findall(r"Time: ([\d.]+) ms", psql(url, *TUNED, r"\timing on", command))[-1]) / 1000


def copy(table: str, path: Path) -> str:
    with path.open() as file:
        columns = ", ".join(f'"{name}"' for name in file.readline().strip().split(","))
    return rf"\copy {table} ({columns}) FROM '{path}' CSV HEADER"


def load_transfers(url: str, accounts: Path, transfers: Path) -> float:
    """With the indexes in place, as a daily import into a live book must be."""
    psql(
        url,
        ACCOUNTS,
        copy("accounts", accounts),
        """CREATE TABLE transfers (id text COLLATE "C" PRIMARY KEY, "from" text COLLATE "C", "to" text COLLATE "C",
                                    amount numeric, currency text, time timestamptz)""",
        'CREATE INDEX ON transfers ("from", time)',
        'CREATE INDEX ON transfers ("to", time)',
        "CREATE INDEX ON transfers USING brin (time)",
    )
    seconds = seconds_of(url, copy("transfers", transfers))
    psql(url, *SETTLE)
    return seconds


def statements(url: str, day: str) -> tuple[float, set[str]]:
    """With no opening or closing balances. Also gives each active account's credits, debits and count."""
    seconds = seconds_of(
        url,
        f"""CREATE TABLE statements AS
            WITH days AS (SELECT id, '{day}'::timestamp AT TIME ZONE timezone AS starts,
                                 ('{day}'::date + 1)::timestamp AT TIME ZONE timezone AS ends FROM accounts)
            SELECT days.id, sum(side.credit) AS credits, sum(side.debit) AS debits, count(*)
            FROM transfers, LATERAL (VALUES ("from", 0, amount), ("to", amount, 0)) side (account, credit, debit), days
            WHERE days.id = side.account AND time >= starts AND time < ends
              AND time >= '{day} 00:00+14' AND time < '{day} 24:00-12'
            GROUP BY days.id""",
    )
    rows = psql(url, "SELECT id, round(credits, 2), round(debits, 2), count FROM statements", "DROP TABLE statements")
    return seconds, set(rows.splitlines())


def swap(url: str, accounts: Path, positions: Path, market: dict[str, Path]) -> tuple[float, str]:
    """Also gives the charges, in the order of their positions."""
    psql(
        url,
        ACCOUNTS,
        copy("accounts", accounts),
        "CREATE TABLE instruments (symbol text PRIMARY KEY, mode text, quote text, contract_size numeric, point numeric, days_in_year int, triple_day text)",
        "CREATE TABLE rates (date date, symbol text, long numeric, short numeric, price numeric)",
        'CREATE TABLE fx (date date, "from" text, "to" text, rate numeric)',
        """CREATE TABLE positions (id text PRIMARY KEY, account text COLLATE "C", symbol text, side text, lots numeric, open_price numeric,
                                    opened timestamptz, closed timestamptz)""",
        """CREATE TABLE charges (night date, position text COLLATE "C", account text COLLATE "C", days int, amount numeric,
                                 currency text, PRIMARY KEY (night, position))""",
        'CREATE TABLE entries (id text COLLATE "C" PRIMARY KEY, account text COLLATE "C", amount numeric, time timestamptz)',
        "CREATE INDEX ON entries (account, time)",
        copy("positions", positions),
        *(copy(kind, path) for kind, path in market.items()),
        *SETTLE,
    )
    seconds = seconds_of(
        url,
        f"""WITH terms AS MATERIALIZED (
              SELECT *, CASE triple_day WHEN 'wednesday' THEN 3 ELSE 1 END AS days,
                     CASE mode WHEN 'points' THEN contract_size * point WHEN 'quote_money' THEN 1
                               WHEN 'percent_current' THEN contract_size * price ELSE contract_size END AS per_lot,
                     CASE WHEN mode LIKE 'percent%' THEN days_in_year * 100 ELSE 1 END AS divisor
              FROM instruments JOIN rates USING (symbol) WHERE date = '{NIGHT}'),
            lines AS (
              INSERT INTO charges
              SELECT terms.date, positions.id, account, days,
                     round(lots * days * per_lot * coalesce(fx.rate, 1) * CASE side WHEN 'short' THEN short ELSE long END
                           * CASE mode WHEN 'percent_open' THEN open_price ELSE 1 END / divisor, 2), currency
              FROM positions JOIN terms USING (symbol) JOIN accounts ON accounts.id = account
              LEFT JOIN fx ON (fx.date, "from", "to") = (terms.date, quote, currency)
              WHERE opened < '{NIGHT} 21:00Z' AND coalesce(closed >= '{NIGHT} 21:00Z', true)
              RETURNING account, amount),
            sums AS (
              INSERT INTO entries SELECT '{NIGHT} ' || account, account, sum(amount), '{NIGHT} 21:00Z' FROM lines GROUP BY account
              RETURNING account, amount)
            UPDATE accounts SET balance = balance + amount FROM sums WHERE id = account""",
    )
    return seconds, psql(url, "SELECT position, account, days, amount, currency FROM charges ORDER BY position")


def corrections_a_second(url: str, accounts: Path, shops: int, script: Path) -> float:
    """One prepared statement and one durable commit for each, for ten seconds. They keep their order, so one client."""
    psql(
        url,
        ACCOUNTS,
        copy("accounts", accounts),
        'CREATE TABLE corrections (id bigserial PRIMARY KEY, account text COLLATE "C", amount numeric, time timestamptz)',
        *SETTLE,
    )
    script.write_text(
        rf"""\set shop random(0, {shops - 1})
        WITH logged AS (INSERT INTO corrections (account, amount, time) VALUES ('shop' || :shop, 1.25, now()) RETURNING account, amount)
        UPDATE accounts SET balance = balance + CASE id WHEN account THEN amount ELSE -amount END FROM logged WHERE id = ANY (ARRAY[account, 'bank-USD']);"""
    )
    report = subprocess.run(
        ["pgbench", "-n", "-M", "prepared", "-T", "10", "-f", script, url],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    return float(re.findall(r"tps = ([\d.]+)", report)[0])
