"""Times the Python package, the Spark job, Kafka and S3. docs/deployment.md and docs/performance.md have the figures."""

import argparse
from pathlib import Path

from bench.cluster.kafka import measure_kafka
from bench.cluster.package import measure_package
from bench.cluster.s3 import measure_s3
from bench.cluster.spark import measure_spark
from bench.timing import ROOT

CASES = {"python": measure_package, "spark": measure_spark, "kafka": measure_kafka, "s3": measure_s3}

parser = argparse.ArgumentParser(prog="./run bench cluster", description=__doc__)
parser.add_argument("cases", nargs="*", choices=CASES, help="default: all")
parser.add_argument("--data", type=Path, default=ROOT / "build/bench", help="where generated files are kept")
args = parser.parse_args()
for title in args.cases or CASES:
    print(f"\n{title}", flush=True)
    CASES[title](args.data.resolve())
