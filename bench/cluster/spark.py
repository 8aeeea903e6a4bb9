"""The Spark job beside the same reconciliation in Spark SQL, on the same cores.

Submitted as a script, it is either: spark.py {clearday,sql} DATA OUT. It prints the seconds, with start-up left out.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pyarrow.csv
from clearday.spark import main
from pyspark.sql import SparkSession

from bench.generate import LEG_KEYS, generate
from bench.peers import breaks_query
from bench.reconcile import CASES, Counts, check, load_into_page_cache
from bench.timing import ROOT
from tools.spark import Cluster


def with_sql(spark: SparkSession, data: Path, out: Path) -> None:
    spark.conf.set("spark.sql.shuffle.partitions", "16")
    types = {"amount": "DECIMAL(18, 2)", "time": "TIMESTAMP"}
    for source in ("platform", *LEG_KEYS):
        with (data / f"{source}.csv").open() as file:
            schema = ", ".join(f"{name} {types.get(name, 'STRING')}" for name in next(csv.reader(file)))
        rows = spark.read.csv(str(data / f"{source}.csv"), schema, header=True)
        rows.createOrReplaceTempView("ours" if source == "platform" else source)
    for leg, key in LEG_KEYS.items():
        pyarrow.csv.write_csv(spark.sql(breaks_query(leg, key, "unix_millis")).toArrow(), out / f"{leg}.csv")


def counts_of(name: str, out: Path) -> Counts:
    if name == "clearday":
        return dict(json.loads((out / "summary.json").read_text())["legs"])
    return {
        leg: Counter(row["kind"] for row in csv.DictReader((out / f"{leg}.csv").read_text().splitlines()))
        for leg in LEG_KEYS
    }


def measure_spark(folder: Path) -> None:
    truth = generate(CASES["standard"].shape, data := folder / "standard")
    for workers, cores in ((2, 1), (1, 1)):
        with closing(Cluster(workers, cores, memory_mb=6144)) as cluster:
            seconds = {}
            for name in ("clearday", "sql") if workers > 1 else ("clearday",):
                load_into_page_cache(data)
                with tempfile.TemporaryDirectory(dir=folder) as out:
                    environment = os.environ | cluster.environment | {"PYTHONPATH": str(ROOT)}
                    start = time.perf_counter()
                    job = subprocess.run(
                        cluster.submit_command(__file__, name, data, out),
                        env=environment,
                        capture_output=True,
                        check=True,
                    )
                    whole = time.perf_counter() - start
                    check(name, counts_of(name, Path(out)), truth)
                seconds[name] = float(job.stdout.splitlines()[-1])
                print(
                    f"  {workers} workers, {name:10}{seconds[name]:7.1f} s{seconds[name] / seconds['clearday']:6.1f}x"
                    f"   with start-up {whole:.1f} s",
                    flush=True,
                )


if __name__ == "__main__":
    name, data, out = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    session = SparkSession.builder.getOrCreate()
    began = time.perf_counter()
    if name == "clearday":
        main([*(f"--{source}={data / source}.csv" for source in ("platform", *LEG_KEYS)), f"--out={out}"], session)
    else:
        with_sql(session, data, out)
    print(time.perf_counter() - began)
