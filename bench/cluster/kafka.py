"""How fast one and two workers empty a topic, and price a night's swap, on PostgreSQL."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from bench import book_files as files
from bench.book import SHOPS, Bench, Book
from bench.generate import sql_text
from bench.timing import PROGRAM
from tools.kafka import Broker
from tools.postgres import Server

MESSAGES = 3_000_000
FEEDS = {
    "transfers": [],
    "records": ["--source", "provider"],
    "windows": ["--time", "time", "--size", "5s", "--key", "currency", "--sum", "amount"],
}


def messages(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each serves as a transfer, a record and an event."""
    rows = f"read_csv({sql_text(files.transfers(folder, SHOPS, MESSAGES, range(1)))}, all_varchar = true)"
    query = duckdb.execute(f"SELECT id, to_json(r) FROM (SELECT *, id AS txn_id, 'success' AS status FROM {rows}) r")
    while some := query.fetchmany(10_000):
        yield from ((key, value.encode()) for key, value in some)


@contextmanager
def new_book(bench: Bench, *options: str) -> Iterator[Book]:
    with bench.database() as url, bench.fresh_book(url, *options) as book:
        yield book


def seconds_until(is_done: Callable[[], bool], book: Book, workers: int, settings: Path) -> float:
    """From the workers' start."""
    book.settle()
    command: list[str | Path] = [PROGRAM, "worker", "--kafka", settings, "--home", book.home, "--db", book.url]
    start = time.perf_counter()
    running = [subprocess.Popen([*command, "--poll", "100ms"], stdout=subprocess.DEVNULL) for _ in range(workers)]
    try:
        while not is_done():
            if any(worker.poll() is not None for worker in running):
                sys.exit("a worker has stopped")
            time.sleep(0.05)
        return time.perf_counter() - start
    finally:
        for worker in running:
            worker.kill()
            worker.wait()


def has_reached(bench: Bench, book: Book, query: str, count: int) -> Callable[[], bool]:
    def check() -> bool:
        with bench.server.connect(book.url.rpartition("%3D")[2]) as connection:
            return bool((connection.run(query)[0][0] or 0) >= count)

    return check


def measure_kafka(folder: Path) -> None:
    with closing(Broker()) as broker, closing(Server(settings=["shared_buffers=4GB", "max_wal_size=16GB"])) as server:
        bench = Bench(server, folder / "book")
        broker.make_topic("payments", 12)
        broker.send("payments", messages(bench.folder))
        settings = broker.folder / "client.properties"
        settings.write_text(f"bootstrap.servers={broker.address}\n")
        for workers in (1, 2):
            for feed, options in FEEDS.items():
                with new_book(bench) as book:
                    book("topics", "add", "payments", "--into", feed, *options)
                    is_read = has_reached(bench, book, "SELECT sum(next_offset) FROM topic_offsets", MESSAGES)
                    seconds = seconds_until(is_read, book, workers, settings)
                    if json.loads(book("dead-letters", "list", "--json").output):
                        sys.exit("there are dead letters")
                    print(f"  {workers} workers, {feed:10}{MESSAGES / seconds:10,.0f} a second", flush=True)
            with new_book(bench, "--start", files.NIGHT) as book:
                for kind, path in (
                    *files.market(bench.folder),
                    ("positions", files.positions(bench.folder, SHOPS, 2_000_000)),
                ):
                    book("import", kind, path)
                is_settled = has_reached(bench, book, "SELECT count(*) FROM swap_settlements", 1)
                print(
                    f"  {workers} workers, swap on 2,000,000 positions: {seconds_until(is_settled, book, workers, settings):.1f} s",
                    flush=True,
                )
