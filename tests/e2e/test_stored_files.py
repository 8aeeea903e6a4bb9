"""Taking files into a book."""

import gzip
import hashlib
import os
import subprocess
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from daily_files import D1, D2, D3, HEADER, LATER, TWO_SOURCES, add, add_day, apply, counts, row, run, sql

from bench import samples


def stored(book, *args):
    paths = book("files", "paths", *args).out.splitlines()
    return sorted((r["txn_id"], r["amount"]) for path in paths for r in pq.ParquetFile(path).read().to_pylist())


def test_a_file_is_stored_with_its_checksum_origin_and_bytes(book):
    content = gzip.compress((HEADER + row(1) + row(2, "-0.125")).encode())
    book("files", "add", book.write("p.csv.gz", content), "--source", "platform", "--day", D1)
    [file] = book("files", "list").rows
    assert (file["sha256"], file["rows"]) == (hashlib.sha256(content).hexdigest(), "2")
    assert file["origin"] == str(book.folder / "p.csv.gz")
    original = book.folder / "book" / file["original"]
    assert original.read_bytes() == content
    assert f"/source=platform/day={D1}/" in book("files", "paths").out
    assert stored(book) == [("T1", Decimal(10)), ("T2", Decimal("-0.125"))]
    book("backup", "copy")
    assert (book.folder / "copy" / file["original"]).read_bytes() == content
    original.write_bytes(content + b" ")
    assert f"{file['original']} was edited" in book("verify", status=1).out


def test_no_original_keeps_only_the_checksum_and_a_pipe_works(book):
    content = (HEADER + row(1)).encode()
    process = book.start(
        "files", "add", "/dev/stdin", "--source", "platform", "--day", D1, "--no-original", stdin=subprocess.PIPE
    )
    process.communicate(content)
    [file] = book("files", "list").rows
    assert (file["original"], file["sha256"]) == ("", hashlib.sha256(content).hexdigest())
    assert not (book.folder / "book/originals").exists()
    assert not list((book.folder / "book/staging").iterdir())


def test_parts_versions_and_withdrawals(book):
    assert add(book, "platform", D1, row(1))["added"]
    head = book.head()
    assert not add(book, "platform", D1, row(1))["added"]
    assert not add(book, "platform", D1, row(1), "--part", "again")["added"]
    assert "--replaces 1" in add(book, "platform", D1, row(2), status=2)
    assert book.head() == head

    assert add(book, "platform", D1, row(2), "--part", "late")["id"] == 2
    assert "--replaces 2" in add(book, "platform", D1, row(3), "--part", "late", status=2)
    assert "count twice" in add(book, "platform", D1, row(2), "--replaces", 1, status=2)
    assert "same source and day" in add(book, "provider", D1, row(3), "--replaces", 1, status=2)
    assert add(book, "platform", D1, row(3), "--replaces", 1, "--now", "2030-01-01T00:00:00Z")["id"] == 3
    assert add(book, "platform", D1, row(3), "--replaces", 1) | {"sha256": ""} == add(book, "platform", D1, row(3)) | {
        "sha256": ""
    }
    assert add(book, "platform", D1, row(1))["state"] == "replaced"
    assert "already replaced" in add(book, "platform", D1, row(4), "--replaces", 1, status=2)
    assert [key for key, _ in stored(book)] == ["T2", "T3"]
    assert [key for key, _ in stored(book, "--known-at", "2029-12-31T00:00:00Z")] == ["T1", "T2"]

    book("files", "withdraw", 2)
    assert book("files", "withdraw", 2, "--json").json["already_withdrawn"]
    assert [key for key, _ in stored(book)] == ["T3"]
    add(book, "platform", D1, row(2), "--replaces", 2)
    assert [key for key, _ in stored(book)] == ["T2", "T3"]
    book("verify")


def test_two_processes_cannot_both_add_the_days_file(book):
    names = [book.write(f"{key}.csv", HEADER + row(key)) for key in range(4)]
    assert sorted(book.together(*(["files", "add", name, "--source", "platform", "--day", D1] for name in names))) == [
        0,
        2,
        2,
        2,
    ]


