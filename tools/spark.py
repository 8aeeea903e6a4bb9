"""A Spark standalone cluster for tests and benchmarks, from the pyspark package. It needs Java."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyspark

from tools.services import HOST, SMALL_JVM, Sandbox, is_listening

SPARK_HOME = Path(pyspark.__file__).parent

# Queries need Java's optimising compiler, so these are not the daemons' options.
JOB_JVM = "-XX:-UsePerfData -Djava.net.preferIPv4Stack=true"


def kill_session(leader: subprocess.Popen[bytes]) -> None:
    """A process group is not enough, as PySpark's daemon starts its own."""
    if leader.returncode is not None:
        return
    os.killpg(leader.pid, signal.SIGKILL)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            if os.getsid(pid := int(process.name)) == leader.pid:
                os.killpg(os.getpgid(pid), signal.SIGKILL)
    leader.wait()


class Cluster:
    def __init__(self, workers: int = 2, cores: int = 1, memory_mb: int = 1024) -> None:
        """The cores and the memory are each worker's."""
        self._sandbox = Sandbox()
        self.folder = self._sandbox.folder
        self.workers: list[subprocess.Popen[bytes]] = []
        self.environment = {
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_CONF_DIR": str(self.folder),
            "SPARK_LOCAL_DIRS": str(self.folder / "local"),
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LOCAL_HOSTNAME": HOST,
            "PYSPARK_PYTHON": sys.executable,
            "PYSPARK_DRIVER_PYTHON": sys.executable,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        try:
            port = self._sandbox.free_port()
            self.url = f"spark://{HOST}:{port}"
            self._write_defaults(cores, memory_mb)
            master = self._spawn("master.Master", "--port", str(port))
            self._sandbox.wait_until(lambda: is_listening(port), master)
            for index in range(workers):
                options = ["--cores", str(cores), "--memory", f"{memory_mb}m", "--work-dir", f"worker-{index}"]
                self.workers.append(self._spawn("worker.Worker", *options, self.url))
            self._sandbox.wait_until(
                lambda: self._sandbox.log().count("Successfully registered with master") >= workers,
                master,
                *self.workers,
            )
        except BaseException:
            self.close()
            raise

    def submit_command(self, script: str | Path, *args: str | Path) -> list[str]:
        """Run it with `environment` added to this process's."""
        return [str(SPARK_HOME / "bin/spark-submit"), "--master", self.url, str(script), *map(str, args)]

    def kill_worker(self, index: int) -> None:
        """As the loss of its machine would: with its executors and their Python workers."""
        kill_session(self.workers[index])

    def close(self) -> None:
        for worker in self.workers:
            kill_session(worker)
        self._sandbox.close()

    def _write_defaults(self, cores: int, memory_mb: int) -> None:
        defaults = {
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.driver.extraJavaOptions": JOB_JVM,
            "spark.executor.extraJavaOptions": JOB_JVM,
            "spark.executor.cores": cores,
            "spark.executor.memory": f"{memory_mb}m",
            "spark.ui.enabled": "false",
            "spark.master.rest.enabled": "false",
            "spark.sql.warehouse.dir": self.folder / "warehouse",
        }
        (self.folder / "spark-defaults.conf").write_text("".join(f"{k} {v}\n" for k, v in defaults.items()))

    def _spawn(self, daemon: str, *args: str) -> subprocess.Popen[bytes]:
        command = [str(SPARK_HOME / "bin/spark-class"), f"org.apache.spark.deploy.{daemon}"]
        environment = os.environ | self.environment
        environment |= {"SPARK_DAEMON_MEMORY": "256m", "SPARK_DAEMON_JAVA_OPTS": " ".join(SMALL_JVM)}
        return self._sandbox.spawn(
            [*command, "--host", HOST, "--webui-port", "0", *args], environment, own_session=True
        )
