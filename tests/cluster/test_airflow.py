"""The example DAG, under real Airflow."""

import csv
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, TRANSFERS, wait_for

AIRFLOW = ROOT / ".conda/airflow/bin/airflow"
DAILY = ["wait_for_files", "add_files", "reconcile", "write_reports", "is_month_end"]
MONTHLY = ["close", "write_month_end"]

# The provider is 0.50 short on the second payment. Ids end in the day.
FILES = {
    "platform": "txn_id,order_id,amount,currency,status,time\n"
    "T1-{day},A1-{day},100.00,USD,success,{day}T09:00:00Z\n"
    "T2-{day},A2-{day},20.00,USD,success,{day}T10:00:00Z\n",
    "channel": "order_id,amount,currency,status,time\n"
    "A1-{day},100.00,USD,success,{day}T09:00:01Z\n"
    "A2-{day},20.00,USD,success,{day}T10:00:01Z\n",
    "provider": "txn_id,amount,fee,currency,status,time\n"
    "T1-{day},100.00,1.50,USD,success,{day}T09:00:02Z\n"
    "T2-{day},19.50,0.30,USD,success,{day}T10:00:02Z\n",
}


def environment(home):
    return {
        "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "PYTHONDONTWRITEBYTECODE": "1",
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "examples/airflow"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",
        "AIRFLOW__API__HOST": "127.0.0.1",
        "OTEL_SDK_DISABLED": "true",
    }


