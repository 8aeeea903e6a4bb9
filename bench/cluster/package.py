"""The Python package beside DuckDB and Polars, all on the same Arrow tables in memory."""

import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import clearday
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv

from bench.generate import LEG_KEYS, generate
from bench.peers import breaks_query, polars_breaks
from bench.reconcile import CASES, Counts, check
from bench.windows import FIGURES

type Tables = dict[str, pa.Table]


def reconcile_with_clearday(tables: Tables) -> Counts:
    return dict(clearday.reconcile(sources=tables).summary["legs"])


def reconcile_with_duckdb(tables: Tables) -> Counts:
    database = duckdb.connect(config={"preserve_insertion_order": "false"})
    database.execute("SET enable_progress_bar = false")
    for source, table in tables.items():
        database.register("ours" if source == "platform" else source, table)
    return {
        leg: Counter(pa.table(database.sql(breaks_query(leg, key)))["kind"].to_pylist())
        for leg, key in LEG_KEYS.items()
    }


def reconcile_with_polars(tables: Tables) -> Counts:
    frames = {source: pl.DataFrame(table).lazy() for source, table in tables.items()}
    return {
        leg: Counter(polars_breaks(frames["platform"], frames[leg], key).collect(engine="streaming")["kind"])
        for leg, key in LEG_KEYS.items()
    }


def window_with_clearday(events: pa.Table) -> int:
    return len(clearday.window(events, time="time", size="5s", key="currency", sum="amount"))


def window_with_duckdb(events: pa.Table) -> int:
    query = f"SELECT time_bucket(INTERVAL 5 SECONDS, time) AS start, currency, {FIGURES} FROM events GROUP BY ALL ORDER BY ALL"
    return len(pa.table(duckdb.from_arrow(events).query("events", query)))


def window_with_polars(events: pa.Table) -> int:
    amount = pl.col("amount")
    windows = (
        pl.DataFrame(events.select(["time", "currency", "amount"]))
        .lazy()
        .group_by(pl.col("time").dt.truncate("5s"), "currency")
    )
    figures = windows.agg(pl.len(), sum=amount.sum(), min=amount.min(), max=amount.max())
    return len(figures.sort("time", "currency").collect(engine="streaming"))


def compare[Rows, Result](title: str, rows: Rows, *ways: Callable[[Rows], Result]) -> dict[str, Result]:
    results, medians = {}, []
    for way in ways:
        name, seconds = way.__name__.rpartition("_")[2], []
        for _ in range(3):
            start = time.perf_counter()
            results[name] = way(rows)
            seconds.append(time.perf_counter() - start)
        medians.append(statistics.median(seconds))
        print(f"  {title:32}{name:10}{medians[-1]:8.4f} s{medians[-1] / medians[0]:6.1f}x", flush=True)
    return results


def load(path: Path) -> pa.Table:
    types = {"amount": pa.decimal128(18, 2), "fee": pa.decimal128(18, 2), "time": pa.timestamp("us", "UTC")}
    return pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=types))


def measure_package(folder: Path) -> None:
    truth = generate(CASES["standard"].shape, data := folder / "standard")
    tables = {source: load(data / f"{source}.csv") for source in ("platform", *LEG_KEYS)}
    ways = reconcile_with_clearday, reconcile_with_duckdb, reconcile_with_polars
    for name, counts in compare("reconcile 30 million rows", tables, *ways).items():
        check(name, counts, truth)
    compare("reconcile 3,000 rows", {source: table.slice(0, 1000) for source, table in tables.items()}, *ways)
    for title, events in (("10 million", tables["platform"]), ("1,000", tables["platform"].slice(0, 1000))):
        windows = compare(f"window {title} rows", events, window_with_clearday, window_with_duckdb, window_with_polars)
        if len(set(windows.values())) != 1:
            raise SystemExit(f"the numbers of windows differ: {windows}")
