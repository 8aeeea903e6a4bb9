"""Times `clearday inspect`, which reads, types and checks every row, on each format at two sizes."""

import json
import sys
from pathlib import Path

import duckdb

from bench import samples
from bench.generate import sql_text
from bench.timing import PROGRAM, run

SIZES = (10_000, 1_000_000)


def write_files(folder: Path, rows: int) -> None:
    payments = samples.payments(rows)
    for name, write in samples.WRITERS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / samples.FILE_NAME).write_bytes(write(payments))
    (folder / "parquet").mkdir(exist_ok=True)
    source, target = (sql_text(folder / name / samples.FILE_NAME) for name in ("csv", "parquet"))
    types = "{'amount': 'DECIMAL(18, 2)', 'fee': 'DECIMAL(18, 2)'}"
    duckdb.execute(f"COPY (FROM read_csv({source}, types = {types})) TO {target} (FORMAT parquet)")
    (folder / "fixed.toml").write_text(samples.FIXED_SPEC)


def fastest_seconds(folder: Path, name: str, rows: int, repeats: int) -> float:
    spec = ["--spec", str(folder / "fixed.toml")] if name == "fixed" else []
    runs = [run(PROGRAM, "inspect", folder / name / samples.FILE_NAME, "--json", *spec) for _ in range(repeats)]
    found = json.loads(runs[0].output)
    if found["format"] != name or found["rows"] != rows + (name == "adyen") or found["controls"] == "failed":
        sys.exit(f"{name} was misread: {found}")
    return min(result.seconds for result in runs)


def measure_formats(folder: Path, repeats: int) -> None:
    for rows in SIZES:
        if not (folder / str(rows) / "fixed.toml").exists():
            write_files(folder / str(rows), rows)
    print(f"\nformats: fastest of {repeats}\n  {'':16}{'10,000 s':>10}{'1,000,000 s':>13}{'MB/s':>8}{'of CSV':>8}")
    rates = {}
    for name in (*samples.WRITERS, "parquet"):
        small, large = (fastest_seconds(folder / str(rows), name, rows, repeats) for rows in SIZES)
        rates[name] = (folder / str(SIZES[1]) / name / samples.FILE_NAME).stat().st_size / large / 1e6
        print(f"  {name:16}{small:10.3f}{large:13.3f}{rates[name]:8.0f}{rates[name] / rates['csv']:8.2f}", flush=True)
