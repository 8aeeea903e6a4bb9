"""How periods tile time, revisions, and the documents."""

import random
import shutil
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from conftest import FIRST, TRANSFERS, ZONEINFO, stamp
from pypdf import PdfReader

DAY = "2026-03-08"
ZONES = ["Pacific/Kiritimati", "Pacific/Pago_Pago", "America/New_York", "Asia/Kathmandu", "UTC"]


@pytest.mark.parametrize("seed", range(3))
def test_days_tile_time_through_changes_of_zone_and_cutoff(book, seed):
    chance = random.Random(seed)
    days = [date(2026, 2, 22) + timedelta(days=i) for i in range(14)]

    def terms():
        return chance.choice(ZONES), chance.choice([0, 6, 17]), chance.choice(["yes", "no"])

    def row(zone, hour, ends):
        return f"{zone},{hour:02}:00,{ends}\n"

    first = {f"a{i}": terms() for i in range(25)}
    changes = {name: {day: terms() for day in chance.sample(days[2:-4], 3)} for name in first}
    book.load(
        "accounts",
        "id,currency,timezone,cutoff,cutoff_ends_day\n" + "".join(f"{a},USD,{row(*t)}" for a, t in first.items()),
    )
    legs, batches = [], ["", ""]
    for i in range(1500):
        payer, payee = chance.sample(list(first), 2)
        at = datetime(2026, 2, 20, tzinfo=UTC) + timedelta(minutes=15 * chance.randrange(18 * 96))
        batches[i % 2] += f"t{i},{payer},{payee},{i + 1},USD,{stamp(at)}\n"
        legs += [(payer, -i - 1, at), (payee, i + 1, at)]
    book.load("transfers", TRANSFERS + batches[0])
    text = "".join(f"{name},{day},{row(*t)}" for name, own in changes.items() for day, t in own.items())
    book.load("account-changes", "id,effective,timezone,cutoff,cutoff_ends_day\n" + text)
    assert book("import", "account-changes", "account-changes.csv", "--json").json["added"] == 0
    book.load("transfers", TRANSFERS + batches[1])

    issued = {}
    for day in chance.sample(days, len(days)):
        book("statements", "run", "--day", day)
        issued[day] = book.statements(day)
    book("statements", "run", "--month", "2026-02")
    february = book.statements("2026-02")
    for name, (zone, hour, ends) in first.items():
        start = None
        for day in [days[0] - timedelta(days=1), *days]:
            zone, hour, ends = changes[name].get(day, (zone, hour, ends))
            last_date = day if ends == "yes" and hour else day + timedelta(days=1)
            end = datetime(*last_date.timetuple()[:3], hour, tzinfo=ZoneInfo(zone)).astimezone(UTC)
            if start and end <= start:
                assert name not in issued[day]
            elif start:
                found = issued[day][name]
                assert (found["start"], found["end"]) == (stamp(start), stamp(end))
                assert Decimal(found["closing"]) == sum(n for owner, n, at in legs if owner == name and at < end)
                assert int(found["count"]) == sum(owner == name and start <= at < end for owner, _, at in legs)
            start = max(start or end, end)
            if day == date(2026, 2, 28):
                assert february[name]["end"] == stamp(start)
                assert int(february[name]["count"]) == sum(owner == name and at < start for owner, _, at in legs)
    book("verify")


def test_a_day_that_has_a_statement_keeps_its_end(ledger):
    ledger("statements", "run", "--day", DAY)
    assert "last statement" in ledger("accounts", "change", "ann", "--from", DAY, "--zone", "UTC", status=2).err
    ledger("accounts", "change", "ann", "--from", "2026-03-09", "--zone", "UTC", "--name", "Ann Ltd")
    assert [ledger("accounts", "list", "--day", day).rows[0]["name"] for day in (DAY, "2026-03-09")] == [
        "Ann",
        "Ann Ltd",
    ]
    ledger("statements", "run", "--month", "2026-04")
    assert (
        "last statement" in ledger("accounts", "change", "ann", "--from", "2026-04-20", "--zone", "UTC", status=2).err
    )


