"""The installed Python package."""

import re
import subprocess
import sys
import threading
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import clearday as package
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, Clearday
from payments import counts_in, write_payments

SOURCES = ["platform", "channel", "provider"]
TYPES = {"amount": pa.decimal128(18, 2), "time": pa.timestamp("us", "UTC")}
NOON = datetime(2026, 3, 8, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    program = Clearday(tmp_path_factory.mktemp("files"))
    program.planted = write_payments(program, 10_000)
    program.reconcile(*[f"--{source}={source}.csv" for source in SOURCES])
    return program


def typed(path):
    return pyarrow.csv.read_csv(
        path,
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(column_types=TYPES),
    )


def as_parquet(path):
    pq.write_table(typed(path), parquet := path.with_suffix(".parquet"))
    return parquet


def in_uneven_slices(path):
    table = typed(path)
    table = table.set_column(3, "currency", table["currency"].dictionary_encode()).combine_chunks()
    [batch] = table.to_batches()
    return pa.RecordBatchReader.from_batches(table.schema, iter([batch[:7], batch[7:7], batch[7:]]))


def from_duckdb(path):
    """All three come from one connection."""
    return duckdb.read_csv(str(path), dtype={"amount": "DECIMAL(18, 2)"})


def payment(key="T1", amount=Decimal("1.00"), time=NOON):
    return {"txn_id": key, "amount": amount, "currency": "USD", "status": "success", "time": time}


@pytest.mark.parametrize(
    "load",
    [
        str,
        typed,
        as_parquet,
        in_uneven_slices,
        from_duckdb,
        pytest.param(lambda path: pl.from_arrow(typed(path)), id="polars"),
        pytest.param(lambda path: pd.read_csv(path, dtype=str), id="pandas"),
    ],
)
def test_any_source_gives_the_programs_breaks(files, load):
    result = package.reconcile(**{source: load(files.folder / f"{source}.csv") for source in SOURCES})
    assert counts_in(result.summary) == files.planted
    assert result.summary["proof"] == files.summary["proof"]
    assert set(result.breaks.column_names) == set(files.breaks[0])
    parsers = {"amount": Decimal, "fee": Decimal, "time": datetime.fromisoformat, "line": int, "rows": int}
    for name in result.breaks.column_names:
        what = name.rpartition("_")[2]
        if what == "file" or (what == "line" and load is not str):
            continue
        parse = "yes".__eq__ if name == "breaks_on_another_leg" else parsers.get(what, str)
        expected = [parse(row[name]) if row[name] or name == "differences" else None for row in files.breaks]
        assert result.breaks[name].to_pylist() == expected, name


def test_a_spec_takes_streams_in_the_place_of_its_files():
    shop = ROOT / "examples/shop"
    from_files = package.reconcile(spec=shop / "spec.toml")
    rows = pl.read_csv(shop / "cardco.csv", infer_schema=False)
    from_halves = package.reconcile(spec=shop / "spec.toml", sources={"cardco": [rows[:1], rows[1:]]})
    assert from_halves.summary["proof"] == from_files.summary["proof"]
    assert [file["file"] for file in from_halves.summary["sources"]["cardco"]["files"]] == ["<cardco 1>", "<cardco 2>"]


def test_results_keep_every_digit_and_character():
    ours = pa.Table.from_pylist([payment("=1+1", "0.000000000000000001"), payment("007", "9007199254740993")])
    breaks = package.reconcile(ours, provider=ours.slice(0, 0)).breaks
    assert breaks["key"].to_pylist() == ["007", "=1+1"]
    assert breaks["platform_amount"].to_pylist() == [Decimal(9007199254740993), Decimal("1e-18")]
    assert package.reconcile(ours, provider=ours).breaks.num_rows == 0


@pytest.mark.parametrize("fee", [Decimal("0.010"), None])
def test_a_files_spelling_does_not_apply_to_typed_columns(tmp_path, fee):
    rows = [payment("T1", Decimal("1.250")) | {"fee": Decimal("0.100")}, payment("T2", Decimal("2.000")) | {"fee": fee}]
    unpaid = payment("T3", Decimal("3.000"), NOON if fee else None) | {"status": "failed", "fee": fee}
    lines = [
        "txn_id;amount;fee;currency;status;time",
        "T1;1,25;0,1;USD;success;08.03.2026 13:00",
        "T2;2;0,01;USD;success;08.03.2026 13:00",
    ]
    (tmp_path / "theirs.csv").write_text("\n".join(lines))
    spelling = {"decimal_mark": ",", "time_format": "%d.%m.%Y %H:%M", "zone": "Europe/Berlin"}
    result = package.reconcile(pa.Table.from_pylist([*rows, unpaid]), provider=tmp_path / "theirs.csv", **spelling)
    assert counts_in(result.summary) == {"provider": {"matched": 2}}


@pytest.mark.parametrize("frame", [pa.Table.from_pylist, pl.DataFrame, pd.DataFrame])
def test_float_amounts_are_refused_with_the_remedy(frame):
    rows = frame([payment(amount=0.1)])
    remedy = 'column "amount" is floating point.*as a decimal or a string'
    with pytest.raises(package.Refused, match=remedy):
        package.reconcile(rows, provider=rows)
    with pytest.raises(ValueError, match=remedy):
        package.window(rows, time="time", size="5s", sum="amount")
    assert package.window(rows, time="time", size="5s")["count"].to_pylist() == [1]


def test_other_mistakes_are_named():
    naive = pa.Table.from_pylist([payment(time=NOON.replace(tzinfo=None))])
    with pytest.raises(package.Refused, match=r"<events>:1: time .*zone=") as refusal:
        package.window(naive, time="time", size="5s")
    assert refusal.value.code == "bad_rows"
    with pytest.raises(TypeError, match="collect"):
        package.window(pl.from_arrow(naive).lazy(), time="time", size="5s")

    def failing():
        yield from naive.to_batches()
        raise OSError("the lake is dry")

    with pytest.raises(package.Error, match="the lake is dry"):
        package.window(pa.RecordBatchReader.from_batches(naive.schema, failing()), time="time", size="5s", zone="UTC")


def test_windows_equal_pythons_own(files):
    table, zone = typed(files.folder / "platform.csv"), ZoneInfo("Asia/Kathmandu")
    expected = defaultdict(list)
    for row in table.to_pylist():
        expected[row["time"].astimezone(zone).replace(minute=0, second=0, microsecond=0), row["currency"]].append(
            row["amount"]
        )
    for events in (table, files.folder / "platform.csv"):
        found = package.window(events, time="time", period="hour", zone=zone.key, key="currency", sum="amount")
        assert [tuple(row.values()) for row in found.to_pylist()] == [
            (start, start + timedelta(hours=1), key, len(amounts), sum(amounts), min(amounts), max(amounts))
            for (start, key), amounts in sorted(expected.items())
        ]
    fixed = package.window(table, time="time", size=timedelta(days=2), origin=NOON, key=["status"])
    assert [tuple(row.values()) for row in fixed.to_pylist()] == [
        (NOON, NOON + timedelta(days=2), "success", 10_000, None, None, None)
    ]


@pytest.mark.parametrize("call", ["window(path, time='time', size='5s')", "reconcile(path, provider=other)"])
def test_other_threads_run_meanwhile(tmp_path, call):
    """It reads a pipe that another thread writes, and so would wait for ever if it held the GIL."""
    script = f"""
import os, threading, clearday
text = "txn_id,amount,currency,status,time\\n" + "T,1,USD,success,2026-03-08T12:00:00Z\\n" * 20_000
os.mkfifo(path := "pipe")
open(other := "other.csv", "w").write(text)
threading.Thread(target=lambda: open(path, "w").write(text)).start()
print(clearday.{call} is not None)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, timeout=60) == b"True\n"


def test_a_stream_is_never_held_whole():
    batch = pa.Table.from_pylist([payment()] * 10_000).to_batches()[0]
    start, held, lock = pa.total_allocated_bytes(), [], threading.Lock()

    def copies():
        for _ in range(100):
            with lock:
                held.append(pa.total_allocated_bytes() - start)
            yield batch.take(list(range(10_000)))

    found = package.window(pa.RecordBatchReader.from_batches(batch.schema, copies()), time="time", size="1s", threads=2)
    assert found["count"].to_pylist() == [1_000_000]
    assert max(held) < 6 * batch.nbytes


def test_it_is_typed(tmp_path):
    (tmp_path / "user.py").write_text("import clearday\nclearday.window('events.csv', time='t', size=5.0)\n")
    checked = subprocess.run(["mypy", "user.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert 'Argument "size" to "window" has incompatible type "float"' in checked.stdout


def test_the_docs_example_runs():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert subprocess.run([sys.executable, "-c", example], check=False).returncode == 0
