"""Entries of many legs, accounts' types and limits, openings, locks and the export."""

import csv
import io
import os
import random
import shutil
import subprocess
from collections import Counter
from decimal import Decimal
from urllib.parse import unquote

import pytest
from conftest import ACCOUNTS, FIRST, TRANSFERS

ENTRIES = "id,account,amount,time,kind,reference,description\n"
NOON = "2026-03-08T12:00:00Z"
CHART = """id,currency,timezone,type,control,floor
ann,USD,America/New_York,,merchants,0
bob,USD,Asia/Tokyo,,small,
small,USD,UTC,,merchants,
merchants,USD,UTC,Liability,,
bank,USD,UTC,asset,,
fees,USD,UTC,income,,
fx-usd,USD,UTC,equity,,
fx-jpy,JPY,UTC,equity,,
yen,JPY,Asia/Tokyo,,,
"""
SALE = f"s,bank,-100,{NOON},Sale,order 7,Two tickets\ns,ann,97,{NOON},,,\ns,fees,3,{NOON},,,\n"


@pytest.fixture
def chart(book):
    book.load("accounts", CHART)
    book.load("entries", ENTRIES + SALE)
    return book


def test_an_entry_reads_back_whole(chart):
    legs = [("ann", "-20.00"), ("fx-usd", "20.00"), ("fx-jpy", "-3000"), ("yen", "3000")]
    text = "".join(f"x,{account},{amount},2026-03-08T12:00:00.000000001Z,fx,r,d\n" for account, amount in legs)
    chart.load("entries", ENTRIES + text, "--now", "2026-03-09T00:00:00Z")
    entry = chart("ledger", "show", "x", "--json").json
    assert sorted((leg["account"], leg["amount"]) for leg in entry["legs"]) == sorted(legs)
    assert [entry[name] for name in ("time", "recorded", "kind", "reference", "description")] == [
        "2026-03-08T12:00:00.000000001Z",
        "2026-03-09T00:00:00Z",
        "fx",
        "r",
        "d",
    ]


def test_the_order_of_rows_and_the_spelling_of_sides_do_not_matter(chart):
    text = f"id,account,Debit,Credit,time,kind,reference,description\ns,fees,,3,{NOON},sale,,\nt,bank,1,,{NOON},,,\n"
    text += f"s,ann,0,97,{NOON},,order 7,\nt,bob,,1,{NOON},,,\ns,bank,100,,{NOON},SALE,,Two tickets\n"
    assert chart.load("entries", text, "--json").json == {"added": 1, "unchanged": 1}
    assert chart.balances()["bob"] == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            f"e,bank,-1,{NOON},,,\ne,ann,2,{NOON},,,",
            'csv:2: entry "e" does not balance: its amounts in USD add up to 1.00',
        ),
        (f"e,bank,-1,{NOON},,,\ne,yen,100,{NOON},,,", "does not balance"),
        (f"e,bank,-1,{NOON},,,\ne,ann,1,2026-03-08T12:00:01Z,,,", "different times"),
        (f"e,bank,-1,{NOON},a,,\ne,ann,1,{NOON},b,,", "differ in kind"),
        (f"e,bank,-1,{NOON},,,\ne,ann,1,{NOON},,,\n" * 2, "every row twice"),
        (f"e,bank,0,{NOON},,,", "moves nothing"),
        (f"e,bank,-1,{NOON},,,\ne,merchants,1,{NOON},,,", "is a control account"),
        (f"e,bank,-1,{NOON},,,a\0b\ne,ann,1,{NOON},,,", "NUL"),
        (SALE.replace("97", "96").replace(",3,", ",4,"), "differs in its legs"),
        (SALE.replace("order 7", "order 8"), "differs in its reference"),
        (f"e,bank,97.01,{NOON},,,\ne,ann,-97.01,{NOON},,,", "ann would hold -0.01 USD, below its floor of 0.00"),
    ],
)
def test_bad_entries(chart, rows, message):
    before = chart.head()
    assert message in chart.load("entries", ENTRIES + rows, status=2).err
    assert chart.head() == before


def test_a_floor_holds_against_the_net_effect_of_a_file(chart):
    chart.load("transfers", f"{TRANSFERS}a,ann,bank,500,USD,{NOON}\nb,bank,ann,403,USD,2026-03-09T00:00:00Z\n")
    assert chart.balances()["ann"] == 0
    chart("accounts", "change", "ann", "--from", "2026-01-01", "--floor", "50")
    chart.load("transfers", f"{TRANSFERS}c,bank,ann,1,USD,{NOON}\n")
    chart.load("transfers", f"{TRANSFERS}d,ann,bank,2,USD,{NOON}\n", status=2)
    chart("accounts", "change", "ann", "--from", "2026-01-01", "--floor", "none")
    chart("import", "transfers", "transfers.csv")


def test_two_payments_at_once_cannot_both_pass_a_floor(chart):
    files = [chart.write(f"{i}.csv", f"{TRANSFERS}p{i},ann,bank,60,USD,{NOON}\n") for i in range(4)]
    assert sorted(chart.together(*[("import", "transfers", file) for file in files])) == [0, 2, 2, 2]


