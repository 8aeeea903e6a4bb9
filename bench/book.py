"""The ledger, statements, swap and bulk corrections, on each store and beside PostgreSQL on the same server."""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from bench import book_files as files
from bench import book_peers as peers
from bench.timing import PROGRAM, Run, run
from tools.postgres import Server

SHOPS = 100_000
STORES = ["SQLite", "PostgreSQL"]


class Book:
    def __init__(self, home: Path, url: str) -> None:
        self.home, self.url, self.tokens = home, url, {"": ""}

    def __call__(self, *arguments: str | Path, user: str = "") -> Run:
        token = f"CLEARDAY_TOKEN={self.tokens[user]}"
        return run("env", token, PROGRAM, *arguments, "--home", self.home, "--db", self.url)

    def settle(self) -> None:
        """As the peer does between its load and its query."""
        os.sync()
        if self.url:
            peers.psql(self.url, *peers.SETTLE)


class Bench:
    def __init__(self, server: Server, folder: Path) -> None:
        self.server, self.folder = server, folder

    @contextmanager
    def database(self) -> Iterator[str]:
        schema = self.server.new_schema()
        yield self.server.url(schema)
        peers.psql(
            self.server.url("public"), "SET client_min_messages = error", f"DROP SCHEMA {schema} CASCADE", "CHECKPOINT"
        )

    @contextmanager
    def fresh_book(self, url: str, *options: str, shops: int = SHOPS) -> Iterator[Book]:
        book = Book(self.folder / "book", url)
        shutil.rmtree(book.home, ignore_errors=True)
        book("init", *options)
        book("import", "accounts", files.accounts(self.folder, shops))
        yield book
        shutil.rmtree(book.home)

    def books(self, shops: int = SHOPS) -> Iterator[tuple[str, Book]]:
        for store in STORES:
            with self.database() as url, self.fresh_book(url if store == "PostgreSQL" else "", shops=shops) as book:
                yield store, book


def report(what: str, store: str, ours: Run, peer_seconds: float | None = None) -> None:
    ratio = f"; the peer {peer_seconds:.2f} s ({peer_seconds / ours.seconds:.1f}x)" if peer_seconds else ""
    print(f"{what} on {store}: {ours.seconds:.2f} s, {ours.peak_bytes / 2**20:.0f} MiB{ratio}", flush=True)


def ledger(bench: Bench, count: int = 10_000_000, random_ids: bool = False) -> None:
    days = ["2026-03-08", "2026-03-05", "2026-03-02"]

    def transfers() -> Path:
        return files.transfers(bench.folder, SHOPS, count, range(10), random_ids)

    with bench.database() as url:
        load = peers.load_transfers(url, files.accounts(bench.folder, SHOPS), transfers())
        expected = [peers.statements(url, day) for day in days]
    for store, book in bench.books():
        report("import transfers", store, book("import", "transfers", transfers()), load)
        book.settle()
        for day, (seconds, rows) in zip(days, expected, strict=True):
            report(f"statements of {day}", store, book("statements", "run", "--day", day), seconds)
            listed = [line.split(",") for line in book("statements", "list", "--day", day).output.splitlines()[1:]]
            if {",".join([row[0], *row[4:7]]) for row in listed if row[6] != "0"} != rows:
                sys.exit("the statements differ from the peer's")
        report("balances --at", store, book("balances", "--at", "2026-03-08T12:00:00Z"))
        report("verify", store, book("verify"))


def history(bench: Bench) -> None:
    """One more day after 10 and after 100, and one account's day of 100 entries and of 10 million."""
    shops, a_day = 10_000, 100_000
    for before, day in [(10, "2026-03-10"), (100, "2026-06-08")]:
        for store, book in bench.books(shops):
            book("import", "transfers", files.transfers(bench.folder, shops, a_day * before, range(before)))
            book.settle()
            next_day = files.transfers(bench.folder, shops, a_day, range(before, before + 1))
            report(f"a day's import after {before} days", store, book("import", "transfers", next_day))
            report(f"a day's statements after {before} days", store, book("statements", "run", "--day", day))
    for count in (100, 10_000_000):
        for store, book in bench.books(1):
            book("import", "transfers", files.transfers(bench.folder, 1, count, range(1)))
            report(
                f"the statement of an account with {count:,} entries",
                store,
                book("statements", "run", "--day", "2026-03-01"),
            )


