"""The same reconciliation in DuckDB and in Polars, as fast as we know how to write it.

    python -m bench.peers PEER DATA_FOLDER OUT_FOLDER [MEMORY or KEY]

Writes each leg's breaks and prints the seconds taken, with start-up left out. The peers do less than Clearday:
they look for no duplicates, keep no line numbers, prove no totals and leave their output unsorted.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import polars as pl

from bench.generate import LEG_KEYS, sql_text

COMPARED = ["currency", "amount", "status"]


def connect(out: Path, memory: str) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"memory_limit": f"{memory}iB", "temp_directory": str(out / "spill")})
    database.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    return database


def read_csv(data: Path, source: str) -> str:
    types = "{'amount': 'DECIMAL(18, 2)', 'time': 'TIMESTAMP'}"
    return f"read_csv({sql_text(data / f'{source}.csv')}, types = {types})"


def keep_as_parquet(data: Path, out: Path, memory: str) -> float:
    database = connect(out, memory)
    start = time.perf_counter()
    for source in ("platform", *LEG_KEYS):
        file = sql_text(out / f"{source}.parquet")
        database.execute(f"COPY (FROM {read_csv(data, source)}) TO {file} (COMPRESSION zstd, COMPRESSION_LEVEL 1)")
    return time.perf_counter() - start


def find_in_parquet(data: Path, out: Path, txn_id: str) -> float:
    """Prints how many records the payment has."""
    database = connect(out, "16G")

    def find(source: str, key: str, value: str) -> list[tuple[str, ...]]:
        files = sql_text(data / "*" / f"{source}.parquet")
        rows: list[tuple[str, ...]] = database.execute(
            f"FROM read_parquet({files}) WHERE {key} = ?", [value]
        ).fetchall()
        return rows

    start = time.perf_counter()
    [ours] = find("platform", "txn_id", txn_id)
    print(1 + len(find("provider", "txn_id", txn_id)) + len(find("channel", "order_id", ours[0])))
    return time.perf_counter() - start


def breaks_query(theirs: str, key: str, as_millis: str = "epoch_ms") -> str:
    """Against a table `ours`, for DuckDB or Spark."""
    mismatches = " ".join(f"WHEN ours.{field} != theirs.{field} THEN '{field}_mismatch'" for field in COMPARED)
    return f"""
        SELECT * FROM (
            SELECT CASE WHEN theirs.{key} IS NULL THEN 'only_platform'
                        WHEN ours.{key} IS NULL THEN 'only_counterparty' {mismatches}
                        WHEN abs({as_millis}(ours.time) - {as_millis}(theirs.time)) > 300000 THEN 'time_mismatch'
                   END AS kind,
                   coalesce(ours.{key}, theirs.{key}) AS key, ours.amount AS ours, theirs.amount AS theirs
            FROM ours FULL JOIN {theirs} theirs ON ours.{key} = theirs.{key}
        ) WHERE kind IS NOT NULL"""


def with_duckdb(data: Path, out: Path, memory: str, stores: bool = False) -> float:
    database = connect(out, memory)

    def scan(source: str, keys: str) -> str:
        rows = sql_text(out / f"{source}.parquet") if stores else read_csv(data, source)
        return f"SELECT {keys}, {', '.join(COMPARED)}, time FROM {rows}"

    storing = keep_as_parquet(data, out, memory) if stores else 0
    start = time.perf_counter() - storing
    database.execute(f"CREATE {'VIEW' if stores else 'TABLE'} ours AS {scan('platform', ', '.join(LEG_KEYS.values()))}")
    for leg, key in LEG_KEYS.items():
        database.execute(f"COPY ({breaks_query(f'({scan(leg, key)})', key)}) TO {sql_text(out / f'{leg}.csv')}")
    return time.perf_counter() - start


def polars_breaks(ours: pl.LazyFrame, theirs: pl.LazyFrame, key: str) -> pl.LazyFrame:
    tests = {
        "only_platform": pl.col(f"{key}_theirs").is_null(),
        "only_counterparty": pl.col(key).is_null(),
        **{f"{field}_mismatch": pl.col(field) != pl.col(f"{field}_theirs") for field in COMPARED},
        "time_mismatch": (pl.col("time") - pl.col("time_theirs")).abs() > pl.duration(seconds=300),
    }
    kind = pl.coalesce(pl.when(test).then(pl.lit(name)) for name, test in tests.items())
    breaks = ours.join(theirs, on=key, how="full", suffix="_theirs").filter(pl.any_horizontal(tests.values()))
    return breaks.select(kind.alias("kind"), pl.coalesce(key, f"{key}_theirs"), "amount", "amount_theirs")


def with_polars(data: Path, out: Path, _memory: str) -> float:
    def scan(source: str, *keys: str) -> pl.LazyFrame:
        types = {"amount": pl.Decimal(18, 2), "time": pl.Datetime("ms", "UTC")}
        return pl.scan_csv(data / f"{source}.csv", schema_overrides=types).select(*keys, *COMPARED, "time")

    start = time.perf_counter()
    ours = scan("platform", *LEG_KEYS.values()).collect(engine="streaming").lazy()
    for leg, key in LEG_KEYS.items():
        polars_breaks(ours, scan(leg, key), key).sink_csv(out / f"{leg}.csv", engine="streaming")
    return time.perf_counter() - start


PEERS: dict[str, Callable[[Path, Path, str], float]] = {
    "duckdb": with_duckdb,
    "duckdb-store": partial(with_duckdb, stores=True),
    "duckdb-keep": keep_as_parquet,
    "duckdb-find": find_in_parquet,
    "polars": with_polars,
}

if __name__ == "__main__":
    print(PEERS[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4] if len(sys.argv) > 4 else "16G"))