class Airflow:
    """`dags test` runs the tasks in its own process, and opens no port."""

    def __init__(self, book, database):
        self.home, self.incoming, self.reports = (book.folder / name for name in ("airflow", "new files", "reports"))
        self.home.mkdir()
        self.incoming.mkdir()
        shutil.copy(database, self.home)
        self.env = environment(self.home) | {name: book.env[name] for name in book.env if name.startswith("CLEARDAY_")}
        self.env |= {
            "CLEARDAY_HOME": str(book.folder / "book"),
            "CLEARDAY_INCOMING": str(self.incoming),
            "CLEARDAY_REPORTS": str(self.reports),
            "CLEARDAY_POKE_INTERVAL_S": "1",
        }

    def deliver(self, day, *sources):
        for source in sources:
            (self.incoming / "partial").write_text(FILES[source].format(day=day))
            (self.incoming / "partial").rename(self.incoming / f"{source}-{day}.csv")

    @contextmanager
    def running(self, day, status=0):
        with (self.home / "output").open("w") as output:
            command = [AIRFLOW, "dags", "test", "clearday", day]
            process = subprocess.Popen(command, env=self.env, stdout=output, stderr=output, process_group=0)
        try:
            yield process
            assert process.wait(timeout=200) == status
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            print(self.output)

    def run(self, day, status=0):
        with self.running(day, status):
            pass

    @property
    def output(self):
        return (self.home / "output").read_text()

    def tasks(self, column="state"):
        with closing(sqlite3.connect(self.home / "airflow.db", timeout=60)) as database:
            return dict(database.execute(f"SELECT task_id, {column} FROM task_instance ORDER BY try_number"))

    def wait_until_rescheduled(self, task):
        wait_for(lambda: self.tasks().get(task) == "up_for_reschedule")

    def report(self, path, *columns):
        with (self.reports / path).open(newline="") as file:
            return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]

    def written(self):
        return {path: path.read_bytes() for path in self.reports.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def airflow_database(tmp_path_factory):
    home = tmp_path_factory.mktemp("airflow")
    subprocess.run([AIRFLOW, "db", "migrate"], env=environment(home), check=True)
    with closing(sqlite3.connect(home / "airflow.db")) as database:
        database.execute("VACUUM INTO ?", [str(copy := tmp_path_factory.mktemp("migrated") / "airflow.db")])
    return copy


@pytest.fixture
def airflow(ledger, airflow_database):
    return Airflow(ledger, airflow_database)


def child_reading(parent, path):
    for children in Path(f"/proc/{parent.pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            for child in children.read_text().split():
                if bytes(path) in Path(f"/proc/{child}/cmdline").read_bytes():
                    return int(child)
    return None


def test_a_day_waits_for_its_files_and_leaves_the_month_open(ledger, airflow):
    day = "2026-03-30"
    airflow.deliver(day, "platform", "channel")
    with airflow.running(day):
        airflow.wait_until_rescheduled("wait_for_files")
        assert ledger("files", "list").rows == []
        airflow.deliver(day, "provider")

    assert airflow.tasks() == dict.fromkeys(DAILY, "success") | dict.fromkeys(MONTHLY, "skipped")
    totals = ["platform_amount", "counterparty_amount", "fees", "matched", "open_breaks"]
    assert airflow.report(f"{day}/providers.csv", *totals) == [("120.00", "119.50", "1.80", "1", "1")]
    assert airflow.report(f"{day}/channels.csv", *totals) == [("120.00", "120.00", "0.00", "2", "0")]
    for name in ("breaks", "differences"):
        found = airflow.report(f"{day}/{name}.csv", "leg", "kind", "key", "difference")
        assert found == [("provider", "amount_mismatch", f"T2-{day}", "-0.50")]
    assert [path.name for path in airflow.reports.iterdir()] == [day]
    assert ledger.statements("2026-03") == {}


def test_the_last_day_closes_the_month_once_despite_a_crash_and_a_second_run(ledger, airflow):
    day = "2026-03-31"
    ledger.load("transfers", TRANSFERS, "--complete-through", "2026-03-31T00:00:00Z")
    airflow.deliver(day, "platform", "channel")
    # A pipe that nobody writes to holds the task on the last of its three files.
    pipe = airflow.incoming / f"provider-{day}.csv"
    os.mkfifo(pipe)
    with airflow.running(day) as process:
        wait_for(lambda: child_reading(process, pipe))
        assert [row["source"] for row in ledger("files", "list").rows] == ["platform", "channel"]
        stuck = child_reading(process, pipe)
        airflow.deliver(day, "provider")
        os.kill(stuck, signal.SIGKILL)

        airflow.wait_until_rescheduled("close")
        assert not (airflow.reports / "2026-03").exists()
        late = "t2,bank,ann,2.50,USD,2026-03-31T12:00:00Z\n"
        ledger.load("transfers", TRANSFERS + late, "--complete-through", "2026-04-02T00:00:00Z")

    assert airflow.tasks() == dict.fromkeys(DAILY + MONTHLY, "success")
    assert airflow.tasks("try_number") == dict.fromkeys(DAILY + MONTHLY, 1) | {"add_files": 2}
    files = [(row["source"], row["rows"]) for row in ledger("files", "list", "--all").rows]
    assert files == [("platform", "2"), ("channel", "2"), ("provider", "2")]
    bridge = airflow.report("2026-03/month-end.csv", "section", "line", "amount")
    assert [(line, amount) for section, line, amount in bridge if section == "leg provider"] == [
        ("platform_total", "120.00"),
        ("amount_mismatch", "-0.50"),
        ("unexplained", "0.00"),
        ("counterparty_total", "119.50"),
    ]
    closing_balances = {account: row["closing"] for account, row in ledger.statements("2026-03").items()}
    assert closing_balances == {"ann": "12.50", "bank": "-12.50", "yen": "0"}
    documents = sorted(path.name for path in (airflow.reports / "2026-03/statements").iterdir())
    assert documents == [f"2026-03-account-{account}.pdf" for account in ("ann", "bank", "yen")]

    head, written = ledger.head(), airflow.written()
    shutil.rmtree(airflow.reports)
    airflow.run(day)
    assert ledger.head() == head
    assert airflow.written() == written


def test_a_refused_file_is_not_tried_again(ledger, airflow):
    day = "2026-03-30"
    airflow.deliver(day, "platform", "channel")
    (airflow.incoming / f"provider-{day}.csv").write_text(FILES["provider"].format(day=day).replace("19.50", "a lot"))
    airflow.run(day, status=1)
    assert airflow.tasks()["add_files"] == "failed"
    assert airflow.tasks("try_number")["add_files"] == 1
    assert "a lot" in airflow.output
    assert len(ledger("files", "rejected").rows) == 1
    assert not airflow.reports.exists()
