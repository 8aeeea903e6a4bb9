"""Imports, balances and statements, against a plain model."""

import random
import signal
import sqlite3
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

ACCOUNTS = "id,name,currency,timezone\nbank,Bank,USD,UTC\nann,Ann,USD,America/New_York\nyen,Yen,JPY,Asia/Tokyo\n"
TRANSFERS = "id,from,to,amount,currency,time\n"
FIRST = "t1,bank,ann,10.00,USD,2026-03-08T12:00:00Z\n"
ZONES = [
    "America/New_York",
    "America/Havana",
    "Asia/Kathmandu",
    "Australia/Lord_Howe",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
]


@pytest.fixture
def ledger(book):
    book.load("accounts", ACCOUNTS)
    book.load("transfers", TRANSFERS + FIRST)
    return book


def balances(book, *args):
    return {row["account"]: Decimal(row["balance"]) for row in book("balances", *args).rows}


def head(book):
    return book("verify", "--json").json["chain_head"]


def stamp(instant):
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


@pytest.mark.parametrize("seed", range(3))
def test_balances_and_statements_follow_the_model(book, seed):
    chance = random.Random(seed)
    accounts = {f"a{i}": (ZoneInfo(zone), chance.choice([0, 0, 6, 17])) for i, zone in enumerate(ZONES * 2)}
    book.load(
        "accounts",
        "id,currency,timezone,cutoff\n"
        + "".join(f"{a},USD,{zone},{hour:02}:00\n" for a, (zone, hour) in accounts.items()),
    )

    def start_of(account, day):
        zone, hour = accounts[account]
        return datetime(day.year, day.month, day.day, hour, tzinfo=zone).astimezone(UTC)

    days = [date(2026, 3, 7) + timedelta(days=i) for i in range(4)]
    legs = []
    for batch in range(3):
        text = TRANSFERS
        for i in range(300):
            payer, payee = chance.sample(list(accounts)[:-1], 2)
            amount = Decimal(chance.randrange(1, 10**7)) / 100
            at = start_of(payee, chance.choice(days)) + timedelta(
                microseconds=chance.choice([-1, 0, chance.randrange(86400 * 10**6)])
            )
            text += f"t{batch}-{i},{payer},{payee},{amount},USD,{stamp(at)}\n"
            legs += [(payer, -amount, at), (payee, amount, at)]
        book.load("transfers", text)
        book("statements", "run", "--day", days[[1, 2, 0][batch]])

    def balance(account, before):
        return sum(amount for owner, amount, at in legs if owner == account and at < before)

    for _, _, instant in chance.sample(legs, 8):
        assert balances(book, "--at", stamp(instant)) == {account: balance(account, instant) for account in accounts}
    for day, revision in zip(days[:3], (1, 3, 2), strict=True):
        statements = book("statements", "list", "--day", day).rows
        assert [row["account"] for row in statements] == sorted(accounts)
        for row in statements:
            account = row["account"]
            start, end = start_of(account, day), start_of(account, day + timedelta(days=1))
            amounts = [amount for owner, amount, at in legs if owner == account and start <= at < end]
            assert (row["start"], row["end"]) == (stamp(start), stamp(end))
            assert [Decimal(row[name]) for name in ("opening", "credits", "debits", "count", "closing")] == [
                balance(account, start),
                sum(amount for amount in amounts if amount > 0),
                -sum(amount for amount in amounts if amount < 0),
                len(amounts),
                balance(account, end),
            ]
            assert int(row["revision"]) == (1 if account == "a11" else revision)
    book("verify")


def test_running_anything_twice_changes_nothing(ledger):
    ledger("statements", "run", "--day", "2026-03-08")
    before = head(ledger)
    ledger("init", "--sandbox")
    ledger.load("accounts", ACCOUNTS)
    assert ledger.load("transfers", TRANSFERS + FIRST.replace("10.00", "10") * 2, "--json").json == {
        "added": 0,
        "unchanged": 2,
    }
    ledger("statements", "run", "--day", "2026-03-08")
    ledger("close", "--day", "2026-03-08")
    assert head(ledger) == before
    assert ledger("balances").out == "account,currency,balance\nann,USD,10.00\nbank,USD,-10.00\nyen,JPY,0\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (FIRST.replace("10.00", "10.01"), 'amount "10.01" differs'),
        (FIRST.replace("12:00:00", "12:00:01"), 'time "2026-03-08T12:00:01Z" differs'),
        (FIRST.replace("bank,ann", "ann,bank"), 'from "ann" differs'),
        ("ok,bank,ann,2,USD,2026-03-08T12:00:00Z", 'amount "2" differs'),
        ("t2,bank,bob,1,USD,2026-03-08T12:00:00Z", 'to "bob" is not an account'),
        ("t2,bank,yen,1,USD,2026-03-08T12:00:00Z", 'currency "USD" is not the JPY of account yen'),
        ("t2,bank,ann,0.001,USD,2026-03-08T12:00:00Z", "more decimals than the 2 of USD"),
        ("t2,bank,ann,-1,USD,2026-03-08T12:00:00Z", "is not above zero"),
        ("t2,ann,ann,1,USD,2026-03-08T12:00:00Z", "name two accounts"),
        (",bank,ann,1,USD,2026-03-08T12:00:00Z", 'id "" is empty'),
        ("clearday:swap,bank,ann,1,USD,2026-03-08T12:00:00Z", "the book's own"),
        ("t2,bank,ann,92233720368547758.08,USD,2026-03-08T12:00:00Z", "that the ledger holds"),
    ],
)
def test_one_bad_row_stops_the_file(ledger, row, message):
    before = head(ledger)
    error = ledger.load("transfers", TRANSFERS + "ok,bank,ann,1,USD,2026-03-08T12:00:00Z\n" + row, status=2).err
    assert "transfers.csv:3: " in error
    assert message in error
    assert head(ledger) == before


