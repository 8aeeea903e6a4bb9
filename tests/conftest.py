import copy
import csv
import io
import json
import os
import shutil
import sqlite3
import subprocess
import time
import zoneinfo
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC
from decimal import Decimal
from pathlib import Path

import pytest

from tools.postgres import Server

ROOT = Path(__file__).parents[1]
PROGRAM = Path(os.environ.get("CLEARDAY_PROGRAM", ROOT / "build/clearday"))

# The oracles read the same tzdata as the program, with Python's own code.
ZONEINFO = ROOT / ".conda/build/share/zoneinfo"
zoneinfo.reset_tzpath([str(ZONEINFO)])

ACCOUNTS = "id,name,currency,timezone\nbank,Bank,USD,UTC\nann,Ann,USD,America/New_York\nyen,Yen,JPY,Asia/Tokyo\n"
TRANSFERS = "id,from,to,amount,currency,time\n"
FIRST = "t1,bank,ann,10.00,USD,2026-03-08T12:00:00Z\n"


def stamp(instant):
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


def wait_for(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    @property
    def json(self):
        return json.loads(self.out)


class Clearday:
    """Runs the program in a test's own folder, with a host zone and locale that must not matter."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {"CLEARDAY_HOME": "book", "TZ": "Pacific/Kiritimati", "TZDIR": "/nowhere", "LC_ALL": "de_DE.UTF-8"}
        self.server = None

    def move_to(self, server):
        self.server, self.schema = server, server.new_schema()
        self.env["CLEARDAY_DB"] = server.url(self.schema)

    def sql(self, statement):
        """Behind the program's back. Gives the rows, and how many were changed."""
        if self.server:
            with self.server.connect(self.schema) as connection:
                return [tuple(row) for row in connection.run(statement) or []], connection.row_count
        with closing(sqlite3.connect(self.folder / "book/book.sqlite", timeout=60)) as database, database:
            cursor = database.execute(statement)
            return cursor.fetchall(), cursor.rowcount

    def tamper(self, statement):
        assert self.sql(statement)[1] > 0

    def balances(self, *args):
        return {row["account"]: Decimal(row["balance"]) for row in self("balances", *args).rows}

    def head(self):
        return self("verify", "--json").json["chain_head"]

    def statements(self, period, *args):
        option = "--month" if len(str(period)) == 7 else "--day"
        return {row["account"]: row for row in self("statements", "list", option, period, *args).rows}

    def add_users(self):
        """Afterwards it acts as olga, an operator. `as_user` gives the others."""
        self.tokens = {}
        for name, role in [
            ("root", "admin"),
            ("abe", "approver"),
            ("amy", "approver"),
            ("vic", "viewer"),
            ("olga", "operator"),
        ]:
            self.tokens[name] = self("users", "add", name, "--role", role, "--json").json["token"]
            self.env["CLEARDAY_TOKEN"] = self.tokens["root"]
        self.env["CLEARDAY_TOKEN"] = self.tokens["olga"]

    def as_user(self, name):
        other = copy.copy(self)
        other.env = self.env | {"CLEARDAY_TOKEN": self.tokens[name]}
        return other

    def propose(self, name, kind, *args, status=0):
        command = ["undo"] if kind == "undo" else ["propose", kind]
        result = self("corrections", *command, *args, "--id", name, "--reason", "Wrong", "--json", status=status)
        return result.json if result.status < 2 else json.loads(result.err)["message"]

    def approve(self, name, *args, status=0):
        return self.as_user("abe")("corrections", "approve", name, *args, status=status)

    def correct(self, name, kind, *args):
        self.propose(name, kind, *args)
        self.approve(name)

    def state_of(self, name):
        return next(row for row in self("corrections", "list").rows if row["id"] == name)

    def together(self, *commands):
        """Runs them at once, and gives their exit statuses."""
        processes = [self.start(*command) for command in commands]
        for process in processes:
            process.communicate(timeout=120)
        return [process.returncode for process in processes]

    def start(self, *args, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen([PROGRAM, *map(str, args)], cwd=self.folder, env=self.env, **options)

    def __call__(self, *args, status=0, **options):
        process = self.start(*args, **options)
        out, err = process.communicate(timeout=120)
        result = Result(process.returncode, (out or b"").decode(), err.decode())
        assert status is None or result.status == status, result
        return result

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def load(self, kind, content, *args, status=0):
        return self("import", kind, self.write(f"{kind}.csv", content), *args, status=status)

    def reconcile(self, *args, status=1, **files):
        """Each keyword is a source and its file's content."""
        for source, content in files.items():
            args += (f"--{source}", self.write(f"{source}.csv", content))
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        result = self("reconcile", "--out", "out", *args, status=status)
        if result.status > 1:
            assert not (self.folder / "out").exists()
        return result

    def inspect(self, content, *args, name="file", status=0):
        result = self("inspect", self.write(name, content), "--json", *args, status=status)
        return result.json if status < 2 else json.loads(result.err)["message"]

    @property
    def summary(self):
        return json.loads((self.folder / "out/summary.json").read_text())

    @property
    def breaks(self):
        csv.field_size_limit(1 << 30)
        with (self.folder / "out/breaks.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def counts(self, leg="provider"):
        return {kind: count for kind, count in self.summary["legs"][leg].items() if count}


@pytest.fixture
def clearday(tmp_path):
    return Clearday(tmp_path)


@pytest.fixture(scope="session")
def server():
    with closing(Server()) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, clearday):
    """The program, with either store and no book yet."""
    if request.param == "postgres":
        clearday.move_to(request.getfixturevalue("server"))
    return clearday


@pytest.fixture
def book(store):
    store("init", "--sandbox")
    return store


@pytest.fixture
def ledger(book):
    book.load("accounts", ACCOUNTS)
    book.load("transfers", TRANSFERS + FIRST)
    return book
