"""What the launchers of servers share: a folder, ports on the loopback address, and processes to wait for."""

import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOST = "127.0.0.1"
START_TIMEOUT_S = 180

# These start sooner and take less of a small machine than Java's defaults do.
SMALL_JVM = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true"]


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


class Sandbox:
    """Owns a server's folder, ports and processes."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="clearday-"))
        self._reservations: list[socket.socket] = []
        self._processes: list[subprocess.Popen[bytes]] = []

    def free_port(self) -> int:
        """It stays bound, so that nothing else is given it while its server is down. Linux lets the server share it."""
        reservation = socket.socket()
        self._reservations.append(reservation)
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind((HOST, 0))
        return int(reservation.getsockname()[1])

    def spawn(
        self, command: Sequence[str | Path], environment: Mapping[str, str] | None = None, own_session: bool = False
    ) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=own_session,
            )
        self._processes.append(process)
        return process

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def wait_until(self, ready: Callable[[], bool], *processes: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_TIMEOUT_S
        while not ready():
            if any(process.poll() is not None for process in processes) or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{self.log()[-8000:]}")
            time.sleep(0.1)

    @contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        """For a constructor, whose caller would have nothing to close."""
        try:
            yield
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
        for reservation in self._reservations:
            reservation.close()
        shutil.rmtree(self.folder)
