"""A single-node Apache Kafka for tests and benchmarks, run from its jars. It needs Java, Maven and openssl."""

import base64
import fcntl
import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from confluent_kafka import KafkaException, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from tools.services import HOST, ROOT, SMALL_JVM, Sandbox, is_listening

POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>clearday</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>2.0.20</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>4.4.0</version></dependency>
  </dependencies>
</project>
"""

SETTINGS = """\
process.roles=broker,controller
node.id=1
log.dirs=data
controller.listener.names=CONTROLLER
inter.broker.listener.name=PLAINTEXT
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN
ssl.keystore.type=PEM
ssl.keystore.location=keystore.pem
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=100
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=1000
share.coordinator.state.topic.num.partitions=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
# The default is 128 MiB of the heap.
log.cleaner.dedupe.buffer.size=4194304
# Tests replay old events, which must not expire.
log.retention.ms=-1
# After a kill, the broker cannot register again until its old session has ended.
broker.heartbeat.interval.ms=250
broker.session.timeout.ms=3000
"""


def class_path() -> str:
    """Maven runs only when the jars are not all there."""
    folder = ROOT / ".conda/kafka"
    folder.mkdir(parents=True, exist_ok=True)
    pom, cached = folder / "pom.xml", folder / "class-path"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        current = cached.exists() and pom.read_text() == POM
        if not current or not all(Path(jar).is_file() for jar in cached.read_text().split(os.pathsep)):
            cached.unlink(missing_ok=True)
            pom.write_text(POM)
            command = ["mvn", "-q", "-B", "dependency:build-classpath", f"-Dmdep.outputFile={cached}"]
            subprocess.run(command, cwd=folder, check=True)
        return cached.read_text()


class Broker:
    def __init__(self) -> None:
        self._java = ["java", *SMALL_JVM, "-Xmx512m", "-cp", class_path()]
        self._sandbox = Sandbox()
        self.folder = self._sandbox.folder
        with self._sandbox.closed_on_failure():
            self._ports = [self._sandbox.free_port() for _ in range(3)]
            self.address, secure, controller = (f"{HOST}:{port}" for port in self._ports)
            password = os.urandom(12).hex()
            self.secure_settings = {
                "bootstrap.servers": secure,
                "security.protocol": "SASL_SSL",
                "sasl.mechanism": "PLAIN",
                "sasl.username": "clearday",
                "sasl.password": password,
                "ssl.ca.location": str(self._make_certificate()),
            }
            login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_clearday="{password}";'
            (self.folder / "server.properties").write_text(
                f"{SETTINGS}"
                f"listeners=PLAINTEXT://{self.address},SASL_SSL://{secure},CONTROLLER://{controller}\n"
                f"controller.quorum.voters=1@{controller}\n"
                f"listener.name.sasl_ssl.plain.sasl.jaas.config={login}\n"
            )
            cluster_id = base64.urlsafe_b64encode(b"clearday" + os.urandom(8)).decode().rstrip("=")
            self._run(*self._java, "kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", "server.properties")
            self.start()

    def start(self) -> None:
        self.process = self._sandbox.spawn([*self._java, "kafka.Kafka", "server.properties"])
        self._sandbox.wait_until(self._is_ready, self.process)

    def stop(self) -> None:
        """As a crash would."""
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self._sandbox.close()

    def admin(self) -> AdminClient:
        return AdminClient({"bootstrap.servers": self.address, "log_level": 0})

    def make_topic(self, name: str, partitions: int) -> None:
        admin = self.admin()
        admin.create_topics([NewTopic(name, partitions)])[name].result()
        self._sandbox.wait_until(lambda: name in admin.list_topics().topics and self._is_ready(), self.process)

    def send(self, topic: str, messages: Iterable[tuple[str | None, object]]) -> None:
        """Each is a key and a value. A value that is not bytes or None goes as JSON."""
        producer = Producer({"bootstrap.servers": self.address, "log_level": 0, "enable.idempotence": True})
        for count, (key, value) in enumerate(messages, 1):
            producer.produce(topic, value if value is None or isinstance(value, bytes) else json.dumps(value), key)
            if count % 50_000 == 0:
                producer.flush()
        producer.flush()

    def _run(self, *command: str) -> None:
        if self._sandbox.spawn(command).wait():
            raise RuntimeError(self._sandbox.log())

    def _make_certificate(self) -> Path:
        request = f"req -x509 -newkey rsa:2048 -nodes -days 7 -subj /CN=localhost -addext subjectAltName=IP:{HOST}"
        self._run("openssl", *request.split(), "-out", "server.pem", "-keyout", "server.key")
        certificate, key = self.folder / "server.pem", self.folder / "server.key"
        (self.folder / "keystore.pem").write_text(key.read_text() + certificate.read_text())
        return certificate

    def _is_ready(self) -> bool:
        if not all(map(is_listening, self._ports)):
            return False
        try:
            cluster = self.admin().list_topics(timeout=2)
        except KafkaException:
            return False
        partitions = [partition for topic in cluster.topics.values() for partition in topic.partitions.values()]
        return bool(cluster.brokers) and all(partition.leader >= 0 for partition in partitions)
