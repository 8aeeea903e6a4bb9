"""What a book must do when its files are at a URI, whichever filesystem that is."""

import shutil
from decimal import Decimal

from conftest import ACCOUNTS, FIRST, TRANSFERS
from daily_files import D1, D2, LATER, add, add_day, breaks, counts, row, run, sql
from swap_files import EARLY, INSTRUMENTS, POSITIONS, RATES, WEDNESDAY, charges


def under(uri, name):
    address, mark, options = uri.partition("?")
    return f"{address}/{name}{mark}{options}"


def check_a_book_at(book, uri, listing):
    """`listing` gives the files in a folder under the URI. Each step starts with an empty cache."""

    def forget():
        shutil.rmtree(book.folder / ("book" if book.server else "book/cache"))

    book("init", "--sandbox", "--files", under(uri, "book"))
    book.load("accounts", ACCOUNTS)
    book.load("transfers", TRANSFERS + FIRST)
    book.load("instruments", INSTRUMENTS + "EURUSD,points,EUR,USD,100000,0.00001,360,wednesday\n")
    book.load("rates", RATES + f"{WEDNESDAY},EURUSD,-7,2,1.08\n")
    book.load("positions", POSITIONS + f"p1,ann,EURUSD,long,1,1.08,{EARLY},\n")
    add_day(book, D1, platform=row(1) + row(2) + row(3), channel=row(1) + row(2) + row(3), provider=row(1))
    book("swap", "run", "--day", WEDNESDAY)
    forget()
    assert counts(run(book, D1, f"{D2}T01:00:00Z")) == {"matched": 1, "in_transit": 2}
    forget()
    add(book, "provider", D2, row(2) + row(3, "9.00"), "--any-dates")
    assert counts(run(book)) == {"matched": 2, "amount_mismatch": 1}
    for check in (
        lambda: [found["key"] for found in breaks(book)] == ["T3"],
        lambda: sql(book, "SELECT count(*), sum(amount) FROM records") == [("9", "89.00")],
        lambda: "amount_mismatch" in book("trace", "T3", "--now", LATER, status=None).out,
        lambda: charges(book) == {"p1": (3, Decimal(-21))},
    ):
        assert check()
        book("verify")
        shutil.rmtree(book.folder / "book/cache")
    assert not list((book.folder / "book").rglob("*.parquet"))
    paths = book("files", "paths").out.splitlines()
    assert len(paths) == len([name for name in listing("book/records") if str(name).endswith(".parquet")]) == 4
    assert all(path.startswith(f"{uri.partition('?')[0]}/book/records/") and "?" not in path for path in paths)

    book("statements", "run", "--day", WEDNESDAY)
    for out in ("documents", "zipped/all.zip"):
        book("statements", "export", "--day", WEDNESDAY, "--out", under(uri, out))
    book("statements", "export", "--day", WEDNESDAY, "--out", "here")
    assert [str(name).rpartition("/")[2] for name in listing("documents") + listing("zipped")] == [
        *sorted(path.name for path in (book.folder / "here").iterdir()),
        "all.zip",
    ]

    head = book.head()
    book("backup", "copy")
    alone = ["--home", "moved", "--db", ""]
    assert "already holds" in book("restore", "copy", "--files", under(uri, "book"), *alone, status=2).err
    book("restore", "copy", "--files", under(uri, "moved"), *alone)
    assert len(listing("moved")) == len(listing("book"))
    for home in ("copy", "moved"):
        assert book("verify", "--json", "--home", home, "--db", "").json["chain_head"] == head
