"""Files as people save them give the clean file's result, and bad ones a message."""

import csv
import gzip
import io
from compression import zstd

import pytest

ROWS = [
    ["txn_id", "amount", "currency", "status", "time"],
    ["Köln-1", "1234.50", "EUR", "success", "2026-03-18T10:00:00Z"],
    ["007", "-0.25", "USD", "success", "2026-03-18T11:00:00Z"],
]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


CLEAN = saved()
SEMICOLONS = saved(delimiter=";").replace("1234.50", "1.234,50").replace("-0.25", "-0,25")

SPELLINGS = {
    "crlf": saved(lineterminator="\r\n"),
    "cr": saved(lineterminator="\r"),
    "cr with a line feed in the header": saved([[*row, "a\nb"] for row in ROWS], lineterminator="\r"),
    "no final newline": CLEAN.rstrip(),
    "bom": "\ufeff" + saved(quoting=csv.QUOTE_ALL),
    "quoted crlf": saved(quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "reordered": saved([row[::-1] for row in ROWS]),
    "extra columns": saved([[*row, 'say "hi",\r\nthen go'] for row in ROWS]),
    "inch mark": CLEAN.replace("\n", ',5" disk\n'),
    "semicolons": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "excel unicode": saved(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "title": "Settlement report\nAccount,123,EUR,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "header spelling": CLEAN.replace("txn_id,amount", " Txn ID ,AMOUNT"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("Z\n", "Z,\n"),
    "thousands": CLEAN.replace("1234.50", '"1,234.50"').replace("-0.25", "(0.25)"),
    "other dates": CLEAN.replace("2026-03-18T10", "18.03.2026 10").replace("2026-03-18T11", "3/18/2026 11"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(CLEAN[:50].encode()) + gzip.compress(CLEAN[50:].encode()),
    "zstd": zstd.compress(CLEAN.encode("utf-16")),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_one_file(clearday, name):
    clearday.reconcile(platform=CLEAN, provider=SPELLINGS[name], status=0)
    assert clearday.counts() == {"matched": 2}


@pytest.mark.parametrize(
    ("content", "message", "remedy"),
    [
        (CLEAN.replace("Z", ""), 'provider.csv:2: time "2026-03-18T10:00:00" has no offset', ["--zone", "UTC"]),
        (CLEAN.encode("cp1252"), r'txn_id "K\xf6ln-1" is not UTF-8', ["--encoding", "windows-1252"]),
        (CLEAN.replace("2026-03-18T", "03/04/2026 "), "is ambiguous", ["--time-format", "%d/%m/%Y"]),
        (CLEAN.replace("1234.50", '"1,234"'), 'amount "1,234" is ambiguous', ["--decimal-mark", "."]),
        (
            saved(ROWS[:2], delimiter=";").replace("1234.50", "1.234"),
            'amount "1.234" is ambiguous',
            ["--decimal-mark", ","],
        ),
    ],
)
def test_what_would_be_a_guess_names_its_setting(clearday, content, message, remedy):
    error = clearday.reconcile(platform=saved(ROWS[:1]), provider=content, status=2).err
    assert message in error
    assert remedy[0] in error
    clearday.reconcile(*remedy, platform=content, provider=content, status=0)


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


FAULTS = {
    'provider.csv:2: amount "12,3,4" is not a number': CLEAN.replace("1234.50", '"12,3,4"'),
    'provider.csv:3: amount "" is empty': CLEAN.replace("-0.25", ""),
    'provider.csv:3: currency "" is not a currency': CLEAN.replace("USD", ""),
    'provider.csv:2: time "2026-02-30T10:00:00Z" is not a date': CLEAN.replace("03-18T10", "02-30T10"),
    'provider.csv:3: txn_id "1.23E+22" is damaged': CLEAN.replace("007", "1.23E+22"),
    "has 6 fields and the header 5": CLEAN.replace("1234.50", "1,234.50"),
    "has 2 fields and the header 5": CLEAN + "Total,1234.25\n",
    "provider.csv:3: a quote opens in this row and never closes": CLEAN.replace("007", '"007'),
    "provider.csv:2: text follows a closing quote": CLEAN.replace("Köln-1", '"Köln-1').replace("007", '"007"'),
    'provider.csv:1: there is no column "currency"': CLEAN.replace("currency", "ccy"),
    'columns 2 and 6 are both named "amount"': saved([[*row, row[1]] for row in ROWS]),
    "provider.csv is empty": "",
    'txn_id "1.2302025304E+022" is damaged': CLEAN.replace("007", "1.2302025304E+022"),
    "provider.csv:1: this looks like data": saved([ROWS[2], *ROWS[:2]]),
    "closing quote in the header": saved([[*row, "a"] for row in ROWS]).replace(",a", ',"a', 1).replace(",a", ',"a"'),
    "has 7 fields and the header 6": "txn_id,currency,status,time,amount,memo\nk,EUR,success,2026-03-18T10:00:00Z,1,250.00,\n",
    "it ends too soon": gzip.compress(CLEAN.encode())[:-4],
    "incorrect data check": flipped(gzip.compress(CLEAN.encode()), -6),
    "compressed data is damaged": zstd.compress(CLEAN.encode())[:-3],
    "longer than 16 MiB": CLEAN + "x" * (17 << 20),
}


@pytest.mark.parametrize("message", FAULTS)
def test_bad_files_are_refused_and_leave_no_output(clearday, message):
    assert message in clearday.reconcile(platform=CLEAN, provider=FAULTS[message], status=2).err


def test_the_first_twenty_bad_rows_are_shown_and_the_rest_counted(clearday):
    lines = [f"k{i},{'oops' if i % 1000 == 0 else 1},USD,success,2026-03-18T10:00:00Z" for i in range(50_000)]
    error = clearday.reconcile(
        "--threads", "4", platform=CLEAN, provider="\n".join([",".join(ROWS[0]), *lines]), status=2
    ).err
    assert [line.split(":")[1] for line in error.splitlines()[1:-1]] == [str(2 + 1000 * i) for i in range(20)]
    assert error.splitlines()[-1] == "... and 30 more bad rows"
