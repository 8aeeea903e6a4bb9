"""The Spark job, on a standalone master with two workers."""

import gzip
import json
import os
import shutil
import subprocess
from contextlib import closing

import pytest
from conftest import ACCOUNTS, ROOT, wait_for
from daily_files import D1, D2, HEADER, LATER, add, apply, break_of, row
from payments import counts_in, write_payments

from tools.spark import Cluster

JOB = ROOT / "examples/spark/reconcile.py"
SPEC = """
[sources.platform]
[sources.channel]
[sources.provider]
[sources.settled]
[sources.bank]
[legs.channel]
key = "order_id"
[legs.provider]
key = "txn_id"
[legs.bank]
match = "payouts"
platform = "settled"
"""
SHOP = ROOT / "examples/shop"


@pytest.fixture(scope="module")
def cluster():
    with closing(Cluster()) as running:
        yield running


def submit(cluster, program, script, *args):
    environment = (
        os.environ | cluster.environment | {name: program.env[name] for name in program.env if "CLEARDAY" in name}
    )
    with (program.folder / "spark.log").open("w") as log:
        command = cluster.submit_command(script, *args)
        return subprocess.Popen(command, cwd=program.folder, env=environment, stdout=subprocess.PIPE, stderr=log)


def results(folder):
    return [(folder / name).read_bytes() for name in ("breaks.csv", "summary.json")]


def test_stored_files_give_an_ordinary_run(store, cluster):
    """A twin of the book does the same by itself. The second day changes rows of the first, and settles a refund."""
    store("init", "--sandbox", *(["--files", (store.folder / "far").as_uri()] if store.server else []))
    store.load("accounts", ACCOUNTS)
    apply(store, SPEC)
    store.add_users()
    planted = write_payments(store, 3000, D1)
    for source in ("platform", "channel", "provider"):
        store("files", "add", f"{source}.csv", "--source", source, "--day", D1)
    add(store, "provider", D1, row("extra", "5.00"), "--part", "more")
    add(store, "platform", D1, row("late"), "--part", "more")
    store("reconcile", "--day", D1, "--now", LATER, status=1)
    store.correct("back", "refund", "--breaks", break_of(store, "Textra")["id"])
    write_payments(store, 3000, D2, seed=2)
    for source in ("platform", "channel", "provider"):
        store("files", "add", f"{source}.csv", "--source", source, "--day", D2)
    add(store, "provider", D2, row("late") + row("extra", "-5.00", day=LATER[:10]), "--part", "more", "--any-dates")
    for source, name in (("settled", "cardco-settled.csv"), ("bank", "statement.sta")):
        store("files", "add", SHOP / name, "--source", source, "--day", D2, "--any-dates")
    store("backup", "twin")
    twin = ["--home", "twin", "--db", ""]

    with submit(cluster, store, JOB, "--day", D2, "--now", LATER, "--out", "spark", "--json") as job:
        printed = job.stdout.read().decode()
    assert job.returncode == 1, printed + (store.folder / "spark.log").read_text()
    assert printed == store("reconcile", "--day", D2, "--now", LATER, "--out", "alone", "--json", *twin, status=1).out
    assert results(store.folder / "spark") == results(store.folder / "alone")
    for command in (["breaks", "list", "--now", LATER], ["refunds", "list"], ["runs", "list"]):
        assert store(*command).out == store(*command, *twin).out
    assert [refund["state"] for refund in store("refunds", "list").rows] == ["settled"]
    first_day = store("reconcile", "--day", D1, "--run", 2, "--json", status=1).json
    assert counts_in(first_day)["provider"]["matched"] == planted["provider"]["matched"] + 1
    assert json.loads(printed)["legs"]["bank"]["matched"] > 0
    store("verify")


def test_a_killed_worker_changes_nothing(clearday, cluster):
    """It comes last, as it leaves the cluster one worker."""
    planted = write_payments(clearday, 30_000)
    # A stretch of a file with a byte-order mark, a title and CRLF, and a file that cannot be cut.
    channel = clearday.folder / "channel.csv"
    channel.write_bytes(b"\xef\xbb\xbfOrders\r\n" + channel.read_bytes().replace(b"\n", b"\r\n").removesuffix(b"\r\n"))
    clearday.write("provider.gz", gzip.compress((clearday.folder / "provider.csv").read_bytes(), 1))
    clearday.write("bad.csv", HEADER + row(1) * 9000 + row(2, "1,2,3") + row(3, "x") * 30)
    for name in ("cardco-settled.csv", "statement.sta"):
        shutil.copy(SHOP / name, clearday.folder)
    files = {"platform": "platform.csv", "channel": "channel.csv", "provider": "provider.gz"}
    files |= {"settled": "cardco-settled.csv", "bank": "statement.sta"}
    options = [
        "--spec",
        clearday.write("spec.toml", SPEC),
        *[f"--source={name}={file}" for name, file in files.items()],
    ]
    bad = ["--platform=bad.csv", "--provider=provider.gz", "--out=never"]
    script = f"""
import sys
from clearday.spark import main
assert main({[*options, "--out", "spark"]}) == 1
sys.exit(main({bad}))
"""
    log = clearday.folder / "spark.log"
    with submit(cluster, clearday, clearday.write("job.py", script)) as job:
        # Once each executor holds parcels that must be made again if it is lost.
        wait_for(lambda: all(f"(executor {number}) (" in log.read_text() for number in (0, 1)))
        cluster.kill_worker(0)
        printed = job.stdout.read().decode()
    assert job.returncode == 2, printed + log.read_text()
    assert "Lost executor" in log.read_text()

    clearday.reconcile(*options)
    assert results(clearday.folder / "spark") == results(clearday.folder / "out")
    assert {leg: counts_in(clearday.summary)[leg] for leg in planted} == planted
    assert clearday("reconcile", *bad, status=2).err in printed
    assert not (clearday.folder / "never").exists()
