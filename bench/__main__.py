"""Times Clearday. docs/performance.md describes each case."""

import argparse
from pathlib import Path

from bench.api import API_CASES
from bench.book import BOOK_CASES, measure_book
from bench.formats import measure_formats
from bench.reconcile import CASES, measure
from bench.stored import STORED_CASES, measure_rolling, measure_stored
from bench.timing import ROOT
from bench.windows import measure_windows


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        choices=[*CASES, "formats", "windows", *STORED_CASES, *BOOK_CASES, *API_CASES],
        help="default: all; large and rolling need 30 GB of disk",
    )
    parser.add_argument("--data", type=Path, default=ROOT / "build/bench", help="where generated files are kept")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    for title in args.cases or [*CASES, "formats", "windows", *STORED_CASES, *BOOK_CASES, *API_CASES]:
        if title == "formats":
            measure_formats(args.data / title, args.repeats)
        elif title == "windows":
            measure_windows(args.data.resolve() / "book", args.repeats)
        elif title == "stored":
            measure_stored(args.data, args.repeats)
        elif title == "rolling":
            measure_rolling(args.data)
        elif case := (BOOK_CASES | API_CASES).get(title):
            measure_book(title, case, args.data.resolve() / "book")
        else:
            measure(title, CASES[title], args.data, args.repeats)


if __name__ == "__main__":
    main()
