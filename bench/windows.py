"""Times windows beside DuckDB, and checks that the results are the same.

Run as a module, it is the peer: python -m bench.windows QUERY OUT_FILE
"""

import csv
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import duckdb

from bench import book_files
from bench.generate import sql_text
from bench.timing import PROGRAM, run

FIGURES = "count(*) AS count, sum(amount) AS sum, min(amount) AS min, max(amount) AS max"


def with_zones(folder: Path) -> tuple[Path, Path]:
    accounts = book_files.accounts(folder, 100_000)
    transfers = book_files.transfers(folder, 100_000, 10_000_000, range(10))
    zoned = book_files.written(
        folder / "transfers-with-zones.csv",
        f"""SELECT t.id, a.id AS shop, a.timezone AS zone, amount, time FROM read_csv({sql_text(transfers)}, all_varchar = true) t
            JOIN {sql_text(accounts)} a ON a.id = if(t."to" LIKE 'shop%', t."to", t."from") ORDER BY time""",
    )
    return transfers, zoned


def rows_of(path: Path) -> str:
    return f"read_csv({sql_text(path)}, types = {{'amount': 'DECIMAL(18, 2)', 'time': 'TIMESTAMP'}})"


def day_queries(zoned: Path) -> list[str]:
    """Converting each row's time is the plain way. The second converts each zone's quarters of an hour once."""
    day_start = "date_trunc('day', {} AT TIME ZONE 'UTC' AT TIME ZONE zone) AT TIME ZONE zone AT TIME ZONE 'UTC'"
    zones = ", ".join(f"('{zone}')" for zone in book_files.ZONES)
    quarters = f"""SELECT zone, epoch_us(range) // 900000000 AS quarter, {day_start.format("range")} AS start
                   FROM (VALUES {zones}) z(zone), range(TIMESTAMP '2026-03-01', TIMESTAMP '2026-03-12', INTERVAL 15 MINUTES)"""
    return [
        f"SELECT {day_start.format('time')} AS start, shop AS key, {FIGURES} FROM {rows_of(zoned)} GROUP BY ALL ORDER BY start, key",
        f"""SELECT start, shop AS key, {FIGURES} FROM {rows_of(zoned)} r JOIN ({quarters}) q ON q.zone = r.zone AND quarter = epoch_us(time) // 900000000
            GROUP BY ALL ORDER BY start, key""",
    ]


def figures_in(path: Path) -> int:
    with path.open() as file:
        return sum(
            hash((row["start"][:19].replace("T", " "), row["key"], row["count"], row["sum"]))
            for row in csv.DictReader(file)
        )


def compare(title: str, options: list[str | Path], queries: list[str], out: Path, repeats: int) -> None:
    def median(*command: str | Path) -> float:
        times = []
        for _ in range(repeats):
            result = run(*command, out)
            times.append(result.seconds if command[0] == PROGRAM else float(result.output))
        results.add(figures_in(out))
        return statistics.median(times)

    results: set[int] = set()
    peer = min(median(sys.executable, "-m", "bench.windows", query) for query in queries)
    command: list[str | Path] = [PROGRAM, "window", *options, "--time", "time", "--sum", "amount"]
    ours, alone, live = (median(*command, *more, "--out") for more in ([], ["--threads", "1"], ["--live"]))
    if len(results) != 1:
        sys.exit(f"{title}: the results differ")
    print(f"  {title}: {ours:.3f} s; DuckDB {version('duckdb')} {peer:.2f} s ({peer / ours:.1f}x)")
    print(f"    on one thread {alone:.3f} s; live {live:.3f} s ({alone / live:.2f} of that rate)", flush=True)


def measure_windows(folder: Path, repeats: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1) as pool:
        transfers, zoned = pool.submit(with_zones, folder).result()
    print("\nwindows: 10 million rows", flush=True)
    five_seconds = f"""SELECT make_timestamp(epoch_us(time) // 5000000 * 5000000) AS start, currency AS key, count(*) AS count, sum(amount) AS sum
                       FROM {rows_of(transfers)} GROUP BY ALL ORDER BY ALL"""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        out = Path(scratch) / "out.csv"
        compare("5 s by currency", [transfers, "--size", "5s", "--key", "currency"], [five_seconds], out, repeats)
        compare(
            "local days of 100,000 keys",
            [zoned, "--period", "day", "--zone-column", "zone", "--key", "shop"],
            day_queries(zoned),
            out,
            repeats,
        )


if __name__ == "__main__":
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    started = time.perf_counter()
    database.execute(f"COPY ({sys.argv[1]}) TO {sql_text(Path(sys.argv[2]))}")
    print(time.perf_counter() - started)