def test_days_tile_time_through_a_change_of_tzdata(ledger):
    # In this edition, New York keeps the time of Los Angeles.
    edition = ledger.folder / "tzdata"
    for name, source in {"America/New_York": "America/Los_Angeles", "Asia/Tokyo": "Asia/Tokyo", "UTC": "UTC"}.items():
        (edition / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ZONEINFO / source, edition / name)
    (edition / "tzdata.zi").write_text("# version 2099a\nZ America/New_York\nZ Asia/Tokyo\nZ UTC\n")
    ledger.load("transfers", TRANSFERS + "ahead,bank,ann,1,USD,2026-03-12T05:00:00Z\n")
    ledger("statements", "run", "--day", DAY)

    ledger.env["CLEARDAY_TZDATA"] = str(edition)
    ledger("verify")
    ledger("statements", "run", "--day", "2026-03-07", "--now", "2026-03-09T12:00:00Z")
    ledger.load("transfers", TRANSFERS + "late,bank,ann,2,USD,2026-03-09T05:00:00Z\n")
    days = [f"2026-03-{day:02}" for day in range(7, 14)]
    for day in days:
        ledger("statements", "run", "--day", day)
    statements = [ledger.statements(day)["ann"] for day in days]
    assert all(a["end"] == b["start"] and a["closing"] == b["opening"] for a, b in pairwise(statements))
    assert [row["end"][11:13] for row in statements] == ["05", "04", "07", "07", "07", "07", "07"]
    assert [row["credits"] for row in statements] == ["0.00", "10.00", "2.00", "0.00", "1.00", "0.00", "0.00"]
    del ledger.env["CLEARDAY_TZDATA"]
    ledger("verify")


def test_a_late_entry_revises_its_statement_and_the_later_ones(ledger):
    periods = [
        ("--day", "2026-03-07"),
        ("--day", DAY),
        ("--day", "2026-03-20"),
        ("--month", "2026-03"),
        ("--month", "2026-04"),
    ]
    for period in periods:
        ledger("statements", "run", *period)

    def documents(*args):
        for kind in ("csv", "json", "pdf", "txt"):
            ledger("statements", "show", "ann", "--day", DAY, "--out", f"ann.{kind}", *args)
        return {path.name: path.read_bytes() for path in ledger.folder.glob("ann.*")}

    ledger("settings", "set", "issuer", "First")
    before = documents()
    ledger("settings", "set", "issuer", "Second")
    ledger.load("transfers", TRANSFERS.strip() + ",kind\nt0,ann,bank,0.25,USD,2026-03-08T06:00:00Z,fee\n")
    assert documents() == before
    ledger("statements", "run", "--day", "2026-03-07")
    assert [ledger.statements(period)["ann"]["revision"] for _, period in periods] == ["1", "2", "2", "2", "2"]
    assert {ledger.statements(period)["yen"]["revision"] for _, period in periods} == {"1"}
    assert documents("--revision", "1") == before

    revised = ledger("statements", "show", "ann", "--day", DAY, "--json").json["accounts"][0]
    assert (revised["previous"]["closing"], revised["closing"]) == ("10.00", "9.75")
    assert [(line["id"], line["local_time"], line["balance"], line["new"]) for line in revised["lines"]] == [
        ("t0", "2026-03-08T01:00:00-05:00", "-0.25", True),
        ("t1", "2026-03-08T08:00:00-04:00", "9.75", False),
    ]
    assert revised["kinds"] == {
        "fee": {"credits": "0.00", "debits": "0.25", "count": 1},
        "transfer": {"credits": "10.00", "debits": "0.00", "count": 1},
    }
    documents()
    assert "replaces revision 1, which closed at 10.00" in PdfReader(ledger.folder / "ann.pdf").pages[0].extract_text()
    assert "is 2" in ledger("statements", "show", "ann", "--day", DAY, "--revision", "3", status=2).err