def test_control_accounts_and_the_trial_balance(chart):
    chart.load("transfers", f"{TRANSFERS}t,ann,bob,7,USD,2026-03-09T12:00:00Z\nu,bank,bob,1,USD,2026-03-09T12:00:00Z\n")
    assert [chart.balances()[name] for name in ("ann", "bob", "small", "merchants")] == [90, 8, 8, 98]
    assert chart("ledger", "trial-balance", "--at", "2026-03-09T00:00:00Z").out.splitlines()[4:] == [
        "USD,asset,bank,100.00,0.00",
        "USD,liability,merchants,0.00,97.00",
        "USD,equity,fx-usd,0.00,0.00",
        "USD,income,fees,0.00,3.00",
        "USD,total,,100.00,100.00",
    ]
    chart("statements", "run", "--day", "2026-03-09")
    assert chart.statements("2026-03-09")["merchants"]["closing"] == "98.00"
    chart("verify")
    chart.tamper("UPDATE balances SET balance = 0 WHERE account = 2")
    assert (
        "control account small holds 8.00, and its sub-accounts 0.00" in chart("ledger", "trial-balance", status=1).err
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,USD,UTC,absent", "is not an account"),
        ("a,USD,UTC,b\nb,USD,UTC,a", "one of its sub-accounts"),
        ("a,USD,UTC,a", "is this account"),
        ("a,JPY,UTC,merchants", "is in USD"),
        ("a,USD,UTC,bank", "has entries of its own"),
        ("a,USD,+08:00,", "is an offset"),
        ("a,USD,,", "is empty"),
    ],
)
def test_bad_sub_accounts(chart, rows, message):
    assert message in chart.load("accounts", "id,currency,timezone,control\n" + rows, status=2).err


def test_balances_as_they_were_known(book):
    book.load("accounts", CHART)
    chance = random.Random(1)
    entries = []
    for recorded in (12, 14, 13, 16):
        batch = [(recorded, chance.randrange(8, 12), chance.randrange(1, 1000)) for _ in range(40)]
        text = "".join(
            f"{recorded}-{i},bank,bob,{n},USD,2026-03-{day:02}T00:00:00Z\n" for i, (_, day, n) in enumerate(batch)
        )
        book.load("transfers", TRANSFERS + text, "--now", f"2026-03-{recorded}T00:00:00Z")
        entries += batch
    for known in range(11, 17):
        for at in (9, 11, 12):
            found = book.balances("--at", f"2026-03-{at:02}T00:00:00Z", "--known-at", f"2026-03-{known}T00:00:00Z")
            expected = sum(n for recorded, day, n in entries if recorded <= known and day < at)
            assert (found["bob"], found["merchants"], found["bank"]) == (expected, expected, -expected)


def test_an_entry_is_reversed_at_most_once(chart):
    command = ("ledger", "reverse", "s", "--reason", "Cancelled", "--now", "2026-03-10T00:00:00Z")
    assert chart.together(*[command] * 4) == [0] * 4
    assert set(chart.balances().values()) == {0}
    assert chart.balances("--at", "2026-03-10T00:00:00Z")["ann"] == 97
    reversal = chart("ledger", "show", "s", "--json").json["reversed_by"]
    assert chart("ledger", "show", reversal, "--json").json["reverses"] == "s"
    assert "with another reason" in chart("ledger", "reverse", "s", status=2).err
    assert "no entry" in chart("ledger", "reverse", "absent", status=2).err
    chart("verify")


@pytest.fixture
def going_live(store):
    store("init", "--start", "2026-03-08", "--sandbox")
    store.load("accounts", CHART)
    return store


def test_openings_are_not_turnover(going_live):
    book = going_live
    openings = "account,balance\nann,500\nbob,0\nbank,-450\nyen,9000\nmerchants,500\n"
    book.load("balances", openings)
    assert book.load("balances", openings, "--json").json == {"added": 0, "unchanged": 4}
    book.load("transfers", TRANSFERS + FIRST)
    for period in (["--day", "2026-03-08"], ["--month", "2026-03"]):
        book("statements", "run", *period)
        statements = book.statements(period[1])
        assert [statements["ann"][name] for name in ("start", "opening", "credits", "count")] == [
            "2026-03-08T05:00:00Z",
            "500.00",
            "10.00",
            "1",
        ]
        assert [statements["house:opening:USD"][name] for name in ("opening", "count")] == ["-50.00", "0"]
    assert "before the book's start" in book("statements", "run", "--month", "2026-02", status=2).err
    assert "differs from the opening" in book.load("balances", "account,balance\nann,501\n", status=2).err
    early = f"{TRANSFERS}t0,bank,ann,1,USD,2026-03-08T04:59:59Z\n"
    assert "counts all before 2026-03-08T05:00:00Z" in book.load("transfers", early, status=2).err
    book("verify")


