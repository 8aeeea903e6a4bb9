"""A book with topics and groups of its own on a shared broker, and messages as Debezium writes them."""

import base64
import json
import os
from contextlib import closing, contextmanager
from decimal import Decimal

from confluent_kafka import Consumer, KafkaError, TopicPartition


class KafkaBook:
    def __init__(self, book, broker):
        self.book, self.broker, self.prefix = book, broker, f"test-{os.urandom(4).hex()}"
        self.connect({"bootstrap.servers": broker.address, "session.timeout.ms": 1500, "heartbeat.interval.ms": 200})

    def connect(self, settings):
        lines = "".join(f"{name}={value}\n" for name, value in settings.items())
        self.options = ["--kafka", self.book.write("kafka.properties", lines), "--kafka-prefix", self.prefix]

    def topic(self, into, *args, partitions=3):
        name = f"{self.prefix}-{into}"
        self.broker.make_topic(name, partitions)
        self.book("topics", "add", name, "--into", into, *args)
        return name

    def send(self, topic, *values):
        """A value that is a tuple has its key first."""
        self.broker.send(topic, [value if isinstance(value, tuple) else (None, value) for value in values])

    def drain(self, *args, status=0):
        return self.book("worker", "--until-idle", *self.options, *args, status=status)

    @contextmanager
    def worker(self, *args):
        with (
            (self.book.folder / "workers.log").open("a") as log,
            self.book.start("worker", "--poll", "50ms", *self.options, *args, stdout=log, stderr=log) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    def letters(self, *args):
        return self.book("dead-letters", "list", *args).rows

    def count(self, table):
        return self.book.sql(f"SELECT count(*) FROM {table}")[0][0][0]

    def published(self, name):
        """All that one of the book's own topics holds."""
        topic = f"{self.prefix}.{name}"
        settings = {"bootstrap.servers": self.broker.address, "group.id": "test", "enable.partition.eof": True}
        with closing(Consumer(settings | {"enable.auto.commit": False, "fetch.wait.max.ms": 10})) as consumer:
            left = set(consumer.list_topics(topic).topics[topic].partitions)
            consumer.assign([TopicPartition(topic, partition, 0) for partition in left])
            messages = []
            while left:
                message = consumer.poll(30)
                if message.error():
                    assert message.error().code() == KafkaError._PARTITION_EOF
                    left.discard(message.partition())
                else:
                    messages.append(message)
            return messages

    def events(self, kind):
        events = [json.loads(message.value()) for message in self.published("events")]
        return [event for event in events if event["type"] == kind]


def transfer(name, amount="1.00", time="2026-03-08T12:00:00Z", **fields):
    return {"id": name, "from": "bank", "to": "ann", "amount": amount, "currency": "USD", "time": time} | fields


def connect_decimal(text):
    units = int(Decimal(text).scaleb(-Decimal(text).as_tuple().exponent))
    return base64.b64encode(units.to_bytes(units.bit_length() // 8 + 1, signed=True)).decode()


def decimal_type(scale):
    return {"type": "bytes", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": str(scale)}}


def change(op, key, row, **types):
    """With `types` it has a schema, as JsonConverter writes by default."""
    before, after = (row, None) if op == "d" else (None, row)
    value = {"before": before, "after": after, "source": {"connector": "postgresql"}, "op": op, "ts_ms": 1}
    if not types:
        return json.dumps({"id": key}), value
    fields = [{"type": "string", "optional": True, "field": name} | types.get(name, {}) for name in row]
    images = [{"type": "struct", "fields": fields, "optional": True, "field": name} for name in ("before", "after")]
    schema = {"type": "struct", "fields": [*images, {"type": "string", "field": "op"}], "name": "shop.Envelope"}
    key_schema = {"type": "struct", "fields": [{"type": "string", "field": "id"}]}
    return json.dumps({"schema": key_schema, "payload": {"id": key}}), {"schema": schema, "payload": value}
