"""A PostgreSQL server of the tests' own, which listens only on a socket in its folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pg8000.native

# PostgreSQL refuses to run as root. In a user namespace, root's process is nobody's and can still read the checkout.
NOT_AS_ROOT = ["unshare", "--user"] if os.geteuid() == 0 else []


class Server:
    def __init__(self, primary=None):
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="clearday-"))
        if primary:
            command = ["pg_basebackup", "-h", primary.folder, "-U", "postgres", "-R", "-c", "fast"]
        else:
            command = ["initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale"]
        subprocess.run([*NOT_AS_ROOT, *command, "--no-sync", "-D", self.folder / "data"], check=True, capture_output=True)
        self.start()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*NOT_AS_ROOT, "postgres", "-D", self.folder / "data", "-k", self.folder, "-h", ""], stderr=log
            )
        while subprocess.run(["pg_isready", "-q", "-h", self.folder, "-U", "postgres"], check=False).returncode:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self):
        """As a crash would."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def connect(self, schema="public"):
        connection = pg8000.native.Connection("postgres", unix_sock=str(self.folder / ".s.PGSQL.5432"))
        connection.run(f"SET search_path = {schema}")
        return closing(connection)

    def url(self, schema):
        return f"postgresql:///postgres?host={self.folder}&user=postgres&options=-csearch_path%3D{schema}"

    def new_schema(self):
        schema = f"book_{os.urandom(6).hex()}"
        with self.connect() as connection:
            connection.run(f"CREATE SCHEMA {schema}")
        return schema