def swap(bench: Bench, count: int = 2_000_000, with_peer: bool = True) -> None:
    accounts, positions = files.accounts(bench.folder, SHOPS), files.positions(bench.folder, SHOPS, count)
    market = dict(files.market(bench.folder))
    with bench.database() as url:
        seconds, expected = peers.swap(url, accounts, positions, market) if with_peer else (None, None)
    for store, book in bench.books():
        for kind, path in market.items():
            book("import", kind, path)
        report(f"import of {count:,} positions", store, book("import", "positions", positions))
        book.settle()
        report(f"swap on {count:,} positions", store, book("swap", "run", "--day", files.NIGHT), seconds)
        if expected and book("swap", "charges", "--day", files.NIGHT).output.partition("\n")[2] != expected:
            sys.exit("the charges differ from the peer's")


def bulk(bench: Bench, count: int = 1_000_000) -> None:
    adjustments = files.adjustments(bench.folder, SHOPS, count)
    with bench.database() as url:
        seconds = count / peers.corrections_a_second(
            url, files.accounts(bench.folder, SHOPS), SHOPS, bench.folder / "peer.sql"
        )
    for store, book in bench.books():
        for name, admin in [("one", ""), ("two", "one")]:
            book.tokens[name] = json.loads(book("users", "add", name, "--role", "admin", "--json", user=admin).output)[
                "token"
            ]
        book.settle()
        for name, command in [("bulk", ["propose", "bulk", "--file", str(adjustments)]), ("undo", ["undo", "bulk"])]:
            proposal = book("corrections", *command, "--id", name, "--reason", "Fees", user="one")
            approval = book("corrections", "approve", name, user="two")
            report(f"{name}: proposal", store, proposal)
            report(f"{name}: approval and posting", store, approval, seconds)
        if any(not line.endswith(",0.00") for line in book("balances").output.splitlines()[1:]):
            sys.exit("the undo left a balance")
        book("corrections", "propose", "bulk", "--file", adjustments, "--id", "again", "--reason", "Fees", user="one")
        with ThreadPoolExecutor(1) as pool:
            report_postings(f"alone on {store}", book, lambda done: done >= 50)
            posting = pool.submit(book, "corrections", "approve", "again", user="two")
            report_postings(f"during a bulk on {store}", book, lambda _: posting.done())  # noqa: B023


def report_postings(when: str, book: Book, is_enough: Callable[[int], bool]) -> None:
    """Each is a whole process that imports one transfer."""
    times: list[float] = []
    while not is_enough(len(times)):
        path = book.home / "one.csv"
        path.write_text(
            f"id,from,to,amount,currency,time\n{time.time_ns()},bank-USD,shop0,1,USD,2026-03-08T00:00:00Z\n"
        )
        times.append(book("import", "transfers", path, user="one").seconds)
    p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
    print(f"{len(times)} postings {when}: median {statistics.median(times):.3f} s, p99 {p99:.3f} s", flush=True)


BOOK_CASES: dict[str, Callable[[Bench], None]] = {
    "ledger": ledger,
    "ledger-uuid": lambda bench: ledger(bench, random_ids=True),
    "history": history,
    "swap": swap,
    "swap-large": lambda bench: swap(bench, 20_000_000, with_peer=False),
    "bulk": bulk,
}


def measure_book(title: str, case: Callable[[Bench], None], folder: Path) -> None:
    print(f"\n{title}", flush=True)
    with closing(Server(settings=["shared_buffers=4GB", "max_wal_size=16GB"])) as server:
        case(Bench(server, folder))
