"""What each store must give: evidence of edits, turns for writers, copies and replicas."""

import os
import shutil
import signal
import time
from contextlib import closing
from decimal import Decimal
from itertools import chain

import pytest
from conftest import ACCOUNTS, FIRST, ROOT, TRANSFERS, wait_for

from tools.postgres import Server


def test_a_book_from_a_newer_version_is_refused(ledger):
    ledger.tamper("INSERT INTO schema_versions VALUES (2)")
    assert "upgrade Clearday" in ledger("balances", status=2).err


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        ("UPDATE entries SET legs = '1:-2000 2:2000'", "entries row 1 (t1) was edited"),
        ("UPDATE entries SET legs = '9:5'", "entries row 1 (t1) was edited"),
        ("DELETE FROM entries", "entries row 1 was deleted"),
        (
            "INSERT INTO entries (seq, seal, id, kind, time, legs) SELECT 2, seal, 't2', kind, time, legs FROM entries",
            "entries row 2 was added outside the chain",
        ),
        ("UPDATE accounts SET timezone = 'UTC' WHERE id = 'ann'", "accounts row 2 (ann) was edited"),
        ("UPDATE statements SET closing = 1 WHERE account = 2", "statement of ann for 2026-03-08 differs"),
        ("UPDATE balances SET balance = 1 WHERE account = 2", "the balance of ann is stored as 0.01"),
        ("UPDATE rollups SET count = 2 WHERE account = 2", "the roll-up of ann for 2026-03-08"),
        ("DELETE FROM rollups WHERE account = 2", "the roll-up of ann for 2026-03-08"),
        ("UPDATE postings SET first_entry = 2 WHERE account = 2", "the postings of ann for 2026-03-08"),
        ("UPDATE postings SET day = 1 WHERE account = 2", "the postings of ann for 1970-01-02"),
        ("UPDATE entries SET description = 'x'", "entries row 1 (t1) was edited"),
        ("UPDATE day_starts SET starts = starts + 1", "day_starts row 1 (UTC) was edited"),
        ("INSERT INTO balances VALUES (500, 1, 1, 1)", "account number 500"),
        ("UPDATE balances SET latest = 0", "the time of the last entry of ann"),
        ("DELETE FROM statement_periods", "statement_periods does not cover"),
        ("DELETE FROM accounts WHERE id = 'ann'", "accounts row 2 was deleted"),
        ("UPDATE chain SET recorded = 0 WHERE link = 3", "chain link 3 does not match"),
    ],
)
def test_verify_names_what_was_edited(ledger, sql, finding):
    ledger("statements", "run", "--day", "2026-03-08")
    ledger.tamper(sql)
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
        assert ledger.balances()["ann"] in (10, 1010)
    ledger("import", "transfers", file)
    assert ledger.balances()["ann"] == 1010
    ledger("verify")


def test_imports_at_the_same_time_take_turns(ledger):
    files = [write_many(ledger, name, 20_000) for name in "xy"]
    assert ledger.together(*[("import", "transfers", file) for file in files * 2]) == [0] * 4
    assert ledger.balances()["ann"] == 410
    ledger("verify")


def test_many_writers_lose_no_update(ledger):
    files = [
        ledger.write(
            f"{i}.csv", f"{TRANSFERS}p{i},{'bank,ann' if i % 2 else 'ann,bank'},{2**i},USD,2026-03-08T12:00:00Z"
        )
        for i in range(12)
    ]
    commands = [
        [("import", "transfers", file), ("statements", "run", "--day", "2026-03-08"), ("verify",)] for file in files
    ]
    assert set(ledger.together(*chain(*commands))) == {0}
    # Each entry was in a statement or marked it for revision.
    ledger("statements", "run", "--day", "2026-03-07")
    expected = 10 + sum(2**i if i % 2 else -(2**i) for i in range(12))
    assert ledger.balances()["ann"] == Decimal(ledger.statements("2026-03-08")["ann"]["closing"]) == expected


def test_a_large_file_may_repeat_rows_and_overlap_the_book(ledger):
    ledger("import", "transfers", write_many(ledger, "x", 50_000))
    rows = [f"x{i},bank,ann,0.01,USD,2026-03-08T12:00:00Z\n" for i in [*range(120_000, 49_990, -1), 100_000, 50_001]]
    assert ledger.load("transfers", TRANSFERS + "".join(rows), "--json").json == {"added": 70_001, "unchanged": 11}
    assert ledger.balances()["ann"] == Decimal("1210.01")
    ledger("verify")


def test_verify_notices_a_statement_that_would_never_be_revised(ledger):
    ledger("statements", "run", "--day", "2026-03-08")
    ledger.load("transfers", TRANSFERS + FIRST.replace("t1", "t2"))
    ledger("verify")
    ledger.tamper("DELETE FROM late_accounts")
    assert "is stale, and not marked" in ledger("verify", status=1).out