def test_an_opening_is_never_counted_twice(going_live):
    going_live.load("transfers", f"{TRANSFERS}t0,bank,ann,1,USD,2026-03-01T00:00:00Z\n")
    assert "on top of entries" in going_live.load("balances", "account,balance\nann,1\n", status=2).err
    assert "of its sub-accounts" in going_live.load("balances", "account,balance\nbob,1\nsmall,2\n", status=2).err


def test_a_locked_month_never_changes(book):
    book.load("accounts", ACCOUNTS)
    book("statements", "run", "--month", "2026-03")
    book.load("transfers", TRANSFERS + FIRST)
    assert (
        "until 2026-04-01T04:00:00Z"
        in book("periods", "lock", "2026-03", "--now", "2026-04-01T03:59:59Z", status=2).err
    )
    book("periods", "lock", "2026-03")
    march = book.statements("2026-03")
    assert (march["ann"]["closing"], march["ann"]["revision"]) == ("10.00", "2")
    assert book("periods", "list").out.startswith("month,state\n2026-03,locked\n2026-04,open\n")

    # The last is in April for the bank, and still in March for Ann.
    times = ["2026-02-01T00:00:00Z", "2026-03-20T00:00:00Z", "2026-04-01T02:00:00Z"]
    late = TRANSFERS + FIRST + "".join(f"late{i},bank,ann,1,USD,{time}\n" for i, time in enumerate(times))
    assert book.load("transfers", late, "--json").json == {"added": 3, "unchanged": 1, "booked_later": 3}
    book("statements", "run", "--month", "2026-04")
    assert book.statements("2026-03") == march
    assert book.balances("--at", "2026-04-01T04:00:00Z") == {"ann": 10, "bank": -10, "yen": 0}
    lines = book("statements", "show", "ann", "--month", "2026-04", "--json").json["accounts"][0]["lines"]
    assert [(line["time"], line["booked"]) for line in lines] == [(time, "2026-04-01T04:00:00Z") for time in times]

    book("periods", "lock", "2026-04")
    assert book.load("transfers", late, "--json").json == {"added": 0, "unchanged": 4}
    assert "locked month" in book("accounts", "change", "ann", "--from", "2026-04-30", "--zone", "UTC", status=2).err
    book("verify")


@pytest.mark.skipif(not shutil.which("hledger") and not os.environ.get("CI"), reason="needs hledger")
def test_hledger_reads_the_export_to_the_same_balances(store):
    store("init", "--scale", "1INCH=8")
    names = [
        "plain",
        "two  spaces",
        "(round)",
        "[square]",
        "a:b",
        "a",
        "semi;colon",
        "*star",
        "商户\u3000\u3000一",
        "x\ny",
        "5%",
    ]
    scales = {"USD": 2, "JPY": 0, "KWD": 3, "1INCH": 8}
    chance = random.Random(2)

    def table(rows):
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return text.getvalue()

    store.load(
        "accounts", "id,currency,timezone\n" + table((name + code, code, "UTC") for name in names for code in scales)
    )
    rows, expected = [], Counter()
    for i in range(300):
        code = chance.choice(list(scales))
        payer, payee = (name + code for name in chance.sample(names, 2))
        amount = Decimal(chance.choice([1000, chance.randrange(1, 10**9)])).scaleb(-scales[code])
        text = chance.choice([*names, "x, date: soon", "[2026-13-45]", "x\n    plainUSD  1 USD"])
        rows.append((f"{i}){text}", payer, payee, f"{amount:f}", code, NOON, text, text))
        expected.update({payer: -amount, payee: amount})
    store.load("transfers", TRANSFERS.strip() + ",reference,description\n" + table(rows))
    store("ledger", "export", "--out", "book.journal")
    report = subprocess.run(
        ["hledger", "-f", store.folder / "book.journal", "--strict", "balance", "--flat", "--no-total", "-O", "csv"],
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    found = {
        unquote(row["account"]): Decimal(row["balance"].split()[0])
        for row in csv.DictReader(io.StringIO(report.stdout))
    }
    assert found == {name: amount for name, amount in expected.items() if amount}


def test_two_equal_legs_are_fine_and_two_ways_of_giving_amounts_are_not(chart):
    chart.load("entries", f"id,account,amount,time\ne,bank,-2,{NOON}\ne,bank,-2,{NOON}\ne,bob,4,{NOON}\n")
    assert chart.balances()["bob"] == 4
    assert "keep one way" in chart.load("entries", f"id,account,amount,debit,time\nf,bank,5,7,{NOON}\n", status=2).err


def test_a_credit_in_the_future_does_not_hold_a_floor_up(chart):
    chart.load("transfers", f"{TRANSFERS}ahead,bank,ann,100,USD,2200-01-01T00:00:00Z\n")
    assert "would hold -3.00" in chart.load("transfers", f"{TRANSFERS}t,ann,bank,100,USD,{NOON}\n", status=2).err


def test_a_change_of_terms_cannot_move_the_start(going_live):
    assert (
        "before the book's start"
        in going_live("accounts", "change", "ann", "--from", "2026-03-07", "--zone", "UTC", status=2).err
    )
