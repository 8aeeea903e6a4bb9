import csv
import io
import json
import os
import shutil
import subprocess
import zoneinfo
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("CLEARDAY_PROGRAM", ROOT / "build/clearday"))

# The oracles read the same tzdata as the program, with Python's own code.
zoneinfo.reset_tzpath([str(ROOT / ".conda/build/share/zoneinfo")])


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


@pytest.fixture
def book(clearday):
    clearday("init", "--sandbox")
    return clearday
