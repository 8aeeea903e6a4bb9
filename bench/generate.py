"""Makes the three files of a reconciliation, with breaks whose counts follow from how they were planted."""

import json
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import duckdb

LEG_KEYS = {"channel": "order_id", "provider": "txn_id"}

# Payment n has a leg's fault number f if n leaves the remainder f when divided by the leg's prime.
FAULTS = ["dropped", "rekeyed", "amount_mismatch", "status_mismatch", "time_mismatch", "currency_mismatch"]
PRIMES = {"channel": 1409, "provider": 1423}

FILLER = [
    "'Customer ' || hash(n, 11) % 900000",
    "'Ticket, adult; seat ' || hash(n, 12) % 400",
    "['card', 'wallet', 'transfer'][1 + (hash(n, 13) % 3)::INT]",
    "(hash(n, 14) % 10000)::VARCHAR",
    "CASE WHEN hash(n, 15) % 50 = 0 THEN 'said \"later\"' ELSE '' END",
]


@dataclass(frozen=True)
class Shape:
    payments: int
    # UUID keys, every field quoted, and 25 columns.
    wide: bool = False
    # Of several in a row, with payments of its own.
    day: int = 0
    # How many of a day's last payments the counterparties have in their next files.
    carried: int = 0

    @property
    def date(self) -> str:
        return str(date(2026, 6, 1) + timedelta(self.day))

    def numbers(self, source: str) -> range:
        shift = self.carried if source in PRIMES else 0
        return range(max(0, self.day * self.payments - shift), (self.day + 1) * self.payments - shift)

    def truth(self) -> dict[str, dict[str, int]]:
        return {leg: expected_counts(self, leg) for leg in LEG_KEYS}

    def key(self, name: str) -> str:
        if self.wide:
            return f"md5('{name}' || n)::UUID::VARCHAR"
        if name == "txn_id":
            return "printf('P%09d%010d', (hash(n, 1) % 1000000000)::BIGINT, n)"
        return "printf('O%010d%05d', n, (hash(n, 2) % 100000)::BIGINT)"


def expected_counts(shape: Shape, leg: str) -> dict[str, int]:
    def count(fault: str, source: str) -> int:
        numbers = shape.numbers(source)
        return len(numbers[(FAULTS.index(fault) - numbers.start) % PRIMES[leg] :: PRIMES[leg]])

    planted = {fault: count(fault, "platform") for fault in FAULTS}
    matched = shape.payments - sum(planted.values())
    lone = {
        "only_platform": planted.pop("dropped") + planted.pop("rekeyed"),
        "only_counterparty": count("rekeyed", leg),
    }
    return planted | {"matched": matched} | lone


def query(shape: Shape, source: str) -> str:
    def has(fault: str) -> str:
        return f"n % {PRIMES[source]} = {FAULTS.index(fault)}" if source in PRIMES else "false"

    cents = "(99 + hash(n, 3) % 200000)::BIGINT"
    lag_ms = f"if({has('time_mismatch')}, 300001, n % 4000)" if source in PRIMES else "0"
    day_ms = 86_400_000 if shape.carried else 80_000_000
    keys = [LEG_KEYS[source]] if source in PRIMES else list(LEG_KEYS.values())
    columns = {key: f"if({has('rekeyed')}, 'Z', '') || {shape.key(key)}" for key in keys}
    if source == "platform":
        columns["merchant"] = "'shop' || hash(n, 4) % 1000"
    columns["amount"] = f"({cents} + if({has('amount_mismatch')}, 5, 0))::DECIMAL(15, 0) * 0.01"
    if source == "provider":
        columns["fee"] = f"({cents} // 150)::DECIMAL(15, 0) * 0.01"
    columns["currency"] = f"if({has('currency_mismatch')}, 'SEK', ['USD', 'EUR', 'CNY'][1 + (hash(n, 5) % 3)::INT])"
    columns["status"] = f"if({has('status_mismatch')}, 'failed', 'success')"
    columns["time"] = (
        f"strftime(TIMESTAMP '2026-06-01' + to_milliseconds(n * {day_ms} // {shape.payments} + {lag_ms}), "
        "'%Y-%m-%dT%H:%M:%S.%gZ')"
    )
    while shape.wide and len(columns) < 25:
        columns[f"extra_{len(columns)}"] = FILLER[len(columns) % len(FILLER)]

    numbers = f"SELECT range AS n FROM range({shape.numbers(source).start}, {shape.numbers(source).stop})"
    if source in PRIMES:
        numbers = f"SELECT n FROM ({numbers}) WHERE NOT ({has('dropped')}) ORDER BY hash(n, '{source}')"
    return f"SELECT {', '.join(f'{value} AS {name}' for name, value in columns.items())} FROM ({numbers})"


def generate(shape: Shape, folder: Path) -> dict[str, dict[str, int]]:
    """Writes the files unless they are there, and gives each leg's counts."""
    truth = shape.truth()
    done = folder / "truth.json"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        database = duckdb.connect()
        database.execute("SET enable_progress_bar = false")
        for source in ("platform", *LEG_KEYS):
            options = "HEADER, FORCE_QUOTE *" if shape.wide else "HEADER"
            database.execute(f"COPY ({query(shape, source)}) TO {sql_text(folder / f'{source}.csv')} ({options})")
        done.write_text(json.dumps(truth))
    return truth


def sql_text(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"
