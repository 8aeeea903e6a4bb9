"""Imports, balances and statements, against a plain model."""

import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from conftest import ACCOUNTS, FIRST, TRANSFERS, stamp

ZONES = [
    "America/New_York",
    "America/Havana",
    "Asia/Kathmandu",
    "Australia/Lord_Howe",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
]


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
        assert book.balances("--at", stamp(instant)) == {account: balance(account, instant) for account in accounts}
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
    before = ledger.head()
    ledger("init", "--sandbox")
    ledger.load("accounts", ACCOUNTS)
    assert ledger.load("transfers", TRANSFERS + FIRST.replace("10.00", "10") * 2, "--json").json == {
        "added": 0,
        "unchanged": 2,
    }
    ledger("statements", "run", "--day", "2026-03-08")
    ledger("close", "--day", "2026-03-08")
    assert ledger.head() == before
    assert ledger("balances").out == "account,currency,balance\nann,USD,10.00\nbank,USD,-10.00\nyen,JPY,0\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (FIRST.replace("10.00", "10.01"), 'amount "10.01" differs'),
        (FIRST.replace("12:00:00", "12:00:01"), 'time "2026-03-08T12:00:01Z" differs'),
        (FIRST.replace("bank,ann", "ann,bank"), 'from "ann" differs'),
        ("ok,bank,ann,2,USD,2026-03-08T12:00:00Z", 'amount "2.00" differs'),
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
    before = ledger.head()
    error = ledger.load("transfers", TRANSFERS + "ok,bank,ann,1,USD,2026-03-08T12:00:00Z\n" + row, status=2).err
    assert "transfers.csv:3: " in error
    assert message in error
    assert ledger.head() == before


def test_a_balance_cannot_overflow(ledger):
    ledger.load("transfers", TRANSFERS + "t2,bank,ann,92233720368547758.07,USD,2026-04-01T12:00:00Z\n", status=2)
    assert ledger.balances()["ann"] == 10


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


def test_a_currency_can_be_given_its_decimals(store):
    store("init", "--scale", "BTC=8")
    store.load("accounts", "id,currency,timezone\na,BTC,UTC\nb,btc,UTC\n")
    store.load("transfers", TRANSFERS + "t,a,b,0.00000001,BTC,2026-03-08T12:00:00Z\n")
    assert store("balances", "--json").json[1] == {"account": "b", "currency": "BTC", "balance": "0.00000001"}
    assert "--scale" in store("init", status=2).err


def test_a_statement_waits_for_the_end_of_its_own_day(ledger):
    result = ledger("statements", "run", "--day", "2026-03-08", "--now", "2026-03-09T00:00:00Z", status=1)
    assert "1 account; the last ends at 2026-03-09T04:00:00Z" in result.out
    assert [row["account"] for row in ledger("statements", "list", "--day", "2026-03-08").rows] == ["bank", "yen"]


def test_a_skipped_date_has_no_statement(book):
    book.load("accounts", "id,currency,timezone\napia,WST,Pacific/Apia\nutc,WST,UTC\n")
    book("statements", "run", "--day", "2011-12-30")
    assert [row["account"] for row in book("statements", "list", "--day", "2011-12-30").rows] == ["utc"]


def test_what_a_real_book_refuses(store):
    assert "clearday init" in store("balances", status=2).err
    store("init", "--start", "2026-03-08")
    assert "sandbox" in store("balances", "--now", "2026-03-09T00:00:00Z", status=2).err
    assert "before the book's start" in store("close", "--day", "2026-03-07", status=2).err
