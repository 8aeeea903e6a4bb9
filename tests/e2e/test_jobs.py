"""The scheduler, the queue and the workers."""

import fcntl
import os
import random
import signal
import time
import zoneinfo
from collections import defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, timedelta

import pytest
from conftest import ACCOUNTS, FIRST, ROOT, TRANSFERS, stamp, wait_for
from daily_files import add_day, row

from tools.postgres import Server

DAY = "2026-03-08"
EPOCH = date(1970, 1, 1)


def work(book, now, status=0):
    return book("worker", "--until-idle", "--now", now, status=status)


@contextmanager
def running_worker(book, *args):
    with book.start("worker", "--poll", "20ms", *args) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def live(store):
    store("init", "--sandbox", "--start", DAY)
    store.load("accounts", ACCOUNTS)
    return store


def test_a_year_in_every_zone(store):
    """2011, when Samoa skipped a day, with a worker that is often down."""
    zones = sorted(zone for zone in zoneinfo.available_timezones() if not zone.startswith("build/"))
    store("init", "--sandbox", "--start", "2011-01-01")
    store.load("accounts", "id,currency,timezone\n" + "".join(f"{zone},USD,{zone}\n" for zone in zones))
    chance = random.Random(4)
    now = datetime(2010, 12, 31, tzinfo=UTC)
    while now < datetime(2012, 1, 2, tzinfo=UTC):
        now += timedelta(minutes=chance.choice([0, 7, 200, 700, chance.randrange(40 * 1440)]))
        assert set(store.together(*[("worker", "--until-idle", "--now", stamp(now))] * chance.choice([1, 2]))) == {0}

    issued = defaultdict(list)
    rows, _ = store.sql(
        "SELECT a.id, unit, day, starts, ends FROM statements s JOIN accounts a ON a.seq = account ORDER BY day"
    )
    for zone, unit, day, start, end in rows:
        if day < (date(2012, 1, 1) - EPOCH).days:
            issued[zone, unit].append((EPOCH + timedelta(days=day), start // 10**9, end // 10**9))
    year = [date(2011, 1, 1) + timedelta(days=i) for i in range(365)]
    for zone in zones:
        days, months, rules = issued[zone, 0], issued[zone, 2], zoneinfo.ZoneInfo(zone)
        skips = zone in ("Pacific/Apia", "Pacific/Fakaofo")
        assert [day for day, _, _ in days] == [day for day in year if not (skips and day == date(2011, 12, 30))]
        assert len(months) == 12
        for periods in (days, months):
            assert [end for _, _, end in periods[:-1]] == [start for _, start, _ in periods[1:]]
        for day, start, _ in days:
            assert datetime.fromtimestamp(start - 1, rules).date() < day == datetime.fromtimestamp(start, rules).date()
    assert {job["state"] for job in store("jobs", "list").rows} == {"done"}


def test_a_statement_is_issued_after_its_own_midnight_and_the_grace(live):
    for now, issued in [
        ("03-08T15:14:59", []),
        ("03-08T15:15:00", ["yen"]),
        ("03-09T04:14:59", ["bank", "yen"]),
        ("03-09T04:15:00", ["ann", "bank", "yen"]),
    ]:
        work(live, f"2026-{now}Z")
        assert list(live.statements(DAY)) == issued
    assert live.statements("2026-03-07") == {}
    live.load("transfers", TRANSFERS + FIRST)
    assert "Revised 2 statements" in work(live, "2026-03-09T05:00:00Z").out
    assert work(live, "2026-03-09T05:00:00Z").out == ""


def test_with_no_start_scheduling_begins_when_the_book_is_made(store):
    store("init", "--sandbox", "--now", "2026-03-08T16:00:00Z")
    store.load("accounts", ACCOUNTS)
    work(store, "2026-03-10T12:00:00Z")
    assert [list(store.statements(f"2026-03-0{day}")) for day in (7, 8, 9)] == [
        [],
        ["ann", "bank"],
        ["ann", "bank", "yen"],
    ]


def test_a_book_fed_by_files_waits_for_them(live):
    live("settings", "set", "complete_by", "files")
    now = "2026-03-20T00:00:00Z"
    assert work(live, now).out == ""
    assert {row["waiting_for"] for row in live("jobs", "schedule", "--now", now).rows} == {"complete input"}
    live.load("transfers", TRANSFERS + FIRST, "--complete-through", "2026-03-09T00:00:00Z")
    work(live, now)
    assert list(live.statements(DAY)) == ["bank", "yen"]


def test_an_account_that_moves_or_joins_misses_no_day(live):
    work(live, "2026-03-10T01:00:00Z")
    live("accounts", "change", "yen", "--from", "2026-03-10", "--zone", "Pacific/Pago_Pago")
    live.load("accounts", "id,currency,timezone\nnew,USD,Asia/Kolkata\n")
    for hour in range(0, 72, 5):
        work(live, stamp(datetime(2026, 3, 10, 2, tzinfo=UTC) + timedelta(hours=hour)))
    for day in ("2026-03-10", "2026-03-11"):
        assert list(live.statements(day)) == ["ann", "bank", "new", "yen"]


def test_statements_wait_for_the_nights_swap(store):
    store("init", "--sandbox", "--start", "2026-03-11")
    for kind in ("accounts", "instruments", "positions"):
        store("import", kind, ROOT / f"examples/book/{kind}.csv")
    assert "waiting" in work(store, "2026-03-12T12:00:00Z").out
    work(store, "2026-03-12T13:00:00Z")
    assert store.statements("2026-03-11") == {}
    job = store("jobs", "show", "1", "--json").json
    assert (job["failures"], [event["state"] for event in job["history"]]) == (0, ["queued", "running", "waiting"])
    store("import", "rates", ROOT / "examples/book/rates.csv")
    work(store, "2026-03-12T14:00:00Z")
    assert [store.statements("2026-03-11")["hudson"][name] for name in ("debits", "revision")] == ["10.65", "1"]


def add_files(book):
    add_day(book, DAY, platform=row(1, day=DAY), provider=row(1, day=DAY))


def test_a_failing_job_backs_off_dies_and_can_be_retried(book):
    book("settings", "set", "job_attempts", "3")
    add_files(book)
    records = book.folder / "book/records"
    records.rename(book.folder / "away")
    for second, status, state, due in [
        (0, 1, "queued", 10),
        (9, 0, "queued", 10),
        (10, 1, "queued", 30),
        (30, 1, "dead", None),
        (59, 0, "dead", None),
    ]:
        work(book, f"{DAY}T00:00:{second:02}Z", status)
        [job] = book("jobs", "list").rows
        assert (job["state"], job["due"]) == (state, f"{DAY}T00:00:{due}Z" if due else "")
    assert "records/source=" in book("jobs", "list", "--state", "dead").rows[0]["message"]
    (book.folder / "away").rename(records)
    book("jobs", "retry", "1")
    assert "0 breaks" in book("worker", "--until-idle").out
    history = [event["state"] for event in book("jobs", "show", "1", "--json").json["history"]]
    assert history == ["queued", *["running", "failed"] * 2, "running", "dead", "queued", "running", "done"]
    assert "nothing to retry" in book("jobs", "retry", "1", status=2).err


def test_a_paused_worker_is_fenced_off_and_a_slow_one_is_not(book):
    add_files(book)
    # A run waits for this folder's lock.
    (book.folder / "book/items").mkdir()
    folder = os.open(book.folder / "book/items", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    with running_worker(book, "--lease", "2s", "--name", "first") as first:
        wait_for(lambda: book("jobs", "list", "--state", "running").rows)
        time.sleep(2.5)
        assert book("worker", "--until-idle").out == ""
        # Just after a heartbeat, so that it holds no lock.
        due = book("jobs", "list").rows[0]["due"]
        wait_for(lambda: book("jobs", "list").rows[0]["due"] != due)
        time.sleep(0.1)
        first.send_signal(signal.SIGSTOP)
        os.waitpid(first.pid, os.WUNTRACED)
        os.close(folder)
        wait_for(lambda: book("worker", "--until-idle", "--name", "second").out)
        first.send_signal(signal.SIGCONT)
        assert b"has gone to another worker" in first.stderr.readline()
    history = [(event["state"], event["worker"]) for event in book("jobs", "show", "1", "--json").json["history"]]
    assert history[1:] == [("running", "first"), ("failed", ""), ("running", "second"), ("done", "second")]


def assert_each_day_once(book, accounts, days):
    assert book.sql("SELECT count(*), max(revision) FROM statements WHERE unit = 0")[0] == [(accounts * days, 1)]
    book("verify")


def test_workers_that_are_killed_and_paused_lose_and_double_nothing(store):
    start = datetime.now(UTC).date() - timedelta(days=60)
    store("init", "--start", start)
    store("settings", "set", "job_attempts", "100")
    store.load("accounts", "id,currency,timezone\n" + "".join(f"a{i},USD,UTC\n" for i in range(1000)))
    store.load("transfers", TRANSFERS, "--complete-through", f"{start + timedelta(days=60)}T00:00:00Z")
    chance = random.Random(5)
    with running_worker(store, "--lease", "300ms") as paused:
        for _ in range(6):
            with running_worker(store, "--lease", "300ms"):
                time.sleep(chance.uniform(0.01, 0.06))
                paused.send_signal(signal.SIGSTOP)
                time.sleep(chance.choice([0.05, 0.4]))
            paused.send_signal(signal.SIGCONT)
        wait_for(lambda: len(store("jobs", "list", "--state", "done").rows) == 60)
    assert_each_day_once(store, 1000, 60)


def test_a_worker_outlives_a_crash_of_the_server(clearday):
    with closing(Server()) as server:
        clearday.move_to(server)
        start = datetime.now(UTC).date() - timedelta(days=5)
        clearday("init", "--start", start)
        clearday.load("accounts", "id,currency,timezone\na,USD,UTC\n")
        clearday.load("transfers", TRANSFERS, "--complete-through", f"{start + timedelta(days=1)}T00:00:00Z")
        with running_worker(clearday) as worker:
            worker.stdout.readline()
            server.stop()
            assert b"connecting again" in worker.stderr.readline()
            clearday("balances", status=3)
            server.start()
            clearday.load("transfers", TRANSFERS, "--complete-through", f"{start + timedelta(days=3)}T00:00:00Z")
            wait_for(lambda: clearday.statements(start + timedelta(days=2)))
        assert_each_day_once(clearday, 1, 3)


def test_a_scheduled_job_holds_the_rollups_against_the_entries(store):
    store("init", "--sandbox", "--start", DAY)
    store("settings", "set", "job_attempts", "1")
    store.load("accounts", ACCOUNTS)
    store.load("transfers", TRANSFERS + FIRST)
    assert "roll-ups equal the entries" in store("worker", "--until-idle", "--now", "2026-03-09T01:00:00Z").out
    store.tamper("UPDATE rollups SET count = 2")
    store("worker", "--until-idle", "--now", "2026-03-10T01:00:00Z", status=1)
    [dead] = store("jobs", "list", "--state", "dead").rows
    assert (dead["kind"], f"the roll-up of ann for {DAY} differs" in dead["message"]) == ("rollups", True)