def test_an_owner_gets_one_document_with_every_line(book):
    book.load(
        "accounts",
        "id,name,currency,timezone,owner\nbank,,USD,UTC,\n../up,,USD,UTC,\n"
        "usd,上海票务有限公司,USD,Asia/Shanghai,Group\naed,شركة النور,AED,Asia/Dubai,Group\n",
    )
    text = "".join(
        f"pay-{i:03},bank,usd,1234.5,USD,2026-03-{1 + i // 10:02}T0{i % 10}:00:00Z,=1+1 <b>\n" for i in range(150)
    )
    book.load("transfers", TRANSFERS.strip() + ",description\n" + text)
    book("settings", "set", "issuer", "Example Payments")
    book("statements", "run", "--month", "2026-03")
    book("statements", "export", "--month", "2026-03", "--out", "out")
    assert sorted(path.name for path in (book.folder / "out").iterdir()) == [
        "2026-03-account-%2E.%2Fup.pdf",
        "2026-03-account-bank.pdf",
        "2026-03-owner-Group.pdf",
    ]

    pages = [page.extract_text() for page in PdfReader(book.folder / "out/2026-03-owner-Group.pdf").pages]
    assert len(pages) > 3
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, 1))
    whole = "".join(pages)
    assert all(whole.count(f"pay-{i:03}") == 1 for i in range(150))
    for expected in ("上海票务有限公司", "Example Payments", "2026-03-01 08:00:00", "185,175.00", "=1+1 <b>"):
        assert expected in whole
    assert set("شركةالنور") <= set(whole)

    rows = book("statements", "show", "--owner", "Group", "--month", "2026-03").rows
    assert [(row["account"], row["balance"]) for row in rows if row["row"] == "closing"] == [
        ("aed", "0.00"),
        ("usd", "185175.00"),
    ]
    assert {row["description"] for row in rows if row["row"] == "line"} == {"'=1+1 <b>"}


def test_a_close_waits_for_complete_files(ledger):
    ledger.load("transfers", TRANSFERS + FIRST, "--complete-through", "2026-03-09T00:00:00Z")
    assert "--complete-through 2026-03-09T04:00:00Z" in ledger("close", "--day", DAY, status=1).out
    assert list(ledger.statements(DAY)) == ["bank", "yen"]
    assert (
        "has not come"
        in ledger.load("transfers", TRANSFERS, "--complete-through", "2200-01-01T00:00:00Z", status=2).err
    )
    ledger.load("transfers", TRANSFERS, "--complete-through", "2026-03-09T04:00:00Z")
    ledger("close", "--day", DAY)


def test_an_account_that_comes_late_gets_statements_from_its_first_entry(ledger):
    periods = [("--day", "2026-03-07"), ("--day", DAY), ("--day", "2026-03-09"), ("--month", "2026-03")]
    for period in periods:
        ledger("statements", "run", *period)
    ledger("statements", "run", "--day", "2026-04-09")
    ledger.load("accounts", "id,currency,timezone\nnew,USD,Pacific/Pago_Pago\n")
    ledger.load("transfers", TRANSFERS + FIRST.replace("t1,bank,ann", "t2,bank,new"))
    ledger("statements", "run", "--day", "2026-04-10")
    assert [ledger.statements(period).get("new", {}).get("credits") for _, period in periods] == [
        None,
        "10.00",
        "0.00",
        "10.00",
    ]
    ledger("verify")


def test_an_owners_document_waits_for_all_their_accounts(ledger):
    ledger.load("account-changes", "id,effective,owner\nann,2026-01-01,Group\nyen,2026-01-01,Group\n")
    ledger("statements", "run", "--day", DAY, "--now", "2026-03-09T01:00:00Z", status=1)
    assert (
        "waits for the statement of ann" in ledger("statements", "show", "--owner", "Group", "--day", DAY, status=2).err
    )
    assert ledger("statements", "export", "--day", DAY, "--out", "out", "--json", status=1).json["documents"] == 1
    ledger("statements", "run", "--day", DAY)
    rows = ledger("statements", "show", "--owner", "Group", "--day", DAY, "--no-lines").rows
    assert [row["row"] for row in rows] == ["opening", "closing", "opening", "kind", "closing"]


def test_a_cutoff_goes_on_ending_the_day_after_a_spell_at_midnight(book):
    book.load("accounts", "id,currency,timezone,cutoff_ends_day\na,USD,UTC,yes\n")
    book("accounts", "change", "a", "--from", "2026-03-01", "--cutoff", "17:00")
    book("statements", "run", "--day", DAY)
    assert book.statements(DAY)["a"]["end"] == f"{DAY}T17:00:00Z"
