"""A small book with wrong fees in it, for corrections to work on."""

from conftest import TRANSFERS

NOON = "2026-03-08T12:00:00Z"
CLIENTS = ["ann", "bob", "cy"]
CHART = "id,currency,timezone,type,floor\nbank,USD,UTC,asset,\nfees,USD,UTC,income,\nann,USD,UTC,,\nbob,USD,UTC,,\ncy,USD,UTC,,20\n"
DEPOSITS = TRANSFERS + "".join(f"in-{name},bank,{name},100,USD,2026-03-01T00:00:00Z\n" for name in CLIENTS)


def fees(**amounts):
    return TRANSFERS + "".join(f"fee-{name},{name},fees,{amount},USD,{NOON}\n" for name, amount in amounts.items())


def charge_fees(book):
    """Import 1 holds the deposits, and import 2 two fees."""
    book.load("accounts", CHART)
    book.load("transfers", DEPOSITS)
    book.load("transfers", fees(ann=10, bob=20))
    book.add_users()
    return book


def clients(book, *args):
    found = book.balances(*args)
    return [found[name] for name in CLIENTS]


def adjust(account, amount):
    return "adjust", "--account", account, "--amount", amount
