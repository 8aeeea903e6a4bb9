"""Adding and reconciling 30 million rows, with the book's files in its folder and on a local S3."""

import json
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from bench.book import Book
from bench.generate import LEG_KEYS, generate
from bench.reconcile import CASES, check, load_into_page_cache
from tools.seaweed import ObjectStore


def measure_s3(folder: Path) -> None:
    shape = CASES["standard"].shape
    truth = generate(shape, data := folder / "standard")
    with closing(ObjectStore()) as s3:
        os.environ |= s3.environment
        for place, options in (("the folder", []), ("S3", ["--files", s3.uri("book")])):
            load_into_page_cache(data)
            with tempfile.TemporaryDirectory(dir=folder) as home:
                book = Book(Path(home), "")
                book("init", *options)
                adding = sum(
                    book(
                        "files", "add", data / f"{source}.csv", "--source", source, "--day", shape.date, "--no-original"
                    ).seconds
                    for source in ("platform", *LEG_KEYS)
                )
                cached = book("reconcile", "--day", shape.date, "--json")
                shutil.rmtree(book.home / "cache", ignore_errors=True)
                fetched = book("reconcile", "--day", shape.date, "--afresh", "--json")
                check("clearday", json.loads(fetched.output)["legs"], truth)
                print(
                    f"  {place}: add {adding:.1f} s, reconcile {cached.seconds:.1f} s, with no cache {fetched.seconds:.1f} s",
                    flush=True,
                )
