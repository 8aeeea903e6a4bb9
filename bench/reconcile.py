"""Times reconciliation beside its peers in one run, and checks every result against the planted breaks."""

import csv
import json
import os
import statistics
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from bench.generate import LEG_KEYS, Shape, generate
from bench.timing import PROGRAM, Run, run

type Counts = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Case:
    shape: Shape
    peers: tuple[str, ...] = ("duckdb", "polars")
    memory: str | None = None


CASES = {
    "standard": Case(Shape(10_000_000)),
    "wide": Case(Shape(4_000_000, wide=True)),
    # Polars has no memory limit to set.
    "large": Case(Shape(66_800_000), peers=("duckdb",), memory="4G"),
}


def run_clearday(case: Case, data: Path, out: Path) -> tuple[Run, Counts]:
    files = [f"--{source}={data / source}.csv" for source in ("platform", *LEG_KEYS)]
    limit = [f"--memory={case.memory}"] if case.memory else []
    result = run(PROGRAM, "reconcile", *files, *limit, "--out", out, "--json")
    return result, json.loads(result.output)["legs"]


def run_peer(peer: str, case: Case, data: Path, out: Path) -> tuple[Run, Counts]:
    result = run(sys.executable, "-m", "bench.peers", peer, data, out, *filter(None, [case.memory]))
    counts: Counts = {}
    for leg in LEG_KEYS:
        with (out / f"{leg}.csv").open() as file:
            counts[leg] = Counter(row["kind"] for row in csv.DictReader(file))
    return Run(float(result.output), result.peak_bytes, ""), counts


def check(name: str, counts: Counts, truth: Counts) -> None:
    for leg, planted in truth.items():
        found = {kind: count for kind, count in counts[leg].items() if count}
        expected = {kind: count for kind, count in planted.items() if kind != "matched" or name == "clearday"}
        if found != expected:
            sys.exit(f"{name} found {found} on the {leg} leg, where {expected} were planted")


def load_into_page_cache(data: Path) -> None:
    for path in data.glob("*.csv"):
        with path.open("rb", buffering=0) as file:
            buffer = bytearray(1 << 20)
            while file.readinto(buffer):
                pass


def measure(title: str, case: Case, folder: Path, repeats: int) -> None:
    data = folder / title
    # In another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        truth = pool.submit(generate, case.shape, data).result()
    os.sync()
    gigabytes = sum(path.stat().st_size for path in data.glob("*.csv")) / 1e9
    print(f"\n{title}: {case.shape.payments:,} payments, {gigabytes:.1f} GB, memory limit {case.memory or 'none'}")
    print(f"  {'':16}{'median s':>10}{'fastest':>9}{'slowest':>9}{'peak GiB':>10}{'ratio':>8}", flush=True)
    medians = {}
    for name in ("clearday", *case.peers):
        runs = []
        for _ in range(repeats):
            load_into_page_cache(data)
            with tempfile.TemporaryDirectory(dir=folder) as out:
                result, counts = (
                    run_clearday(case, data, Path(out)) if name == "clearday" else run_peer(name, case, data, Path(out))
                )
            check(name, counts, truth)
            runs.append(result)
        seconds = [result.seconds for result in runs]
        medians[name] = statistics.median(seconds)
        label = name if name == "clearday" else f"{name} {version(name)}"
        print(
            f"  {label:16}{medians[name]:10.2f}{min(seconds):9.2f}{max(seconds):9.2f}"
            f"{max(result.peak_bytes for result in runs) / 2**30:10.2f}{medians[name] / medians['clearday']:7.1f}x",
            flush=True,
        )