def test_single_records_are_updated_and_deleted(book):
    add(book, "platform", D1, row(1) + row(2) + row(3) + row(3) + row(1, "-4.00"))
    book("files", "update", 1, book.write("new.csv", HEADER + row(1, "11.00")))
    assert not book("files", "update", 1, "new.csv", "--json").json["added"]
    assert "on lines 4, 5" in book("files", "delete", 2, book.write("keys.csv", "txn_id\nT3\n"), status=2).err
    assert "no such record" in book("files", "update", 2, book.write("new.csv", HEADER + row(9)), status=2).err
    book("files", "delete", 2, book.write("keys.csv", "order_id,line\nO3,5\nO2,\n"), "--key", "order_id")
    assert sql(book, "SELECT line, txn_id, amount FROM records ORDER BY line") == [
        ("2", "T1", "11.00"),
        ("4", "T3", "10.00"),
        ("6", "T1", "-4.00"),
    ]
    assert [file["state"] for file in book("files", "list", "--all").rows] == ["replaced", "replaced", "live"]


def test_an_amendment_names_its_records_and_keeps_its_options_to_itself(book):
    add(book, "platform", D1, row(1) + row(2) + row(3).replace("T3", ""))
    nameless = book.write("new.csv", HEADER + row(9).replace("T9", ""))
    assert "has no txn_id" in book("files", "update", 1, nameless, status=2).err
    assert "has no rows" in book("files", "update", 1, book.write("new.csv", HEADER), status=2).err
    book("files", "update", 1, book.write("new.csv", HEADER + row(1, '"1.500,00"')), "--decimal-mark", ",")
    book("files", "update", 2, book.write("new.csv", HEADER + row(2, "1.500")))
    assert [Decimal(amount) for (amount,) in sql(book, "SELECT amount FROM records ORDER BY line")] == [1500, 1.5, 10]


def test_the_same_bytes_with_other_options_are_not_passed_over(book):
    add(book, "platform", D1, row(1, "1.500"))
    assert "--replaces 1" in add(book, "platform", D1, row(1, "1.500"), "--decimal-mark", ",", status=2)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (row(1, day=D2), "is not the file of"),
        (row(1, "ten"), "is not a number"),
        (row(1, "0." + "1" * 19), "18 decimals"),
    ],
)
def test_a_rejected_file_is_set_aside_and_changes_nothing(book, rows, reason):
    head = book.head()
    assert reason in add(book, "platform", D1, rows, status=2)
    [rejected] = book("files", "rejected").rows
    assert reason in rejected["reason"]
    assert (book.folder / rejected["copy"]).read_text() == HEADER + rows
    assert (book.head(), book("files", "list").rows) == (head, [])


def test_a_days_bounds_are_the_sources_own(clearday):
    clearday("init")
    apply(
        clearday,
        '[sources.platform]\n[sources.provider]\nzone = "America/New_York"\ncutoff = "17:00"\ncutoff_ends_day = true\ncalendar = "weekdays"\n',
    )
    add(clearday, "provider", D1, row(1, day="2026-03-07"))
    assert "America/New_York" in add(clearday, "provider", D2, row(2, day=D2, time="23:00:00"), status=2)
    add(clearday, "provider", D3, row(2, day=D2, time="23:00:00"))
    add(clearday, "provider", D2, row(3, day=D1), "--any-dates")


def test_amounts_and_times_come_back_exactly(book):
    wide = "12345678901234567890.123456789012345678"[2:]
    rows = row(1, "1.5", time="01:02:03.123456789") + row(2, wide) + "T3,O3,7,JPY,failed,\n"
    add_day(book, D1, platform=rows, provider=rows.replace("1.5", "1.50").replace("678,", "677,"))
    assert counts(run(book)) == {"matched": 2, "amount_mismatch": 1}
    assert (
        book("trace", "T1", "--json").json["records"][0] | {"amount": "1.5", "time": f"{D1}T01:02:03.123456789Z"}
        == book("trace", "T1", "--json").json["records"][0]
    )
    assert stored(book, "--source", "platform")[1] == ("T2", Decimal(wide))
    assert sql(book, "SELECT time FROM records WHERE source = 'platform' AND txn_id <> 'T2' ORDER BY line") == [
        (f"{D1}T01:02:03.123456789Z",),
        ("",),
    ]


@pytest.mark.parametrize("name", ["stripe", "adyen", "paypal", "wechat"])
def test_a_providers_own_format_gives_what_it_gives_with_no_book(clearday, name):
    payments = samples.payments(300)
    clearday.reconcile(platform=samples.csv(payments[5:]), provider=samples.WRITERS[name](payments[:-3]))
    clearday("init", "--sandbox")
    for source in ("platform", "provider"):
        clearday("files", "add", f"{source}.csv", "--source", source, "--day", D1, "--any-dates")
    assert counts(run(clearday)) == clearday.counts() != {}