def test_a_balance_cannot_overflow(ledger):
    ledger.load("transfers", TRANSFERS + "t2,bank,ann,92233720368547758.07,USD,2026-04-01T12:00:00Z\n", status=2)
    assert balances(ledger)["ann"] == 10


def test_nor_can_a_past_balance(ledger):
    rows = [
        f"big{day},{pair},90000000000000000,USD,2026-04-0{day}T12:00:00Z"
        for day, pair in enumerate(["bank,ann", "bank,ann", "ann,bank"], 1)
    ]
    assert "that the ledger holds" in ledger.load("transfers", TRANSFERS + "\n".join(rows), status=2).err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann,Ann,USD,Europe/Paris", 'timezone "Europe/Paris" differs'),
        ("bob,Bob,USD,America/NewYork", "did you mean America/New_York"),
        ("bob,Bob,BTC,UTC", "--scale BTC="),
        ("house:swap:USD,Bob,USD,UTC", "the book's own"),
    ],
)
def test_bad_accounts(ledger, row, message):
    assert message in ledger.load("accounts", "id,name,currency,timezone\n" + row, status=2).err


def test_a_currency_can_be_given_its_decimals(clearday):
    clearday("init", "--scale", "BTC=8")
    clearday.load("accounts", "id,currency,timezone\na,BTC,UTC\nb,btc,UTC\n")
    clearday.load("transfers", TRANSFERS + "t,a,b,0.00000001,BTC,2026-03-08T12:00:00Z\n")
    assert clearday("balances", "--json").json[1] == {"account": "b", "currency": "BTC", "balance": "0.00000001"}
    assert "--scale" in clearday("init", status=2).err


def test_a_statement_waits_for_the_end_of_its_own_day(ledger):
    result = ledger("statements", "run", "--day", "2026-03-08", "--now", "2026-03-09T00:00:00Z", status=1)
    assert "1 account; the last ends at 2026-03-09T04:00:00Z" in result.out
    assert [row["account"] for row in ledger("statements", "list", "--day", "2026-03-08").rows] == ["bank", "yen"]


def test_a_skipped_date_has_no_statement(book):
    book.load("accounts", "id,currency,timezone\napia,WST,Pacific/Apia\nutc,WST,UTC\n")
    book("statements", "run", "--day", "2011-12-30")
    assert [row["account"] for row in book("statements", "list", "--day", "2011-12-30").rows] == ["utc"]


def test_what_a_real_book_refuses(clearday):
    assert "clearday init" in clearday("balances", status=2).err
    clearday("init", "--start", "2026-03-08")
    assert "sandbox" in clearday("balances", "--now", "2026-03-09T00:00:00Z", status=2).err
    assert "before the book's start" in clearday("close", "--day", "2026-03-07", status=2).err


def tamper(book, sql):
    with closing(sqlite3.connect(book.folder / "book/book.sqlite")) as database, database:
        assert database.execute(sql).rowcount > 0


def test_a_book_from_a_newer_version_is_refused(ledger):
    tamper(ledger, "INSERT INTO schema_versions VALUES (2)")
    assert "upgrade Clearday" in ledger("balances", status=2).err


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        ("UPDATE entries SET legs = '1:-2000 2:2000'", "entries row 1 (t1) was edited"),
        ("UPDATE entries SET legs = '9:5'", "entries row 1 (t1) was edited"),
        ("DELETE FROM entries", "entries row 1 was deleted"),
        (
            "INSERT INTO entries SELECT 2, seal, 't2', kind, time, legs FROM entries",
            "entries row 2 was added outside the chain",
        ),
        ("UPDATE accounts SET timezone = 'UTC' WHERE id = 'ann'", "accounts row 2 (ann) was edited"),
        ("UPDATE statements SET closing = 1 WHERE account = 2", "statement of ann for 2026-03-08 differs"),
        ("UPDATE balances SET balance = 1 WHERE account = 2", "the balance of ann is stored as 0.01"),
        ("UPDATE rollups SET count = 2 WHERE account = 2", "the roll-up of ann for 2026-03-08"),
        ("DELETE FROM rollups WHERE account = 2", "the roll-up of ann for 2026-03-08"),
        ("UPDATE postings SET time = time + 1 WHERE account = 2", "the postings of ann for 2026-03-08"),
        ("UPDATE chain SET recorded = 0 WHERE link = 3", "chain link 3 does not match"),
    ],
)
def test_verify_names_what_was_edited(ledger, sql, finding):
    ledger("statements", "run", "--day", "2026-03-08")
    tamper(ledger, sql)
    assert finding in ledger("verify", status=1).out


def write_many(book, name, count):
    return book.write(
        name, TRANSFERS + "".join(f"{name}{i},bank,ann,0.01,USD,2026-03-08T12:00:00Z\n" for i in range(count))
    )


def test_a_killed_import_can_be_run_again(ledger):
    file = write_many(ledger, "many", 100_000)
    for delay in (0.02, 0.1, 0.2, 0.3):
        process = ledger.start("import", "transfers", file)
        time.sleep(delay)
        process.send_signal(signal.SIGKILL)
        process.communicate()
        assert balances(ledger)["ann"] in (10, 1010)
    ledger("import", "transfers", file)
    assert balances(ledger)["ann"] == 1010
    ledger("verify")


def test_imports_at_the_same_time_take_turns(ledger):
    files = [write_many(ledger, name, 20_000) for name in "xy"]
    for process in [ledger.start("import", "transfers", file) for file in files * 2]:
        process.communicate()
        assert process.returncode == 0
    assert balances(ledger)["ann"] == 410
    ledger("verify")