def test_a_head_kept_elsewhere_shows_that_the_end_was_cut_off(ledger):
    earlier = ledger.head()
    ledger("settings", "set", "grace", "1h")
    latest = ledger.head()
    ledger.tamper("DELETE FROM chain WHERE link = (SELECT max(link) FROM chain)")
    ledger.tamper("DELETE FROM settings WHERE name = 'grace'")
    ledger("verify", "--head", earlier)
    assert "cut short" in ledger("verify", "--head", latest, status=1).out


def test_a_reader_does_not_wait_for_a_writer_nor_see_its_work(ledger):
    os.mkfifo(ledger.folder / "pipe")
    with ledger.start("import", "transfers", "pipe") as writer:
        with (ledger.folder / "pipe").open("wb") as pipe:
            pipe.write((ledger.folder / write_many(ledger, "x", 150_000)).read_bytes())
            assert ledger.balances()["ann"] == 10
        assert writer.wait() == 0
    assert ledger.balances()["ann"] == 1510


def backed_up(book, *args):
    return [
        book(*command, *args).out
        for command in (["verify"], ["balances"], ["swap", "charges", "--day", "2026-03-11"], ["jobs", "list"])
    ]


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_backup_restores_to_either_store(book, server, target):
    for kind in ("accounts", "transfers", "instruments", "positions", "rates"):
        book("import", kind, ROOT / f"examples/book/{kind}.csv")
    book("close", "--day", "2026-03-11")
    before = backed_up(book)
    assert book("backup", "copy", "--json").json["files"] == 1
    book("backup", "copy")
    book.load("transfers", TRANSFERS + "late,clearing,hudson,1,USD,2026-03-11T12:00:00Z\n")
    assert "never overwritten" in book("backup", "copy", status=2).err
    assert "never overwritten" in book("restore", "copy", status=2).err

    shutil.rmtree(book.folder / "book")
    book.env.pop("CLEARDAY_DB", None)
    if target == "postgres":
        book.move_to(server)
    book("restore", "copy")
    assert backed_up(book) == before
    book("import", "transfers", "transfers.csv")
    assert "2 revised" in book("close", "--day", "2026-03-11").out

    next((book.folder / "copy/swap").rglob("*.parquet")).write_text("damaged")
    assert "not the file that the book lists" in book("restore", "copy", "--home", "other", "--db", "", status=3).err
    assert "clearday init" in book("balances", "--home", "other", "--db", "", status=2).err


def test_a_backup_taken_among_writers_is_one_state(ledger):
    files = [write_many(ledger, name, 10_000) for name in "wxyz"]
    commands = [[("import", "transfers", file), ("backup", f"copy-{file}")] for file in files]
    assert set(ledger.together(*chain(*commands))) == {0}
    for file in files:
        ledger("verify", "--home", f"copy-{file}", "--db", "")


def test_a_folder_belongs_to_one_database(clearday, server):
    clearday.move_to(server)
    clearday("init")
    assert "name it with --db" in clearday("init", "--db", "", status=2).err
    clearday.move_to(server)
    assert "folder of another book" in clearday("init", status=2).err
    assert "holds no book" in clearday("balances", status=2).err


def test_no_message_shows_a_password(clearday, server):
    for url, status in [
        (f"postgresql://postgres:s3cret@/absent?host={server.folder}", 3),
        ("postgresql://u:s3cret@[x", 2),
    ]:
        assert "s3cret" not in clearday("init", "--db", url, status=status).err


def test_only_reading_goes_to_a_replica(clearday):
    with closing(Server()) as primary:
        clearday.move_to(primary)
        clearday("init")
        clearday.load("accounts", ACCOUNTS)
        with closing(Server(primary)) as replica:
            with replica.connect() as connection:
                connection.run("SELECT pg_wal_replay_pause()")
                wait_for(lambda: connection.run("SELECT pg_get_wal_replay_pause_state()") == [["paused"]])
                clearday.env["CLEARDAY_READ_DB"] = replica.url(clearday.schema)
                clearday.load("transfers", TRANSFERS + FIRST)
                clearday("statements", "run", "--day", "2026-03-08")
                assert clearday.balances()["ann"] == 0
                assert clearday.balances("--read-db", "")["ann"] == 10
                connection.run("SELECT pg_wal_replay_resume()")
            wait_for(lambda: clearday.statements("2026-03-08"))
            assert clearday.statements("2026-03-08")["ann"]["closing"] == "10.00"
            clearday("verify")
            clearday("backup", "copy")


def test_a_restore_does_not_take_a_damaged_book_for_its_own_work(ledger):
    ledger("backup", "copy")
    ledger("restore", "copy")
    ledger.tamper("UPDATE balances SET balance = 1")
    assert "never overwritten" in ledger("restore", "copy", status=2).err
    assert "no backup" in ledger("restore", "absent", status=2).err
