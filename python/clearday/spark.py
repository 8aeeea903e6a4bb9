"""`clearday reconcile` as a Spark job. Spark schedules the tasks, moves records by their keys, and retries."""

import argparse
import os
import struct
import warnings
from collections.abc import Buffer, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa
from pyspark import Broadcast, StorageLevel
from pyspark.sql import DataFrame, SparkSession

from clearday import _native

if TYPE_CHECKING:
    from clearday._native import Arguments

SCHEMA = "share int, is_report boolean, data binary"


def one_row(share: int, is_report: bool, data: bytes) -> pa.RecordBatch:
    offsets = pa.py_buffer(struct.pack("=2i", 0, len(data)))
    cell = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pa.record_batch({"share": pa.array([share], pa.int32()), "is_report": [is_report], "data": cell})


@dataclass(frozen=True)
class Steps:
    """What runs on the executors."""

    arguments: Arguments
    context: bytes
    tasks: Broadcast[list[bytes]]

    def worker(self) -> _native.Worker:
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        return _native.Worker(self.arguments, self.context)

    def read(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for number in batch["id"].to_pylist():
                report, parcels = self.worker().read(self.tasks.value[number])
                yield one_row(number % len(parcels), True, report)
                for share, parcel in enumerate(parcels):
                    yield one_row(share, False, parcel)

    def match(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        worker = self.worker()
        for batch in batches:
            for is_report, data in zip(batch["is_report"].to_pylist(), batch["data"], strict=True):
                if is_report:
                    yield one_row(0, True, data.as_py())
                else:
                    worker.take(data.as_buffer())
        for result in worker.match():
            yield one_row(0, False, result)


class SparkCluster:
    results: DataFrame

    def __init__(self, spark: SparkSession, arguments: Arguments) -> None:
        self.spark = spark
        # An executor has neither this folder nor this environment.
        self.arguments = {
            f"--{name}": [value] for name in ("home", "db") if (value := os.environ.get(f"CLEARDAY_{name.upper()}"))
        } | arguments
        for option in self.arguments.keys() & {"--home", "--spec"}:
            self.arguments[option] = [os.path.abspath(self.arguments[option][0])]

    def cores(self) -> int:
        return self.spark.sparkContext.defaultParallelism

    def start(self, context: bytes, tasks: list[bytes], shares: int) -> Iterable[Buffer]:
        steps = Steps(self.arguments, context, self.spark.sparkContext.broadcast(tasks))
        self.results = (
            self.spark.range(len(tasks), numPartitions=len(tasks))
            .mapInArrow(steps.read, SCHEMA)
            .repartitionById(shares, "share")
            .mapInArrow(steps.match, SCHEMA)
            .persist(StorageLevel.DISK_ONLY)
        )
        return (row.data for row in self.results.where("is_report").collect())

    def finish(self) -> Iterator[Buffer]:
        # A share at a time, since the breaks may not fit in memory.
        for row in self.results.where("NOT is_report").toLocalIterator(prefetchPartitions=True):
            yield row.data
        self.results.unpersist()


def parse(words: Sequence[str] | None) -> Arguments:
    parser = argparse.ArgumentParser(description="clearday reconcile, on Spark", allow_abbrev=False)
    for name, value_name, text, is_repeated in [*_native.reconcile_options(), ("--json", "", "Print JSON", False)]:
        options = {"metavar": value_name, "nargs": 1} if value_name else {"const": ["true"]}
        action = "extend" if is_repeated else "store" if value_name else "store_const"
        parser.add_argument(name, dest=name, action=action, help=text.replace("%", "%%"), **options)
    return {name: values for name, values in vars(parser.parse_args(words)).items() if values}


def main(words: Sequence[str] | None = None, spark: SparkSession | None = None) -> int:
    """Takes the options of `clearday reconcile`, prints what that would, and gives its exit status."""
    arguments = parse(words)
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    with warnings.catch_warnings():
        # spark-submit would print it among the results, and nothing here uses pandas.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        spark = spark or SparkSession.builder.appName("clearday reconcile").getOrCreate()
        return _native.run_reconcile(arguments, SparkCluster(spark, arguments))
