"""Times a book's stored files and rolling days, and checks each result against the planted breaks."""

import json
import os
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from bench.generate import LEG_KEYS, Shape, generate
from bench.reconcile import Case, check, load_into_page_cache, run_peer
from bench.timing import PROGRAM, Run, run

SOURCES = ("platform", *LEG_KEYS)
STORED_CASES = ("stored", "rolling")


def generated(shape: Shape, data: Path) -> dict[str, dict[str, int]]:
    # In another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        truth = pool.submit(generate, shape, data).result()
    os.sync()
    return truth


def gigabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def add_files(home: Path, shape: Shape, data: Path, *options: str) -> float:
    place = ["--home", str(home), "--day", shape.date]
    return sum(
        run(PROGRAM, "files", "add", data / f"{source}.csv", "--source", source, *place, *options).seconds
        for source in SOURCES
    )


def measure_stored(folder: Path, repeats: int) -> None:
    shape, data = Shape(10_000_000), folder / "standard"
    truth = generated(shape, data)
    print("\nstored: 30 million rows", flush=True)
    seconds: dict[str, list[float]] = {"peer": [], "--no-original": [], "default": []}
    for _ in range(repeats):
        for name, times in seconds.items():
            load_into_page_cache(data)
            with tempfile.TemporaryDirectory(dir=folder) as out:
                home = Path(out)
                if name == "peer":
                    result, counts = run_peer("duckdb-store", Case(shape), data, home)
                    adding = 0.0
                else:
                    run(PROGRAM, "init", "--home", home)
                    adding = add_files(home, shape, data, *([] if name == "default" else [name]))
                    result = run(PROGRAM, "reconcile", "--day", shape.date, "--home", home, "--json")
                    counts = json.loads(result.output)["legs"]
                check("duckdb" if name == "peer" else "clearday", counts, truth)
                times.append(adding + result.seconds)
                print(
                    f"  {name}: {times[-1]:.2f} s, of which adding {adding:.2f} s; {gigabytes_in(home):.2f} GB",
                    flush=True,
                )
            os.sync()
    peer = statistics.median(seconds.pop("peer"))
    for name, times in seconds.items():
        print(
            f"{name}: {statistics.median(times):.2f} s; DuckDB {version('duckdb')} {peer:.2f} s ({peer / statistics.median(times):.1f}x)"
        )


def time_lookups(home: Path, peer_files: Path, day: str) -> None:
    def median(*command: str | Path) -> Run:
        return sorted((run(*command) for _ in range(5)), key=lambda one: one.seconds)[2]

    page = median(
        PROGRAM,
        "breaks",
        "list",
        "--leg",
        "provider",
        "--kind",
        "amount_mismatch",
        "--day",
        day,
        "--limit",
        "50",
        "--home",
        home,
        "--json",
    )
    key = json.loads(page.output)[-1]["key"]
    trace = median(PROGRAM, "trace", key, "--home", home, "--json")
    peer = [
        run(sys.executable, "-m", "bench.peers", "duckdb-find", peer_files, peer_files, key).output.split()
        for _ in range(3)
    ]
    if {int(rows) for rows, _ in peer} != {len(json.loads(trace.output)["records"])}:
        sys.exit(f"the peer found {peer[0][0]} records, and trace {trace.output}")
    scan = statistics.median(float(seconds) for _, seconds in peer)
    for name, result in (("trace", trace), ("a page of breaks", page)):
        print(
            f"  {name}: {result.seconds:.3f} s; DuckDB's scan {scan:.2f} s ({scan / result.seconds:.0f}x)", flush=True
        )


def measure_rolling(folder: Path) -> None:
    """Each day's last payments are in the next day's files of the counterparties."""
    print("\nrolling: 40 million rows a day, --memory 4G", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as out:
        home, peer_files, data = Path(out) / "book", Path(out) / "peer", Path(out) / "day"
        run(PROGRAM, "init", "--sandbox", "--home", home)
        seconds = []
        for day in range(10):
            shape = Shape(13_333_334, day=day, carried=1000)
            generated(shape, data)
            load_into_page_cache(data)
            adding = add_files(home, shape, data, "--no-original")
            if day < 5:
                (peer_files / shape.date).mkdir(parents=True)
                run(sys.executable, "-m", "bench.peers", "duckdb-keep", data, peer_files / shape.date)
            shutil.rmtree(data)
            os.sync()

            # The run also closes the window of the day before last.
            earlier = replace(shape, day=day - 2)
            options = [
                "--home",
                str(home),
                "--now",
                f"{replace(shape, day=day + 1).date}T06:00:00Z",
                "--memory",
                "4G",
                "--json",
            ]
            result = run(PROGRAM, "reconcile", "--day", earlier.date, *options)
            if day > 2:
                check("clearday", json.loads(result.output)["legs"], earlier.truth())
            seconds.append(result.seconds)
            print(
                f"  day {day + 1}: adding {adding:.2f} s, the run {result.seconds:.2f} s, {result.peak_bytes / 2**30:.2f} GiB",
                flush=True,
            )
            if day == 4:
                time_lookups(home, peer_files, earlier.date)
                shutil.rmtree(peer_files)
                afresh = run(PROGRAM, "reconcile", "--day", earlier.date, "--afresh", *options)
                if afresh.output != result.output:
                    sys.exit("the run afresh differs")
                print(f"  five days afresh: {afresh.seconds:.2f} s, {afresh.peak_bytes / 2**30:.2f} GiB")
                print(f"  the fifth took {result.seconds / afresh.seconds:.2f} of that", flush=True)
        print(
            f"  the tenth day took {seconds[9] / seconds[4]:.2f} times the fifth; {gigabytes_in(home):.1f} GB on disk"
        )
