"""A PostgreSQL server for tests and benchmarks, which listens only on a socket in its own folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import pg8000.native

# PostgreSQL refuses to run as root. In a user namespace, root's process is nobody's and can still read the checkout.
NOT_AS_ROOT = ["unshare", "--user"] if os.geteuid() == 0 else []


class Server:
    def __init__(self, primary: Self | None = None, settings: Sequence[str] = ()) -> None:
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="clearday-"))
        self.settings = [f"--{setting}" for setting in settings]
        self.follow(primary)

    def follow(self, primary: Self | None) -> None:
        """Starts afresh, as that server's standby or else empty."""
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        command = ["initdb", "-A", "trust", "-E", "UTF8", "--no-locale"]
        if primary:
            command = ["pg_basebackup", "-h", str(primary.folder), "-R", "-c", "fast"]
        subprocess.run(
            [*NOT_AS_ROOT, *command, "-U", "postgres", "--no-sync", "-D", self.folder / "data"],
            check=True,
            capture_output=True,
        )
        self.start()

    def start(self) -> None:
        command = [
            *NOT_AS_ROOT,
            "postgres",
            "-D",
            str(self.folder / "data"),
            "-k",
            str(self.folder),
            "-h",
            "",
            *self.settings,
        ]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stderr=log)
        while subprocess.run(["pg_isready", "-q", "-h", self.folder, "-U", "postgres"], check=False).returncode:
            if self.process.poll() is not None:
                raise RuntimeError((self.folder / "log").read_text())
            time.sleep(0.05)

    def stop(self) -> None:
        """As a crash would."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def connect(self, schema: str = "public") -> closing[Any]:
        connection = pg8000.native.Connection("postgres", unix_sock=str(self.folder / ".s.PGSQL.5432"))
        connection.run(f"SET search_path = {schema}")
        return closing(connection)

    def url(self, schema: str) -> str:
        return f"postgresql:///postgres?host={self.folder}&user=postgres&options=-csearch_path%3D{schema}"

    def new_schema(self) -> str:
        schema = f"book_{os.urandom(6).hex()}"
        with self.connect() as connection:
            connection.run(f"CREATE SCHEMA {schema}")
        return schema