def test_a_new_spec_is_a_version_and_files_are_read_again_for_it(book):
    header = HEADER.replace("\n", ",shop\n")
    add(book, "platform", D1, row(1).replace("\n", ",a\n"), header=header)
    add(book, "provider", D1, row(1, status="OK").replace("\n", ",a\n"), header=header)
    assert counts(run(book)) == {"status_mismatch": 1}
    spec = TWO_SOURCES + 'statuses = { success = "OK" }\n[legs.provider]\nkey = ["shop", "txn_id"]\n'
    assert "2 live files" in apply(book, spec).out
    assert "already at version 1" in apply(book, spec).out
    assert "files reread" in book("reconcile", "--day", D1, status=2).err
    book("files", "reread")
    assert counts(run(book)) == {"matched": 1}
    assert book("sources", "show").out == spec
    assert "optional" in book("sources", "show", "--version", 0).out
    assert book("trace", "a|T1", "--json").json["outcomes"][0]["outcome"] == "matched"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (TWO_SOURCES + 'due = "tomorrow"\n', "spec.toml:3"),
        (TWO_SOURCES + 'calendar = "XNYS"\n', "no calendar"),
        (TWO_SOURCES + 'accounts = "nobody"\n', "no account"),
        ('[sources.platform]\n[sources."../x"]\n[legs.x]\ncounterparty = "../x"\nkey = "txn_id"\n', "needs a name"),
        (TWO_SOURCES + '[[rules]]\nname = "all"\naction = "write_off"\n', "every break"),
        (TWO_SOURCES + '[[rules]]\nname = "x"\naction = "explain"\nleg = "bank"\n', "no leg"),
    ],
)
def test_a_spec_that_a_book_cannot_use_is_refused(clearday, spec, message):
    clearday("init")
    assert message in apply(clearday, spec, status=2).err


def test_files_are_due_on_the_sources_own_calendar(book):
    book.load("holidays", "calendar,date\nUS,2026-03-09\n")
    apply(book, TWO_SOURCES + 'zone = "America/New_York"\ncalendar = "US"\ndue = "T+1 06:00"\n')
    add(book, "platform", "2026-03-06", row(1, day="2026-03-06"))

    def state(day, now, status=None):
        return tuple(book("files", "due", "--day", day, "--now", now, status=status).rows[1].values())[2:]

    assert state("2026-03-06", "2026-03-10T09:59:59Z", 0) == ("awaited", "2026-03-10T10:00:00Z")
    assert state("2026-03-06", "2026-03-10T10:00:00Z", 1)[0] == "missing"
    assert {state(day, LATER)[0] for day in ("2026-03-05", "2026-03-07", D1)} == {"not_expected"}


def test_the_inbox_takes_only_complete_files(book):
    apply(book, TWO_SOURCES + 'ready_suffix = ".ok"\nseveral_files = true\n')
    inbox = book.folder / "inbox"
    for name, rows in {
        f"platform/p-{D1}.csv": row(1),
        f"platform/p-{D2}.csv.part": row(2, day=D2),
        "platform/20260311/export.csv": row(3, day=D3),
        "platform/p_20260312.csv": row(4, day=D1),
        "platform/undated.csv": row(5),
        f"provider/a-{D1}.csv": row(1),
        f"provider/b-{D1}.csv": row(6),
    }.items():
        book.write(f"inbox/{name}", HEADER + rows)

    def take(status=0):
        return {
            found["file"].split("/")[-1]: found["outcome"]
            for found in book("files", "inbox", "inbox", status=status).rows
        }

    assert set(take().values()) == {"waiting"}
    for path in inbox.rglob("*.csv*"):
        os.utime(path, (1e9, 1e9))
    book.write(f"inbox/provider/a-{D1}.csv.ok", "")
    with (inbox / "platform/20260311/export.csv").open("a"):
        assert take(1) == {
            f"p-{D1}.csv": "added",
            "export.csv": "waiting",
            "p_20260312.csv": "rejected",
            "undated.csv": "rejected",
            f"a-{D1}.csv": "added",
            f"b-{D1}.csv": "waiting",
        }
    assert "one day" in (inbox / "platform/rejected/undated.csv.reason.txt").read_text()
    assert (inbox / f"platform/taken/p-{D1}.csv").exists()

    book.write(f"inbox/provider/b-{D1}.csv.ok", "")
    book("settings", "set", "inbox", "inbox")
    book("worker", "--until-idle", "--now", LATER)
    assert len(book("files", "list").rows) == 4
    assert [found["key"] for found in book("breaks", "list").rows] == ["T6"]
