"""Posting over HTTP with one hot account and 64 connections, beside pgbench."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench import book_peers as peers
from bench.book import STORES, Bench, Book
from bench.timing import PROGRAM

CONNECTIONS = 64
SHOPS = 10_000
BATCH = 1000
TRANSFER = rf"""\set shop random(1, {SHOPS})
\set amount random(100, 250000)
BEGIN;
SELECT balance FROM accounts WHERE id IN (0, :shop) ORDER BY id DESC FOR UPDATE;
INSERT INTO transfers (source, target, amount) VALUES (0, :shop, :amount) RETURNING id AS transfer \gset
INSERT INTO entries VALUES (:transfer, 0, -1 * :amount), (:transfer, :shop, :amount);
UPDATE accounts SET balance = balance + CASE id WHEN 0 THEN -1 ELSE 1 END * :amount WHERE id IN (0, :shop);
COMMIT;
"""


@dataclass(frozen=True)
class Rate:
    a_second: float
    p50_ms: float
    p99_ms: float

    def __str__(self) -> str:
        return f"{self.a_second:,.0f} transfers a second, p50 {self.p50_ms:.1f} ms, p99 {self.p99_ms:.1f} ms"


def baseline(bench: Bench, seconds: int) -> Rate:
    script = bench.folder / "transfer.sql"
    script.write_text(TRANSFER)
    with bench.database() as url:
        peers.psql(
            url,
            "CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint) WITH (fillfactor = 45)",
            f"INSERT INTO accounts SELECT generate_series(0, {SHOPS}), 0",
            "CREATE TABLE transfers (id bigserial PRIMARY KEY, source bigint, target bigint, amount bigint, time timestamptz DEFAULT now())",
            "CREATE TABLE entries (transfer bigint, account bigint, amount bigint, PRIMARY KEY (account, transfer))",
            *peers.SETTLE,
        )
        options = ["-n", "-M", "prepared", "-c", str(CONNECTIONS), "-T", str(seconds), "-l", "--log-prefix=latency"]
        report = subprocess.check_output(["pgbench", *options, "-f", script, url], cwd=bench.folder, text=True)
    [log] = bench.folder.glob("latency.*")
    cuts = statistics.quantiles([int(line.split()[2]) / 1000 for line in log.read_text().splitlines()], n=100)
    log.unlink()
    return Rate(float(re.findall(r"tps = ([\d.]+)", report)[0]), cuts[49], cuts[98])


@contextmanager
def new_book(bench: Bench, store: str) -> Iterator[Book]:
    accounts = bench.folder / "api-accounts.csv"
    accounts.write_text(
        "id,currency,timezone\nhot,USD,UTC\n" + "".join(f"shop{shop},USD,UTC\n" for shop in range(SHOPS))
    )
    with bench.database() as url:
        book = Book(bench.folder / "book", url if store == "PostgreSQL" else "")
        shutil.rmtree(book.home, ignore_errors=True)
        book("init")
        book("import", "accounts", accounts)
        book.tokens["admin"] = json.loads(book("users", "add", "admin", "--role", "admin", "--json").output)["token"]
        book.settle()
        yield book
        shutil.rmtree(book.home)


def resident_mib(process: subprocess.Popen[bytes]) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) // 1024


def load(book: Book, size: int, seconds: int) -> tuple[Rate, list[int]]:
    """Also gives the server's memory at each tenth of the time. The server is then killed, and the book is checked."""
    log, acknowledged = book.home / "log", book.home / "acknowledged.csv"
    command = [PROGRAM, "serve", "--home", book.home, "--db", book.url, "--listen", "127.0.0.1:0"]
    with log.open("w") as errors, subprocess.Popen([str(part) for part in command], stderr=errors) as server:
        try:
            while not (first_line := log.read_text().partition("\n")[0]):
                time.sleep(0.05)
            wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "--timeout=30s", json.loads(first_line)["http"]]
            wrk += ["-H", f"Authorization: Bearer {book.tokens['admin']}", "-s", Path(__file__).with_name("posts.lua")]
            client = subprocess.Popen(
                [*wrk, "--", str(size), str(SHOPS), acknowledged], stdout=subprocess.PIPE, text=True
            )
            memory = []
            for _ in range(10):
                time.sleep(seconds / 10)
                memory.append(resident_mib(server))
            requests, microseconds, p50, p99 = map(int, client.communicate()[0].partition("result")[2].split())
        finally:
            server.kill()
    check(book, size, requests, acknowledged)
    return Rate(requests * size / microseconds * 1e6, p50 / 1000, p99 / 1000), memory


def check(book: Book, size: int, requests: int, acknowledged: Path) -> None:
    """A batch's answer has no id, so batches are counted: each is whole, and there are at least as many."""
    stored = book.home / "stored.csv"
    book("sql", "SELECT id[:10] AS id, count(*) AS legs FROM entries GROUP BY ALL", "--timeout", "1h", "--out", stored)
    answers = f"read_csv('{acknowledged}', header = false, names = ['status', 'id'], all_varchar = true)"
    [(created, lost, whole, broken)] = duckdb.execute(
        f"""SELECT (SELECT count(*) FROM {answers} WHERE status = '201'),
                   (SELECT count(id) FROM {answers} ANTI JOIN '{stored}' USING (id)),
                   count() FILTER (legs = {2 * size}), count() FILTER (legs != {2 * size}) FROM '{stored}'"""
    ).fetchall()
    if created != requests or lost or broken or whole < requests:
        sys.exit(f"of {requests} requests, {created} were acknowledged, {lost} lost, {whole} whole, {broken} broken")
    if "the book is sound" not in book("verify").output:
        sys.exit("verify has findings")


def posting(bench: Bench, sizes: tuple[int, ...] = (1, BATCH), seconds: int = 20) -> None:
    bench.folder.mkdir(parents=True, exist_ok=True)
    peer = baseline(bench, 20)
    print(f"pgbench: {peer}", flush=True)
    for store in STORES:
        for size in sizes:
            with new_book(bench, store) as book:
                rate, memory = load(book, size, seconds)
            ratio = rate.a_second / peer.a_second
            print(f"{size} a request on {store}: {rate} ({ratio:.1f}x); MiB over the run: {memory}", flush=True)


API_CASES: dict[str, Callable[[Bench], None]] = {
    "api": posting,
    "api-soak": lambda bench: posting(bench, (1,), 600),
    "api-soak-batches": lambda bench: posting(bench, (BATCH,), 600),
}
